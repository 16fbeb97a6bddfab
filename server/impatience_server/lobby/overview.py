"""The lobby as the home page sees it: how many are online, and who is waiting in which game."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from typing import Final, NamedTuple

from impatience_engine.variants import VARIANTS
from impatience_protocol.documents import Player
from impatience_protocol.people import Lobby, OpenSeek, OpenSeeks

from ..base.database import Connection, Pool
from ..cluster.roster import LIVE_NODES
from ..messaging.topics import Views
from ..players.reach import blocked_among, kept_from
from ..players.store import PLAYER
from .booking import is_busy
from .presence import ONLINE

_MOST_LISTED: Final = 20
_REST_PER_SECOND_READ: Final = 4
_LONGEST_REST_S: Final = 0.5

_COUNT_ONLINE: Final = f"""
SELECT count(*) FROM (SELECT DISTINCT player_id FROM {ONLINE} here) once
WHERE player_id NOT IN (SELECT id FROM players WHERE level IS NOT NULL)
"""
_SEEKS: Final = f"""
SELECT * FROM (
    SELECT DISTINCT ON (player_id, variant) seeks.created_at, seeks.id AS seek_id, variant, round(rating)::int, mixed,
           {PLAYER}
    FROM seeks JOIN players ON players.id = player_id
    WHERE node_id IN {LIVE_NODES} AND NOT {is_busy("seeks.player_id")} ORDER BY player_id, variant, seeks.created_at
) waiting ORDER BY created_at
"""


async def count_online(database: Pool | Connection) -> int:
    count: int = await database.fetchval(_COUNT_ONLINE)
    return count


class _Snapshot(NamedTuple):
    online: int
    seeks: list[OpenSeek]
    duels: dict[str, int]


class Overview:
    """Everyone who asks at about the same time shares one reading, which begins after they have asked.

    So an answer is never stale, and any number of home pages keep only a part of one connection busy.
    """

    def __init__(self, pool: Pool, count_duels: Callable[[Pool], Awaitable[dict[str, int]]]) -> None:
        self._count_duels = count_duels
        self._pool = pool
        self._turn = asyncio.Lock()
        self._snapshot = _Snapshot(0, [], {})
        self._read_at = self._rests_until = 0.0

    async def counts(self) -> Lobby:
        online, seeks, duels = await self._fresh()
        waiting = Counter(seek.variant for seek in seeks)
        return Lobby(
            online, {name: waiting[name] for name in VARIANTS}, {name: duels.get(name, 0) for name in VARIANTS}
        )

    async def seeks_for(self, reader: Player | None) -> OpenSeeks:
        """The longest waiting, without the reader and those whom a block keeps from them."""
        online, seeks, _ = await self._fresh()
        if reader and seeks:
            hidden = {reader.id} | await blocked_among(self._pool, reader.id, [seek.player.id for seek in seeks])
            seeks = [seek for seek in seeks if seek.player.id not in hidden]
        return OpenSeeks(online, seeks[:_MOST_LISTED])

    async def seeks_for_all(self) -> Views:
        """As `seeks_for`, for every reader at once."""
        online, seeks, _ = await self._fresh()
        # Twice as many as are listed leave enough to fill the list of a reader who can't see some.
        seeks = seeks[: 2 * _MOST_LISTED]
        seekers = [seek.player.id for seek in seeks]
        hidden: defaultdict[str, set[str]] = defaultdict(set, {seeker: {seeker} for seeker in seekers})
        for seeker, reader in await kept_from(self._pool, seekers) if seekers else ():
            hidden[reader].add(seeker)

        def without(player_ids: set[str]) -> OpenSeeks:
            return OpenSeeks(online, [seek for seek in seeks if seek.player.id not in player_ids][:_MOST_LISTED])

        return Views(without(set()), {reader: without(player_ids) for reader, player_ids in hidden.items()})

    async def _fresh(self) -> _Snapshot:
        asked_at = time.monotonic()
        async with self._turn:
            if self._read_at <= asked_at:
                await asyncio.sleep(self._rests_until - time.monotonic())
                began = time.monotonic()
                self._snapshot, self._read_at = await self._read(), began
                ended = time.monotonic()
                self._rests_until = ended + min((ended - began) * _REST_PER_SECOND_READ, _LONGEST_REST_S)
            return self._snapshot

    async def _read(self) -> _Snapshot:
        seeks = [OpenSeek(row[1], Player(*row[5:]), *row[2:5]) for row in await self._pool.fetch(_SEEKS)]
        return _Snapshot(await count_online(self._pool), seeks, await self._count_duels(self._pool))
