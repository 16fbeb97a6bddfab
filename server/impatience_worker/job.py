"""A job's connection to Postgres, and its waiting for work."""

import asyncio
import time
from collections.abc import Callable
from typing import Final, TypeVar

from impatience_server.base.chores import Chore
from impatience_server.base.connecting import connector_for
from impatience_server.base.database import Connection
from impatience_server.base.logs import log

T = TypeVar("T")

_CHECK_EVERY_S: Final = 4
_PATIENCE_S: Final = 5
_SESSION: Final = {
    "jit": "off",
    # These free the claims of a worker that has been cut off, for itself or another to take up.
    "idle_session_timeout": "10s",
    "idle_in_transaction_session_timeout": "10s",
}


class Job:
    """One job's connection. It polls Postgres while it waits, since a host that vanishes closes no socket."""

    def __init__(self, database: Connection) -> None:
        self.database = database
        self._has_news = asyncio.Event()
        self._check_at = time.monotonic() + _CHECK_EVERY_S

    @classmethod
    async def open(cls, database_url: str, chore: Chore) -> "Job":
        """Waits for as long as no server takes writes."""
        while True:
            try:
                database = await connector_for(database_url).connect("impatience worker", _SESSION, _PATIENCE_S)
                break
            except ConnectionError as error:
                log.warning("the worker can't reach the database", cause=str(error))
                await asyncio.sleep(2)
        job = cls(database)
        await database.add_listener(chore, job.wake)
        database.add_termination_listener(job.wake)
        return job

    def wake(self, *_: object) -> None:
        self._has_news.set()

    async def sleep(self, at_most_s: float | None = None) -> None:
        """Waits until there may be work. It returns at once if a notification came since the last wait."""
        timer = asyncio.get_running_loop().call_later(at_most_s, self.wake) if at_most_s else None
        await self._checking_until(asyncio.create_task(self._has_news.wait()))
        self._has_news.clear()
        if timer:
            timer.cancel()

    async def compute(self, work: Callable[[], T]) -> T:
        """Runs a search in a thread."""
        return await self._checking_until(asyncio.create_task(asyncio.to_thread(work)))

    async def _checking_until(self, task: asyncio.Task[T]) -> T:
        while True:
            await asyncio.wait([task], timeout=self._check_at - time.monotonic())
            if time.monotonic() >= self._check_at:
                if await self.database.fetchval("SHOW transaction_read_only") == "on":
                    raise ConnectionError("the server has turned read-only")
                self._check_at = time.monotonic() + _CHECK_EVERY_S
            if task.done():
                return task.result()

    async def claim(self, work: str) -> bool:
        """Tries to reserve the work for this worker, until it releases the work or dies."""
        return bool(await self.database.fetchval("SELECT pg_try_advisory_lock(hashtextextended($1, 0))", work))

    async def release(self, work: str) -> None:
        await self.database.execute("SELECT pg_advisory_unlock(hashtextextended($1, 0))", work)


def cpu_timer(seconds: float) -> Callable[[], bool]:
    """Returns a function that tells whether this thread has since used that many seconds of the processor."""
    until = time.thread_time() + seconds
    return lambda: time.thread_time() > until
