"""Work that no request waits for."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from .database import OUTAGE, message_of
from .logs import log

T = TypeVar("T")

CANCELLED_ONCE = "cancelled once"
"""The name of a task that is cancelled only once, as it has something to wait for on its way out."""


_REPEATS_AFTER_S = 10
_LOGGED_AT: dict[str, float] = {}


def log_outage(error: BaseException, **about: str) -> None:
    """Logs Postgres's own message, unless the same one has just been logged."""
    cause, now = message_of(error), time.monotonic()
    for old in [old for old, at in _LOGGED_AT.items() if now - at > _REPEATS_AFTER_S]:
        del _LOGGED_AT[old]
    if _LOGGED_AT.setdefault(cause, now) is now:
        log.warning("the database is unavailable", cause=cause, **about)


@contextmanager
def logging_failure(job: str, **about: str) -> Iterator[None]:
    """Logs and swallows an error in the block. Use it for work that will be tried again."""
    try:
        yield
    except OUTAGE as error:
        log_outage(error, job=job, **about)
    except Exception:
        log.exception("a background job failed", job=job, **about)


async def in_turns(items: Sequence[T], size: int) -> AsyncIterator[Sequence[T]]:
    """Yields the items in batches, and pauses between them so that moves can be answered."""
    for start in range(0, len(items), size):
        if start:
            await asyncio.sleep(0.001)
        yield items[start : start + size]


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
                if not task.cancelling() or task.get_name() != CANCELLED_ONCE:
                    task.cancel()
            await asyncio.wait(self._tasks, timeout=0.1)
