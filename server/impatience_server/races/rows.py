"""A race's rows to a `RaceRecord` and back."""

from collections.abc import Iterable
from functools import partial
from typing import Final

import msgspec
from msgspec.structs import replace

from ..base.chores import Chore, wake_workers
from ..base.database import Connection, Pool
from ..base.ids import no_such
from ..base.slices import paced
from ..cluster.deadlines import AT_ONCE
from ..cluster.roster import SERVICE_RECORD
from ..players.reach import is_blocked
from ..players.store import PLAYER
from .dealing import supply_deal
from .kinds import IS_ROOM
from .race import RaceRecord
from .room import Room
from .seat import SeatRecord
from .secrecy import IS_END_UNSEEN

_NOT_OF_SEATS: Final = ("player", "is_barred", "is_shut_out")
_NOT_OF_RACES: Final = ("id", "now", "service", "seats", "tournament_name", "room", "is_end_unseen")
_SEAT_COLUMNS: Final = [field for field in SeatRecord.__struct_fields__ if field not in _NOT_OF_SEATS]
_LOAD: Final = """
SELECT to_jsonb(race) || jsonb_build_object(
    'tournament_name', (SELECT name FROM stages WHERE id = race.tournament_id),
    'room', jsonb_build_object({room}), 'is_end_unseen', {is_end_unseen},
    'now', service_now(), 'service', CASE WHEN race.ended_at IS NULL THEN {service} ELSE '{{}}' END, 'seats', (
    SELECT coalesce(jsonb_agg(to_jsonb(seat) || (
        SELECT jsonb_build_object('player', to_jsonb(p), 'is_barred', is_barred, 'is_shut_out', {is_shut_out})
        FROM (SELECT {player}, banned OR erased AS is_barred FROM players WHERE id = seat.player_id) p
    ) ORDER BY seat.id), '[]')
    FROM (SELECT player_id, {seat} FROM seats WHERE race_id = race.id ORDER BY id {lock}) seat
)) FROM {races}
"""
_LOAD_WITH: Final = partial(
    _LOAD.format,
    player=PLAYER,
    room=", ".join(f"'{field}', {field}" for field in Room.__struct_fields__),
    is_end_unseen=IS_END_UNSEEN,
    is_shut_out=f"""CASE WHEN rematch_by IS NOT NULL THEN {is_blocked("race.rematch_by", "seat.player_id")}
                         WHEN {IS_ROOM} AND started_at IS NULL THEN {is_blocked("race.host_id", "seat.player_id")}
                         ELSE false END""",
    seat=", ".join(_SEAT_COLUMNS),
    service=SERVICE_RECORD.format(since="least(race.created_at, race.started_at)"),
)
_BY_ID: Final = "races race WHERE id = $1"
_IN_ORDER: Final = "unnest($1::text[]) WITH ORDINALITY asked (id, turn) JOIN races race USING (id) ORDER BY turn"
_READ_MANY: Final = _LOAD_WITH(lock="", races=_IN_ORDER)
_READ: Final = _LOAD_WITH(lock="", races=_BY_ID)
# Deadlines are dropped under the read's own snapshot, so one that is set for something it didn't see survives.
_DROP_DEADLINES: Final = "WITH passed AS (DELETE FROM deadlines WHERE race_id = $1)"
_READ_AND_LOCK_SEATS: Final = _DROP_DEADLINES + _LOAD_WITH(lock="FOR NO KEY UPDATE", races=_BY_ID)

_COLUMNS: Final = ", ".join(
    field for field in RaceRecord.__struct_fields__ + Room.__struct_fields__ if field not in _NOT_OF_RACES
)
_GIVEN: Final = f"{_COLUMNS} FROM jsonb_populate_record(null::races, $1::jsonb || ($1::jsonb -> 'room'))"
# The node's clock dates a race, since Postgres's may just have jumped, and the date decides which faults are read.
_INSERT: Final = f"""
WITH race AS (
    INSERT INTO races (id, created_at, {_COLUMNS}) SELECT id, ($1::jsonb ->> 'now')::timestamptz, {_GIVEN} RETURNING id
)
INSERT INTO deadlines SELECT id, $2 FROM race
"""
_UPDATE: Final = f"UPDATE races SET ({_COLUMNS}) = (SELECT {_GIVEN}) WHERE id = $2"
_CHANGING_SEAT_COLUMNS: Final = ", ".join(column for column in _SEAT_COLUMNS if column not in ("id", "ghost"))
_UPDATE_SEAT: Final = f"""
UPDATE seats SET ({_CHANGING_SEAT_COLUMNS}) = (
    SELECT {_CHANGING_SEAT_COLUMNS} FROM jsonb_populate_record(null::seats, $2)
) WHERE id = $1
"""
_INSERT_SEAT: Final = f"""
INSERT INTO seats (race_id, player_id, listed, ghost, {_CHANGING_SEAT_COLUMNS})
SELECT $1, $2, $3, ghost, {_CHANGING_SEAT_COLUMNS} FROM jsonb_populate_record(null::seats, $4) RETURNING id
"""
_MOVES: Final = """
SELECT id, coalesce(moves, (
    SELECT coalesce(string_agg(moves, '' ORDER BY n), '') FROM earlier_moves WHERE seat_id = seats.id
) || recent_moves) FROM seats WHERE id = ANY($1)
"""

_DECODER: Final = msgspec.json.Decoder(RaceRecord)


async def read_race(database: Pool | Connection, race_id: str) -> RaceRecord:
    document = await database.fetchval(_READ, race_id)
    if document is None:
        raise no_such("race", race_id)
    return _DECODER.decode(document)


async def read_races(database: Pool | Connection, race_ids: list[str]) -> list[RaceRecord]:
    return [_DECODER.decode(document) async for (document,) in paced(await database.fetch(_READ_MANY, race_ids))]


async def lock_seats_and_drop_deadlines(connection: Connection, race_id: str) -> tuple[RaceRecord, RaceRecord]:
    """Read a race whose own row is already locked. `save_race` must follow, since it sets the next deadline.

    Returns two copies: one to change, and one to compare with.
    """
    document = await connection.fetchval(_READ_AND_LOCK_SEATS, race_id)
    return _DECODER.decode(document), _DECODER.decode(document)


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
        (seat.id, _json(replace(seat, ghost=None))) for seat in race.seats if seat.id and seat not in before.seats
    ]
    if changed:
        await connection.executemany(_UPDATE_SEAT, changed)
    for seat in race.seats:
        if not seat.id:
            await _insert_seat(connection, race, seat)
    if race.status is not before.status and any(seat.player.level for seat in race.seats):
        await wake_workers(connection, Chore.BOTS)


async def save_former_nodes(pool: Pool, seat: SeatRecord) -> None:
    """Does nothing if a newer connection has the seat."""
    statement = "UPDATE seats SET former_nodes = former_nodes || $3 WHERE id = $1 AND epoch = $2"
    await pool.execute(statement, seat.id, seat.epoch, _json(seat.former_nodes))


async def draw_rating_order(connection: Connection, race_id: str) -> None:
    """Give a race its turn among the rated ones. The racers' ratings must be locked."""
    await connection.execute("UPDATE races SET rating_order = nextval('rating_order') WHERE id = $1", race_id)


async def save_ratings_on_seats(connection: Connection, ratings: Iterable[tuple[int, int, int]]) -> None:
    """Each item is a seat's id, its player's new rating, and the change."""
    await connection.executemany("UPDATE seats SET rating = $2, rating_change = $3 WHERE id = $1", ratings)


async def lock_race(connection: Connection, race_id: str) -> None:
    await connection.execute("SELECT FROM races WHERE id = $1 FOR NO KEY UPDATE", race_id)


async def note_change(connection: Connection, race_id: str) -> None:
    """Has the race's followers read it again."""
    await connection.execute("UPDATE races SET version = version + 1 WHERE id = $1", race_id)


async def lift_seal(connection: Connection, race_id: str) -> None:
    await connection.execute("UPDATE races SET seal = NULL, version = version + 1 WHERE id = $1", race_id)


async def list_race(connection: Connection, race: RaceRecord) -> None:
    """Lets strangers find a race that they couldn't while it was on."""
    race.listed = True
    await connection.execute("UPDATE races SET listed = true WHERE id = $1", race.id)
    await connection.execute("UPDATE seats SET listed = true WHERE race_id = $1", race.id)


async def wake_races_of_nodes(connection: Connection, node_ids: list[str]) -> None:
    """Have the waiting rooms looked at that had a seat, or a rematch's listener, on these nodes, which are gone."""
    await connection.execute(
        f"""INSERT INTO deadlines SELECT race_id, {AT_ONCE}::timestamptz FROM (
                SELECT race_id FROM seats WHERE node_id = ANY($1) AND status IN ('waiting', 'ready')
                UNION
                SELECT races.id FROM races, jsonb_each(invitations) invitation
                WHERE started_at IS NULL AND ended_at IS NULL AND invitation.value->'listeners' ?| $1
            ) rooms""",
        node_ids,
    )


async def wake_races_of_players(connection: Connection, player_ids: list[str]) -> None:
    """Have the unfinished races of these players looked at, which gives up the seats of those who are barred
    or shut out.
    """
    await connection.execute(
        f"INSERT INTO deadlines SELECT DISTINCT race_id, {AT_ONCE}::timestamptz FROM seats "
        "JOIN races ON races.id = race_id WHERE player_id = ANY($1) AND ended_at IS NULL",
        player_ids,
    )


def _row(race: RaceRecord) -> str:
    return _json(replace(race, seats=[]))


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


async def _insert_seat(connection: Connection, race: RaceRecord, seat: SeatRecord) -> None:
    seat.id = await connection.fetchval(_INSERT_SEAT, race.id, seat.player.id, race.listed, _json(seat))
