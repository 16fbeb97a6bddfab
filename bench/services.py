"""A Postgres, and a node and a Valkey that can be killed and that come back at the same address."""

import asyncio
import os
import secrets
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Final

from impatience_server.run.embedded.postgres import private_postgres
from impatience_server.run.embedded.programs import find_valkey

_START_WITHIN_S: Final = 90


class Postgres:
    def __init__(self, home: Path) -> None:
        self.url = ""
        self._home = home
        self._running = ExitStack()

    async def start(self) -> None:
        self.url = await asyncio.to_thread(self._running.enter_context, private_postgres(self._home))

    def close(self) -> None:
        self._running.close()


class _Listener:
    """A process that is up once its port answers."""

    def __init__(self, home: Path) -> None:
        self.port = free_port()
        self._log = home / f"{self.port}.log"
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def log(self) -> str:
        return self._log.read_text(errors="replace")

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    async def start(self) -> None:
        """It is launched again if it exits, as by a supervisor: what it needs may be down."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_START_WITHIN_S):
                while not (self.is_running and _answers(self.port)):
                    if not self.is_running:
                        self._launch()
                    await asyncio.sleep(0.02)
                return
        raise RuntimeError(f"{type(self).__name__} didn't start:\n{self.log[-2000:]}")

    def send_signal(self, number: signal.Signals) -> None:
        assert self._process
        self._process.send_signal(number)

    async def exit_code(self) -> int:
        assert self._process
        return await asyncio.to_thread(self._process.wait, 60)

    async def kill(self) -> None:
        self.close()

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    def _launch(self) -> None:
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(self._command(), env=self._environment(), stdout=log, stderr=log)

    def _command(self) -> list[str]:
        raise NotImplementedError

    def _environment(self) -> dict[str, str]:
        return {name: value for name, value in os.environ.items() if not name.startswith("IMPATIENCE_")}


class Valkey(_Listener):
    @property
    def url(self) -> str:
        return f"redis://127.0.0.1:{self.port}"

    def _command(self) -> list[str]:
        return [str(find_valkey()), "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]


class Node(_Listener):
    def __init__(self, home: Path, database_url: str, valkey: Valkey | None = None, python: Path | None = None) -> None:
        super().__init__(home)
        self.url = f"http://127.0.0.1:{self.port}"
        self._database_url, self._valkey, self._python = database_url, valkey, str(python or sys.executable)

    def _command(self) -> list[str]:
        return [self._python, "-m", "impatience_cli", "serve", "--host", "127.0.0.1", "--port", str(self.port)]

    def _environment(self) -> dict[str, str]:
        stores = {"DATABASE_URL": self._database_url, "REDIS_URL": self._valkey.url if self._valkey else ""}
        return (
            super()._environment()
            | stores
            | {"XDG_STATE_HOME": str(self._log.parent)}
            | {"IMPATIENCE_RATE_LIMITS": "off", "IMPATIENCE_WORKER": "off", "IMPATIENCE_LOG_LEVEL": "warning"}
        )


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(0.1)
        return probe.connect_ex(("127.0.0.1", port)) == 0


def free_port() -> int:
    """One below the range that outgoing connections use, so that it is still free after a restart.

    It is left in TIME_WAIT, so for a minute no process is given it again, while a server can still listen on it.
    """
    while True:
        port = 10_000 + secrets.randbelow(20_000)
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.listen()
            with socket.create_connection(("127.0.0.1", port)):
                probe.accept()[0].close()
            return port
