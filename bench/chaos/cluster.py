"""Two nodes with their Postgres, Valkey and balancers, and the harm that can be done to them."""

import asyncio
import signal
import tempfile
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from impatience_server.base.database import Connection

from ..replication import Server, url_of_whichever_writes
from ..services import Node, Valkey
from .balancer import Balancer
from .plan import Fault, Kind
from .stores import Stores, running_stores

_ONE_WAY_S: Final = 0.4
_CLOCK_STEP_S: Final = 30


@dataclass(frozen=True)
class Cluster:
    stores: Stores
    valkey: Valkey
    nodes: list[Node]
    links: list[list[Balancer]]
    """From each node to each Postgres."""
    balancer: Balancer
    sound_balancer: Balancer
    """Its connections are never cut, so whatever holds up a move that goes through it is the service's fault."""

    def database(self) -> AbstractAsyncContextManager[Connection]:
        primary = self.stores.primary
        return primary.connection(primary.url_through(primary.port))

    async def suffer(self, fault: Fault) -> None:
        """Returns once it is mended, if it ever is. After a failover there is no standby."""
        node, links = self.nodes[fault.node], self.links[fault.node]
        match fault.kind:
            case Kind.KILL_NODE:
                await _kill_for(node, fault.seconds)
            case Kind.KILL_VALKEY:
                await _kill_for(self.valkey, fault.seconds)
            case Kind.CRASH_POSTGRES:
                await _kill_for(self.stores.primary, fault.seconds)
            case Kind.FAIL_OVER:
                await self.stores.fail_over(fault.seconds)
            case Kind.FILL_DISK:
                await self.stores.fill_disk(fault.seconds)
            case Kind.CLOCK_BACK | Kind.CLOCK_FORWARD:
                self.stores.move_clock(-_CLOCK_STEP_S if fault.kind is Kind.CLOCK_BACK else _CLOCK_STEP_S)
                await asyncio.sleep(1)
            case Kind.STALL_LINK:
                await asyncio.gather(*(link.stall(fault.seconds) for link in links))
            case Kind.SILENCE_LINK:
                for link in links:
                    link.silence()
                await asyncio.sleep(fault.seconds / 2)
            case Kind.FREEZE_NODE:
                node.send_signal(signal.SIGSTOP)
                await asyncio.sleep(fault.seconds)
                node.send_signal(signal.SIGCONT)
            case Kind.CUT:
                await self.balancer.cut(node.port, _ONE_WAY_S)


async def _kill_for(service: Node | Valkey | Server, seconds: float) -> None:
    await service.kill()
    await asyncio.sleep(seconds)
    await service.start()


@asynccontextmanager
async def running_cluster() -> AsyncIterator[Cluster]:
    async with AsyncExitStack() as stack:

        async def balancer(*ports: int) -> Balancer:
            made = stack.enter_context(closing(Balancer(list(ports))))
            await made.start()
            return made

        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="impatience-chaos-")))
        stores, valkey = await stack.enter_async_context(running_stores()), stack.enter_context(closing(Valkey(home)))
        await valkey.start()
        links = [[await balancer(stores.primary.port), await balancer(stores.standby.port)] for _ in range(2)]
        urls = [url_of_whichever_writes(stores.primary, *(link.port for link in own)) for own in links]
        nodes = [stack.enter_context(closing(Node(home, url, valkey))) for url in urls]
        await asyncio.gather(*(node.start() for node in nodes))
        await stores.make_disk_fillable()
        ports = [node.port for node in nodes]
        yield Cluster(stores, valkey, nodes, links, await balancer(*ports), await balancer(*ports))
