"""Seeks in Postgres, and pairing them in order of arrival."""

from datetime import timedelta
from typing import Final, NamedTuple, Protocol

from impatience_engine.variants import Variant
from impatience_protocol.documents import Player

from ..background import Background, logging_failure
from ..bus import Bus
from ..database import Connection, Pool
from ..players.store import PLAYER
from ..races.race import RaceRecord
from ..races.rooms import new_match
from ..races.rows import insert_race

# One lock for every variant, since one player may seek two of them from two tabs.
_LOCK: Final = "SELECT pg_advisory_xact_lock(hashtext('queue'))"
_MATCHES: Final = """
SELECT player_id, race_id, tournament_id, CASE WHEN races.status <> 'running' THEN waits_until - now() END
FROM seats JOIN races ON races.id = race_id
WHERE player_id = ANY($1) AND seats.status IN ('waiting', 'ready', 'playing') AND ended_at IS NULL
  AND origin IN ('queue', 'tournament')
"""
_RIVAL: Final = f"""
SELECT {PLAYER}, clock_timestamp() FROM seeks JOIN players ON players.id = player_id
WHERE variant = $1 AND player_id <> $2 ORDER BY seeks.created_at LIMIT 1 FOR UPDATE OF seeks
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

    async def seek(self, seek_id: str, player: Player, variant: Variant, node_id: str) -> Match | None:
        """Pair the player or queue them. If they already have a match, do neither, and return it."""
        async with self._pool.acquire() as connection, connection.transaction():
            await connection.execute(_LOCK)
            if row := await connection.fetchrow(_MATCHES, [player.id]):
                return Match(*row[1:])
            race = await _pair_or_queue(connection, seek_id, player, variant, node_id)
        if race:
            self.call_to(race)
        return None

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


async def _pair_or_queue(
    connection: Connection, seek_id: str, player: Player, variant: Variant, node_id: str
) -> RaceRecord | None:
    rival = await connection.fetchrow(_RIVAL, variant.name, player.id)
    if rival is None:
        await connection.execute(
            """INSERT INTO seeks (id, player_id, node_id, variant) SELECT $1, $2, id, $4 FROM nodes WHERE id = $3
               ON CONFLICT (id) DO UPDATE SET variant = $4""",
            *(seek_id, player.id, node_id, variant.name),
        )
        return None
    race = new_match(variant, [Player(*rival[:-1]), player], now=rival[-1])
    await insert_race(connection, race)
    await drop_seeks(connection, [rival[0], player.id])
    return race


async def drop_seeks(connection: Connection, player_ids: list[str]) -> None:
    """For players who are being given a race. The lock keeps a seek from slipping in before that is committed."""
    await connection.execute(_LOCK)
    await connection.execute("DELETE FROM seeks WHERE player_id = ANY($1)", player_ids)
