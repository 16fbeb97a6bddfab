"""Telling whether a file is a whole backup that this release can restore."""

import re
import subprocess
from pathlib import Path
from typing import Final

from ...base.bundle import bundled
from ...base.errors import CannotStart
from ..embedded.programs import find_postgres_clients
from .tools import OUR_TABLES, complaint, english_environment

MAGIC: Final = b"PGDMP"
_FIRST_TO_READ: Final = {b"\x01\x0f": 16, b"\x01\x10": 17}
"""The Postgres that brought in each version of the archive format."""


def check_archive(file: Path) -> Path:
    """Reads the whole file, and raises `CannotStart` if it can't be restored.

    Returns the directory of the Postgres programs that can read it.
    """
    if file.exists() and not file.is_file():
        raise CannotStart(f"{file} is not a file: name one that impatience backup made")
    with file.open("rb") as archive:
        header = archive.read(len(MAGIC) + 2)
    if not header:
        raise CannotStart(f"{file} is empty")
    if not MAGIC.startswith(header[: len(MAGIC)]):
        raise CannotStart(f"{file} is not a backup: expected a file that impatience backup made")
    programs = find_postgres_clients(_FIRST_TO_READ.get(header[len(MAGIC) :], 0))

    tables = re.findall(r"^\d+; \d+ \d+ TABLE DATA \S+ (\S+)", _read(programs, file, "--list"), re.MULTILINE)
    if not OUR_TABLES.issubset(tables):
        raise CannotStart(f"{file} is a backup of some other database, not of Impatience's")
    rows = _read(programs, file, "--data-only", "--table=migrations", "--file=-")
    schema = max(map(int, re.findall(r"^(\d+)\t", rows, re.MULTILINE)), default=0)
    known = max(int(path.name.partition("_")[0]) for path in bundled("sql").glob("*.sql"))
    if schema > known:
        raise CannotStart(
            f"{file} is newer than this release (schema {schema}, but it knows up to {known}): upgrade impatience"
        )
    _read(programs, file, "--file=/dev/null")
    return programs


def _read(programs: Path, file: Path, *options: str) -> str:
    command = [str(programs / "pg_restore"), "--format=custom", *options, str(file.absolute())]
    done = subprocess.run(command, env=english_environment(), stdin=subprocess.DEVNULL, capture_output=True)
    if not done.returncode:
        return done.stdout.decode(errors="replace")
    said = complaint(done.stderr)
    if "unsupported version" in said:
        raise CannotStart(f"{file} was made by a newer Postgres than {programs} holds: put its programs on PATH")
    if "end of file" in said:
        raise CannotStart(f"{file} is cut off: copy it again, or use another backup")
    raise CannotStart(f"{file} is damaged: {said}")
