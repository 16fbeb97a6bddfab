"""Acting on a table of deadlines. Every node does, so a deadline outlives the node that set it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Final

from ..base.background import Background, logging_failure
from ..base.database import Pool
from ..base.errors import Refusal
from .clock import Clock

AT_ONCE: Final = "'-infinity'"
"""SQL for a deadline that is due whatever a clock says."""

_POLL_MS: Final = 500
_PAUSE_MS: Final = 5
"""The least time between rounds, in case what is due is locked by another node."""
_READ_AT_ONCE: Final = 200
_TURNS: Final = 4
_RETRY_S: Final = 0.5


class Deadlines:
    """Each subject that is due gets a task of its own, so a slow one delays no other.

    Those that have failed are tried again one at a time, so however many there are, they leave room for the rest.
    """

    def __init__(self, pool: Pool, clock: Clock, table: str, subject: str, is_kept_told: bool = False) -> None:
        """`subject` is the column that says what each deadline is for.

        With `is_kept_told`, whoever sees to a subject calls `expect` for what is due next, which saves a look.
        """
        # With the limit hidden, Postgres walks the index, and so learns to skip the entries of deleted rows.
        self._nearly_due = f"""SELECT {subject} AS id, due_at, due_at <= $1 AS is_due FROM {table}
                               WHERE due_at < $1 + interval '1 s' AND {subject} NOT IN (SELECT unnest($2::text[]))
                               ORDER BY due_at LIMIT (SELECT {_READ_AT_ONCE})"""
        self._subject = subject.removesuffix("_id")
        self._pool = pool
        self._clock = clock
        self._is_kept_told = is_kept_told
        self._next_ms = 0
        self._is_sooner = asyncio.Event()
        self._in_hand: set[str] = set()
        self._overlooked: set[str] = set()
        """Those in hand that a look at the table has left out."""
        self._first_tries, self._retries = asyncio.Semaphore(_TURNS), asyncio.Lock()

    def expect(self, at_ms: int = 0) -> None:
        """Look at the table by this time, rather than at the next poll."""
        if at_ms < self._next_ms:
            self._next_ms = at_ms
            self._is_sooner.set()

    async def run(self, advance: Callable[[str], Awaitable[None]], background: Background) -> None:
        while True:
            self._next_ms = self._clock.now_ms() + _POLL_MS
            with logging_failure("deadlines"):
                for subject_id in await self._read_due():
                    self._in_hand.add(subject_id)
                    background.start(self._see_to(subject_id, advance))
            await asyncio.sleep(_PAUSE_MS / 1000)
            await self._sleep_until_next()

    async def _read_due(self) -> list[str]:
        if self._pool.is_read_only:
            return []
        # With every turn taken, more could only queue up.
        async with self._first_tries:
            self._overlooked = set(self._in_hand)
            rows = await self._pool.fetch(self._nearly_due, self._clock.now(), list(self._in_hand))
        if upcoming := next((row["due_at"] for row in rows if not row["is_due"]), None):
            self.expect(int(upcoming.timestamp() * 1000))
        elif len(rows) == _READ_AT_ONCE:
            self.expect()
        return list(dict.fromkeys(row["id"] for row in rows if row["is_due"]))

    async def _see_to(self, subject_id: str, advance: Callable[[str], Awaitable[None]]) -> None:
        turn: asyncio.Semaphore | asyncio.Lock = self._first_tries
        while not self._pool.is_read_only:
            with logging_failure("deadlines", **{self._subject: subject_id}):
                async with turn:
                    # Its subject may have been deleted meanwhile.
                    with suppress(Refusal):
                        await advance(subject_id)
                break
            turn = self._retries
            await asyncio.sleep(_RETRY_S)
        self._in_hand.remove(subject_id)
        if subject_id in self._overlooked or not self._is_kept_told:
            self.expect()

    async def _sleep_until_next(self) -> None:
        while (wait_ms := min(self._next_ms + 1 - self._clock.now_ms(), _POLL_MS)) > 0:
            self._is_sooner.clear()
            with suppress(TimeoutError):
                # In Python 3.11, `wait_for` swallows a cancellation that comes together with the result.
                async with asyncio.timeout(wait_ms / 1000):
                    await self._is_sooner.wait()
            if not self._is_sooner.is_set():
                return
