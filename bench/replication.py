"""A real Postgres with standbys, which can be killed, left behind, promoted and copied."""

import asyncio
import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import Any, Final

import asyncpg
import psutil

from impatience_server.base.database import OUTAGE, Connection
from impatience_server.run.embedded.programs import as_user, find_postgres, postgres_user

from .services import free_port

_PATIENCE_S: Final = 90
# With fsync off a commit still outlives any killed process, which is all that can happen here.
_SETTINGS: Final = """
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
fsync = off
shared_buffers = 64MB
wal_keep_size = 256MB
# Setting the clock must not look like a silent peer.
wal_sender_timeout = 0
wal_receiver_timeout = 0
wal_retrieve_retry_interval = 100ms
"""


class Server:
    """One Postgres, on a port that it keeps through all its roles."""

    def __init__(self, home: Path, password: str, environment: dict[str, str]) -> None:
        self.port = free_port()
        self.data = home / str(self.port)
        self._password = password
        self._user = postgres_user()
        self._programs = find_postgres(None, self._user)
        self._environment = environment
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def url(self) -> str:
        """Its superuser's."""
        return self.url_through(self.port).replace("//tenant:", "//impatience:")

    def url_through(self, *ports: int) -> str:
        """For nodes, which get an ordinary role, as they would from a provider."""
        hosts = ",".join(f"127.0.0.1:{port}" for port in ports)
        return f"postgresql://tenant:{self._password}@{hosts}/postgres"

    async def sql(self, statement: str, *arguments: object) -> Any:
        """The first value of the answer."""
        async with self.connection() as connection:
            return await connection.fetchval(statement, *arguments)

    @asynccontextmanager
    async def connection(self, url: str | None = None) -> AsyncIterator[Connection]:
        connection = await asyncpg.connect(url or self.url)
        try:
            yield connection
        finally:
            await connection.close()

    async def create(self) -> None:
        password_file = self.data.with_suffix(".password")
        password_file.write_text(self._password)
        login = ("-U", "impatience", "-A", "md5", f"--pwfile={password_file}")
        await self._run("initdb", *login, "-E", "UTF8", "--locale=C", "--no-sync")
        with (self.data / "postgresql.conf").open("a") as settings:
            settings.write(_SETTINGS)
        await self.start()
        await self.sql(f"CREATE ROLE tenant LOGIN PASSWORD '{self._password}'")
        await self.sql("ALTER DATABASE postgres OWNER TO tenant")

    async def follow(self, primary: "Server", is_synchronous: bool = False) -> None:
        """Become a standby, from a new copy."""
        await self.take_base_backup(primary, "--write-recovery-conf")
        await self.start()
        await primary.wait_until("SELECT EXISTS (SELECT FROM pg_stat_replication WHERE state = 'streaming')")
        if is_synchronous:
            await primary.configure("synchronous_standby_names", "*")
            await primary.wait_until("SELECT EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync')")

    async def take_base_backup(self, primary: "Server", *options: str) -> None:
        shutil.rmtree(self.data, ignore_errors=True)
        await self._run("pg_basebackup", "-d", primary.url, *options, "--checkpoint=fast", "--no-sync")

    async def fall_behind(self, primary: "Server") -> None:
        """Get all that the primary has now, and nothing more."""
        position = await primary.sql("SELECT pg_current_wal_lsn()")
        await self.wait_until("SELECT pg_last_wal_replay_lsn() >= $1", position)
        await self.configure("primary_conninfo", "")
        await self.wait_until("SELECT NOT EXISTS (SELECT FROM pg_stat_wal_receiver)")

    async def promote(self) -> None:
        """It has no standby of its own yet, so it mustn't wait for one."""
        await self.configure("synchronous_standby_names", "")
        await self.sql("SELECT pg_promote()")

    async def configure(self, setting: str, value: str) -> None:
        await self.sql(f"ALTER SYSTEM SET {setting} = '{value}'")
        await self.sql("SELECT pg_reload_conf()")

    async def wait_until(self, question: str, *arguments: object) -> None:
        async with asyncio.timeout(_PATIENCE_S):
            while True:
                with suppress(*OUTAGE):
                    if await self.sql(question, *arguments):
                        return
                await asyncio.sleep(0.05)

    async def start(self) -> None:
        # A killed one's id may be a zombie's, and Postgres would take it for alive.
        (self.data / "postmaster.pid").unlink(missing_ok=True)
        self._process = self._spawn("postgres", "-p", str(self.port))
        await self.wait_until("SELECT true")

    async def stop(self) -> None:
        assert self._process
        self._process.send_signal(signal.SIGINT)
        await asyncio.to_thread(self._process.wait)

    async def kill(self) -> None:
        """Kills all its processes at once, so that none can write anything more."""
        assert self._process
        postmaster = psutil.Process(self._process.pid)
        postmaster.suspend()
        children = postmaster.children()
        for process in (*children, postmaster):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        await asyncio.to_thread(self._process.wait)
        for child in children:
            with suppress(psutil.NoSuchProcess):
                while child.status() != psutil.STATUS_ZOMBIE:  # noqa: ASYNC110
                    await asyncio.sleep(0.01)

    def close(self) -> None:
        if self._process:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()

    async def _run(self, program: str, *options: str) -> None:
        if await asyncio.to_thread(self._spawn(program, *options).wait):
            raise RuntimeError(f"{program} failed:\n{self.data.with_suffix('.log').read_text()[-2000:]}")

    def _spawn(self, program: str, *options: str) -> subprocess.Popen[bytes]:
        how = as_user(self._user)
        how["env"] |= self._environment if program == "postgres" else {}
        with self.data.with_suffix(".log").open("ab") as log:
            command = [str(self._programs / program), "-D", str(self.data), *options]
            return subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True, **how)


@contextmanager
def postgres_home() -> Iterator[Path]:
    """A directory that Postgres's user can reach."""
    with tempfile.TemporaryDirectory(prefix="impatience-replication-", dir="/tmp") as home:
        if user := postgres_user():
            os.chown(home, user.pw_uid, user.pw_gid)
        yield Path(home)


@contextmanager
def two_servers(home: Path, environment: dict[str, str] | None = None) -> Iterator[tuple[Server, Server]]:
    """Neither has data yet."""
    password = secrets.token_hex(16)
    servers = Server(home, password, environment or {}), Server(home, password, environment or {})
    try:
        yield servers
    finally:
        for server in servers:
            server.close()


def url_of_whichever_writes(server: Server, *ports: int) -> str:
    return f"{server.url_through(*ports)}?target_session_attrs=read-write"
