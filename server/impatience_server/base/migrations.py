"""Bringing a database up to this release's schema."""

import asyncpg

from .bundle import bundled
from .database import OUTAGE, Connection, Pool
from .errors import CannotStart
from .logs import log

_ONE_HOUR = 3600


async def migrate(pool: Pool) -> None:
    """Apply what is missing in one transaction. Nodes that start together take turns."""
    try:
        async with pool.acquire(timeout=_ONE_HOUR) as connection, connection.transaction():
            await connection.execute("SET LOCAL lock_timeout = 0")
            await connection.execute("SELECT pg_advisory_xact_lock(hashtext('migrations'))", timeout=_ONE_HOUR)
            await _apply_missing(connection)
    except (asyncpg.PostgresError, *OUTAGE) as error:
        raise CannotStart(f"can't set up the database: {(str(error) or 'no answer').splitlines()[0]}") from None


async def _apply_missing(connection: Connection) -> None:
    if (encoding := await connection.fetchval("SHOW server_encoding")) != "UTF8":
        raise CannotStart(f"the database's encoding is {encoding}: create it with ENCODING 'UTF8'")
    await connection.execute(
        "CREATE TABLE IF NOT EXISTS migrations (version integer PRIMARY KEY, applied_at timestamptz DEFAULT now())"
    )
    current = await connection.fetchval("SELECT coalesce(max(version), 0) FROM migrations")
    files = {int(path.name.partition("_")[0]): path for path in bundled("sql").glob("*.sql")}
    if current > max(files):
        raise CannotStart(
            f"the database is newer than this release (schema {current}, but it knows up to {max(files)}): "
            "upgrade impatience"
        )
    for version in sorted(version for version in files if version > current):
        await connection.execute(files[version].read_text("utf-8"), timeout=_ONE_HOUR)
        await connection.execute("INSERT INTO migrations (version) VALUES ($1)", version)
        log.info("applied a migration", name=files[version].stem)
