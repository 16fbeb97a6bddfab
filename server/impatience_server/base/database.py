"""Connections to Postgres."""

import asyncio
import itertools
import secrets
from collections.abc import AsyncIterator, Generator, Iterable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Final, TypeAlias
from weakref import WeakKeyDictionary

import asyncpg
import msgspec
from asyncpg.pool import PoolConnectionProxy

from .connecting import Session, connector_for
from .errors import CannotStart
from .urls import cause_of

if TYPE_CHECKING:
    _BasePool: TypeAlias = asyncpg.Pool[asyncpg.Record]
    _Lent: TypeAlias = PoolConnectionProxy[asyncpg.Record]
    Connection: TypeAlias = Session | _Lent
else:
    _BasePool, _Lent, Connection = asyncpg.Pool, PoolConnectionProxy, asyncpg.Connection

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
    asyncpg.DeadlockDetectedError,
)
"""What a query raises when it is worth trying again: Postgres is down, unreachable or out of room, or gave way."""

NO_ANSWER: Final = "no answer from Postgres, or from its synchronous standby"

_SESSION: Final = {
    "timezone": "UTC",
    "jit": "off",
    # A plan made while the tables were nearly empty must still be right when they are not.
    "enable_seqscan": "off",
    # A frozen node must not keep a race locked.
    "idle_in_transaction_session_timeout": "5s",
}
_PATIENCE_S: Final = 8
"""So that a request is answered within 10 s, whatever Postgres does, even by a node that is short of CPU time."""

# Postgres doesn't notice that a connection was cut while it waits for a lock or a standby, so the next one to open
# ends it. Each is known by an advisory lock, since behind a pooler a process id may by then be someone else's.
_PROCESS: Final = secrets.randbits(31)
_NUMBERS: Final = itertools.count()
_MARK: Final = "SELECT pg_advisory_lock_shared($1, $2)"
_END_ABANDONED: Final = """
SELECT pg_terminate_backend(pid) FROM pg_locks
WHERE locktype = 'advisory' AND objsubid = 2 AND classid = $1 AND objid = ANY($2)
"""

_CONNECTIONS: Final[dict[int, Session]] = {}
_WAITS: Final[set[asyncio.Timeout]] = set()
_ANSWERS_DUE_AT: Final[WeakKeyDictionary[asyncio.Task[object], float]] = WeakKeyDictionary()


class Pool(_BasePool):
    patience_s: float
    is_read_only = False
    """While this is set, new connections refuse to write."""

    async def take_writes(self) -> None:
        if self.is_read_only:
            self.is_read_only = False
            await self.expire_connections()

    def acquire(self, *, timeout: float | None = None) -> "_Lease":  # type: ignore[override]
        now, task = asyncio.get_running_loop().time(), asyncio.current_task()
        assert task
        due_at = now + timeout if timeout else _ANSWERS_DUE_AT.get(task, now + self.patience_s)
        if due_at <= now:
            raise TimeoutError
        return _Lease(self, due_at)


class _Lease:
    """With `async with`, waiting for a connection and using it share one deadline, at which the connection is cut.

    With `await`, only the wait is limited.
    """

    def __init__(self, pool: Pool, due_at: float) -> None:
        self._pool = pool
        self._due_at = due_at

    def __await__(self) -> Generator[object, None, _Lent]:
        return self._wait().__await__()

    async def __aenter__(self) -> _Lent:
        self._connection = await self._wait()
        self._was_read_only = self._pool.is_read_only
        self._timer = asyncio.get_running_loop().call_at(self._due_at, self._cut)
        return self._connection

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, asyncio.CancelledError):
            # Otherwise asyncpg would wait for a frozen Postgres to confirm the cancellation.
            self._cut()
        elif isinstance(error, asyncpg.ReadOnlySQLTransactionError) and not self._was_read_only:
            drop_connections()
        try:
            await self._pool.release(self._connection)
        finally:
            self._timer.cancel()

    async def _wait(self) -> _Lent:
        async with asyncio.timeout_at(self._due_at) as wait:
            _WAITS.add(wait)
            try:
                return await _BasePool.acquire(self._pool)
            finally:
                _WAITS.discard(wait)

    def _cut(self) -> None:
        # One that was lost has already gone back to the pool.
        with suppress(asyncpg.InterfaceError):
            self._connection.terminate()


async def open_pool(url: str, size: int, patience_s: float = _PATIENCE_S) -> Pool:
    """Its connections lead only to a server that takes writes."""
    connector = connector_for(url)
    settings = _SESSION | {"lock_timeout": f"{patience_s + 1:.0f}s"}

    async def connect(*_: object, **__: object) -> Session:
        connection = await connector.connect("impatience", settings, patience_s + 1)
        try:
            await _take_over_from_the_closed(connection)
            is_read_only = False
            while is_read_only != pool.is_read_only:
                is_read_only = pool.is_read_only
                await connection.execute(f"SET default_transaction_read_only = {is_read_only}")
        except BaseException:
            connection.terminate()
            raise
        return connection

    try:
        await connector.refuse_shared_sessions()
    except (asyncpg.PostgresError, *OUTAGE) as error:
        raise CannotStart(f"can't connect to the Postgres in DATABASE_URL: {cause_of(error)}") from None
    pool = Pool(
        # With a minimum, asyncpg logs a traceback for each try during an outage.
        min_size=0,
        max_size=size,
        max_queries=50_000,
        max_inactive_connection_lifetime=300,
        connect=connect,
        reset=_leave_as_is,
        loop=None,
        connection_class=asyncpg.Connection,
        record_class=asyncpg.Record,
    )
    pool.patience_s = patience_s
    await pool
    return pool


async def _take_over_from_the_closed(connection: Session) -> None:
    closed = [number for number, each in _CONNECTIONS.items() if each.is_closed()]
    _CONNECTIONS[own := next(_NUMBERS)] = connection
    await connection.execute(_MARK, _PROCESS, own)
    if closed:
        with suppress(asyncpg.InsufficientPrivilegeError):
            await connection.execute(_END_ABANDONED, _PROCESS, closed)
        for number in closed:
            _CONNECTIONS.pop(number, None)


def start_answering() -> None:
    """From now, this task's queries share one deadline. Call it again after a wait that Postgres didn't cause."""
    if task := asyncio.current_task():
        _ANSWERS_DUE_AT[task] = task.get_loop().time() + _PATIENCE_S


def drop_connections() -> None:
    """Cut all of this process's connections, and fail whoever waits for one.

    After a fault, any of them may be silent or lead to a former primary.
    """
    for wait in _WAITS:
        if not wait.expired():
            wait.reschedule(0)
    for connection in list(_CONNECTIONS.values()):
        connection.terminate()


def message_of(error: BaseException) -> str:
    """Why a query failed. Postgres's details are left out, since they can quote a row, and so a seed."""
    if isinstance(error, TimeoutError | asyncpg.ConnectionDoesNotExistError):
        return f"the connection was lost, or there was {NO_ANSWER}"
    return getattr(error, "message", None) or cause_of(error)


def as_columns(rows: Iterable[tuple[int | str | bytes | None, ...]]) -> list[str]:
    """Each column as an array's text, for `$1::text::int[]`. Bytes become base64, and a string must be printable.

    asyncpg's own arrays ask three abstract classes about every element, a twentieth of a move's cost.
    """
    return [f"{{{msgspec.json.encode(column)[1:-1].decode()}}}" for column in zip(*rows, strict=True)]


@asynccontextmanager
async def transaction(pool: Pool) -> AsyncIterator[Connection]:
    async with pool.acquire() as connection, connection.transaction():
        yield connection


async def _leave_as_is(connection: Connection) -> None:
    """No query leaves state on its connection, so asyncpg's reset would be a wasted round trip."""
