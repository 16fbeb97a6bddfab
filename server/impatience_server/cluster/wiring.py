"""What every feature stands on, and declares its jobs and steps to."""

from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Final

from ..base import metrics
from ..base.background import Background, logging_failure
from ..base.database import Pool
from ..base.readings import Readings
from ..base.settings import Settings
from ..base.steps import Steps
from .bus import Bus
from .clock import Clock
from .deadlines import Deadlines
from .heartbeat import Heartbeat
from .lineage import Lineage
from .outages import BEAT, POLL_S
from .peers import Peers
from .roster import Roster, forget_old_faults

_TIDY_S: Final = 60


class Core:
    def __init__(self, settings: Settings, pool: Pool, reserved: Pool, bus: Bus) -> None:
        """`reserved` serves the journal and the heartbeat, which a rush of requests must not hold up."""
        self.settings, self.pool, self.reserved, self.bus = settings, pool, reserved, bus
        self.background = Background()
        self.readings = Readings(pool)
        self.steps = Steps()
        self.clock = Clock()
        self.lineage = Lineage(self.steps)
        self._roster = Roster(reserved, self.lineage, self.steps)
        self.heartbeat = Heartbeat(self._roster, self.clock, pool, settings.worker)
        self.peers = Peers(pool, bus, self._roster, self.heartbeat, self.clock)
        metrics.UNHEARD_NODES.set_function(lambda: len(self.peers.unheard))
        self.upkeep: list[Callable[[], Awaitable[None]]] = []
        """Jobs for the reserved pool. They take turns, so the journal and the heartbeat always have a connection."""
        self._jobs: list[Callable[[], None]] = []
        self._tidying: list[Callable[[], Awaitable[None]]] = []

        self.run(bus.run)
        self.every(BEAT.total_seconds(), self.heartbeat.watch_for_pauses)
        self.every(POLL_S, self._keep_up, self.peers.announce_this_node, self.peers.call_the_roll)
        self.every(_TIDY_S, self._tidy)
        self.tidy(lambda: forget_old_faults(pool, self.clock.now()))

    def run(self, job: Callable[[], Coroutine[None, None, None]]) -> None:
        """Declares a job that lasts as long as the node."""
        self._jobs.append(lambda: self.background.start(job()))

    def every(self, seconds: float, *jobs: Callable[[], Awaitable[None]]) -> None:
        self._jobs += [partial(self.background.every, seconds, job) for job in jobs]

    def tidy(self, *jobs: Callable[[], Awaitable[None]]) -> None:
        """Declares deletions of what has expired. They take turns, once a minute."""
        self._tidying += jobs

    def watch(self, deadlines: Deadlines, advance: Callable[[str], Awaitable[None]]) -> None:
        self.run(partial(deadlines.run, advance, self.background))

    async def start(self) -> None:
        await self.clock.start(self.reserved)
        await self.heartbeat.enrol()
        for start_job in self._jobs:
            start_job()

    async def stop(self) -> None:
        await self.background.stop()
        await self.heartbeat.resign()

    async def _keep_up(self) -> None:
        if self.heartbeat.is_healthy:
            await self._roster.bury_the_silent(self.clock.now())
            # If this moves the clock forward, a beat comes before the next round can take the node for dead.
            await self.clock.keep_in_step(self.reserved)
            for job in self.upkeep:
                await job()

    async def _tidy(self) -> None:
        for job in self._tidying:
            with logging_failure("tidy"):
                await job()
