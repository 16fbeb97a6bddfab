"""Telling whether a file is a whole backup that this release can restore."""

import re
import subprocess
from pathlib import Path
from typing import Final, NamedTuple

from ...base.errors import CannotStart
from ...base.migrations import refuse_newer
from ..embedded.programs import find_postgres_clients
from .tools import OUR_TABLES, complaint, english_environment

MAGIC: Final = b"PGDMP"
_FIRST_TO_READ: Final = {b"\x01\x0f": 16, b"\x01\x10": 17}
"""The Postgres that brought in each version of the archive format."""


class Archive(NamedTuple):
    file: Path
    programs: Path
    """The directory of the Postgres programs that can read it."""
    schema: str
    """The one that holds our tables. A backup by an earlier release may hold others too."""
    qualifier: str
    """That schema as the backup's SQL writes it."""


def check_archive(file: Path) -> Archive:
    """Reads the whole file, and raises `CannotStart` if it can't be restored."""
    if file.exists() and not file.is_file():
        raise CannotStart(f"{file} is not a file: name one that impatience backup made")
    with file.open("rb") as archive:
        header = archive.read(len(MAGIC) + 2)
    if not header:
        raise CannotStart(f"{file} is empty")
    if not MAGIC.startswith(header[: len(MAGIC)]):
        raise CannotStart(f"{file} is not a backup: expected a file that impatience backup made")
    programs = find_postgres_clients(_FIRST_TO_READ.get(header[len(MAGIC) :], 0))

    tables = re.findall(r"^\d+; \d+ \d+ TABLE DATA (.+?) (\w+) \S*$", _read(programs, file, "--list"), re.MULTILINE)
    schemas = sorted({schema for schema, _ in tables if all((schema, name) in tables for name in OUR_TABLES)})
    if not schemas:
        raise CannotStart(f"{file} is a backup of some other database, not of Impatience's")
    if len(schemas) > 1:
        raise CannotStart(
            f"{file} holds several sites, in the schemas {', '.join(schemas)}: load it with pg_restore, "
            "and back up the one that you want with this release"
        )
    rows = _read(programs, file, "--data-only", f"--schema={schemas[0]}", "--table=migrations", "--file=-")
    refuse_newer(str(file), max(map(int, re.findall(r"^(\d+)\t", rows, re.MULTILINE)), default=0))
    _read(programs, file, "--file=/dev/null")
    [qualifier] = re.findall(r"^COPY (.+)\.migrations ", rows, re.MULTILINE)
    return Archive(file, programs, schemas[0], qualifier)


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
