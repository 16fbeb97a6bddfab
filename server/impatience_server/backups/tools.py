"""Pointing Postgres's client programs at a database."""

import asyncio
import os
from pathlib import Path
from typing import Final, NamedTuple
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from ..database import open_pool
from ..errors import CannotStart

# A hosted Postgres may come with extensions that have tables of their own.
_SURVEY: Final = """
SELECT current_setting('server_version_num')::integer / 10000, current_setting('server_encoding'), array(
    SELECT relname::text FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f', 'S') AND nspname !~ '^pg_' AND nspname <> 'information_schema'
      AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
    ORDER BY relkind = 'S', relname)
"""
OUR_TABLES: Final = frozenset({"migrations", "races", "seats", "journal"})
"""Every release has had these."""


class Survey(NamedTuple):
    major: int
    encoding: str
    tables: list[str]


def survey(url: str) -> Survey:
    async def ask() -> Survey:
        pool = await open_pool(url, size=1)
        try:
            return Survey(*(await pool.fetch(_SURVEY))[0])
        finally:
            await pool.close()

    return asyncio.run(ask())


def connecting(program: Path, url: str) -> tuple[list[str], dict[str, str]]:
    """A command and its environment. The password goes in the second, which other users can't read."""
    parts = urlsplit(url)
    options = dict(parse_qsl(parts.query))
    if "sslpassword" in options:
        raise CannotStart("DATABASE_URL's sslpassword would show on a command line: put it in a PGSERVICE file")
    in_query = options.pop("password", "")
    password = unquote(parts.password or "") or in_query
    user = f"{parts.username}@" if parts.username else ""
    query = f"?{urlencode(options, quote_via=quote)}" if options else ""
    bare = f"postgresql://{user}{parts.netloc.rpartition('@')[2]}{parts.path}{query}"
    secret = {"PGPASSWORD": password} if password else {}
    return [str(program), "--no-password", f"--dbname={bare}"], in_english() | secret


def in_english() -> dict[str, str]:
    """The programs' complaints are read, and quoted."""
    return {**os.environ, "LC_ALL": "C"}


def complaint(stderr: bytes) -> str:
    lines = [line.strip() for line in stderr.decode(errors="replace").splitlines() if line.strip()]
    return next((line for line in lines if "error" in line.lower()), lines[0] if lines else "it was stopped")
