"""Loading a backup into an empty database, in one transaction."""

import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO, Final

from ...base.errors import CannotStart
from ..operator import database_in_use
from .archive import check_archive
from .tools import complaint, connecting, english_environment, survey

# A node that starts meanwhile waits at its migrations.
_BEGIN: Final = b"BEGIN; SET LOCAL synchronous_commit = on; SELECT pg_advisory_xact_lock(hashtext('migrations'));\n"
_COMMIT: Final = b"ANALYZE; COMMIT;\n"
_SCRIPT: Final = ("--no-owner", "--no-privileges", "--no-comments", "--no-tablespaces", "--file=-")
# Terse, because the details of an error can quote a row, and so a seed.
_PSQL: Final = ("--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse")


def restore(data_dir: Path, file: Path) -> None:
    try:
        programs = check_archive(file)
    except OSError as error:
        raise CannotStart(f"can't read {file}: {error.strerror}") from None
    with database_in_use(data_dir, may_be_new=True) as url:
        database = survey(url)
        if database.tables:
            raise CannotStart(
                f"the database isn't empty (it has {database.tables[0]!r}): "
                "restore into a new --data-dir, or a new database that no server has started on"
            )
        if database.encoding != "UTF8":
            raise CannotStart(f"the database's encoding is {database.encoding}: create it with ENCODING 'UTF8'")
        _load(programs, file, url)


def _load(programs: Path, file: Path, url: str) -> None:
    """Loads the backup through psql, because pg_restore 17 and later can't load into an older Postgres directly."""
    command, environment = connecting(programs / "psql", url)
    with tempfile.TemporaryFile() as said:
        with (
            suppress(BrokenPipeError),
            subprocess.Popen(
                [*command, *_PSQL], env=environment, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=said
            ) as psql,
            subprocess.Popen(
                [programs / "pg_restore", *_SCRIPT, file.absolute()],
                env=english_environment(),
                stdout=subprocess.PIPE,
                stderr=said,
            ) as script,
        ):
            assert psql.stdin
            assert script.stdout
            psql.stdin.write(_BEGIN)
            _copy_portably(script.stdout, psql.stdin)
            if script.wait() == 0:
                psql.stdin.write(_COMMIT)
        if psql.wait() or script.wait():
            said.seek(0)
            raise CannotStart(f"nothing was restored: {complaint(said.read())}")


def _copy_portably(script: IO[bytes], psql: IO[bytes]) -> None:
    """Leaves out the one opening setting that a Postgres before 17 doesn't know."""
    for line in script:
        if not line.startswith(b"SET transaction_timeout "):
            psql.write(line)
        if line.startswith(b"CREATE "):
            break
    shutil.copyfileobj(script, psql)
