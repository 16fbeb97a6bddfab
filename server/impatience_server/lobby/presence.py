"""Who is online. Each node writes down its own players, and its rows count only while its heart beats."""

import asyncio
import time
from collections import Counter
from typing import Final

from impatience_protocol.documents import Player
from impatience_protocol.people import Followed, Follows

from ..base.background import logging_failure
from ..base.database import Pool
from ..cluster.heartbeat import Heartbeat
from ..cluster.roster import LIVE_NODES
from ..players.store import PLAYER
from ..races.secrecy import HIDES_FIGURES

_LINGER_S: Final = 3
"""A player who goes from one page to the next stays online, and costs no write."""
_BETWEEN_WRITES_S: Final = 0.05

# A program may race with no lobby socket, so a seat's connection counts too.
ONLINE: Final = f"""(
    SELECT player_id FROM presences WHERE node_id IN {LIVE_NODES}
    UNION ALL SELECT player_id FROM seats WHERE node_id IS NOT NULL AND node_id IN {LIVE_NODES}
)"""
"""SQL for the ids of those who are online, some of them more than once."""

_WRITE: Final = """
WITH gone AS (DELETE FROM presences WHERE node_id = $1 AND player_id = ANY($3))
INSERT INTO presences SELECT id, unnest($2::text[]) FROM (SELECT id FROM nodes WHERE id = $1 FOR KEY SHARE) node
ON CONFLICT DO NOTHING
"""
# A sealed run isn't shown, since its length would tell a rival how it went.
_WHEREABOUTS: Final = f"""
follows JOIN players ON players.id = followed_id AND NOT banned,
LATERAL (SELECT EXISTS (SELECT FROM {ONLINE} here WHERE here.player_id = followed_id) AS online) presence
LEFT JOIN LATERAL (
    SELECT race_id, variant, races.listed FROM seats JOIN races ON races.id = race_id
    WHERE seats.player_id = followed_id AND seats.status = 'playing' AND ghost IS NULL AND ended_at IS NULL
      AND node_id IN {LIVE_NODES} AND {HIDES_FIGURES} IS NOT TRUE
    ORDER BY seats.id DESC LIMIT 1
) racing ON true
"""
_FOLLOWED: Final = f"""
SELECT {PLAYER}, online, variant, CASE WHEN listed THEN race_id END FROM {_WHEREABOUTS}
WHERE follows.player_id = $1 ORDER BY NOT online, variant IS NOT NULL, lower(name)
"""
FOLLOWS_STAMPS: Final = f"""
SELECT follows.player_id, sum(hashtext(concat(followed_id, name, account, online, race_id))) FROM {_WHEREABOUTS}
WHERE follows.player_id = ANY($1) GROUP BY follows.player_id
"""


class Presence:
    def __init__(self, pool: Pool, heartbeat: Heartbeat) -> None:
        self._pool = pool
        self._heartbeat = heartbeat
        self._sockets: Counter[str] = Counter()
        self._left_at: dict[str, float] = {}
        self._unwritten: set[str] = set()
        self._written_as = ""
        self._has_work = asyncio.Event()

    def enter(self, player_id: str) -> None:
        if player_id not in self._sockets and self._left_at.pop(player_id, None) is None:
            self._unwritten.add(player_id)
            self._has_work.set()
        self._sockets[player_id] += 1

    def exit(self, player_id: str) -> None:
        self._sockets[player_id] -= 1
        if not self._sockets[player_id]:
            del self._sockets[player_id]
            self._left_at[player_id] = time.monotonic()

    async def poll(self) -> None:
        """Have those who have left written off, and a write that failed tried again."""
        self._has_work.set()

    async def run(self) -> None:
        while await self._has_work.wait():
            self._has_work.clear()
            with logging_failure("presence"):
                await self._write()
            await asyncio.sleep(_BETWEEN_WRITES_S)

    async def _write(self) -> None:
        if self._written_as != self._heartbeat.node_id:
            # After a fault the node has a new id, and its rows went with the old one.
            self._written_as = self._heartbeat.node_id
            self._unwritten = set(self._sockets) | set(self._left_at)
        long_ago = time.monotonic() - _LINGER_S
        for player_id in [player_id for player_id, left_at in self._left_at.items() if left_at < long_ago]:
            del self._left_at[player_id]
            self._unwritten.add(player_id)
        changed, self._unwritten = self._unwritten, set()
        if not changed:
            return
        here = {player_id for player_id in changed if player_id in self._sockets or player_id in self._left_at}
        try:
            await self._pool.execute(_WRITE, self._written_as, list(here), list(changed - here))
        except Exception:
            self._unwritten |= changed
            raise


async def followed_by(pool: Pool, player_id: str) -> Follows:
    """Those who are free to race come first, then those who are racing, and then the rest."""
    return Follows([Followed(Player(*row[:-3]), *row[-3:]) for row in await pool.fetch(_FOLLOWED, player_id)])
