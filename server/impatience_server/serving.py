"""`impatience serve`: the port, the database, and one node or several."""

import resource
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import uvloop

from .logs import configure_logs
from .private.postgres import private_postgres
from .running import naming_the_address, on_stop_signal, run_node, url_of
from .settings import read_settings
from .supervising import supervise


def serve(host: str, port: int, data_dir: Path, workers: int, announce: Callable[[str], None]) -> None:
    """Run until a signal. `announce` is given the URL once requests can be made. Raises `CannotStart`."""
    settings = read_settings()
    configure_logs(settings.log_format, settings.log_level)
    _allow_many_sockets()
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        on_stop_signal(_interrupt_once)
        listener = stack.enter_context(_bound(host, port))
        database_url = settings.database_url or stack.enter_context(private_postgres(data_dir))
        # An impatient second Ctrl-C must not leave Postgres running.
        stack.callback(on_stop_signal, signal.SIG_IGN)
        is_ready = partial(announce, url_of(*listener.getsockname()[:2]))
        if workers > 1:
            supervise(workers, settings, database_url, listener, is_ready)
        else:
            uvloop.run(run_node(settings, database_url, listener, is_ready))


def _interrupt_once(*_: object) -> None:
    """A second signal would cut short the undoing of a half-made start."""
    on_stop_signal(signal.SIG_IGN)
    raise KeyboardInterrupt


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
        with naming_the_address(host, port):
            listener.bind((host, port))
        yield listener
