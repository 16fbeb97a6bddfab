"""A node's process, from binding its port to a clean stop."""

import asyncio
import gc
import os
import resource
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import cast

import uvicorn
import uvloop

from .app import create_app, route_socket
from .child import keep_running
from .errors import CannotStart
from .logs import configure_logs
from .node import running_node
from .private.postgres import private_postgres
from .settings import Settings, read_settings
from .sockets import PING_AFTER_S, Switchboard

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_BACKLOG = 2048


def serve(host: str, port: int, data_dir: Path, announce: Callable[[str], None]) -> None:
    """Run until a signal. `announce` is given the URL once the node can serve. Raises `CannotStart`."""
    configure_logs()
    settings = read_settings()
    _allow_many_sockets()
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        _on_stop_signal(_interrupt_once)
        listener = stack.enter_context(_bound(host, port))
        database_url = settings.database_url or stack.enter_context(private_postgres(data_dir))
        # An impatient second Ctrl-C must not leave Postgres running.
        stack.callback(_on_stop_signal, signal.SIG_IGN)
        uvloop.run(_run(settings, database_url, listener, announce))


def _interrupt_once(*_: object) -> None:
    """A second signal would cut short the undoing of a half-made start."""
    _on_stop_signal(signal.SIG_IGN)
    raise KeyboardInterrupt


def _on_stop_signal(handler: Callable[..., object] | signal.Handlers) -> None:
    for number in _STOP_SIGNALS:
        # nohup ignores SIGHUP, and means it.
        if number is not signal.SIGHUP or signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, handler)


def _allow_many_sockets() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        wanted = 65_536 if hard == resource.RLIM_INFINITY else hard
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


@contextmanager
def _bound(host: str, port: int) -> Iterator[socket.socket]:
    """Bound first, so that a busy port is reported at once; it listens only when the node is ready."""
    with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        with _naming_the_address(host, port):
            listener.bind((host, port))
        yield listener


@contextmanager
def _naming_the_address(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).lower()
        raise CannotStart(f"can't listen on {host} port {port}: {cause}; choose another --host or --port") from None


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn's own raises the signal again on the way out, which would skip the clean stop."""
        _on_stop_signal(lambda *_: setattr(self, "should_exit", True))
        yield


async def _run(settings: Settings, database_url: str, listener: socket.socket, announce: Callable[[str], None]) -> None:
    async with running_node(settings, database_url) as node:
        switchboard = Switchboard(partial(route_socket, node), node.clock, node.throttle, node.background)
        node.heartbeat.on_presumed_dead = switchboard.send_everyone_away
        node.background.every(PING_AFTER_S / 2, switchboard.keep_alive)
        config = uvicorn.Config(
            create_app(node),
            # httptools drops the body of a request that offers HTTP/2, as Java's client does.
            http="h11",
            ws=cast(type[asyncio.Protocol], switchboard.answer),
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            backlog=_BACKLOG,
            timeout_graceful_shutdown=3,
        )
        host, port = listener.getsockname()[:2]
        with _naming_the_address(host, port):
            listener.listen(_BACKLOG)
        # A full collection stalls every race, and the loaded code is most of what it would walk.
        gc.freeze()
        announce(_url(host, port))
        if settings.worker:
            own_url = _url({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port)
            environment = {**os.environ, "DATABASE_URL": database_url, "no_proxy": "*"}
            node.background.start(keep_running("worker", ["-m", "impatience_worker", own_url], environment))
        await _Server(config).serve([listener])


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
