"""Pointing Postgres's client programs at a database."""

import asyncio
import atexit
import os
import ssl
import tempfile
from pathlib import Path
from typing import Final, NamedTuple
from urllib.parse import quote, urlencode

import asyncpg

from ...base.database import OUTAGE, message_of, open_pool
from ...base.database_url import read_database_url, resolve
from ...base.errors import CannotStart
from ...base.migrations import prepare_schema

# A hosted Postgres may come with extensions that have tables of their own.
_SURVEY: Final = """
SELECT current_setting('server_version_num')::integer / 10000, quote_ident(current_schema()), array(
    SELECT relname::text FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f', 'S') AND nspname = current_schema()
      AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
    ORDER BY relkind = 'S', relname
), array(SELECT quote_ident(nspname) FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> current_schema())
"""
OUR_TABLES: Final = frozenset({"migrations", "races", "seats"})
"""Every release has had these."""
_LEFT_OUT: Final = ("load_balance_hosts", "sslnegotiation", "client_encoding")
"""An older libpq refuses the first two, and the programs choose their own encoding."""


class Survey(NamedTuple):
    major: int
    schema: str
    """The first in `search_path`, as it is written in SQL."""
    tables: list[str]
    other_schemas: list[str]


def survey(url: str, is_for_restoring: bool = False) -> Survey:
    async def ask() -> Survey:
        pool = await open_pool(url, size=1)
        try:
            async with pool.acquire() as connection:
                if is_for_restoring:
                    await prepare_schema(connection)
                return Survey(*(await connection.fetch(_SURVEY))[0])
        except (asyncpg.PostgresError, *OUTAGE) as error:
            raise CannotStart(f"can't use the database: {message_of(error)}") from None
        finally:
            await pool.close()

    return asyncio.run(ask())


def connecting(program: Path, url: str) -> tuple[list[str], dict[str, str]]:
    """Returns a command and its environment. The password goes in the environment, which other users can't read."""
    options = read_database_url(url)
    environment = english_environment()
    if password := options.pop("password", ""):
        environment["PGPASSWORD"] = password
    if key_password := options.pop("sslpassword", ""):
        environment |= _service_with(f"sslpassword={key_password}")
    # Only libpq 16 and later know this word.
    if options.get("sslrootcert") == "system":
        options["sslrootcert"] = ssl.get_default_verify_paths().cafile or "system"
    options = {"connect_timeout": "5"} | options | {"target_session_attrs": "read-write"}
    if "host" in options:
        # In a query, libpq takes the ports only apart from the hosts.
        names, ports = zip(*resolve(options)[0], strict=True)
        options |= {"host": ",".join(names), "port": ",".join(map(str, ports))}
    query = urlencode({key: value for key, value in options.items() if key not in _LEFT_OUT}, quote_via=quote)
    return [str(program), "--no-password", f"--dbname=postgresql://?{query}"], environment


def _service_with(line: str) -> dict[str, str]:
    """Returns the environment for a libpq service file with this line.

    It passes a secret that has no environment variable of its own. Only this user can read the file, and it is deleted
    at exit.
    """
    descriptor, path = tempfile.mkstemp(prefix="impatience-service-")
    atexit.register(os.unlink, path)
    with os.fdopen(descriptor, "w") as file:
        file.write(f"[impatience]\n{line}\n")
    return {"PGSERVICEFILE": path, "PGSERVICE": "impatience"}


def english_environment() -> dict[str, str]:
    """Returns an environment in which Postgres's programs report in English, since their errors are parsed."""
    return {**os.environ, "LC_ALL": "C"}


def complaint(stderr: bytes) -> str:
    lines = [line.strip() for line in stderr.decode(errors="replace").splitlines() if line.strip()]
    return next((line for line in lines if "error" in line.lower()), lines[0] if lines else "it was stopped")
