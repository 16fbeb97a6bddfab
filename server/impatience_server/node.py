"""One running server. Each package's `wiring.py` makes its parts, and declares its jobs and steps."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from .base.database import OUTAGE, Pool, message_of, open_pool
from .base.errors import CannotStart
from .base.migrations import finish_migrating, migrate
from .base.settings import Settings
from .cluster.bus import Bus, ValkeyBus
from .cluster.wiring import Core
from .daily import wiring as daily
from .deals import wiring as deals
from .duels import wiring as duels
from .duels.listings import waiting_counts
from .lobby import wiring as lobby
from .messaging import wiring as messaging
from .moderation import wiring as moderation
from .net import wiring as net
from .players import wiring as players
from .players.passwords import Passwords
from .races import wiring as races
from .ratings import wiring as ratings
from .repeats import wiring as repeats
from .solo import wiring as solo
from .spectating import wiring as spectating
from .tournaments import wiring as tournaments


class Node(Core):
    def __init__(self, settings: Settings, pool: Pool, reserved: Pool, bus: Bus) -> None:
        """The steps of each moment run in this order."""
        super().__init__(settings, pool, reserved, bus)
        self.passwords = Passwords()
        self.throttle, self.load = net.wire(self)
        self.answers = repeats.wire(self)
        self.delivery, self.topics, outbox, self.pushes = messaging.wire(self, self.throttle)
        self.players, self.identity, self.notice = players.wire(self)
        deals.wire(self)
        self.races, self.feeds, self.journal, self.bulk_replays = races.wire(self, self.load)
        ratings.wire(self)
        moderation.wire(self)
        daily.wire(self)
        solo.wire(self)
        duels.wire(self, self.races)
        self.queue, self.presence, self.overview, self.challenger = lobby.wire(self, self.delivery, waiting_counts)
        self.broadcasts, self.key_holders = spectating.wire(self, self.feeds, self.throttle)
        self.tournaments, self.director = tournaments.wire(self, self.races, self.delivery, self.topics, outbox)


@asynccontextmanager
async def running_node(settings: Settings, database_url: str, warm_up: Callable[[], None]) -> AsyncIterator[Node]:
    """`warm_up` may hold the loop. It runs before the first heartbeat, after which a pause would be a fault."""
    async with AsyncExitStack() as stack:
        try:
            pool = await open_pool(database_url, size=8)
            stack.callback(pool.terminate)
            put_off = await migrate(pool)
            reserved = await open_pool(database_url, size=3)
            stack.callback(reserved.terminate)
            bus = await ValkeyBus.connect(settings.redis_url) if settings.redis_url else Bus()
            stack.push_async_callback(bus.close)
            warm_up()
            node = Node(settings, pool, reserved, bus)
            stack.callback(node.passwords.close)
            stack.push_async_callback(node.stop)
            await node.start()
            node.background.start(finish_migrating(pool, put_off))
        except OUTAGE as error:
            raise CannotStart(f"the database failed during the start: {message_of(error)}") from None
        yield node
