"""One running server's parts, wired together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from . import metrics
from .accounts.passwords import Passwords
from .background import Background, logging_failure
from .bus import Bus, ValkeyBus
from .clock import Clock
from .database import Pool, open_pool
from .heartbeat import BEAT_S, Heartbeat
from .load import Load
from .lobby.dodging import forget_old_dodges
from .lobby.queue import Queue
from .migrations import migrate
from .peers import Peers
from .players.identity import Identity
from .players.store import Players
from .races.deadlines import Deadlines
from .races.feeds import Feeds
from .races.journal import Journal
from .races.store import Races
from .settings import Settings
from .spectating.broadcasts import Broadcasts
from .throttle import Throttle
from .tournaments.director import Director
from .tournaments.news import News
from .tournaments.public import Documents

_POLL_S = 2
"""How late news can be when the bus loses it."""
_WIDEN_S = 1
_TIDY_S = 60
_RESIGN_WITHIN_S = 1.5


class Node:
    def __init__(self, settings: Settings, pool: Pool, reserved: Pool, bus: Bus) -> None:
        """`reserved` serves the journal and the heartbeat, which a rush of requests must not hold up."""
        self.pool = pool
        self.background = Background()
        self.clock = Clock()
        self.heartbeat = Heartbeat(reserved, self.clock, settings.worker)
        self.throttle = Throttle(pool, settings.rate_limits, settings.proxies)
        self.passwords = Passwords()
        self.players = Players(pool)
        self.identity = Identity(self.players, settings.extra_origins, bus, self.background)
        self.feeds = Feeds(pool, bus, self.background)
        self.deadlines = Deadlines(pool, self.clock, "deadlines", "race_id")
        self._tournament_deadlines = Deadlines(pool, self.clock, "tournament_deadlines", "tournament_id")
        self.races = Races(pool, self.feeds, self.deadlines, self._tournament_deadlines)
        self.journal = Journal(reserved, self.deadlines)
        self.queue = Queue(pool, bus, self.background)
        self.broadcasts = Broadcasts(pool, self.feeds, self.clock, self.heartbeat, self.throttle, self.background)
        self.news = News(pool, bus, self.background)
        self.director = Director(pool, self.races, self.queue, self.news, self._tournament_deadlines, self.background)
        self.tournaments = Documents(pool)
        self.peers = Peers(pool, bus, self.heartbeat.node_id)
        self.load = Load(settings.rate_limits if settings.shed_load is None else settings.shed_load)
        self._bus = bus
        self._has_metrics = bool(settings.metrics_port)

    async def start(self) -> None:
        await self.heartbeat.register()
        await self.heartbeat.beat()
        self.background.start(self._bus.run())
        self.background.start(self.journal.run())
        self.background.start(self.deadlines.run(self.races.advance))
        self.background.start(self._tournament_deadlines.run(self.director.advance))
        self.background.every(_POLL_S, self.news.poll)
        self.background.every(BEAT_S, self.heartbeat.beat)
        self.background.every(_POLL_S, self.feeds.poll)
        self.background.every(_POLL_S, self.queue.poll)
        self.background.every(_POLL_S, self.broadcasts.count)
        self.background.every(_POLL_S, self.identity.close_revoked)
        self.background.every(_WIDEN_S, self.queue.widen)
        self.background.every(BEAT_S, self.peers.call_the_roll)
        self.background.start(self.load.run())
        if self._has_metrics:
            self.background.every(_POLL_S, self._measure)
        self.background.every(_TIDY_S, self._tidy)

    async def _measure(self) -> None:
        metrics.UNHEARD_NODES.set(len(self.peers.unheard))
        await metrics.count_deals(self.pool)

    async def _tidy(self) -> None:
        await self.throttle.forget_the_idle()
        await self.races.delete_unplayed()
        await self.director.delete_unplayed()
        await forget_old_dodges(self.pool)
        await self.players.expire_guests()

    async def stop(self) -> None:
        await self.background.stop()
        self.passwords.close()
        with logging_failure("resign"):
            await asyncio.wait_for(self.heartbeat.resign(), _RESIGN_WITHIN_S)


@asynccontextmanager
async def running_node(settings: Settings, database_url: str) -> AsyncIterator[Node]:
    async with AsyncExitStack() as stack:
        pool = await open_pool(database_url, size=8)
        stack.callback(pool.terminate)
        await migrate(pool)
        reserved = await open_pool(database_url, size=2)
        stack.callback(reserved.terminate)
        bus = await ValkeyBus.connect(settings.redis_url) if settings.redis_url else Bus()
        stack.push_async_callback(bus.close)
        node = Node(settings, pool, reserved, bus)
        stack.push_async_callback(node.stop)
        await node.start()
        yield node
