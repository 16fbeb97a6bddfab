"""Finding a server program on this machine, or installing it from conda-forge."""

import fcntl
import os
import pwd
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Final

import platformdirs

from ...base.errors import CannotStart
from ...base.logs import log

_OLDEST_POSTGRES: Final = 14
_POSTGRES_HOMES: Final = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)


def postgres_user() -> pwd.struct_passwd | None:
    """Returns the user to run Postgres as if we are root, whom Postgres refuses. Otherwise returns None."""
    if os.geteuid() != 0:
        return None
    for name in ("postgres", "nobody"):
        with suppress(KeyError):
            return pwd.getpwnam(name)
    raise CannotStart("Postgres can't run as root, and there is no user postgres or nobody: run as another user")


def as_user(user: pwd.struct_passwd | None) -> dict[str, Any]:
    """Arguments for `subprocess`. The environment is bare, so that no PGPORT or locale of the caller's applies."""
    identity = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []} if user else {}
    return {"cwd": "/", "env": {"PATH": os.defpath, "LC_ALL": "C"}, "stdin": subprocess.DEVNULL, **identity}


def find_postgres(major: int | None, user: pwd.struct_passwd | None) -> Path:
    """The directory of Postgres's programs: of this major version, or with None, of any that will do."""
    on_path = [
        Path(found).resolve().parent for home in os.get_exec_path() if (found := shutil.which("initdb", path=home))
    ]
    for home in (*on_path, *_homes_off_path()):
        version = _major(home / "postgres", user)
        if version == major or (major is None and version >= _OLDEST_POSTGRES):
            return home
    home = install(f"postgresql-{major}", f"postgresql {major}.*") if major else install("postgresql", "postgresql")
    if not _major(home / "postgres", user):
        raise CannotStart(f"the Postgres in {home} doesn't run here: install Postgres, or set DATABASE_URL")
    return home


def find_postgres_clients(oldest: int) -> Path:
    """The directory of a pg_dump, pg_restore and psql of this major version or a later one."""
    for home in (*(Path(home).absolute() for home in os.get_exec_path()), *_homes_off_path()):
        is_complete = all(shutil.which(home / name) for name in ("pg_dump", "pg_restore", "psql"))
        # Debian links to a wrapper, which picks a version by the environment.
        is_wrapper = is_complete and (home / "pg_dump").resolve().name == "pg_wrapper"
        if is_complete and not is_wrapper and _major(home / "pg_dump", None) >= max(oldest, _OLDEST_POSTGRES):
            return home
    return install(f"postgresql-{oldest}", f"postgresql {oldest}.*") if oldest else install("postgresql", "postgresql")


def find_valkey() -> Path:
    found = shutil.which("valkey-server") or shutil.which("redis-server")
    return Path(found) if found else install("valkey", "valkey-server") / "valkey-server"


@contextmanager
def locked(path: Path) -> Iterator[int]:
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield file.fileno()


def _homes_off_path() -> list[Path]:
    elsewhere = [home for pattern in _POSTGRES_HOMES for home in sorted(Path("/").glob(pattern), reverse=True)]
    return [*elsewhere, *(marker.parent / "bin" for marker in _cache().glob("postgresql*/installed"))]


def _major(program: Path, user: pwd.struct_passwd | None) -> int:
    """Returns the program's major version, or 0 if the user can't run it."""
    try:
        said = subprocess.run([program, "--version"], capture_output=True, text=True, **as_user(user))
    except OSError:
        return 0
    version = re.search(r"\) (\d+)", said.stdout)
    return int(version[1]) if version else 0


def _cache() -> Path:
    # Root's own cache is closed to the user that Postgres runs as.
    return Path("/var/cache/impatience") if os.geteuid() == 0 else platformdirs.user_cache_path("impatience")


def install(name: str, spec: str) -> Path:
    """The `bin` directory of a conda-forge package, which is fetched once."""
    prefix = _cache() / name
    umask = os.umask(0o022)
    try:
        prefix.mkdir(parents=True, exist_ok=True)
        with locked(_cache() / "install.lock") as lock:
            if not (prefix / "installed").exists():
                log.warning(f"this machine has no {name}, so it is being installed from conda-forge", into=str(prefix))
                _download(spec, prefix, lock)
                (prefix / "installed").touch()
    except OSError as error:
        cause = " ".join(str(error).split())
        raise CannotStart(f"this machine has no {name}, and installing it from conda-forge failed: {cause}") from None
    finally:
        os.umask(umask)
    return prefix / "bin"


def _download(spec: str, prefix: Path, lock: int) -> None:
    """In a process of its own, because rattler's threads panic if Python exits under them, as it does on Ctrl-C.

    That process holds the lock too, since it would outlive a killed node.
    """
    shutil.rmtree(prefix)
    command = [sys.executable, "-P", "-m", f"{__package__}.download", spec, str(prefix), str(_cache() / "packages")]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", pass_fds=[lock])
    if done.returncode:
        raise OSError(done.stderr or f"the installer exited with {done.returncode}")
