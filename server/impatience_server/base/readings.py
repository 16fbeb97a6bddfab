"""Readings of the database that are the same for everyone, shared between those who ask at about the same time."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Final, TypeVar, cast

from .database import Pool

T = TypeVar("T")

_REST_A_SECOND_READ: Final = 10
"""For each reader who queued."""
_LONGEST_REST_S: Final = 0.25
_KEPT_S: Final = 1
"""Time alone changes some things, as when a spectators' delay runs out."""
_COMMITS: Final = "SELECT pg_current_snapshot()::text"
"""SQL for a value that changes with every commit that writes, by any node."""


@dataclass
class _Reading:
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    found: object = None
    commits: str = ""
    read_at: float = -math.inf
    true_at: float = -math.inf
    took_s: float = 0
    queued: int = 0
    """How many have had to wait their turn since the last rest began."""
    failure: Exception | None = None
    failed_at: float = -math.inf


class Readings:
    """An answer holds all that was committed before it was asked for, so a program sees its own writes.

    A reading that others have queued behind is followed by a rest, and whoever asks meanwhile shares the next. So any
    number of readers keep only a small part of one connection busy, and a lone one never waits.
    """

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._readings: defaultdict[Callable[[Pool], Any], _Reading] = defaultdict(_Reading)

    async def of(self, read: Callable[[Pool], Awaitable[T]]) -> T:
        """Those who pass the same function share its result, so they must not change it."""
        asked_at, reading = time.monotonic(), self._readings[read]
        if reading.turn.locked():
            reading.queued += 1
        async with reading.turn:
            if reading.true_at <= asked_at:
                # In an outage, those who have waited mustn't each take a turn at waiting again.
                if reading.failure and reading.failed_at > asked_at:
                    raise reading.failure
                try:
                    await self._renew(reading, read)
                except Exception as error:
                    reading.failure, reading.failed_at = error, time.monotonic()
                    raise
            return cast(T, reading.found)

    async def _renew(self, reading: _Reading, read: Callable[[Pool], Awaitable[object]]) -> None:
        rest_s, reading.queued = min(reading.took_s * reading.queued * _REST_A_SECOND_READ, _LONGEST_REST_S), 0
        await asyncio.sleep(max(reading.true_at + reading.took_s + rest_s - time.monotonic(), 0))
        began = time.monotonic()
        commits = await self._pool.fetchval(_COMMITS)
        if commits != reading.commits or began - reading.read_at > _KEPT_S:
            reading.found, reading.commits, reading.read_at = await read(self._pool), commits, began
            reading.took_s = time.monotonic() - began
        reading.true_at = began
