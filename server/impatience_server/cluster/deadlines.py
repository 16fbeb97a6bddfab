"""Acting on a table of deadlines. Every node does, so a deadline outlives the node that set it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Final

from ..base.background import logging_failure
from ..base.database import Pool
from .clock import Clock

AT_ONCE: Final = "'-infinity'"
"""SQL for a deadline that is due whatever a clock says."""

_POLL_MS: Final = 500
_PAUSE_MS: Final = 5
"""The least time between rounds, in case what is due is locked by another node."""
_WORKERS: Final = 4


class Deadlines:
    def __init__(self, pool: Pool, clock: Clock, table: str, subject: str) -> None:
        """`subject` is the column that says what each deadline is for."""
        self._nearly_due = f"""SELECT {subject} AS id, due_at, due_at <= $1 AS is_due FROM {table}
                               WHERE due_at < $1 + interval '1 s' ORDER BY due_at LIMIT 200"""
        self._subject = subject.removesuffix("_id")
        self._pool = pool
        self._clock = clock
        self._next_ms = 0
        self._is_sooner = asyncio.Event()

    def expect(self, at_ms: int = 0) -> None:
        """Look at the table by this time, rather than at the next poll."""
        if at_ms < self._next_ms:
            self._next_ms = at_ms
            self._is_sooner.set()

    async def run(self, advance: Callable[[str], Awaitable[None]]) -> None:
        while True:
            self._next_ms = self._clock.now_ms() + _POLL_MS
            with logging_failure("deadlines"):
                await self._act_on_those_due(advance)
            await asyncio.sleep(_PAUSE_MS / 1000)
            await self._sleep_until_next()

    async def _act_on_those_due(self, advance: Callable[[str], Awaitable[None]]) -> None:
        rows = await self._pool.fetch(self._nearly_due, self._clock.now())
        due = iter(dict.fromkeys(row["id"] for row in rows if row["is_due"]))

        async def work() -> None:
            for subject_id in due:
                with logging_failure("deadlines", **{self._subject: subject_id}):
                    await advance(subject_id)
                    self.expect()

        await asyncio.gather(*(work() for _ in range(_WORKERS)))
        if upcoming := next((row["due_at"] for row in rows if not row["is_due"]), None):
            self.expect(int(upcoming.timestamp() * 1000))

    async def _sleep_until_next(self) -> None:
        while (wait_ms := min(self._next_ms + 1 - self._clock.now_ms(), _POLL_MS)) > 0:
            self._is_sooner.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._is_sooner.wait(), wait_ms / 1000)
            if not self._is_sooner.is_set():
                return
