"""One snapshot of the database, as a file that is whole or absent."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ...base.errors import CannotStart
from ..embedded.programs import find_postgres_clients
from ..operator import database_in_use
from .archive import MAGIC
from .tools import OUR_TABLES, complaint, connecting, survey


def back_up(data_dir: Path, file: Path) -> None:
    """Writes a backup. It applies no migration, so that a new release can back up an old one's database."""
    try:
        _refuse_to_overwrite(file)
        with _replacing(Path(os.path.realpath(file))) as draft, database_in_use(data_dir) as url:
            _dump(url, draft)
    except OSError as error:
        raise CannotStart(f"can't write {file}: {error.strerror}") from None


def _dump(url: str, draft: IO[bytes]) -> None:
    database = survey(url)
    if not OUR_TABLES.issubset(database.tables):
        raise CannotStart(f"there is nothing to back up: no server has used the schema {database.schema}")
    command, environment = connecting(find_postgres_clients(database.major) / "pg_dump", url)
    # Others are left out, since asking for `public` would make a restore create it. In quotes, a name is no pattern.
    others = (name if name.startswith('"') else f'"{name}"' for name in database.other_schemas)
    command += ["--format=custom", "--encoding=UTF8", "--no-blobs", "--no-publications", "--no-subscriptions"]
    command += [f"--exclude-schema={name}" for name in others]
    # These addresses are kept only for the day, and a backup is kept for longer.
    command += ["--exclude-table-data=*.daily_addresses"]
    done = subprocess.run(command, env=environment, stdout=draft, stderr=subprocess.PIPE)
    if done.returncode:
        raise CannotStart(f"no backup was made: {complaint(done.stderr)}")


def _refuse_to_overwrite(file: Path) -> None:
    if file.is_file():
        with file.open("rb") as old:
            if old.read(len(MAGIC)) in (MAGIC, b""):
                return
    if file.exists():
        raise CannotStart(f"{file} exists, and is not an earlier backup: name another file")


@contextmanager
def _replacing(file: Path) -> Iterator[IO[bytes]]:
    """A draft that only its owner can read, which takes the file's name once it is on the disk."""
    descriptor, name = tempfile.mkstemp(prefix=".impatience-", suffix=".partial", dir=file.parent)
    try:
        with os.fdopen(descriptor, "wb") as draft:
            yield draft
            os.fsync(descriptor)
        Path(name).replace(file)
    finally:
        Path(name).unlink(missing_ok=True)
    directory = os.open(file.parent, os.O_RDONLY)
    try:
        os.fsync(directory)
    finally:
        os.close(directory)
