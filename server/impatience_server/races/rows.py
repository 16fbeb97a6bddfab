"""A race's rows to a `RaceRecord` and back."""

from collections.abc import Iterable
from typing import Final, NamedTuple

import msgspec
from msgspec.structs import asdict

from ..base.chores import Chore, wake_workers
from ..base.database import Connection, Pool
from ..base.ids import no_such
from ..base.slices import paced
from ..cluster.deadlines import AT_ONCE
from ..cluster.lineage import IS_CHECKED
from ..cluster.roster import SERVICE_RECORD
from ..players.reach import is_blocked
from ..players.store import PLAYER
from .dealing import supply_deal
from .kinds import IS_ROOM
from .race import RaceRecord
from .room import Room
from .seat import SeatRecord
from .secrecy import IS_END_UNSEEN

GIVE_WAY_SOON: Final = "set_config('lock_timeout', '200ms', true)"
"""SQL after which an ending that must wait for a lock gives its connection back to the others, to be tried again."""

_NOT_OF_SEATS: Final = ("player", "is_barred", "is_shut_out")
_NOT_OF_RACES: Final = ("now", "service", "seats", "tournament_name", "room", "is_end_unseen")
_SEAT_COLUMNS: Final = [field for field in SeatRecord.__struct_fields__ if field not in _NOT_OF_SEATS]
_RACE_COLUMNS: Final = [field for field in RaceRecord.__struct_fields__ if field not in _NOT_OF_RACES]
_MAKER: Final = f"coalesce(rematch_by, CASE WHEN {IS_ROOM} AND started_at IS NULL THEN host_id END)"
_IS_SHUT_OUT: Final = f"CASE WHEN {_MAKER} IS NULL THEN false ELSE {is_blocked(_MAKER, 'seat.player_id')} END"
_SERVICE: Final = SERVICE_RECORD.format(since="least(race.created_at, race.started_at)")


def _select_races(source: str, seat_lock: str = "", more: str = "") -> str:
    """SQL for each `race` of the source as a `RaceRecord` in JSON, and then any more columns."""
    return f"""
    SELECT to_json(document) {more} FROM {source}, LATERAL (
        SELECT coalesce(json_agg(seat ORDER BY id), '[]') AS seats, string_agg(stamp, ' ' ORDER BY id) AS stamp FROM (
            SELECT seat.*, player, is_barred, {_IS_SHUT_OUT} AS is_shut_out
            FROM (SELECT xmin::text AS stamp, player_id, {", ".join(_SEAT_COLUMNS)} FROM seats
                  WHERE race_id = race.id ORDER BY id {seat_lock}) seat,
            LATERAL (SELECT {PLAYER}, banned OR erased AS is_barred FROM players WHERE id = player_id LIMIT 1) player
        ) seat
    ) seated, LATERAL (
        SELECT {", ".join(f"race.{column}" for column in _RACE_COLUMNS)}, seated.seats, service_now() AS now,
               (SELECT room FROM (SELECT {", ".join(Room.__struct_fields__)}) room), {IS_END_UNSEEN} AS is_end_unseen,
               (SELECT name FROM stages WHERE id = race.tournament_id) AS tournament_name,
               CASE WHEN race.ended_at IS NULL THEN {_SERVICE} ELSE '{{}}' END AS service
    ) document"""


_READ: Final = _select_races("races race") + " WHERE race.id = $1"
# The inner SELECTs hide the arguments. Postgres would otherwise plan the statement anew each time.
_ASKED: Final = "unnest((SELECT $1::text[])) WITH ORDINALITY asked (id, turn) JOIN races race USING (id)"
_READ_MANY: Final = _select_races(_ASKED) + " WHERE (SELECT $2::boolean) OR race.ended_at IS NULL ORDER BY turn"
# A row's xmin is the transaction that last wrote it.
_FOR_A_CHANGE: Final = f""", concat_ws(' ', race.xmin, seated.stamp),
    array(SELECT row_id FROM deadlines WHERE race_id = race.id), {IS_CHECKED}"""
_LOAD: Final = _select_races("races race", "", _FOR_A_CHANGE) + " WHERE race.id = $1"
_LOAD_AND_LOCK_SEATS: Final = _select_races("races race", "FOR NO KEY UPDATE", _FOR_A_CHANGE) + " WHERE race.id = $1"

_COLUMNS: Final = ", ".join(column for column in [*_RACE_COLUMNS, *Room.__struct_fields__] if column != "id")
_CHANGING_SEAT_COLUMNS: Final = ", ".join(column for column in _SEAT_COLUMNS if column not in ("id", "ghost"))
_NEW_SEAT_COLUMNS: Final = f"race_id, player_id, listed, ghost, {_CHANGING_SEAT_COLUMNS}"
_INSERT_SEATS: Final = f"""
INSERT INTO seats ({_NEW_SEAT_COLUMNS})
SELECT {_NEW_SEAT_COLUMNS} FROM json_populate_recordset(null::seats, $1) RETURNING id
"""
# The node's clock dates a race, since Postgres's may just have jumped, and the date decides which faults are read.
_INSERT: Final = f"""
WITH race AS (
    INSERT INTO races (id, created_at, {_COLUMNS})
    SELECT id, $3, {_COLUMNS} FROM json_populate_record(null::races, $2) RETURNING id
), deadline AS (
    INSERT INTO deadlines SELECT id, $4 FROM race
) {_INSERT_SEATS}"""
# Only the deadlines that were read are dropped, so one that is set for something that the read didn't see survives.
# $4 has the race's changed columns, and $5 those of each seat, by its id.
_SAVE: Final = f"""
WITH saved AS ({{race}}), passed AS (
    DELETE FROM deadlines WHERE race_id = (SELECT id FROM saved) AND row_id = ANY((SELECT $2::bigint[])::bigint[])
), deadline AS (
    INSERT INTO deadlines SELECT id, $3 FROM saved WHERE $3::timestamptz IS NOT NULL
), race AS (
    UPDATE races SET ({_COLUMNS}) = (SELECT {_COLUMNS} FROM json_populate_record(races, $4))
    WHERE id = (SELECT id FROM saved) AND $4::json IS NOT NULL
), seat AS (
    UPDATE seats SET ({_CHANGING_SEAT_COLUMNS}) = (
        SELECT {_CHANGING_SEAT_COLUMNS} FROM jsonb_populate_record(seats, $5::jsonb -> seats.id::text)
    ) WHERE race_id = (SELECT id FROM saved) AND $5 ? id::text
)
SELECT true FROM saved
"""
_SAVE_LOCKED: Final = _SAVE.format(race="SELECT $1::text AS id")
# It waits for no lock. The time limit keeps a frozen node or a stalled link from saving a change long after its time.
_SAVE_IF_UNCHANGED: Final = _SAVE.format(
    race=f"""
    SELECT id, {GIVE_WAY_SOON}
    FROM (SELECT id, xmin AS stamp FROM races WHERE id = $1 FOR NO KEY UPDATE SKIP LOCKED) race
    WHERE service_now() < $7::timestamptz + interval '2 s' AND $6 = concat_ws(' ', stamp, (
        SELECT string_agg(stamp, ' ' ORDER BY id)
        FROM (SELECT id, xmin::text AS stamp FROM seats WHERE race_id = race.id FOR NO KEY UPDATE SKIP LOCKED) seat))"""
)
_SAVE_RATINGS_IN_TURN: Final = """
WITH turn AS (UPDATE races SET rating_order = nextval('rating_order') WHERE id = $1)
UPDATE seats SET rating = ($3::int[])[array_position($2::bigint[], id)],
                 rating_change = ($4::int[])[array_position($2, id)] WHERE race_id = $1
"""
_MOVES: Final = """
SELECT id, coalesce(moves, (
    SELECT coalesce(string_agg(moves, '' ORDER BY n), '') FROM earlier_moves WHERE seat_id = seats.id
) || recent_moves) FROM seats WHERE id = ANY($1)
"""

_DECODER: Final = msgspec.json.Decoder(RaceRecord)


class Change(NamedTuple):
    """A race that has been read in order to be changed."""

    race: RaceRecord
    before: RaceRecord
    stamp: str | None
    """It differs after any write to the race's rows. It is None if they are locked."""
    deadline_ids: list[int]
    is_database_checked: bool

    @property
    def starts_the_race(self) -> bool:
        return bool(self.race.started_at and not self.before.started_at)

    @property
    def ends_the_race(self) -> bool:
        return self.race.status.is_final and not self.before.status.is_final

    @property
    def wakes_bots(self) -> bool:
        return self.race.status is not self.before.status and any(seat.player.level for seat in self.race.seats)

    @property
    def takes_one_statement(self) -> bool:
        has_same_seats = [seat.id for seat in self.race.seats] == [seat.id for seat in self.before.seats]
        return has_same_seats and not (self.ends_the_race or self.wakes_bots)


async def read_race(database: Pool | Connection, race_id: str) -> RaceRecord:
    document = await database.fetchval(_READ, race_id)
    if document is None:
        raise no_such("race", race_id)
    return _DECODER.decode(document)


async def read_races(database: Pool | Connection, race_ids: list[str], even_if_ended: bool = True) -> list[RaceRecord]:
    rows = await database.fetch(_READ_MANY, race_ids, even_if_ended)
    return [_DECODER.decode(document) async for (document,) in paced(rows)]


async def begin_change(connection: Connection, race_id: str, is_locked: bool) -> Change:
    """If the caller has locked the race's own row, this locks its seats."""
    if not (row := await connection.fetchrow(_LOAD_AND_LOCK_SEATS if is_locked else _LOAD, race_id)):
        raise no_such("race", race_id)
    document, stamp, deadline_ids, is_checked = row
    race, before = _DECODER.decode(document), _DECODER.decode(document)
    return Change(race, before, None if is_locked else stamp, deadline_ids, is_checked)


async def read_moves(database: Pool | Connection, seats: list[SeatRecord]) -> dict[int, bytes]:
    """Packed moves by seat id."""
    return {row[0]: row[1] for row in await database.fetch(_MOVES, [seat.id for seat in seats])}


async def insert_race(connection: Connection, race: RaceRecord) -> None:
    await supply_deal(connection, race)
    await _insert_seats(connection, race, _INSERT, _json(_row(race)), race.now, race.next_deadline())


async def save_change(connection: Connection, change: Change) -> bool:
    """Saves a race, and replaces its deadlines with the next one. Its rows are locked from then on.

    If they weren't locked before, and another transaction has them or has written one, it only returns False.
    """
    race, before = change.race, change.before
    columns = None
    if race != before:
        race.version += 1
        columns = _json(_differences(_row(race), _row(before)))
    old = {seat.id: seat for seat in before.seats}
    seats = {
        seat.id: _differences(asdict(seat), asdict(old[seat.id]))
        for seat in race.seats
        if seat.id and seat != old[seat.id]
    }
    given = race.id, change.deadline_ids, race.next_deadline(), columns, _json(seats)
    if change.stamp is None:
        await connection.execute(_SAVE_LOCKED, *given)
    elif not await connection.fetchval(_SAVE_IF_UNCHANGED, *given, change.stamp, race.now):
        return False
    if given_up := old.keys() - {seat.id for seat in race.seats}:
        await connection.execute("DELETE FROM seats WHERE id = ANY($1)", given_up)
    if not all(seat.id for seat in race.seats):
        await _insert_seats(connection, race, _INSERT_SEATS)
    if change.wakes_bots:
        await wake_workers(connection, Chore.BOTS)
    return True


async def save_former_nodes(pool: Pool, seat: SeatRecord) -> None:
    """Does nothing if a newer connection has the seat."""
    statement = "UPDATE seats SET former_nodes = former_nodes || $3 WHERE id = $1 AND epoch = $2"
    await pool.execute(statement, seat.id, seat.epoch, _json(seat.former_nodes))


async def save_ratings_in_turn(connection: Connection, race: RaceRecord) -> None:
    """Saves the ratings on a race's seats, and gives it its turn among the rated ones. The ratings must be locked."""
    ratings = [(seat.id, seat.rating, seat.rating_change) for seat in race.seats]
    await connection.execute(_SAVE_RATINGS_IN_TURN, race.id, *zip(*ratings, strict=True))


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

    A seat that has stopped is looked for only among the latest, since its race gives it up before it ends anyway.
    """
    await connection.execute(
        f"""INSERT INTO deadlines SELECT DISTINCT race_id, {AT_ONCE}::timestamptz
            FROM unnest($1::text[]) player, LATERAL (
                SELECT race_id FROM seats WHERE player_id = player AND status IN ('waiting', 'ready', 'playing')
                UNION ALL (SELECT race_id FROM seats WHERE player_id = player ORDER BY id DESC LIMIT 100)
            ) seat WHERE (SELECT ended_at IS NULL FROM races WHERE id = race_id)""",
        player_ids,
    )


def _row(race: RaceRecord) -> dict[str, object]:
    return {column: getattr(race, column) for column in _RACE_COLUMNS} | asdict(race.room)


def _differences(now: dict[str, object], before: dict[str, object]) -> dict[str, object]:
    return {column: value for column, value in now.items() if value != before[column]}


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


async def _insert_seats(connection: Connection, race: RaceRecord, statement: str, *more: object) -> None:
    """Runs a statement that ends in `_INSERT_SEATS`, and gives the race's new seats their ids."""
    seats = [seat for seat in race.seats if not seat.id]
    rows = [asdict(seat) | {"race_id": race.id, "player_id": seat.player.id, "listed": race.listed} for seat in seats]
    ids = sorted(seat_id for (seat_id,) in await connection.fetch(statement, _json(rows), *more))
    for seat, seat_id in zip(seats, ids, strict=True):
        seat.id = seat_id
