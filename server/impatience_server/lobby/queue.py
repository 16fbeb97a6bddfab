"""The queue. Each waiting player has a seek in Postgres, so players on different nodes can be paired."""

from datetime import datetime
from typing import Final

from impatience_engine.games.variant import Variant
from impatience_engine.variants import VARIANTS
from impatience_protocol.documents import Player
from impatience_protocol.messages import Matched

from ..base.database import Connection, Pool
from ..base.errors import Code, Refusal
from ..base.limits import MAX_SEEKS_A_PLAYER
from ..cluster.clock import Clock
from ..cluster.roster import LIVE_NODES
from ..messaging.delivery import Delivery
from ..players.reach import blocked_by, require_approachable
from ..players.store import PLAYER, read_players
from ..races.creation import new_match
from ..races.kinds import Origin
from ..races.race import RaceRecord
from ..races.rows import insert_race, read_race
from ..ratings.model import Skill
from .booking import LOCK, is_busy
from .calls import call_for, call_players, called_to, race_called_to
from .dodging import recent_dodges, refuse_after_dodges, refuse_if_dodging
from .matching import Seeking, pair_up
from .terms import require_free, require_rateable

_HAS_ROOM: Final = f"(SELECT count(*) FROM seeks WHERE player_id = $2 AND id <> $1) < {MAX_SEEKS_A_PLAYER}"
# A seek that is sure to be refused doesn't hold up the queue.
_LOCK_IF_HAS_ROOM: Final = f"{LOCK} WHERE {_HAS_ROOM}"
# $5 is a newcomer's rating, or null for an unrated seek. The caller rolls back a seek that it refuses.
_SEEK: Final = f"""
WITH called AS (SELECT {called_to("$2")} AS race_id), made AS (
    INSERT INTO seeks (id, player_id, node_id, variant, rating, mixed, last_rival_id)
    SELECT $1, $2, id, $4, coalesce(
        (SELECT mu FROM ratings WHERE player_id = $2 AND variant = $4 AND $5::float8 IS NOT NULL), $5
    ), $6, (
        SELECT player_id FROM seats WHERE player_id <> $2 AND race_id = (
            SELECT race_id FROM seats WHERE player_id = $2 AND listed AND place IS NOT NULL AND ghost IS NULL
            ORDER BY id DESC LIMIT 1
        ) LIMIT 1
    ) FROM nodes WHERE id = $3 AND (SELECT race_id FROM called) IS NULL
    ON CONFLICT (id) DO UPDATE SET variant = $4, rating = excluded.rating, mixed = $6, created_at = now()
)
SELECT {_HAS_ROOM}, race_id, EXISTS (SELECT FROM seeks WHERE variant = $4 AND player_id <> $2), dodges.*
FROM called, ({recent_dodges("$2")}) dodges
"""
# The LIMIT keeps a plan that was made for a small site from walking through every player.
_SEEKING: Final = f"""
SELECT player_id, variant, rating, bot, extract(epoch FROM clock_timestamp() - seeks.created_at)::float8, last_rival_id,
       array({blocked_by("seeks.player_id")}), mixed, {PLAYER}
FROM seeks, LATERAL (SELECT * FROM players WHERE id = player_id LIMIT 1) players
WHERE ($1::text IS NULL OR (variant = $1 AND (rating IS NOT NULL) = $2)) AND NOT {is_busy("seeks.player_id")}
FOR UPDATE OF seeks
"""
_DROP: Final = "DELETE FROM seeks WHERE player_id = ANY($1)"
_ONE_SEEK: Final = f"""
SELECT player_id, variant, rating IS NOT NULL, mixed FROM seeks WHERE id = $1 AND node_id IN {LIVE_NODES} FOR UPDATE
"""


class Queue:
    def __init__(self, pool: Pool, clock: Clock, delivery: Delivery) -> None:
        self._pool = pool
        self._clock = clock
        self._delivery = delivery
        self._made_here: set[str] = set()
        """The seeks of this node's sockets. Some may have been paired since."""
        self._withdrawn: set[str] = set()

    async def seek(
        self, seek_id: str, player: Player, variant: Variant, is_rated: bool, is_mixed: bool, node_id: str
    ) -> Matched | None:
        """Pair the player or queue them, unless they already have a match. Returns their call, if they have one."""
        self._made_here.add(seek_id)
        async with self._pool.acquire() as connection, connection.transaction():
            if await connection.fetchrow(_LOCK_IF_HAS_ROOM, seek_id, player.id) is None:
                raise _too_many()
            [(has_room, race_id, has_company, *dodges)] = await connection.fetch(
                _SEEK, seek_id, player.id, node_id, variant.name, Skill().mu if is_rated else None, is_mixed
            )
            if not has_room:
                raise _too_many()
            if race_id:
                return call_for(await read_race(connection, race_id))
            if is_rated:
                refuse_after_dodges(*dodges)
            races = await _pair(connection, self._clock.now(), variant.name, is_rated) if has_company else []
            called = await call_players(connection, races)
        self._delivery.hurry(called)
        return next((call_for(race) for race in races if race.seat_of(player.id)), None)

    async def answer(self, seek_id: str, player: Player, is_rated: bool) -> RaceRecord:
        """Pair the player with a seek that they have picked, whatever the gap in rating.

        If they already have a match that is yet to start, as after asking twice, return that instead.
        """
        async with self._pool.acquire() as connection, connection.transaction():
            await connection.execute(LOCK)
            race = await race_called_to(connection, player.id)
            if race and race.origin is Origin.QUEUE and race.status.is_before_start:
                return race
            race = await _pair_with(connection, self._clock.now(), seek_id, player, is_rated)
            called = await call_players(connection, [race])
        self._delivery.hurry(called)
        return race

    async def withdraw(self, seek_id: str) -> None:
        """Delete a seek. If Postgres is down, `poll` tries again later."""
        self._made_here.discard(seek_id)
        self._withdrawn.add(seek_id)
        await self._pool.execute("DELETE FROM seeks WHERE id = $1", seek_id)
        self._withdrawn.discard(seek_id)

    async def poll(self) -> None:
        """Retry failed withdrawals, and pair those who have waited long enough to accept a wider choice of rivals."""
        for seek_id in list(self._withdrawn):
            await self.withdraw(seek_id)
        if self._made_here and await self._pool.fetchval("SELECT count(*) > 1 FROM seeks"):
            async with self._pool.acquire() as connection, connection.transaction():
                await connection.execute(LOCK)
                called = await call_players(connection, await _pair(connection, self._clock.now()))
            self._delivery.hurry(called)


def _too_many() -> Refusal:
    advice = f"you are already seeking on {MAX_SEEKS_A_PLAYER} sockets: cancel one of those seeks"
    return Refusal(Code.TOO_MANY, advice, limit=MAX_SEEKS_A_PLAYER)


async def _pair(
    connection: Connection, now: datetime, variant: str | None = None, is_rated: bool = False
) -> list[RaceRecord]:
    """Makes a race for each pair that may meet, in one variant's queue or in all. The caller holds the queue's lock."""
    rows, width = await connection.fetch(_SEEKING, variant, is_rated), len(Seeking._fields)
    if not (pairs := pair_up([Seeking(*row[:width]) for row in rows])):
        return []
    players = {row[0]: Player(*row[width:]) for row in rows}
    races = [
        new_match(
            VARIANTS[one.variant],
            [players[one.player_id], players[other.player_id]],
            now,
            is_rated=one.rating is not None and other.rating is not None,
        )
        for one, other in pairs
    ]
    for race in races:
        await insert_race(connection, race)
    await connection.execute(_DROP, [seek.player_id for pair in pairs for seek in pair])
    return races


async def _pair_with(connection: Connection, now: datetime, seek_id: str, player: Player, is_rated: bool) -> RaceRecord:
    """The caller holds the queue's lock."""
    if not (row := await connection.fetchrow(_ONE_SEEK, seek_id)):
        raise Refusal(Code.NOT_FOUND, "that player is no longer waiting: pick another, or seek")
    rival_id, variant, wants_rated, is_mixed = row
    await require_approachable(connection, player.id, rival_id)
    rival = (await read_players(connection, [rival_id]))[rival_id]
    if is_rated and not wants_rated:
        raise Refusal(Code.UNRATED_ONLY, "that player wants an unrated race: ask with rated false")
    if wants_rated and not is_rated and not (is_mixed and player.bot == rival.bot):
        raise Refusal(Code.NEEDS_ACCOUNT, "that player wants a rated race: ask as an account, with rated true")
    if is_rated:
        require_rateable(player, rival)
        await refuse_if_dodging(connection, player.id)
    await require_free(connection, player, rival)
    race = new_match(VARIANTS[variant], [rival, player], now, is_rated)
    await insert_race(connection, race)
    await connection.execute(_DROP, [rival.id, player.id])
    return race


async def drop_seeks(connection: Connection, player_ids: list[str]) -> None:
    """Unqueue players who are being given a race. The lock keeps them from seeking again before that is committed."""
    await connection.execute(LOCK)
    await connection.execute(_DROP, player_ids)
