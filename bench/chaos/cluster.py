"""Two nodes with their Postgres, Valkey and balancer, and the harm that can be done to them."""

import asyncio
import signal
import tempfile
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import asyncpg

from impatience_server.database import Connection

from ..services import Node, Postgres, Valkey
from .balancer import Balancer
from .plan import Fault, Kind

_ONE_WAY_S: Final = 0.4


@dataclass(frozen=True)
class Cluster:
    postgres: Postgres
    valkey: Valkey
    nodes: list[Node]
    balancer: Balancer

    @asynccontextmanager
    async def database(self) -> AsyncIterator[Connection]:
        connection = await asyncpg.connect(self.postgres.url)
        try:
            yield connection
        finally:
            await connection.close()

    async def suffer(self, fault: Fault) -> None:
        """Returns once it is mended. Cut connections never are."""
        node = self.nodes[fault.node]
        match fault.kind:
            case Kind.KILL_NODE:
                await _kill_for(node, fault.seconds)
            case Kind.KILL_VALKEY:
                await _kill_for(self.valkey, fault.seconds)
            case Kind.CRASH_POSTGRES:
                await _kill_for(self.postgres, fault.seconds)
            case Kind.FREEZE_NODE:
                node.send_signal(signal.SIGSTOP)
                await asyncio.sleep(fault.seconds)
                node.send_signal(signal.SIGCONT)
            case Kind.CUT:
                await self.balancer.cut(node.port, _ONE_WAY_S)


async def _kill_for(service: Node | Valkey | Postgres, seconds: float) -> None:
    await service.kill()
    await asyncio.sleep(seconds)
    await service.start()


@asynccontextmanager
async def running_cluster() -> AsyncIterator[Cluster]:
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="impatience-chaos-")))
        postgres, valkey = stack.enter_context(closing(Postgres(home))), stack.enter_context(closing(Valkey(home)))
        await postgres.start()
        await valkey.start()
        nodes = [stack.enter_context(closing(Node(home, postgres, valkey))) for _ in range(2)]
        await asyncio.gather(*(node.start() for node in nodes))
        balancer = Balancer([node.port for node in nodes])
        await balancer.start()
        stack.callback(balancer.close)
        yield Cluster(postgres, valkey, nodes, balancer)
