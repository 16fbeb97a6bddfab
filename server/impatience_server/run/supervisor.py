"""Several nodes on one port. As a script, this is one of them, given the listening socket's descriptor."""

import asyncio
import os
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress

import uvloop

from ..base.background import Background
from ..base.database import open_pool
from ..base.errors import CannotStart
from ..base.logs import configure_logs, log
from ..base.migrations import migrate
from ..base.settings import Settings, read_settings
from ..cluster.bus import ValkeyBus
from .child_process import keep_running
from .embedded.programs import find_valkey
from .node_process import STOP_SIGNALS, listen, run_node


def supervise(
    count: int, settings: Settings, database_url: str, listener: socket.socket, announce: Callable[[], None]
) -> None:
    valkey = None if settings.redis_url else str(find_valkey())
    # A socket's path must be short, and only this user can enter the directory.
    with tempfile.TemporaryDirectory(prefix="impatience-valkey-", dir="/tmp") as private:

        async def run() -> None:
            children, bus, stopping = Background(), Background(), asyncio.Event()
            for stop in STOP_SIGNALS:
                if signal.getsignal(stop) is not signal.SIG_IGN:
                    asyncio.get_running_loop().add_signal_handler(stop, stopping.set)
            try:
                redis_url = settings.redis_url or f"unix://{private}/socket"
                if valkey:
                    arguments = ["-m", "impatience_server.run.embedded.valkey", valkey, f"{private}/socket"]
                    bus.start(keep_running("valkey", arguments, os.environ))
                await _check(database_url, redis_url, tries=100 if valkey else 1)
                listen(listener)
                for number in range(count):
                    own = _own_settings(settings, number) | {"DATABASE_URL": database_url, "REDIS_URL": redis_url}
                    arguments = ["-m", __name__, str(listener.fileno())]
                    children.start(keep_running(f"node {number + 1}", arguments, os.environ | own, [listener.fileno()]))
                # Whoever connects from now on waits in the socket's backlog until a node is up.
                announce()
                await stopping.wait()
            finally:
                await children.stop()
                await bus.stop()

        asyncio.run(run())


async def _check(database_url: str, redis_url: str, tries: int) -> None:
    """Tries both URLs first, so that a wrong one is reported once and not by every node at every restart."""
    pool = await open_pool(database_url, size=1)
    try:
        await migrate(pool)
    finally:
        pool.terminate()
    for _ in range(tries - 1):
        with suppress(CannotStart):
            await (await ValkeyBus.connect(redis_url)).close()
            return
        await asyncio.sleep(0.1)
    await (await ValkeyBus.connect(redis_url)).close()


def _own_settings(settings: Settings, number: int) -> dict[str, str]:
    return {"IMPATIENCE_METRICS_PORT": str(settings.metrics_port + number)} if settings.metrics_port else {}


def _stop_with_the_parent() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_stop_with_the_parent, daemon=True).start()
    _settings = read_settings()
    configure_logs(_settings.log_format, _settings.log_level)
    try:
        uvloop.run(run_node(_settings, _settings.database_url, socket.socket(fileno=int(sys.argv[1])), lambda: None))
    except CannotStart as error:
        log.warning("a node couldn't start", cause=str(error))
        sys.exit(1)
