"""Group commit: while one batch of moves is being stored, the next gathers."""

import asyncio
import time
from enum import Enum, auto
from typing import Final, Protocol

from msgspec import Struct
from msgspec.structs import astuple

from impatience_engine import SeatStatus

from .. import metrics
from ..background import logging_failure
from ..database import Pool, as_columns
from ..logs import log
from .deadlines import Deadlines

_BUSY_PERIOD_S: Final = 0.008
_QUIET_BATCH: Final = 3


class Entry(Struct, frozen=True, gc=False):
    """A seat's new moves, and its figures after them."""

    seat_id: int
    epoch: int
    moves: bytes
    n: int
    last_move_ms: int
    foundation: int
    peak: int
    time_ms: int
    score: int
    hints: int
    undos: int
    status: SeatStatus
    done_ms: int | None


class Outcome(Enum):
    STORED = auto()
    FENCED = auto()
    """The seat's play had ended, or a newer connection had it."""
    UNKNOWN = auto()
    """Postgres didn't answer."""


class Writer(Protocol):
    def take_entry(self) -> Entry: ...

    def settle(self, entry: Entry, outcome: Outcome) -> int:
        """Returns how many moves that stored."""


# Seats are locked in key order, as an ending locks them: no deadlock, and no ending misses a stored move.
# The `|| ''` keeps the planner off the index of open seats, which looks cheap and holds every racer.
_COMMIT: Final = """
WITH batch AS (
    SELECT * FROM unnest(
        $1::text::bigint[], $2::text::int[], $3::text::text[], $4::text::int[], $5::text::int[], $6::text::int[],
        $7::text::int[], $8::text::int[], $9::text::int[], $10::text::int[], $11::text::int[], $12::text::text[],
        $13::text::int[]
    ) WITH ORDINALITY AS entry (
        id, epoch, moves, n, last_move_ms, foundation, peak, time_ms, score, hints, undos, status, done_ms, position
    )
), locked AS MATERIALIZED (
    SELECT batch.* FROM batch JOIN seats USING (id) ORDER BY seats.id FOR NO KEY UPDATE OF seats
), stored AS (
    UPDATE seats SET n = e.n, last_move_ms = e.last_move_ms, foundation = e.foundation, peak = e.peak,
                     time_ms = e.time_ms, score = e.score, hints = e.hints, undos = e.undos, status = e.status,
                     done_ms = e.done_ms
    FROM locked e WHERE seats.id = e.id AND seats.epoch = e.epoch AND seats.status || '' = 'playing'
    RETURNING e.id, e.n, e.moves, e.status, e.position, seats.race_id
), appended AS (
    INSERT INTO journal SELECT id, n, decode(moves, 'base64') FROM stored WHERE moves <> ''
), due AS (
    INSERT INTO deadlines SELECT race_id, now() FROM stored WHERE status <> 'playing'
)
SELECT coalesce(array_agg(position), '{}') FROM stored
"""


class Journal:
    def __init__(self, pool: Pool, deadlines: Deadlines) -> None:
        self._pool = pool
        self._deadlines = deadlines
        self._waiting: list[Writer] = []
        self._has_work = asyncio.Event()
        self._is_committing = False
        self._unsettled: list[tuple[Writer, Entry]] = []

    def enlist(self, writer: Writer) -> None:
        """Ask to be in the next batch. A writer does so once for each `take_entry`."""
        if not self._waiting:
            self._has_work.set()
        self._waiting.append(writer)

    async def drained(self) -> None:
        while self._waiting or self._is_committing:  # noqa: ASYNC110
            await asyncio.sleep(0.01)

    async def run(self) -> None:
        while await self._has_work.wait():
            self._is_committing = True
            has_failed = True
            with logging_failure("journal"):
                await self._commit_while_busy()
                has_failed = False
            if has_failed:
                self._settle(self._unsettled or self._take_batch(), stored=None)
            self._is_committing = False

    async def _commit_while_busy(self) -> None:
        """A commit costs as much as many moves, so a busy node makes fewer. An idle one never waits."""
        async with self._pool.acquire() as connection:
            while self._waiting:
                began, batch = time.monotonic(), self._take_batch()
                stored = await connection.fetchval(_COMMIT, *as_columns([astuple(entry) for _, entry in batch]))
                metrics.COMMIT.observe(time.monotonic() - began)
                self._settle(batch, stored)
                if self._waiting or len(batch) > _QUIET_BATCH:
                    await asyncio.sleep(began + _BUSY_PERIOD_S - time.monotonic())

    def _take_batch(self) -> list[tuple[Writer, Entry]]:
        self._has_work.clear()
        writers, self._waiting = self._waiting, []
        self._unsettled = [(writer, writer.take_entry()) for writer in writers]
        return self._unsettled

    def _settle(self, batch: list[tuple[Writer, Entry]], stored: list[int] | None) -> None:
        self._unsettled = []
        moves = 0
        for (writer, entry), outcome in zip(batch, _outcomes(len(batch), stored), strict=True):
            try:
                moves += writer.settle(entry, outcome)
            except Exception:
                log.exception("answering a seat failed", seat=entry.seat_id)
            if entry.done_ms is not None:
                self._deadlines.expect()
        metrics.MOVES.inc(moves)


def _outcomes(count: int, stored: list[int] | None) -> list[Outcome]:
    """`stored` holds positions in the batch, from 1."""
    if stored is None:
        return [Outcome.UNKNOWN] * count
    if len(stored) == count:
        return [Outcome.STORED] * count
    positions = set(stored)
    return [Outcome.STORED if position in positions else Outcome.FENCED for position in range(1, count + 1)]
