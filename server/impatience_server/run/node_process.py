"""One node on a bound socket, from its start to a clean stop."""

import os
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Final

from ..base import metrics
from ..base.errors import CannotStart
from ..base.garbage import collect_in_small_steps
from ..base.settings import Settings
from ..net.http_server import BACKLOG, HttpServer
from ..net.sockets import HOLD_BACK_S, SocketServer
from ..node import running_node
from ..web.app import create_app, prepare_pages, route_socket
from .child_process import keep_running

STOP_SIGNALS: Final = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def on_stop_signal(handler: Callable[..., object] | signal.Handlers) -> None:
    for number in STOP_SIGNALS:
        # Under nohup SIGHUP is ignored, and must stay so.
        if number is not signal.SIGHUP or signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, handler)


@contextmanager
def explaining_listen_errors(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).lower()
        raise CannotStart(f"can't listen on {host} port {port}: {cause}; choose another --host or --port") from None


def listen(listener: socket.socket) -> None:
    with explaining_listen_errors(*listener.getsockname()[:2]):
        listener.listen(BACKLOG)


def url_of(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


async def run_node(
    settings: Settings, database_url: str, listener: socket.socket, announce: Callable[[], None]
) -> None:
    if settings.metrics_port:
        metrics.serve_metrics(settings.metrics_host, settings.metrics_port)
    async with running_node(settings, database_url, prepare_pages) as node:
        socket_server = SocketServer(
            partial(route_socket, node), node.clock, node.heartbeat, node.throttle, node.background
        )
        node.heartbeat.on_fault.append(socket_server.send_everyone_away)
        node.background.every(1, socket_server.check_pulses)
        node.background.every(HOLD_BACK_S, socket_server.send_what_is_held_back)
        metrics.SOCKETS.set_function(socket_server.sockets.__len__)

        async def drain() -> None:
            socket_server.stop_listening()
            node.heartbeat.begin_to_leave()
            await node.journal.drained()

        server = HttpServer(create_app(node), socket_server, drain)
        listen(listener)
        collect_in_small_steps()
        announce()
        if settings.worker:
            host, port = listener.getsockname()[:2]
            own_url = url_of({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port)
            environment = {**os.environ, "DATABASE_URL": database_url, "no_proxy": "*"}
            # While commits hang, each new worker would leave more connections hanging.
            arguments, until_ready = ["-m", "impatience_worker", own_url], node.heartbeat.until_healthy
            node.background.start(keep_running("worker", arguments, environment, until_ready=until_ready))
        on_stop_signal(lambda *_: server.stop())
        await server.serve([listener])
