"""Races that are played apart. Each player makes a run of one deal, and a run's ghost stands for it in the result."""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Final

from impatience_engine import SeatStatus
from impatience_engine.seeds import commitment
from impatience_engine.variants import VARIANTS
from impatience_protocol.documents import RaceStatus

from ..base.database import Connection
from .creation import new_race
from .ghosts import ghost_steps
from .race import RaceRecord
from .rows import read_moves
from .seat import Ghost, SeatRecord

_OPEN: Final = """
WITH locked AS (SELECT id FROM races WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE)
UPDATE races SET version = version + 1, seal = NULL,
                 billing = billing || jsonb_build_object('result', ($2::text[])[array_position($1, races.id)])
FROM locked WHERE races.id = locked.id RETURNING variant, seed, started_at
"""


def copy_deal(race: RaceRecord, run: RaceRecord) -> None:
    """The deal is no longer the pool's, and so doesn't go back there if the race is called off."""
    race.seed, race.grade, race.time_limit_s = run.seed, run.grade, run.time_limit_s
    race.deal, race.wants_deal = "any", False


async def add_rival(race: RaceRecord, run: RaceRecord, packed: bytes, held_up_ms: int | None) -> SeatRecord:
    """Seats a finished run in a race of its deal. The result will be its player's own."""
    [recorded] = run.seats
    copy_deal(race, run)
    steps = await ghost_steps(run, packed)
    ghost = Ghost(recorded.id, recorded.status, recorded.done_ms or 0, steps, is_rival=True, held_up_ms=held_up_ms)
    seat = race.add_ghost(recorded.player, ghost)
    seat.hints = recorded.hints
    return seat


async def new_result(connection: Connection, runs: Sequence[RaceRecord], now: datetime) -> RaceRecord:
    """A race between finished runs, which is under way with every move made. It ends like any other race."""
    first = runs[0]
    terms = {name: getattr(first, name) for name in ("rated", "tournament_id")}
    race = new_race(first.origin, VARIANTS[first.variant], now, capacity=len(runs), countdown_s=0, **terms)
    packed = await read_moves(connection, [run.seats[0] for run in runs])
    for run in runs:
        [recorded] = run.seats
        seat = await add_rival(race, run, packed[recorded.id], recorded.held_up_ms)
        seat.status, seat.credit_ms = SeatStatus.PLAYING, recorded.credit_ms
        seat.play_ghost_until(math.inf)
    race.status, race.started_at = RaceStatus.RUNNING, now
    return race


async def open_runs(connection: Connection, results: Mapping[str, str | None]) -> set[str]:
    """Lifts the seals of a tournament's runs, each of which names its result, if it has one.

    Returns the commitments of the seeds that become public.
    """
    rows = await connection.fetch(_OPEN, list(results), list(results.values()))
    return {commitment(variant, seed) for variant, seed, started_at in rows if started_at}


async def disown_runs(connection: Connection, run_ids: list[str]) -> None:
    """Marks finished runs as void, since their deals may have been shown in time that the database has lost."""
    await connection.execute("UPDATE races SET is_void = true WHERE id = ANY($1) AND ended_at IS NOT NULL", run_ids)
