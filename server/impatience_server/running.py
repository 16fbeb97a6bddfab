"""One node on a bound socket, from its start to a clean stop."""

import asyncio
import gc
import os
import signal
import socket
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Final, cast

import uvicorn

from . import metrics
from .app import create_app, route_socket
from .child import keep_running
from .errors import CannotStart
from .http_connection import HttpConnection
from .node import running_node
from .settings import Settings
from .sockets import PING_AFTER_S, Switchboard

STOP_SIGNALS: Final = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_BACKLOG: Final = 4096
_DRAIN_WITHIN_S: Final = 3


def on_stop_signal(handler: Callable[..., object] | signal.Handlers) -> None:
    for number in STOP_SIGNALS:
        # nohup ignores SIGHUP, and means it.
        if number is not signal.SIGHUP or signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, handler)


@contextmanager
def naming_the_address(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).lower()
        raise CannotStart(f"can't listen on {host} port {port}: {cause}; choose another --host or --port") from None


def listen(listener: socket.socket) -> None:
    with naming_the_address(*listener.getsockname()[:2]):
        listener.listen(_BACKLOG)


def url_of(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, drain: Callable[[], Awaitable[None]]) -> None:
        super().__init__(config)
        self._drain = drain

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn's own raises the signal again on the way out, which would skip the clean stop."""
        on_stop_signal(lambda *_: setattr(self, "should_exit", True))
        yield

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Moves that were taken are stored and answered before uvicorn closes their sockets."""
        for server in self.servers:
            server.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._drain(), _DRAIN_WITHIN_S)
        await super().shutdown(sockets)


async def run_node(
    settings: Settings, database_url: str, listener: socket.socket, announce: Callable[[], None]
) -> None:
    if settings.metrics_port:
        metrics.serve_metrics(settings.metrics_host, settings.metrics_port)
    async with running_node(settings, database_url) as node:
        switchboard = Switchboard(partial(route_socket, node), node.clock, node.throttle, node.background)
        node.heartbeat.on_presumed_dead = switchboard.send_everyone_away
        node.background.every(PING_AFTER_S / 2, switchboard.keep_alive)
        metrics.SOCKETS.set_function(switchboard.sockets.__len__)

        async def drain() -> None:
            switchboard.stop_listening()
            await node.journal.drained()

        config = uvicorn.Config(
            create_app(node),
            http=HttpConnection,
            ws=cast(type[asyncio.Protocol], switchboard.answer),
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            backlog=_BACKLOG,
            timeout_graceful_shutdown=3,
        )
        listen(listener)
        # A full collection stalls every race, and the loaded code is most of what it would walk.
        gc.freeze()
        announce()
        if settings.worker:
            host, port = listener.getsockname()[:2]
            own_url = url_of({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port)
            environment = {**os.environ, "DATABASE_URL": database_url, "no_proxy": "*"}
            node.background.start(keep_running("worker", ["-m", "impatience_worker", own_url], environment))
        await _Server(config, drain).serve([listener])
