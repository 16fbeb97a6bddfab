"""Noticing a node that shares the database but not the bus."""

from collections import Counter
from typing import Final

from .bus import Bus
from .database import Pool
from .heartbeat import BEAT_S
from .logs import log

_CHANNEL: Final = "nodes"
_MISSED_CALLS: Final = 3


class Peers:
    def __init__(self, pool: Pool, bus: Bus, node_id: str) -> None:
        self.unheard: set[str] = set()
        self._pool = pool
        self._bus = bus
        self._node_id = node_id
        self._missed: Counter[str] = Counter()
        bus.subscribe(_CHANNEL, self._hear)

    async def call_the_roll(self) -> None:
        self._bus.publish(_CHANNEL, self._node_id.encode())
        rows = await self._pool.fetch(
            "SELECT id FROM nodes WHERE id <> $1 AND seen_at > now() - $2 * interval '1.5 s'", self._node_id, BEAT_S
        )
        self._missed = Counter({node_id: self._missed[node_id] + 1 for (node_id,) in rows})
        unheard = {node_id for node_id, missed in self._missed.items() if missed > _MISSED_CALLS}
        if unheard - self.unheard:
            log.warning(
                "other nodes use this database but aren't heard on the bus, so their news comes late: "
                "give every node the same REDIS_URL",
                nodes=len(unheard),
            )
        self.unheard = unheard

    def _hear(self, node_id: bytes) -> None:
        self._missed.pop(node_id.decode(), None)
