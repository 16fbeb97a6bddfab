"""Storing moves by group commit: while one batch is being stored, the next gathers.

A move costs one update of its seat's row, which holds the figures and the recent moves. Now and then those moves are
shelved in `earlier_moves`, so that the row stays small however long the race is.
"""

import asyncio
import os
import time
from enum import Enum, auto
from typing import Final, Protocol

import asyncpg
from msgspec import Struct
from msgspec.structs import astuple

from impatience_engine import SeatStatus
from impatience_engine.race import MAX_CREDIT_A_WAIT_MS

from ..base import metrics
from ..base.background import logging_failure
from ..base.database import Connection, Pool, as_columns
from ..base.logs import log
from ..cluster.clock import Clock
from ..cluster.deadlines import AT_ONCE, Deadlines
from ..cluster.heartbeat import Heartbeat
from ..net.load import Load
from .running import A_BEAT_LATER

_LONGEST_PERIOD_S: Final = 0.02
_SHORTEST_PERIOD_S: Final = 0.008
_SOONER_FOR_EACH_SEAT_S: Final = 0.00017
_TIME_IN_HAND_S: Final = 6
"""A node that was quiet may commit without waiting, until it is this far ahead of one commit a period."""
_LONGEST_LOCKED_OUT_S: Final = 6
"""A locked seat is retried for this long. Postgres ends a frozen node's transaction, and its locks, sooner."""
_MOVES_A_SHELF: Final = 64
_SHELVED_AT_ONCE: Final = 40
_PROOF_BYTES: Final = 64 * 1024


class Entry(Struct, frozen=True, kw_only=True, gc=False):
    """A seat's new moves, and its figures after them. From `n` on, each field is the column of `seats` that it sets."""

    id: int
    epoch: int
    n_before: int
    new_moves: bytes
    n: int
    last_move_ms: int
    credit_ms: int
    quickest_play_ms: int | None
    foundation: int
    percent: int
    peak: int
    time_ms: int
    score: int
    hints: int
    hinted_move: int
    undos: int
    status: SeatStatus
    done_ms: int | None


class Outcome(Enum):
    STORED = auto()
    FENCED = auto()
    """The seat's play had ended, or a newer connection had it."""
    LOST = auto()
    """Postgres didn't answer, or no longer has the moves that these follow. The racer must resume from what it has."""


class Writer(Protocol):
    def entry(self) -> Entry:
        """All that the seat has done and that isn't yet stored."""

    def settle(self, entry: Entry, outcome: Outcome) -> None: ...


_FIELDS: Final = Entry.__struct_fields__
_SQL_TYPES: Final = dict.fromkeys(_FIELDS, "int") | {"id": "bigint", "new_moves": "text", "status": "text"}
_IDS, *_OTHERS = (f"${number}::text::{_SQL_TYPES[field]}[]" for number, field in enumerate(_FIELDS, start=1))
# The SELECTs hide the size of a batch. Postgres would otherwise plan each small one anew, which adds half to its cost.
_ARRAYS: Final = ", ".join(f"unnest({array})" for array in [f"(SELECT {_IDS})", *_OTHERS])
_ENTRIES: Final = f"SELECT {_ARRAYS}, generate_subscripts((SELECT {_IDS}), 1)"
_FIGURES: Final = ", ".join(f"{field} = entry.{field}" for field in _FIELDS[_FIELDS.index("n") :])
# A seat that a race's transaction has locked, or has just changed, waits for the next batch, alone.
# The `|| ''` keeps the planner off the index of open seats, which looks cheap and holds every racer.
_UPDATE: Final = f"""
UPDATE seats SET recent_moves = recent_moves || decode(new_moves, 'base64'), {_FIGURES}
FROM ({_ENTRIES}) entry ({", ".join(_FIELDS)}, position), LATERAL (
    SELECT ctid FROM seats
    WHERE id = entry.id AND epoch = entry.epoch AND n = entry.n_before AND status || '' = 'playing'
    FOR NO KEY UPDATE SKIP LOCKED
) locked WHERE seats.ctid = locked.ctid RETURNING position, seats.id, race_id, seats.status
"""
_STORE: Final = f"WITH stored AS ({_UPDATE}) SELECT array(SELECT position FROM stored) AS positions"
# While a rival plays on, a race can't end before a beat of the rival's node, so an earlier look at it would be wasted.
_STORE_AND_WAKE_RACES: Final = f"""
WITH stored AS ({_UPDATE}), done AS (SELECT * FROM stored WHERE status <> 'playing'), due AS (
    INSERT INTO deadlines SELECT race_id, coalesce((
        SELECT ${len(_FIELDS) + 1}::timestamptz + interval '{MAX_CREDIT_A_WAIT_MS} ms' * (done.status = 'cleared')::int
        FROM seats rival WHERE rival.race_id = done.race_id AND rival.status || '' = 'playing'
        AND rival.node_id || '' IS NOT NULL AND rival.id NOT IN (SELECT id FROM done) LIMIT 1
    ), {AT_ONCE}) FROM done RETURNING due_at
)
SELECT array(SELECT position FROM stored) AS positions, (
    SELECT (extract(epoch FROM greatest(min(due_at), 'epoch')) * 1000)::bigint FROM due) AS due_ms
"""
_AS_STORED: Final = "SELECT id, epoch, n, status FROM seats WHERE id = ANY($1)"
_SHELVE: Final = """
WITH locked AS (
    SELECT id, n, recent_moves FROM seats WHERE id = ANY($1) AND recent_moves <> '' FOR NO KEY UPDATE SKIP LOCKED
), shelved AS (
    INSERT INTO earlier_moves SELECT * FROM locked
)
UPDATE seats SET recent_moves = '' FROM locked WHERE seats.id = locked.id
"""


class Journal:
    def __init__(self, pool: Pool, clock: Clock, heartbeat: Heartbeat, deadlines: Deadlines, load: Load) -> None:
        self._pool = pool
        self._clock = clock
        self._heartbeat = heartbeat
        self._deadlines = deadlines
        self._load = load
        self._waiting: dict[Writer, float] = {}
        """Since when each has had something to store, on the monotonic clock."""
        self._being_stored: dict[Writer, float] = {}
        self._has_work = asyncio.Event()
        self._next_commit_at = 0.0
        self._last_batch: list[Entry] = []
        self._due_for_shelving: set[int] = set()

    def enlist(self, writer: Writer) -> None:
        """Ask to be in the next batch."""
        if not self._waiting:
            self._has_work.set()
        self._waiting.setdefault(writer, time.monotonic())

    def stored_until(self) -> float:
        return min([time.monotonic(), *self._waiting.values(), *self._being_stored.values()])

    async def drained(self) -> None:
        while self._waiting or self._being_stored:  # noqa: ASYNC110
            await asyncio.sleep(0.01)

    async def prove_it_can_store(self) -> None:
        """Try the batch that failed, and a write that needs new space on the disk. Neither is kept.

        What is left is still committed, which takes the word of a synchronous standby.
        """
        await self.drained()
        async with self._pool.acquire() as connection:
            await connection.execute("BEGIN; SAVEPOINT trial")
            try:
                if self._last_batch:
                    await self._store(connection, self._last_batch)
                await connection.execute(
                    "INSERT INTO earlier_moves VALUES (-pg_backend_pid(), 0, $1)", os.urandom(_PROOF_BYTES)
                )
            finally:
                await connection.execute("ROLLBACK TO trial; COMMIT")

    async def shelve(self) -> None:
        seat_ids, self._due_for_shelving = list(self._due_for_shelving), set()
        # A seat's moves wait while it is being shelved, so few are at once.
        for start in range(0, len(seat_ids), _SHELVED_AT_ONCE):
            await self._pool.execute(_SHELVE, seat_ids[start : start + _SHELVED_AT_ONCE])
            await asyncio.sleep(_SHORTEST_PERIOD_S)

    async def run(self) -> None:
        while await self._has_work.wait():
            with logging_failure("journal"):
                await self._commit_while_busy()
            if self._being_stored:
                self._give_up()

    async def _commit_while_busy(self) -> None:
        """Stores batches until none is waiting.

        A commit costs as much as many moves, so a busy node spaces its commits out. A quiet one never waits.
        """
        self._take_waiting()
        with self._heartbeat.storing():
            connection = await self._pool.acquire()
        try:
            while self._being_stored:
                began, waiting_since = time.monotonic(), min(self._being_stored.values())
                # A large batch takes longer to answer, so it gets less time to gather.
                period_s = max(
                    _LONGEST_PERIOD_S - _SOONER_FOR_EACH_SEAT_S * len(self._being_stored), _SHORTEST_PERIOD_S
                )
                await self._commit(connection)
                now = time.monotonic()
                metrics.COMMIT.observe(now - began)
                self._load.note_answer(now - waiting_since)
                self._next_commit_at = max(self._next_commit_at, began - _TIME_IN_HAND_S) + period_s
                await asyncio.sleep(self._next_commit_at - now)
                self._take_waiting()
        finally:
            await self._pool.release(connection)

    def _take_waiting(self) -> None:
        self._has_work.clear()
        self._being_stored, self._waiting = self._waiting, {}

    async def _commit(self, connection: Connection) -> None:
        batch = self._last_batch = [writer.entry() for writer in self._being_stored]
        outcomes: list[Outcome | None] = [Outcome.STORED] * len(batch)
        with self._heartbeat.storing():
            if len(positions := await self._store(connection, batch)) < len(batch):
                left_out = set(range(len(batch))) - {position - 1 for position in positions}
                rows = await connection.fetch(_AS_STORED, [batch[index].id for index in left_out])
                seats = {row["id"]: row for row in rows}
                for index in left_out:
                    outcomes[index] = _why_not_stored(batch[index], seats.get(batch[index].id))
        writers, self._being_stored, moves = self._being_stored, {}, 0
        for (writer, since), entry, outcome in zip(writers.items(), batch, outcomes, strict=True):
            if outcome is None and time.monotonic() - since < _LONGEST_LOCKED_OUT_S:
                self._waiting[writer] = since
                continue
            if outcome is Outcome.STORED:
                moves += entry.n - entry.n_before
                if entry.n // _MOVES_A_SHELF > entry.n_before // _MOVES_A_SHELF:
                    self._due_for_shelving.add(entry.id)
            else:
                self._waiting.pop(writer, None)
            _settle(writer, entry, outcome or Outcome.LOST)
        metrics.MOVES.inc(moves)

    async def _store(self, connection: Connection, batch: list[Entry]) -> list[int]:
        """Returns the positions in the batch, from 1, of the entries that were stored."""
        columns = as_columns(map(astuple, batch))
        if all(entry.done_ms is None for entry in batch):
            [stored] = await connection.fetch(_STORE, *columns)
        else:
            [stored] = await connection.fetch(_STORE_AND_WAKE_RACES, *columns, self._clock.now() + A_BEAT_LATER)
            self._deadlines.expect(stored["due_ms"])
        positions: list[int] = stored["positions"]
        return positions

    def _give_up(self) -> None:
        writers, self._being_stored, self._waiting = self._being_stored | self._waiting, {}, {}
        for writer in writers:
            _settle(writer, writer.entry(), Outcome.LOST)


def _why_not_stored(entry: Entry, seat: asyncpg.Record | None) -> Outcome | None:
    """Returns why an entry wasn't stored, or None if its seat was only locked and it can be tried again."""
    if seat is None or seat["epoch"] < entry.epoch or seat["status"] in (SeatStatus.WAITING, SeatStatus.READY):
        return Outcome.LOST
    if seat["epoch"] > entry.epoch or seat["status"] != SeatStatus.PLAYING:
        return Outcome.FENCED
    return None if seat["n"] == entry.n_before else Outcome.LOST


def _settle(writer: Writer, entry: Entry, outcome: Outcome) -> None:
    try:
        writer.settle(entry, outcome)
    except Exception:
        log.exception("answering a seat failed", seat=entry.id)
