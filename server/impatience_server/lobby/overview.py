"""The lobby as the home page sees it: how many are online, and who is waiting in which game."""

import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Mapping, Set
from typing import Final, NamedTuple

from impatience_engine.variants import VARIANTS
from impatience_protocol.documents import Player
from impatience_protocol.people import Lobby, OpenSeek, OpenSeeks

from ..base.database import Connection, Pool
from ..base.readings import Readings
from ..base.slices import paced
from ..cluster.roster import LIVE_NODES
from ..messaging.topics import Views
from ..players.reach import kept_from
from ..players.store import PLAYER
from .booking import is_busy
from .presence import ONLINE

_MOST_LISTED: Final = 20
_MOST_CONSIDERED: Final = 2 * _MOST_LISTED
"""This leaves enough to fill the list of a reader who can't see some."""
_LARGE_SITE: Final = 1000
_COUNTED_A_SECOND: Final = 5000
"""Counting reads a row for everyone on every node, so the more who are online, the less often a node counts them."""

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


class Waiting(NamedTuple):
    online: int
    seeks: list[OpenSeek]
    hidden: Mapping[str, Set[str]]
    """By reader, the seekers whom they aren't shown: themselves, and those whom a block keeps from them."""

    def seen_by(self, reader_id: str | None) -> OpenSeeks:
        """The longest waiting, without the reader and those whom a block keeps from them."""
        hidden = self.hidden.get(reader_id or "", ())
        seeks = [seek for seek in self.seeks[:_MOST_CONSIDERED] if seek.player.id not in hidden]
        return OpenSeeks(self.online, seeks[:_MOST_LISTED])


class Overview:
    def __init__(self, readings: Readings, count_duels: Callable[[Pool], Awaitable[dict[str, int]]]) -> None:
        self._readings = readings
        self._count_duels = count_duels
        self._online, self._counted_at = 0, 0.0

    async def counts(self) -> Lobby:
        (online, seeks, _), duels = await self.waiting(), await self._readings.of(self._count_duels)
        waiting = Counter(seek.variant for seek in seeks)
        return Lobby(
            online, {name: waiting[name] for name in VARIANTS}, {name: duels.get(name, 0) for name in VARIANTS}
        )

    async def waiting(self) -> Waiting:
        return await self._readings.of(self._read_waiting)

    async def seeks_for_all(self) -> Views:
        waiting = await self.waiting()
        return Views(waiting.seen_by(None), {reader: waiting.seen_by(reader) async for reader in paced(waiting.hidden)})

    async def _read_waiting(self, pool: Pool) -> Waiting:
        seeks = [OpenSeek(row[1], Player(*row[5:]), *row[2:5]) for row in await pool.fetch(_SEEKS)]
        seekers = [seek.player.id for seek in seeks[:_MOST_CONSIDERED]]
        hidden = defaultdict(set, {seeker: {seeker} for seeker in seekers})
        async for seeker, reader in paced(await kept_from(pool, seekers) if seekers else ()):
            hidden[reader].add(seeker)
        if self._online < _LARGE_SITE or time.monotonic() - self._counted_at > self._online / _COUNTED_A_SECOND:
            self._online, self._counted_at = await count_online(pool), time.monotonic()
        return Waiting(self._online, seeks, hidden)
