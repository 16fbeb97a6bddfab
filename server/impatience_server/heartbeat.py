"""Knowing which nodes are alive, so that what a dead one held is let go."""

import asyncio
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Final

from . import outages
from .clock import Clock
from .database import Pool
from .ids import new_id
from .logs import log

BEAT_S: Final = 2
_DEAD_AFTER: Final = timedelta(seconds=10)

# Seeks go with their node by cascade. Its waiting rooms are looked at, and find that those seats are away.
_BURY: Final = """
WITH dead AS (DELETE FROM nodes WHERE id = $1 OR seen_at < (SELECT alive_at FROM service) - $2::interval RETURNING id)
INSERT INTO deadlines SELECT DISTINCT race_id, now() FROM seats WHERE node_id IN (SELECT id FROM dead)
"""


# The row's lock makes one node record each gap. If that node lived through it, so may the others have.
_STILL_ALIVE: Final = """
WITH before AS (
    SELECT alive_at FROM service FOR UPDATE
), gap AS (
    INSERT INTO outages SELECT alive_at, now() FROM before WHERE now() - alive_at >= $1::interval RETURNING began, ended
), excused AS (
    UPDATE nodes SET seen_at = least(seen_at + (ended - began), now()) FROM gap WHERE $2
)
UPDATE service SET alive_at = greatest(before.alive_at, now()) FROM before
"""


class Heartbeat:
    def __init__(self, pool: Pool, clock: Clock, has_worker: bool) -> None:
        self.node_id = new_id()
        self.on_presumed_dead: Callable[[], None] = lambda: None
        self._pool = pool
        self._clock = clock
        self._has_worker = has_worker
        self._has_beaten = False
        self._beat_at = self._steady_since = time.monotonic()

    async def register(self) -> None:
        await self._pool.execute(
            "INSERT INTO nodes VALUES ($1, now(), $2) ON CONFLICT DO NOTHING", self.node_id, self._has_worker
        )
        await self._clock.anchor(self._pool)

    async def beat(self) -> None:
        if not await self._pool.fetchval("UPDATE nodes SET seen_at = now() WHERE id = $1 RETURNING true", self.node_id):
            log.warning("this node was taken for dead: its clients will reconnect")
            self.on_presumed_dead()
            await self.register()
        await self._pool.execute(_STILL_ALIVE, outages.SHORTEST, self._has_beaten)
        self._has_beaten = True
        if not self.was_steady_since(time.monotonic()):
            self._steady_since = time.monotonic()
        self._beat_at = time.monotonic()
        await self._pool.execute(_BURY, None, _DEAD_AFTER)
        await self._clock.anchor(self._pool)

    def was_steady_since(self, moment: float) -> bool:
        """If so, there has been no outage since that moment of the monotonic clock."""
        return self._steady_since <= moment and time.monotonic() - self._beat_at < outages.SHORTEST.total_seconds()

    async def resign(self) -> None:
        async with self._pool.acquire() as connection:
            try:
                await connection.execute(_BURY, self.node_id, _DEAD_AFTER)
            except asyncio.CancelledError:
                # Giving the connection back would wait for a frozen Postgres to confirm the cancelling.
                connection.terminate()
                raise
