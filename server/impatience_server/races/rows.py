"""A race's rows to a `RaceRecord` and back."""

from functools import partial
from typing import Final

import msgspec

from .. import outages
from ..chores import Chore, wake_workers
from ..database import Connection, Pool
from ..deals.pool import supply_deal
from ..ids import no_such
from ..players.store import PLAYER
from .ending import wind_up
from .race import RaceRecord
from .seat import SeatRecord

# A seat whose node has died reads as having none. An outage that no node has yet recorded counts too.
_LOAD: Final = """
SELECT to_jsonb(race) || jsonb_build_object('now', clock_timestamp(), 'outages', (
    SELECT coalesce(jsonb_agg(ARRAY[began, ended] ORDER BY began), '[]') FROM (
        SELECT began, ended FROM outages WHERE ended > race.created_at
        UNION ALL SELECT alive_at, clock_timestamp() FROM service WHERE clock_timestamp() - alive_at >= {shortest}
    ) gaps WHERE race.ended_at IS NULL
), 'seats', (
    SELECT coalesce(jsonb_agg(to_jsonb(seat) || jsonb_build_object(
        'player', (SELECT to_jsonb(p) FROM (SELECT {player} FROM players WHERE id = seat.player_id) p),
        'node_id', (SELECT id FROM nodes WHERE id = seat.node_id)
    ) ORDER BY seat.id), '[]')
    FROM (
        SELECT id, player_id, status, epoch, node_id, away_since, n, last_move_ms, foundation, peak, time_ms, score,
               hints, undos, done_ms, place, ghost, rating, rating_change
        FROM seats WHERE race_id = race.id ORDER BY id {lock}
    ) seat
)) FROM {races}
"""
_LOAD_WITH: Final = partial(_LOAD.format, player=PLAYER, shortest=f"interval '{outages.SHORTEST}'")
_BY_ID: Final = "races race WHERE id = $1"
_IN_ORDER: Final = "unnest($1::text[]) WITH ORDINALITY asked (id, turn) JOIN races race USING (id) ORDER BY turn"
_READ_MANY: Final = _LOAD_WITH(lock="", races=_IN_ORDER)
_READ: Final = _LOAD_WITH(lock="", races=_BY_ID)
# Deadlines are dropped under the read's own snapshot, so one that is set for something it didn't see survives.
_DROP_DEADLINES: Final = "WITH passed AS (DELETE FROM deadlines WHERE race_id = $1)"
_READ_AND_LOCK_SEATS: Final = _DROP_DEADLINES + _LOAD_WITH(lock="FOR NO KEY UPDATE", races=_BY_ID)

_COLUMNS: Final = ", ".join(
    field for field in RaceRecord.__struct_fields__ if field not in ("id", "now", "outages", "seats")
)
_GIVEN: Final = f"{_COLUMNS} FROM jsonb_populate_record(null::races, $1)"
_INSERT: Final = f"""
WITH race AS (INSERT INTO races (id, {_COLUMNS}) SELECT id, {_GIVEN} RETURNING id)
INSERT INTO deadlines SELECT id, $2 FROM race
"""
_UPDATE: Final = f"UPDATE races SET ({_COLUMNS}) = (SELECT {_GIVEN}) WHERE id = $2"
_UPDATE_SEAT: Final = """
UPDATE seats SET status = $2, epoch = $3, node_id = $4, away_since = $5, done_ms = $6, place = $7, n = $8,
                 last_move_ms = $9, foundation = $10, peak = $11, time_ms = $12
WHERE id = $1
"""
_MOVES: Final = """
SELECT id, coalesce(moves, (SELECT string_agg(moves, '' ORDER BY n) FROM journal WHERE seat_id = seats.id), '')
FROM seats WHERE id = ANY($1)
"""

_DECODER: Final = msgspec.json.Decoder(RaceRecord)


async def read_race(database: Pool | Connection, race_id: str) -> RaceRecord:
    document = await database.fetchval(_READ, race_id)
    if document is None:
        raise no_such("race", race_id)
    return _DECODER.decode(document)


async def read_races(database: Pool | Connection, race_ids: list[str]) -> list[RaceRecord]:
    return [_DECODER.decode(document) for (document,) in await database.fetch(_READ_MANY, race_ids)]


async def read_locking_seats(connection: Connection, race_id: str) -> tuple[RaceRecord, RaceRecord]:
    """Two copies of a race whose own row is already locked: one to change, and one to compare with.

    This drops the race's deadlines, and may take a deal for it: `save_race` must follow.
    """
    document = await connection.fetchval(_READ_AND_LOCK_SEATS, race_id)
    race = _DECODER.decode(document)
    await supply_deal(connection, race)
    return race, _DECODER.decode(document)


async def read_moves(database: Pool | Connection, seats: list[SeatRecord]) -> dict[int, bytes]:
    """Packed moves by seat id."""
    return {row[0]: row[1] for row in await database.fetch(_MOVES, [seat.id for seat in seats])}


async def insert_race(connection: Connection, race: RaceRecord) -> None:
    await supply_deal(connection, race)
    await connection.execute(_INSERT, _row(race), race.next_deadline())
    for seat in race.seats:
        await _insert_seat(connection, race, seat)


async def save_race(connection: Connection, race: RaceRecord, before: RaceRecord) -> None:
    if deadline := race.next_deadline():
        await connection.execute("INSERT INTO deadlines VALUES ($1, $2)", race.id, deadline)
    if race == before:
        return
    race.version += 1
    await connection.execute(_UPDATE, _row(race), race.id)
    if given_up := {seat.id for seat in before.seats} - {seat.id for seat in race.seats}:
        await connection.execute("DELETE FROM seats WHERE id = ANY($1)", given_up)
    changed = [
        (
            *(seat.id, seat.status, seat.epoch, seat.node_id, seat.away_since, seat.done_ms, seat.place),
            *(seat.n, seat.last_move_ms, seat.foundation, seat.peak, seat.time_ms),
        )
        for seat in race.seats
        if seat.id and seat not in before.seats
    ]
    if changed:
        await connection.executemany(_UPDATE_SEAT, changed)
    for seat in race.seats:
        if not seat.id:
            await _insert_seat(connection, race, seat)
    if race.status is not before.status and any(seat.player.level for seat in race.seats):
        await wake_workers(connection, Chore.BOTS)
    if race.status.is_final and not before.status.is_final:
        await wind_up(connection, race)


def _row(race: RaceRecord) -> str | None:
    return _json(msgspec.structs.replace(race, seats=[]))


def _json(value: object) -> str | None:
    return None if value is None else msgspec.json.encode(value).decode()


async def _insert_seat(connection: Connection, race: RaceRecord, seat: SeatRecord) -> None:
    seat.id = await connection.fetchval(
        """INSERT INTO seats (race_id, player_id, status, epoch, node_id, away_since, score, listed, ghost)
           VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING id""",
        *(race.id, seat.player.id, seat.status, seat.epoch, seat.node_id, seat.away_since, seat.score),
        *(race.listed, _json(seat.ghost)),
    )
