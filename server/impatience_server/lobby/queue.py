"""Seeks in Postgres, and the races that come of them."""

from datetime import timedelta
from typing import Final, NamedTuple, Protocol

from impatience_engine.variants import VARIANTS, Variant
from impatience_protocol.documents import Player

from ..background import Background, logging_failure
from ..bus import Bus
from ..database import Connection, Pool
from ..players.store import read_players
from ..races.race import RaceRecord
from ..races.rooms import new_match
from ..races.rows import insert_race
from ..ratings.boards import mean_ratings
from .dodging import refuse_a_dodger
from .matching import Seeking, pair_up

# One lock for every variant, since one player may seek two of them from two tabs.
_LOCK: Final = "SELECT pg_advisory_xact_lock(hashtext('queue'))"
_MATCHES: Final = """
SELECT player_id, race_id, tournament_id, CASE WHEN races.status <> 'running' THEN waits_until - now() END
FROM seats JOIN races ON races.id = race_id
WHERE player_id = ANY($1) AND seats.status IN ('waiting', 'ready', 'playing') AND ended_at IS NULL
  AND origin IN ('queue', 'tournament')
"""
_SEEK: Final = """
INSERT INTO seeks (id, player_id, node_id, variant, rating, last_rival_id)
SELECT $1, $2, id, $4, $5, (
    SELECT player_id FROM seats WHERE player_id <> $2 AND race_id = (
        SELECT race_id FROM seats WHERE player_id = $2 AND listed AND place IS NOT NULL AND ghost IS NULL
        ORDER BY id DESC LIMIT 1
    ) LIMIT 1
) FROM nodes WHERE id = $3
ON CONFLICT (id) DO UPDATE SET variant = $4, rating = $5, created_at = now()
"""
_SEEKING: Final = """
SELECT player_id, variant, rating, bot, extract(epoch FROM clock_timestamp() - seeks.created_at)::float8, last_rival_id,
       array(SELECT blocked_id FROM blocks WHERE player_id = seeks.player_id)
FROM seeks JOIN players ON players.id = player_id FOR UPDATE OF seeks
"""


class Match(NamedTuple):
    """A matched race in which a player still has something to do."""

    race_id: str
    tournament_id: str | None
    ready_within: timedelta | None
    """None once it has started."""


class Waiter(Protocol):
    def matched(self, match: Match) -> None:
        """May be called many times for one match."""


class Queue:
    def __init__(self, pool: Pool, bus: Bus, background: Background) -> None:
        self._pool = pool
        self._bus = bus
        self._background = background
        self._waiters: dict[str, list[Waiter]] = {}
        self._withdrawn: set[str] = set()

    def enter(self, player_id: str, waiter: Waiter) -> None:
        if player_id not in self._waiters:
            self._bus.subscribe(f"player:{player_id}", lambda _: self._background.start(self._hear(player_id)))
        self._waiters.setdefault(player_id, []).append(waiter)

    def exit(self, player_id: str, waiter: Waiter) -> None:
        self._waiters[player_id].remove(waiter)
        if not self._waiters[player_id]:
            del self._waiters[player_id]
            self._bus.unsubscribe(f"player:{player_id}")

    async def seek(self, seek_id: str, player: Player, variant: Variant, is_rated: bool, node_id: str) -> Match | None:
        """Pair the player or queue them. If they already have a match, do neither, and return it."""
        async with self._pool.acquire() as connection, connection.transaction():
            await connection.execute(_LOCK)
            if row := await connection.fetchrow(_MATCHES, [player.id]):
                return Match(*row[1:])
            rating = None
            if is_rated:
                await refuse_a_dodger(connection, player.id)
                rating = (await mean_ratings(connection, [player.id], variant.name))[player.id]
            await connection.execute(_SEEK, seek_id, player.id, node_id, variant.name, rating)
            races = await _pair(connection)
        for race in races:
            self.call_to(race)
        return None

    async def widen(self) -> None:
        """Pair those whose windows have grown to meet."""
        if not (self._waiters and await self._pool.fetchval("SELECT count(*) > 1 FROM seeks")):
            return
        async with self._pool.acquire() as connection, connection.transaction():
            await connection.execute(_LOCK)
            races = await _pair(connection)
        for race in races:
            self.call_to(race)

    def call_to(self, race: RaceRecord) -> None:
        """Tell the players of a race that has just been committed."""
        for seat in race.seats:
            self._bus.publish(f"player:{seat.player.id}")
            self._tell(seat.player.id, Match(race.id, race.tournament_id, race.waits_until - race.now))

    async def withdraw(self, seek_id: str) -> None:
        """If Postgres is down, `poll` finishes the job."""
        self._withdrawn.add(seek_id)
        await self._pool.execute("DELETE FROM seeks WHERE id = $1", seek_id)
        self._withdrawn.discard(seek_id)

    async def tell_of_matches(self, player_ids: list[str]) -> None:
        for player_id, *match in await self._pool.fetch(_MATCHES, player_ids):
            self._tell(player_id, Match(*match))

    async def poll(self) -> None:
        """Find what the bus has lost."""
        for seek_id in list(self._withdrawn):
            await self.withdraw(seek_id)
        if self._waiters:
            await self.tell_of_matches(list(self._waiters))

    async def _hear(self, player_id: str) -> None:
        with logging_failure("matches"):
            await self.tell_of_matches([player_id])

    def _tell(self, player_id: str, match: Match) -> None:
        for waiter in self._waiters.get(player_id, ()):
            waiter.matched(match)


async def _pair(connection: Connection) -> list[RaceRecord]:
    """Under the queue's lock."""
    pairs = pair_up([Seeking(*row) for row in await connection.fetch(_SEEKING)])
    if not pairs:
        return []
    players = await read_players(connection, [seek.player_id for pair in pairs for seek in pair])
    now = await connection.fetchval("SELECT clock_timestamp()")
    races = [
        new_match(
            VARIANTS[one.variant], [players[one.player_id], players[other.player_id]], now, one.rating is not None
        )
        for one, other in pairs
    ]
    for race in races:
        await insert_race(connection, race)
    await drop_seeks(connection, list(players))
    return races


async def drop_seeks(connection: Connection, player_ids: list[str]) -> None:
    """For players who are being given a race. The lock keeps a seek from slipping in before that is committed."""
    await connection.execute(_LOCK)
    await connection.execute("DELETE FROM seeks WHERE player_id = ANY($1)", player_ids)
