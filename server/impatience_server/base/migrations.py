"""Bringing a database up to this release's schema, while other nodes go on serving from it.

A file is one short transaction. Only a statement that works through a large table is set apart, as a step that keeps
nobody from reading. `migrations` records each step, so the next start goes on where a killed one left off.
"""

import asyncio
import random
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Final

import asyncpg

from .database import OUTAGE, Connection, Pool, message_of
from .errors import CannotStart
from .logs import log
from .migration_files import Migration, latest_version, migrations

_A_DAY_S: Final = 86_400
_LOCKS_WITHIN: Final = "250ms"
"""Requests queue behind a migration that waits. This is also too short for Postgres to look for a deadlock."""
_LONGEST_PAUSE_S: Final = 2
_STOPPED_AFTER_S: Final = 10
"""An older node that has been gone for less may only be reconnecting."""
_LARGE_BYTES: Final = 4 * 2**20
_LOCK_ORDER: Final = ("site", "lineage", "service", "tournaments", "races", "seats", "seeks", "bookings", "players")
"""The order in which nodes take them. Other tables follow."""

_INDEXING: Final = re.compile(r"(CREATE (?:UNIQUE )?INDEX )(?:CONCURRENTLY )?((?:\w+ )?ON (\w+).*)", re.DOTALL)
_CHANGING_ROWS: Final = re.compile(r"\b(?:UPDATE|FROM) (\w+)")
_CHANGING_SCHEMA: Final = ("ALTER", "CREATE", "DROP")

_TABLES: Final = """
SELECT tablename::text, pg_relation_size(format('%I.%I', schemaname, tablename)) FROM pg_tables
WHERE schemaname = current_schema() ORDER BY 1
"""
_PROGRESS: Final = "SELECT version, (to_jsonb(migrations)->>'statements_done')::int FROM migrations"
_RECORD: Final = """
INSERT INTO migrations (version, statements_done) VALUES ($1, $2)
ON CONFLICT (version) DO UPDATE SET statements_done = $2, applied_at = now()
"""
_SET_UP: Final = [
    "CREATE TABLE IF NOT EXISTS migrations (version integer PRIMARY KEY, applied_at timestamptz DEFAULT now())",
    "ALTER TABLE migrations ADD IF NOT EXISTS statements_done integer",
]
_IS_SET_UP: Final = """
SELECT true FROM information_schema.columns
WHERE (table_schema, table_name, column_name) = (current_schema(), 'migrations', 'statements_done')
"""
_HAS_OLDER_NODES: Final = """
SELECT EXISTS (SELECT FROM nodes WHERE schema < $1 AND seen_at > service_now() - interval '10 s'
                                   AND (backend_pid IS NULL OR backend_pid IN (SELECT pid FROM pg_stat_activity)))
"""
_UNFINISHED_INDEXES: Final = """
SELECT indexrelid::regclass::text FROM pg_index WHERE indrelid = $1::text::regclass AND NOT indisvalid
"""
_FIRST_IN_SEARCH_PATH: Final = """
SELECT format('CREATE SCHEMA IF NOT EXISTS %I', (parse_ident(name))[1])
FROM regexp_matches(current_setting('search_path'), '(?:"[^"]*")+|[^ ,]+', 'g') found, unnest(found) name
WHERE current_schema() IS NULL AND name NOT IN ('"$user"', '""', '')
"""
_SCHEMA_OF_SITE: Final = """
SELECT relnamespace::regnamespace::text, quote_ident(current_schema()) FROM pg_class
WHERE oid = to_regclass('seats') AND to_regclass('migrations') IS NOT NULL AND to_regclass('races') IS NOT NULL
"""


async def migrate(pool: Pool) -> list[Migration]:
    """Applies what is missing, and returns what must wait for older nodes to stop. Nodes take turns."""
    with _explaining():
        async with _turn(pool) as connection:
            await prepare_schema(connection)
            missing, put_off = await _missing(connection), []
            if missing and not await connection.fetchval(_IS_SET_UP):
                await _commit(connection, _SET_UP)
            for migration, done in missing:
                if await _must_wait(connection, migration):
                    put_off.append(migration)
                else:
                    await _apply(connection, migration, done)
            return put_off


async def finish_migrating(pool: Pool, put_off: list[Migration]) -> None:
    """Waits for the older nodes to stop, and applies what was put off for them."""
    quiet_s = 0
    while put_off:
        await asyncio.sleep(1)
        try:
            with _explaining():
                quiet_s = 0 if pool.is_read_only or await _must_wait(pool, put_off[0]) else quiet_s + 1
                if quiet_s >= _STOPPED_AFTER_S:
                    put_off = await migrate(pool)
        except CannotStart as error:
            quiet_s = 0
            log.warning("a migration will be tried again", cause=str(error))


async def require_migrated(connection: Connection) -> None:
    """For a command that must change no table's shape."""
    with _explaining():
        missing = await _missing(connection)
    if any(not migration.awaits_older_nodes for migration, _ in missing):
        schema = await connection.fetchval("SELECT current_schema()")
        raise CannotStart(f"the schema {schema} isn't ready for this release: start a node, or run impatience migrate")


async def prepare_schema(connection: Connection) -> None:
    """Checks the encoding, and makes the schema that `search_path` names if there is none."""
    if (encoding := await connection.fetchval("SHOW server_encoding")) != "UTF8":
        raise CannotStart(f"the database's encoding is {encoding}: create it with ENCODING 'UTF8'")
    if creation := await connection.fetchval(_FIRST_IN_SEARCH_PATH):
        await connection.execute(creation)
    if not await connection.fetchval("SELECT current_schema()"):
        raise CannotStart("the role's search_path has no schema that it may use")


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except (asyncpg.PostgresError, *OUTAGE) as error:
        raise CannotStart(f"can't set up the database: {message_of(error)}") from None


@asynccontextmanager
async def _turn(pool: Pool) -> AsyncIterator[Connection]:
    async with pool.acquire(timeout=_A_DAY_S) as connection:
        try:
            # Waiting inside Postgres would hold a snapshot, which the other node's new index would in turn wait for.
            while not await connection.fetchval("SELECT pg_try_advisory_lock(hashtext('migrations'))"):  # noqa: ASYNC110
                await asyncio.sleep(0.05)
            await connection.execute("SET lock_timeout = 0; SET statement_timeout = 0; SET enable_seqscan = on")
            yield connection
        finally:
            # Its lock and its settings end with it.
            with suppress(asyncpg.InterfaceError):
                connection.terminate()


async def _tables(connection: Connection) -> dict[str, int]:
    """Our tables, with their sizes in bytes."""
    return {row[0]: row[1] for row in await connection.fetch(_TABLES)}


async def _missing(connection: Connection) -> list[tuple[Migration, int]]:
    """Each comes with the number of its statements that are done."""
    for found, first in await connection.fetch(_SCHEMA_OF_SITE):
        if found != first:
            raise CannotStart(f"the site is in the schema {found}, but search_path begins with {first}: name one alone")
    rows = await connection.fetch(_PROGRESS) if "migrations" in await _tables(connection) else []
    done: dict[int, int | None] = {row[0]: row[1] for row in rows}
    refuse_newer("the database", max(done, default=0))
    return [(each, count) for each in migrations() if (count := done.get(each.version, 0)) is not None]


def refuse_newer(subject: str, version: int) -> None:
    if version > latest_version():
        raise CannotStart(
            f"{subject} is newer than this release (schema {version}, but it knows up to {latest_version()}): "
            "upgrade impatience"
        )


async def _must_wait(database: Pool | Connection, migration: Migration) -> bool:
    return migration.awaits_older_nodes and await has_older_nodes(database, migration.version)


async def has_older_nodes(database: Pool | Connection, version: int) -> bool:
    """Whether a node is serving whose release lacks this migration."""
    return bool(await database.fetchval(_HAS_OLDER_NODES, version))


async def _apply(connection: Connection, migration: Migration, done: int) -> None:
    statements = migration.statements
    while done < len(statements):
        large = {name for name, size in (await _tables(connection)).items() if size > _LARGE_BYTES}
        repeats = [migration.repeats and not statement.startswith(_CHANGING_SCHEMA) for statement in statements]
        is_long = [again or _is_long(statement, large) for again, statement in zip(repeats, statements, strict=True)]
        end = done + 1 if is_long[done] else [*is_long, True].index(True, done)
        step, progress = statements[done:end], (migration.version, None if end == len(statements) else end)
        if repeats[done]:
            while await _commit(connection, step):
                pass
            await connection.execute(_RECORD, *progress)
        elif is_long[done] and (indexing := _INDEXING.fullmatch(step[0])):
            await _index_concurrently(connection, indexing)
            await connection.execute(_RECORD, *progress)
        else:
            await _commit(connection, step, progress)
        done = end
    log.info("applied a migration", name=migration.name)


def _is_long(statement: str, large: set[str]) -> bool:
    if indexing := _INDEXING.fullmatch(statement):
        return indexing[3] in large or "CONCURRENTLY" in statement
    return not statement.startswith(_CHANGING_SCHEMA) and not large.isdisjoint(_CHANGING_ROWS.findall(statement))


async def _index_concurrently(connection: Connection, indexing: re.Match[str]) -> None:
    """This waits for a backup to end, but nothing waits behind it."""
    for (unfinished,) in await connection.fetch(_UNFINISHED_INDEXES, indexing[3]):
        await connection.execute(f"DROP INDEX CONCURRENTLY {unfinished}", timeout=_A_DAY_S)
    # An earlier try may have been killed between making it and recording that.
    with suppress(asyncpg.DuplicateTableError):
        await connection.execute(f"{indexing[1]}CONCURRENTLY {indexing[2]}", timeout=_A_DAY_S)


async def _commit(connection: Connection, step: list[str], progress: tuple[int, int | None] | None = None) -> bool:
    """Runs statements in a transaction, trying until it gets their locks. Returns whether the last changed a row."""
    words = set(re.findall(r"\w+", " ".join(each for each in step if each.startswith(_CHANGING_SCHEMA))))
    tables = await _tables(connection)
    locked = ", ".join(name for name in dict.fromkeys([*_LOCK_ORDER, *tables]) if name in tables and name in words)
    pause_s = 0.1
    while True:
        with suppress(asyncpg.LockNotAvailableError, asyncpg.QueryCanceledError, asyncpg.DeadlockDetectedError):
            async with connection.transaction():
                if locked:
                    await _lock(connection, locked)
                await connection.execute(f"SET LOCAL lock_timeout = '{_LOCKS_WITHIN}'")
                status = await connection.execute(";\n".join(step), timeout=_A_DAY_S)
                if progress:
                    await connection.execute(_RECORD, *progress)
            return not status.endswith(" 0")
        if pause_s < _LONGEST_PAUSE_S <= 2 * pause_s:
            log.warning("a migration is waiting for something that uses its tables, such as a backup", tables=locked)
        pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)
        await asyncio.sleep(pause_s * random.uniform(0.5, 1))


async def _lock(connection: Connection, tables: str) -> None:
    # The first lock holds up no request, and is waited for long enough that an autovacuum gives way.
    await connection.execute(
        f"SET LOCAL lock_timeout = '3s'; LOCK {tables} IN SHARE UPDATE EXCLUSIVE MODE", timeout=_A_DAY_S
    )
    await connection.execute(f"SET LOCAL statement_timeout = '{_LOCKS_WITHIN}'")
    await connection.execute(f"LOCK {tables}")
    await connection.execute("SET LOCAL statement_timeout = 0")
