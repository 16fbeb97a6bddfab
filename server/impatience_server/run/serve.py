"""`impatience serve`: the port, the database, and one node or several."""

import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import uvloop

from ..base.logs import configure_logs
from ..base.settings import read_settings
from ..net.descriptors import raise_descriptor_limit
from .embedded.postgres import private_postgres
from .node_process import explaining_listen_errors, on_stop_signal, run_node, url_of
from .supervisor import supervise


def serve(host: str, port: int, data_dir: Path, workers: int, announce: Callable[[str], None]) -> None:
    """Run until a signal. `announce` is given the URL once requests can be made. Raises `CannotStart`."""
    settings = read_settings()
    configure_logs(settings.log_format, settings.log_level)
    raise_descriptor_limit()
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
    """Stops the server, and ignores later signals, which would cut short the cleaning up."""
    on_stop_signal(signal.SIG_IGN)
    raise KeyboardInterrupt


@contextmanager
def _bound(host: str, port: int) -> Iterator[socket.socket]:
    """Binds the port early, so that a busy one is reported at once. It isn't listened on until the node is ready."""
    with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        with explaining_listen_errors(host, port):
            listener.bind((host, port))
        yield listener
