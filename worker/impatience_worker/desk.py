"""A job's connection to Postgres, and its waiting for work."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

import asyncpg

from impatience_server.chores import Chore
from impatience_server.database import Connection


class Desk:
    def __init__(self, database: Connection) -> None:
        self.database = database
        self._has_news = asyncio.Event()

    @classmethod
    async def open(cls, database_url: str, chore: Chore) -> "Desk":
        session = {"application_name": "impatience worker", "jit": "off", "tcp_keepalives_idle": "10"}
        database = await asyncpg.connect(database_url, timeout=5, command_timeout=15, server_settings=session)
        desk = cls(database)
        await database.add_listener(chore, desk.wake)
        database.add_termination_listener(desk.wake)
        return desk

    def wake(self, *_: object) -> None:
        self._has_news.set()

    async def sleep(self, at_most_s: float | None = None) -> None:
        """Until there may be work, which may be at once."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._has_news.wait(), at_most_s)
        self._has_news.clear()

    async def claim(self, work: str) -> bool:
        """For this worker alone, until it releases it or dies."""
        return bool(await self.database.fetchval("SELECT pg_try_advisory_lock(hashtextextended($1, 0))", work))

    async def release(self, work: str) -> None:
        await self.database.execute("SELECT pg_advisory_unlock(hashtextextended($1, 0))", work)


def timer(seconds: float) -> Callable[[], bool]:
    """Whether the calling thread has had this much of the processor since."""
    until = time.thread_time() + seconds
    return lambda: time.thread_time() > until
