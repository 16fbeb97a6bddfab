"""Changing a race: each change is one transaction, which any node may run."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from impatience_protocol.documents import Player

from .. import metrics
from ..database import Connection, Pool
from ..errors import Code, Refusal
from ..ids import no_such
from ..limits import MAX_OPEN_ROOMS, UNPLAYED_RACE_LIFE
from ..logs import log
from .deadlines import Deadlines
from .feeds import Feeds
from .race import RaceRecord
from .rooms import new_rematch
from .rows import insert_race, read_locking_seats, read_moves, read_race, save_race
from .seat import SeatRecord

_LOCK = "SELECT true FROM races WHERE id = $1 FOR NO KEY UPDATE"


class Races:
    def __init__(self, pool: Pool, feeds: Feeds, deadlines: Deadlines, tournament_deadlines: Deadlines) -> None:
        self._pool = pool
        self._feeds = feeds
        self._deadlines = deadlines
        self._tournament_deadlines = tournament_deadlines

    async def open_room(self, room: RaceRecord, is_capped: bool) -> None:
        async with self._pool.acquire() as connection, connection.transaction():
            await _insert_room(connection, room, is_capped)

    @asynccontextmanager
    async def changing(self, race_id: str) -> AsyncIterator[RaceRecord]:
        """Lock a race and bring it up to date. On the way out it is saved, and its followers are told."""
        async with self._transaction(race_id) as (race, _):
            yield race

    async def connect(self, race_id: str, player: Player, node_id: str) -> tuple[SeatRecord, bytes]:
        """Claim a seat, and read its packed moves. No earlier connection can add to them afterwards."""
        async with self._transaction(race_id) as (race, connection):
            seat = race.connect(player, node_id)
            packed = (await read_moves(connection, [seat]))[seat.id] if seat.n else b""
        return seat, packed

    async def rematch(self, race_id: str, player: Player, is_capped: bool) -> RaceRecord:
        """The room for the same players' next race. The first to ask makes it, and is its host."""
        async with self._transaction(race_id) as (race, connection):
            if not race.seat_of(player.id):
                raise Refusal(Code.NOT_YOUR_RACE, "only those who were in a race can ask for its rematch")
            if not race.status.is_final:
                raise Refusal(Code.NOT_OVER, "a rematch can be asked for once this race is over")
            room = await read_race(connection, race.rematch_id) if race.rematch_id else None
            if room is None or not room.has_room_for(player.id):
                room = new_rematch(race, player)
                await _insert_room(connection, room, is_capped)
                race.rematch_id, race.rematch_by = room.id, player.id
        return room

    async def touch(self, race_id: str) -> None:
        """Have every follower read the race again."""
        async with self.changing(race_id) as race:
            race.version += 1

    async def advance(self, race_id: str) -> None:
        """Do what is due, unless another transaction has the race and so will."""
        async with self._pool.acquire() as connection, connection.transaction():
            if not await connection.fetchval(_LOCK + " SKIP LOCKED", race_id):
                return
            race, before = await read_locking_seats(connection, race_id)
            race.advance()
            await save_race(connection, race, before)
        self._announce_change(race, before)

    async def set_aside(self, connection: Connection, race_id: str, withdrawn: list[str]) -> RaceRecord:
        """As part of the caller's transaction, after which it must `announce` the race."""
        await connection.execute(_LOCK, race_id)
        race, before = await read_locking_seats(connection, race_id)
        race.set_aside(withdrawn)
        await save_race(connection, race, before)
        return race

    async def delete_unplayed(self) -> None:
        await self._pool.execute(
            """DELETE FROM races WHERE id IN (
                   SELECT id FROM races WHERE started_at IS NULL AND tournament_id IS NULL
                   AND ended_at < now() - $1::interval LIMIT 5000 FOR UPDATE SKIP LOCKED)""",
            UNPLAYED_RACE_LIFE,
        )

    @asynccontextmanager
    async def _transaction(self, race_id: str) -> AsyncIterator[tuple[RaceRecord, Connection]]:
        async with self._pool.acquire() as connection, connection.transaction():
            if not await connection.fetchval(_LOCK, race_id):
                raise no_such("race", race_id)
            race, before = await read_locking_seats(connection, race_id)
            race.advance()
            yield race, connection
            race.advance()
            await save_race(connection, race, before)
        self._announce_change(race, before)

    def _announce_change(self, race: RaceRecord, before: RaceRecord) -> None:
        if race.status is not before.status and race.started_at:
            log.info(f"race {race.status}", race=race.id, variant=race.variant, seats=len(race.seats))
            if race.status.is_final:
                metrics.RACES_ENDED.labels(race.status).inc()
        self.announce(race, race.version > before.version)

    def announce(self, race: RaceRecord, is_news: bool = True) -> None:
        if race.tournament_id and race.status.is_final and is_news:
            self._tournament_deadlines.expect()
        if deadline := race.next_deadline():
            self._deadlines.expect(int(deadline.timestamp() * 1000))
        self._feeds.announce(race, is_news)


async def _insert_room(connection: Connection, room: RaceRecord, is_capped: bool) -> None:
    if is_capped:
        await _check_room_cap(connection, room.host_id)
    await insert_race(connection, room)


async def _check_room_cap(connection: Connection, host_id: str | None) -> None:
    await connection.execute("SELECT FROM players WHERE id = $1 FOR NO KEY UPDATE", host_id)
    count = await connection.fetchval("SELECT count(*) FROM races WHERE host_id = $1 AND ended_at IS NULL", host_id)
    if count >= MAX_OPEN_ROOMS:
        raise Refusal(Code.TOO_MANY_ROOMS, f"you have {MAX_OPEN_ROOMS} rooms open: finish or close one, or wait")
