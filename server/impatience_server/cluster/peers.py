"""What the bus tells of the other nodes: which of them it doesn't reach, and which are running but can't store."""

from collections import Counter
from typing import Final

from ..base.database import Pool
from ..base.logs import log
from .bus import Bus
from .clock import Clock
from .heartbeat import Heartbeat
from .roster import LIVE_NODES, Roster

_CHANNEL: Final = "nodes"
_MISSED_CALLS: Final = 3


class Peers:
    def __init__(self, pool: Pool, bus: Bus, roster: Roster, heartbeat: Heartbeat, clock: Clock) -> None:
        self.unheard: set[str] = set()
        self._pool = pool
        self._bus = bus
        self._roster = roster
        self._heartbeat = heartbeat
        self._clock = clock
        self._missed: Counter[str] = Counter()
        self._heard: set[str] = set()
        bus.subscribe(_CHANNEL, self._hear)

    async def announce_this_node(self) -> None:
        """Tells the other nodes that this one runs. It is separate from `call_the_roll`, which Postgres can hold up."""
        self._bus.publish(_CHANNEL, self._heartbeat.node_id.encode())

    async def call_the_roll(self) -> None:
        heard, self._heard, now = self._heard, set(), self._clock.now()
        rows = await self._pool.fetch(f"SELECT id FROM {LIVE_NODES} live WHERE id <> $1", self._heartbeat.node_id)
        self._missed = Counter({node_id: self._missed[node_id] + 1 for (node_id,) in rows if node_id not in heard})
        unheard = {node_id for node_id, missed in self._missed.items() if missed > _MISSED_CALLS}
        if unheard - self.unheard:
            log.warning(
                "other nodes use this database but aren't heard on the bus, so their news comes late: "
                "give every node the same REDIS_URL",
                nodes=len(unheard),
            )
        self.unheard = unheard
        for node_id in heard - {node_id for (node_id,) in rows}:
            await self._roster.prolong_fault(node_id, now)

    def _hear(self, node_id: bytes) -> None:
        if node_id:
            self._heard.add(node_id.decode())
