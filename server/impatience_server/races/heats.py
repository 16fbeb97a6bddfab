"""Acting on all the races of a heat at once, in their tournament's transaction.

The caller must announce the races that were changed, after its commit.
"""

from datetime import datetime
from typing import Final, NamedTuple

import msgspec

from impatience_engine import SeatStatus
from impatience_engine.seeds import commitment

from ..base.database import Connection
from .secrecy import Seal

_CHANGE: Final = """
WITH locked AS (SELECT id FROM races WHERE id = ANY($1) AND {which} ORDER BY id FOR NO KEY UPDATE), changed AS (
    UPDATE races SET version = version + 1, {change} FROM locked WHERE races.id = locked.id RETURNING races.id
)
INSERT INTO deadlines SELECT id, {due} FROM changed RETURNING race_id
"""
_COUNT_DOWN: Final = _CHANGE.format(
    which="status = 'waiting'",
    change=f"status = 'countdown', waits_until = $2, seed = $3, grade = $4, wants_deal = false, seal = '{Seal.ROUND}'",
    due="$2",
)
_AWAIT_DEAL: Final = _CHANGE.format(
    which="status = 'waiting' AND NOT wants_deal", change="wants_deal = true", due="service_now() + interval '1 day'"
)
_NOTE_FIRST_DONE: Final = _CHANGE.format(
    which="ended_at IS NULL", change="heat = heat || jsonb_build_object('first_done_ms', $2::int)", due="$3"
)
_UNSEAL: Final = """
WITH locked AS (SELECT id FROM races WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE)
UPDATE races SET version = version + 1, seal = NULL, heat = heat || ($2::jsonb -> races.id)
FROM locked WHERE races.id = locked.id RETURNING variant, seed
"""


class Runner(NamedTuple):
    """The one seat of a heat's race, as it stands."""

    player_id: str
    status: SeatStatus
    peak: int
    percent: int
    time_ms: int


async def read_runners(connection: Connection, race_ids: list[str]) -> list[Runner]:
    rows = await connection.fetch(
        "SELECT player_id, status, peak, coalesce(percent, 0), time_ms FROM seats WHERE race_id = ANY($1)", race_ids
    )
    return [Runner(player_id, SeatStatus(status), *figures) for player_id, status, *figures in rows]


async def count_down(
    connection: Connection, race_ids: list[str], deals_at: datetime, seed: str, grade: str | None
) -> list[str]:
    return [race_id for (race_id,) in await connection.fetch(_COUNT_DOWN, race_ids, deals_at, seed, grade)]


async def await_deal(connection: Connection, race_ids: list[str]) -> list[str]:
    """Tells the racers, and the workers, that only the deal is missing."""
    return [race_id for (race_id,) in await connection.fetch(_AWAIT_DEAL, race_ids)]


async def note_first_done(connection: Connection, race_ids: list[str], done_ms: int, look_at: datetime) -> list[str]:
    """`look_at` is a time before which none of the races can have gone idle."""
    return [race_id for (race_id,) in await connection.fetch(_NOTE_FIRST_DONE, race_ids, done_ms, look_at)]


async def sealed_races(connection: Connection, tournament_id: str) -> list[str]:
    statement = f"SELECT id FROM races WHERE tournament_id = $1 AND seal = '{Seal.ROUND}'"
    return [race_id for (race_id,) in await connection.fetch(statement, tournament_id)]


async def unseal(connection: Connection, outcomes: dict[str, dict[str, int]]) -> set[str]:
    """`outcomes` has, by race, the fields of its `heat` that say how it went. Returns the opened seeds' commitments."""
    rows = await connection.fetch(_UNSEAL, list(outcomes), msgspec.json.encode(outcomes).decode())
    return {commitment(*deal) for deal in set(map(tuple, rows))}
