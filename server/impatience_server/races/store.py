"""Changing a race, which any node may do.

A change either locks the race, reads it and saves it, or reads it with no lock and saves it only if nothing has
written it since. The second way takes two statements in place of five, so the commonest changes try it first.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext, suppress
from typing import Final, TypeVar
from weakref import WeakValueDictionary

import asyncpg

from impatience_engine.seeds import commitment
from impatience_protocol.documents import Player, RaceStatus

from ..base import metrics
from ..base.background import logging_failure
from ..base.database import Connection
from ..base.errors import Code, Refusal
from ..base.ids import no_such
from ..base.limits import MAX_OPEN_ROOMS, UNPLAYED_RACE_LIFE
from ..base.logs import log
from ..base.steps import Moment
from ..cluster.deadlines import Deadlines
from ..cluster.outages import TIME_TO_RECONNECT
from ..cluster.wiring import Core
from ..players.reach import blocked_among, unapproachable
from .creation import new_rematch
from .dealing import supply_deal
from .ending import finish_race
from .feeds import Feeds
from .house import require_free_bots
from .kinds import kind_where
from .race import RaceRecord
from .rows import (
    GIVE_WAY_SOON,
    Change,
    begin_change,
    insert_race,
    read_moves,
    read_race,
    save_change,
    save_former_nodes,
)
from .seat import SeatRecord
from .setbacks import void_races
from .trial import Trial

T = TypeVar("T")

_LOCK = "SELECT true FROM races WHERE id = $1 FOR NO KEY UPDATE"
_LOCK_IF_FREE_AND_DUE = f"""
SELECT {GIVE_WAY_SOON} FROM races
WHERE id = $1 AND EXISTS (SELECT FROM deadlines WHERE race_id = $1 AND due_at <= $2) FOR NO KEY UPDATE SKIP LOCKED
"""
_IS_PLAYED_APART = kind_where(lambda kind: kind.is_played_apart)
_WAIT_BRIEFLY = "SET LOCAL lock_timeout = '500ms'"
_SET_ASIDE_FOR_S = 3
"""A transaction has only so long. The races that are left after this are marked, and each then aborts by itself."""

SEATING: Final = Moment[[Connection, RaceRecord, Player], None]()
"""A step may refuse a newcomer a seat, under the race's lock."""


class _NeedsLock(Exception):
    """A change that was tried with no lock has saved nothing, and must be made again under the race's lock."""


_FAILED_UNLOCKED: Final = (_NeedsLock, asyncpg.LockNotAvailableError)
"""An unlocked change soon gives way to any lock that it meets. A player's act must then wait its turn, not fail."""


class Races:
    def __init__(self, core: Core, feeds: Feeds, deadlines: Deadlines) -> None:
        self._pool, self._clock, self._steps = core.pool, core.clock, core.steps
        self._heartbeat, self._lineage = core.heartbeat, core.lineage
        self._feeds = feeds
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        """By race. Rivals often act at the same moment, and would spoil each other's changes."""
        self.deadlines = deadlines
        self.trial = Trial(core.pool, core.clock, core.steps)
        self.on_ended: Callable[[RaceRecord], None] = lambda _: None
        """Called once this node has committed a race's end."""

    async def open_room(self, room: RaceRecord, is_capped: bool) -> None:
        async with self._connection() as connection, connection.transaction():
            await _insert_room(connection, room, is_capped)

    @asynccontextmanager
    async def changing(self, race_id: str) -> AsyncIterator[RaceRecord]:
        """Lock a race and bring it up to date. On the way out it is saved, and its followers are told."""
        async with self._transaction(race_id) as (race, _):
            yield race

    async def change(self, race_id: str, act: Callable[[RaceRecord], T]) -> T:
        """As `changing`, but cheaper. The act may be done twice, each time to a new reading of the race."""
        with suppress(*_FAILED_UNLOCKED):
            return await self._change_unlocked(race_id, act)
        async with self.changing(race_id) as race:
            return act(race)

    async def connect(
        self, race_id: str, player: Player, node_id: str, is_distance_proved: bool
    ) -> tuple[SeatRecord, bytes]:
        """Claim a seat, and read its packed moves. No earlier connection can add to them afterwards.

        Call `note_seated` once the racer has been sent their table.
        """

        def claim(race: RaceRecord) -> SeatRecord:
            own = race.seat_of(player.id)
            left_id = own.node_id if own else None
            seat = race.connect(player, node_id)
            if not (is_distance_proved or race.status.is_final):
                seat.is_distance_unproved = True
            if left_id and left_id != node_id and race.status is RaceStatus.RUNNING:
                # Moves that the other node lost can't be sent again until this one has answered, and after a fault
                # it may be seating a crowd.
                seat.former_nodes = seat.former_nodes | {left_id: race.now + TIME_TO_RECONNECT}
            return seat

        def claim_own_unplayed(race: RaceRecord) -> SeatRecord:
            if not (own := race.seat_of(player.id)) or own.n:
                raise _NeedsLock
            return claim(race)

        with suppress(*_FAILED_UNLOCKED):
            return await self._change_unlocked(race_id, claim_own_unplayed), b""
        async with self._transaction(race_id) as (race, connection):
            if not race.seat_of(player.id):
                if race.host_id and await blocked_among(connection, race.host_id, [player.id]):
                    raise unapproachable()
                await self._steps.run(SEATING, connection, race, player)
            seat = claim(race)
            packed = (await read_moves(connection, [seat]))[seat.id] if seat.n else b""
        return seat, packed

    async def note_seated(self, seat: SeatRecord) -> None:
        """Starts the racer's time to send lost moves again. Should this fail, they only get a few seconds more."""
        now = self._clock.now()
        if left_now := {node_id: now for node_id, left_at in seat.former_nodes.items() if left_at > now}:
            seat.former_nodes = seat.former_nodes | left_now
            with logging_failure("seated"):
                await save_former_nodes(self._pool, seat)

    async def rematch(self, race_id: str, player: Player, is_capped: bool) -> RaceRecord:
        """The room for the same players' next race. The first to ask makes it, and is its host."""
        async with self._transaction(race_id) as (race, connection):
            if not (own := race.seat_of(player.id)):
                raise Refusal(Code.NOT_YOUR_RACE, "only those who were in a race can ask for its rematch")
            if not race.status.is_final:
                raise Refusal(Code.NOT_OVER, "a rematch can be asked for once this race is over")
            room = await read_race(connection, race.rematch_id) if race.rematch_id else None
            if room is None or own.is_shut_out or not room.room.has_seat_for(room, player.id):
                shut_out = await blocked_among(connection, player.id, [seat.player.id for seat in race.seats])
                for seat in race.seats:
                    seat.is_shut_out = seat.player.id in shut_out
                room = new_rematch(race, player)
                await _insert_room(connection, room, is_capped)
                race.rematch_id, race.rematch_by = room.id, player.id
        return room

    async def count_listener(self, room_id: str, player_id: str, node_id: str, change: int) -> None:
        """Note that one more, or one fewer, of the player's connections has the offer of this rematch."""
        async with self.changing(room_id) as room:
            if invitation := room.room.invitations.get(player_id):
                invitation.count_listener(node_id, change)

    async def touch(self, race_id: str) -> None:
        """Have every follower read the race again."""
        async with self.changing(race_id) as race:
            race.version += 1

    async def advance(self, race_id: str) -> None:
        """Do what is due, unless another transaction has the race and so will."""
        with suppress(_NeedsLock):
            await self._change_unlocked(race_id, lambda _: None)
            return
        async with self._connection() as connection, connection.transaction():
            if not await connection.fetchval(_LOCK_IF_FREE_AND_DUE, race_id, self._clock.now()):
                self.deadlines.expect()
                return
            change = await self._load(connection, race_id)
            change.race.advance()
            await self._save(connection, change)
        self._announce_change(change)

    async def set_aside(self, connection: Connection, race_ids: list[str], withdrawn: list[str]) -> list[RaceRecord]:
        """Call off a tournament's races in the caller's transaction. The caller must `announce` each afterwards."""
        rows = await connection.fetch(
            "SELECT id, rated AND started_at IS NOT NULL FROM races WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE",
            race_ids,
        )
        races, left_over, began = [], [], time.monotonic()
        for race_id, goes_on in rows:
            if not goes_on and time.monotonic() > began + _SET_ASIDE_FOR_S:
                left_over.append(race_id)
                continue
            change = await self._load(connection, race_id)
            change.race.set_aside(withdrawn)
            await self._save(connection, change)
            races.append(change.race)
        if left_over:
            await void_races(connection, left_over)
        return races

    async def delete_unplayed(self) -> None:
        await self._pool.execute(
            """DELETE FROM races WHERE id IN (
                   SELECT id FROM races WHERE started_at IS NULL AND tournament_id IS NULL
                   AND ended_at < now() - $1::interval LIMIT 5000 FOR UPDATE SKIP LOCKED)""",
            UNPLAYED_RACE_LIFE,
        )
        # A tournament lists the races that it called, but not the runs that a league's players asked for.
        await self._pool.execute(
            f"""DELETE FROM races WHERE id IN (
                    SELECT id FROM races WHERE started_at IS NULL AND seal IS NULL AND {_IS_PLAYED_APART}
                    AND tournament_id = ANY(array(SELECT id FROM tournaments WHERE status = 'running'))
                    AND ended_at < now() - $1::interval LIMIT 5000 FOR UPDATE SKIP LOCKED)""",
            UNPLAYED_RACE_LIFE,
        )

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator[Connection]:
        try:
            async with self._pool.acquire() as connection:
                yield connection
        except asyncpg.PostgresError:
            self.trial.doubt()
            raise

    @asynccontextmanager
    async def _transaction(self, race_id: str) -> AsyncIterator[tuple[RaceRecord, Connection]]:
        async with self._connection() as connection, connection.transaction():
            if not await connection.fetchval(_LOCK, race_id):
                raise no_such("race", race_id)
            change = await self._load(connection, race_id)
            change.race.advance()
            yield change.race, connection
            change.race.advance()
            if change.ends_the_race:
                await connection.execute(_WAIT_BRIEFLY)
            await self._save(connection, change)
        self._announce_change(change)

    async def _change_unlocked(self, race_id: str, act: Callable[[RaceRecord], T]) -> T:
        async with self._connection() as connection, self._turns.setdefault(race_id, asyncio.Lock()):
            change = await self._load(connection, race_id, is_locked=False)
            change.race.advance()
            result = act(change.race)
            change.race.advance()
            async with nullcontext() if change.takes_one_statement else connection.transaction():
                await self._save(connection, change)
        self._announce_change(change)
        return result

    async def _load(self, connection: Connection, race_id: str, is_locked: bool = True) -> Change:
        # Taken before the read, so that a slow answer doesn't make the nodes look silent.
        now = self._clock.now()
        change = await begin_change(connection, race_id, is_locked)
        change.race.now = change.before.now = now
        if change.race.wants_deal and not is_locked:
            raise _NeedsLock
        await supply_deal(connection, change.race)
        return change

    async def _save(self, connection: Connection, change: Change) -> None:
        if change.starts_the_race and not (self._heartbeat.is_healthy and change.is_database_checked):
            raise ConnectionError("no node has yet checked whether the database has gone back in time")
        try:
            if not await save_change(connection, change):
                raise _NeedsLock
            if change.ends_the_race:
                await finish_race(connection, change.race, self._steps)
        except asyncpg.DiskFullError:
            # The heartbeat needs no new space, so it wouldn't notice.
            self._heartbeat.fail(self._heartbeat.node_id, "Postgres's disk is full")
            raise

    def _announce_change(self, change: Change) -> None:
        race, before = change.race, change.before
        if race.status is not before.status and race.started_at:
            log.info(f"race {race.status}", race=race.id, variant=race.variant, seats=len(race.seats))
            if race.status.is_final:
                metrics.RACES_ENDED.labels(race.status).inc()
        self.announce(race, race.version > before.version)

    def note_published(self, seed_commitment: str) -> None:
        """For a seed that became public after its races had ended."""
        self._lineage.note_published(seed_commitment)

    def announce_change(self, race_id: str) -> None:
        """For a race that was changed along with many others, and perhaps given a deadline."""
        self.deadlines.expect()
        self._feeds.announce_change(race_id)

    def announce(self, race: RaceRecord, is_news: bool = True) -> None:
        if race.status.is_final and is_news:
            self.on_ended(race)
            if race.is_seed_public and not race.custom_seed:
                self._lineage.note_published(commitment(race.variant, race.seed))
        if deadline := race.next_deadline():
            self.deadlines.expect(int(deadline.timestamp() * 1000))
        self._feeds.announce(race, is_news)


async def _insert_room(connection: Connection, room: RaceRecord, is_capped: bool) -> None:
    if is_capped:
        await _check_room_cap(connection, room.host_id)
    if bots := sum(bool(seat.player.level and not seat.ghost) for seat in room.seats):
        await require_free_bots(connection, bots)
    await insert_race(connection, room)


async def _check_room_cap(connection: Connection, host_id: str | None) -> None:
    await connection.execute("SELECT FROM players WHERE id = $1 FOR NO KEY UPDATE", host_id)
    count = await connection.fetchval("SELECT count(*) FROM races WHERE host_id = $1 AND ended_at IS NULL", host_id)
    if count >= MAX_OPEN_ROOMS:
        raise Refusal(
            Code.TOO_MANY_ROOMS,
            f"you have {MAX_OPEN_ROOMS} rooms open: finish or close one, or wait",
            limit=MAX_OPEN_ROOMS,
        )
