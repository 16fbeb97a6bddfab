"""A Postgres of the node's own, under its data directory.

It listens only on a socket in a directory that no other user can enter. It outlives a killed node, and the next
node adopts it. Nodes may share it; the last one out stops it.
"""

import fcntl
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Final
from urllib.parse import quote

import psutil

from ...base.errors import CannotStart
from .programs import as_user, find_postgres, locked, postgres_user

_SOCKET_PREFIX: Final = "impatience-postgres-"
_PATIENCE_S: Final = 120


@contextmanager
def private_postgres(data_dir: Path) -> Iterator[str]:
    """Yields the database's URL."""
    cluster = _Cluster(data_dir.resolve())
    with ExitStack() as stack:
        try:
            if (data_dir / "PG_VERSION").exists():
                raise CannotStart(f"{data_dir} holds Postgres's own files: --data-dir is the directory above them")
            data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            users = stack.enter_context((data_dir / "users.lock").open("a"))
            stack.callback(_stop_if_last, cluster, users.fileno())
            with locked(data_dir / "postgres.lock"):
                fcntl.flock(users, fcntl.LOCK_SH)
                url = cluster.start()
        except OSError as error:
            raise CannotStart(
                f"can't keep a database in {data_dir}: {error.strerror}; choose another --data-dir"
            ) from None
        yield url


def _stop_if_last(cluster: "_Cluster", users: int) -> None:
    with locked(cluster.home / "postgres.lock"), suppress(BlockingIOError):
        fcntl.flock(users, fcntl.LOCK_UN)
        fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
        cluster.stop()
        fcntl.flock(users, fcntl.LOCK_UN)


class _Cluster:
    def __init__(self, home: Path) -> None:
        self.home = home
        self._data = home / "postgres"
        self._password_file = home / "postgres.password"
        self._log = home / "postgres.log"
        self._user = postgres_user()
        self._child: subprocess.Popen[bytes] | None = None

    def start(self) -> str:
        if not self._data.exists():
            self._create()
        for needed in (self._data / "PG_VERSION", self._password_file):
            if not needed.exists():
                raise CannotStart(f"{needed} is missing: restore it from a backup, or choose another --data-dir")
        if self._postmaster() and not (self._status() != "stopping" and self._is_listening()):
            self.stop()
        if not self._postmaster():
            self._launch()
        _wait_until(self._is_ready, f"the private Postgres didn't start: see {self._log}")
        password = self._password_file.read_text().strip()
        return f"postgresql://impatience:{password}@/postgres?host={quote(self._pid_file_line(4))}&port=5432"

    def stop(self) -> None:
        socket_dir = self._pid_file_line(4)
        if self._child and self._child.poll() is None:
            self._child.send_signal(signal.SIGINT)
            self._child.wait()
        elif postmaster := self._postmaster():
            with suppress(psutil.NoSuchProcess):
                postmaster.send_signal(signal.SIGINT)
            _wait_until(lambda: not self._owns(postmaster), f"the private Postgres didn't stop: see {self._log}")
        if Path(socket_dir).name.startswith(_SOCKET_PREFIX):
            shutil.rmtree(socket_dir, ignore_errors=True)

    def _create(self) -> None:
        """Creates the database under a temporary name, so that an interrupted attempt isn't taken for a whole one."""
        programs, password = find_postgres(None, self._user), secrets.token_hex(24)
        for abandoned in self.home.glob("postgres.new-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        draft = self._own_directory("postgres.new-", self.home)
        self._password_file.touch(mode=0o600)
        self._password_file.write_text(password)
        with tempfile.NamedTemporaryFile("w", dir="/tmp") as handed_over:
            print(password, file=handed_over, flush=True)
            self._give_to_user(Path(handed_over.name))
            options = ["-U", "impatience", "-A", "scram-sha-256", "--pwfile", handed_over.name, "-E", "UTF8"]
            initdb = self._spawn(programs / "initdb", draft, [*options, "--locale=C"])
            try:
                initdb.wait()
            finally:
                initdb.terminate()
        if initdb.returncode:
            raise CannotStart(f"can't create the private Postgres: {self._last_complaint()}")
        draft.rename(self._data)

    def _launch(self) -> None:
        programs = find_postgres(int((self._data / "PG_VERSION").read_text()), self._user)
        if self._pid_file_line(0):
            # Postgres would refuse to start if the dead one's id is a zombie's, or has been given out again.
            self.stop()
            _wait_until(lambda: not any(map(self._owns, psutil.process_iter())), "a crashed Postgres hasn't exited")
            (self._data / "postmaster.pid").unlink()
        if self._user and self._data.stat().st_uid != self._user.pw_uid:
            for path in (self._data, *self._data.rglob("*")):
                self._give_to_user(path)
        # A restored backup may have lost its mode, and Postgres refuses any that is more open.
        self._data.chmod(0o700)
        settings = {
            "listen_addresses": "",
            # A socket's path must be short, which the data directory's may not be.
            "unix_socket_directories": self._own_directory(_SOCKET_PREFIX, Path("/tmp")),
            "max_connections": 250,
            # The details of an error can quote a row, and so a seed.
            "log_error_verbosity": "terse",
            "log_checkpoints": "off",
        }
        if sys.platform == "darwin":
            # There, an ordinary fsync leaves a commit in the drive's cache.
            settings["wal_sync_method"] = "fsync_writethrough"
        options = [f"--{name}={value}" for name, value in settings.items()]
        self._child = self._spawn(programs / "postgres", self._data, options)

    def _spawn(self, program: Path, data: Path, options: list[str]) -> subprocess.Popen[bytes]:
        """Starts a Postgres program in a session of its own, so that Ctrl-C reaches only the node."""
        self._log.touch(mode=0o600)
        directory = os.open(data, os.O_RDONLY)
        try:
            # Postgres's user may be unable to enter the directory's parents, such as root's home.
            path = f"/proc/self/fd/{directory}" if self._user and Path("/proc/self/fd").is_dir() else data
            with self._log.open("ab") as log:
                return subprocess.Popen(
                    [program, "-D", path, *options],
                    stdout=log,
                    stderr=log,
                    pass_fds=[directory],
                    start_new_session=True,
                    **as_user(self._user),
                )
        finally:
            os.close(directory)

    def _own_directory(self, prefix: str, parent: Path) -> Path:
        path = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
        self._give_to_user(path)
        return path

    def _give_to_user(self, path: Path) -> None:
        if self._user:
            os.chown(path, self._user.pw_uid, self._user.pw_gid, follow_symlinks=False)

    def _pid_file_line(self, index: int) -> str:
        try:
            return (self._data / "postmaster.pid").read_text().splitlines()[index].strip()
        except (FileNotFoundError, IndexError):
            return ""

    def _status(self) -> str:
        return self._pid_file_line(7)

    def _is_listening(self) -> bool:
        return Path(self._pid_file_line(4), ".s.PGSQL.5432").exists()

    def _is_ready(self) -> bool:
        if self._child and self._child.poll() is not None:
            raise CannotStart(f"the private Postgres didn't start: {self._last_complaint()}")
        return self._status() == "ready"

    def _postmaster(self) -> psutil.Process | None:
        with suppress(ValueError, psutil.Error):
            if self._owns(process := psutil.Process(int(self._pid_file_line(0)))):
                return process
        return None

    def _owns(self, process: psutil.Process) -> bool:
        try:
            if process.name() != "postgres" or process.status() == psutil.STATUS_ZOMBIE:
                return False
            return self._data.samefile(process.cwd())
        except psutil.AccessDenied:
            # In a container even root may not see another user's working directory.
            return str(process.pid) == self._pid_file_line(0) and any(
                argument.endswith(self._pid_file_line(4)) for argument in process.cmdline()
            )
        except (psutil.Error, OSError):
            return False

    def _last_complaint(self) -> str:
        lines = self._log.read_text(errors="replace").splitlines()[-20:]
        complaints = [line for line in lines if "FATAL" in line or "error" in line] or lines or [""]
        return f"{complaints[-1].strip()} (see {self._log})"


def _wait_until(condition: Callable[[], bool], failure: str) -> None:
    deadline = time.monotonic() + _PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            raise CannotStart(failure)
        time.sleep(0.02)
