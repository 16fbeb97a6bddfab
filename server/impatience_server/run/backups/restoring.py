"""Loading a backup into an empty schema, in one transaction."""

import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Final

from ...base.errors import CannotStart
from ..operator import database_in_use
from .archive import Archive, check_archive
from .tools import complaint, connecting, english_environment, survey

# A node that starts meanwhile waits at its migrations.
_BEGIN: Final = b"BEGIN; SET LOCAL synchronous_commit = on; SELECT pg_advisory_xact_lock(hashtext('migrations'));\n"
_COMMIT: Final = b"COMMIT;\n"
_SCRIPT: Final = ("--no-owner", "--no-privileges", "--no-comments", "--no-tablespaces", "--no-publications")
# Terse, because the details of an error can quote a row, and so a seed.
_PSQL: Final = ("--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse")


def restore(data_dir: Path, file: Path) -> None:
    try:
        archive = check_archive(file)
    except OSError as error:
        raise CannotStart(f"can't read {file}: {error.strerror}") from None
    with database_in_use(data_dir, may_be_new=True) as url:
        database = survey(url, is_for_restoring=True)
        if database.tables:
            raise CannotStart(
                f"the database isn't empty (it has {database.tables[0]!r}): "
                "restore into a new --data-dir, or a database or schema that no server has started on"
            )
        _load(archive, url, database.schema)


def _load(archive: Archive, url: str, schema: str) -> None:
    """Loads the backup through psql, because pg_restore 17 and later can't load into an older Postgres directly."""
    command, environment = connecting(archive.programs / "psql", url)
    with tempfile.TemporaryFile() as said:
        with (
            suppress(BrokenPipeError),
            subprocess.Popen(
                [*command, *_PSQL], env=environment, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=said
            ) as psql,
            subprocess.Popen(
                [
                    archive.programs / "pg_restore",
                    *_SCRIPT,
                    f"--schema={archive.schema}",
                    "-f-",
                    archive.file.absolute(),
                ],
                env=english_environment(),
                stdout=subprocess.PIPE,
                stderr=said,
            ) as script,
        ):
            assert psql.stdin
            assert script.stdout
            psql.stdin.write(_BEGIN)
            psql.stdin.writelines(_adapted(script.stdout, archive.qualifier.encode(), schema.encode()))
            if script.wait() == 0:
                psql.stdin.write(_COMMIT)
        if psql.wait() or script.wait():
            said.seek(0)
            raise CannotStart(f"nothing was restored: {complaint(said.read())}")


def _adapted(script: Iterable[bytes], saved_schema: bytes, schema: bytes) -> Iterator[bytes]:
    """Moves the script to another schema, and has it analyse each table. Rows pass through untouched."""
    # A sequence is named in a string, where an apostrophe is doubled.
    moves = {saved_schema: schema, b"'" + saved_schema.replace(b"'", b"''"): b"'" + schema.replace(b"'", b"''")}
    qualified = re.compile(rb'(?<![\w."])(' + b"|".join(map(re.escape, moves)) + rb")\.")
    lines = iter(script)
    for saved in lines:
        # A Postgres before 17 doesn't know this setting.
        if saved.startswith(b"SET transaction_timeout "):
            continue
        yield (line := qualified.sub(lambda found: moves[found[1]] + b".", saved))
        if copying := re.match(rb"COPY (.+\.\w+) .*FROM stdin;", line):
            for row in lines:
                yield row
                if row == b"\\.\n":
                    break
            yield b"ANALYZE " + copying[1] + b";\n"
