"""Work that no request waits for."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager

from .database import OUTAGE
from .logs import log

PATIENT = "patient"
"""The name of a task that is cancelled only once, as it has something to wait for on its way out."""


@contextmanager
def logging_failure(job: str, **about: str) -> Iterator[None]:
    """For work that will be tried again, so that one failure doesn't end it."""
    try:
        yield
    except OUTAGE as error:
        log.warning("the database is unavailable", job=job, cause=type(error).__name__, **about)
    except Exception:
        log.exception("a background job failed", job=job, **about)


class Background:
    """Owns a node's tasks, so that stopping the node ends them."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def every(self, seconds: float, job: Callable[[], Awaitable[None]]) -> None:
        async def repeat() -> None:
            while True:
                with logging_failure(job.__name__):
                    await job()
                await asyncio.sleep(seconds)

        self.start(repeat())

    async def stop(self) -> None:
        while self._tasks:
            for task in self._tasks:
                if not task.cancelling() or task.get_name() != PATIENT:
                    task.cancel()
            await asyncio.wait(self._tasks, timeout=0.1)
