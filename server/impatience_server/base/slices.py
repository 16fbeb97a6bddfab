"""Long work on the event loop, done in slices so that it holds up nobody else.

A thread is no better place for Python code: the loop would wait 5 ms for the interpreter's lock at every callback.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from contextvars import ContextVar
from typing import Final, TypeVar

T = TypeVar("T")

SLICE_S: Final = 0.002

_slice_ends: Final[dict[object, float]] = {}
"""By task, for this turn of the loop, so that many short runs of work add up to one slice."""
_turn: Final = asyncio.Lock()
_spent_by_others_s: Final = ContextVar("spent_by_others_s", default=0.0)


async def paced(items: Iterable[T]) -> AsyncIterator[T]:
    """Yields the items, and lets the loop turn whenever making and using them has taken a slice."""
    ends = _end_of_slice()
    for item in items:
        yield item
        if time.monotonic() > ends:
            await _wait_for_next_slice()
            ends = _end_of_slice()


async def paced_list(items: Iterable[T]) -> list[T]:
    return [item async for item in paced(items)]


def own_time_s() -> float:
    """Returns a clock of processor time that stands still while this task waits for its next slice."""
    return time.thread_time() - _spent_by_others_s.get()


def _end_of_slice() -> float:
    if (task := asyncio.current_task()) not in _slice_ends:
        _slice_ends[task] = time.monotonic() + SLICE_S
        asyncio.get_running_loop().call_soon(_slice_ends.pop, task)
    return _slice_ends[task]


async def _wait_for_next_slice() -> None:
    """Tasks take turns, so the loop is as quick beside a hundred of them as beside one."""
    began = time.thread_time()
    async with _turn:
        await asyncio.sleep(0)
    _spent_by_others_s.set(_spent_by_others_s.get() + time.thread_time() - began)
