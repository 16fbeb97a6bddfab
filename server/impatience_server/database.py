"""Connections to Postgres."""

import asyncio
from collections.abc import Iterable
from typing import TYPE_CHECKING, Final, TypeAlias
from urllib.parse import urlsplit

import asyncpg
import msgspec
from asyncpg.pool import PoolConnectionProxy

from .errors import CannotStart

if TYPE_CHECKING:
    Pool: TypeAlias = asyncpg.Pool[asyncpg.Record]
    Connection: TypeAlias = asyncpg.Connection[asyncpg.Record] | PoolConnectionProxy[asyncpg.Record]
else:
    Pool, Connection = asyncpg.Pool, asyncpg.Connection

OUTAGE: Final = (
    OSError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.InvalidTransactionStateError,
    asyncpg.InvalidAuthorizationSpecificationError,
    asyncpg.InvalidCatalogNameError,
    asyncpg.ObjectNotInPrerequisiteStateError,
)
"""What a query raises when Postgres is down, unreachable or out of room, as opposed to a fault in the query."""

_SESSION: Final = {
    "application_name": "impatience",
    "timezone": "UTC",
    "jit": "off",
    # A plan made while the tables were nearly empty must still be right when they are not.
    "enable_seqscan": "off",
    # A frozen node must not keep a race locked.
    "idle_in_transaction_session_timeout": "5s",
}


async def open_pool(url: str, size: int, patience_s: float = 15) -> Pool:
    if not url.startswith(("postgres://", "postgresql://")):
        raise CannotStart("DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE")
    try:
        pool = await asyncpg.create_pool(
            url,
            # With a minimum, asyncpg logs a traceback for each try during an outage.
            min_size=0,
            max_size=size,
            timeout=5,
            command_timeout=patience_s,
            server_settings=_SESSION,
            init=_insist_on_durability,
            reset=_leave_as_is,
        )
        await pool.execute("SELECT")
    except (OSError, ValueError, OverflowError, asyncpg.PostgresError, *OUTAGE) as error:
        raise CannotStart(f"can't connect to the Postgres in DATABASE_URL: {why_unreachable(url, error)}") from None
    return pool


def as_columns(rows: Iterable[tuple[int | str | bytes | None, ...]]) -> list[str]:
    """Each column as an array's text, for `$1::text::int[]`. Bytes become base64, and a string must be printable.

    asyncpg's own arrays ask three abstract classes about every element, a twentieth of a move's cost.
    """
    return [f"{{{msgspec.json.encode(column)[1:-1].decode()}}}" for column in zip(*rows, strict=True)]


async def probe(pool: Pool) -> None:
    """Can be cancelled at once. Otherwise asyncpg would wait for a frozen Postgres to confirm that."""
    async with pool.acquire() as connection:
        try:
            await connection.execute("SELECT")
        except asyncio.CancelledError:
            connection.terminate()
            raise


def why_unreachable(url: str, error: Exception) -> str:
    """The cause in one line that never holds the URL's password."""
    if isinstance(error, ValueError | OverflowError):
        return "the URL is malformed (percent-encode any punctuation in the password)"
    cause = " ".join(str(error).split()) or "no answer"
    return f"{cause} (at {urlsplit(url).netloc.rpartition('@')[2] or 'a local socket'})"


async def _insist_on_durability(connection: Connection) -> None:
    await connection.execute(
        "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'"
    )


async def _leave_as_is(connection: Connection) -> None:
    """No query leaves state on its connection, so asyncpg's reset would be a wasted round trip."""
