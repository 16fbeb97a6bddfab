"""A server to measure, with a Postgres of its own."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import psutil

from impatience_server.run.embedded.postgres import private_postgres


@dataclass(frozen=True)
class Stage:
    url: str
    database_url: str
    server: psutil.Process
    postmaster: psutil.Process
    process: "subprocess.Popen[str]"
    postgres_log: Path

    def server_cpu_s(self) -> float:
        return sum(self.server.cpu_times()[:2])

    def postgres_cpu_s(self) -> float:
        """The time includes that of the backends which have exited and been reaped by the postmaster."""
        total = sum(self.postmaster.cpu_times()[:4])
        for backend in self.postmaster.children():
            with suppress(psutil.NoSuchProcess):
                total += sum(backend.cpu_times()[:2])
        return total

    def server_bytes(self) -> int:
        return int(self.server.memory_info().rss)


SERVE: Final = ("impatience_cli", "serve", "--port", "0")


@contextmanager
def stage(program: Sequence[str] = SERVE, python: Path | None = None, **more_settings: str) -> Iterator[Stage]:
    """`python` is that of another release, from `install_release`."""
    with (
        tempfile.TemporaryDirectory(prefix="impatience-bench-") as home,
        stage_in(Path(home), program, python, **more_settings) as ready,
    ):
        yield ready


@contextmanager
def stage_in(
    home: Path, program: Sequence[str] = SERVE, python: Path | None = None, **more_settings: str
) -> Iterator[Stage]:
    """The database is kept in this directory."""
    with private_postgres(home) as database_url:
        postmaster = psutil.Process(int(Path(home, "postgres", "postmaster.pid").read_text().split()[0]))
        settings = {"DATABASE_URL": database_url, "REDIS_URL": "", "IMPATIENCE_RATE_LIMITS": "off"}
        settings["IMPATIENCE_LOG_LEVEL"] = "warning"
        # Filling a new pool would take one of the cores.
        settings["IMPATIENCE_WORKER"] = "off"
        command = [str(python or sys.executable), "-m", *program]
        with subprocess.Popen(
            command, env=os.environ | settings | more_settings, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                assert server.stdout
                url = server.stdout.readline().split()[-1]
                yield Stage(
                    url, database_url, psutil.Process(server.pid), postmaster, server, Path(home, "postgres.log")
                )
            finally:
                server.terminate()
