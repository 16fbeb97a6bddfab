"""Making one connection to whichever of a URL's hosts takes writes."""

import asyncio
import logging
import socket
import ssl
from collections.abc import Mapping
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING, Final, TypeAlias

import asyncpg

from .database_tls import bound_context, tls_context
from .database_url import Host, dsn_of, read_database_url, resolve
from .errors import CannotStart
from .urls import cause_of

if TYPE_CHECKING:
    Session: TypeAlias = asyncpg.Connection[asyncpg.Record]
else:

    class Session(asyncpg.Connection):
        def terminate(self) -> None:
            """asyncpg forgets its protocol, and a query between two steps would raise `AttributeError` for that."""
            protocol = self._protocol
            super().terminate()
            self._protocol = protocol


_HEAD_START_S: Final = 1
_CONNECT_WITHIN_S: Final = 5
_TCP_OPTIONS: Final = {
    # macOS has another name for the first, and lacks the last.
    "keepalives_idle": ("TCP_KEEPIDLE", "TCP_KEEPALIVE"),
    "keepalives_interval": ("TCP_KEEPINTVL",),
    "keepalives_count": ("TCP_KEEPCNT",),
    "tcp_user_timeout": ("TCP_USER_TIMEOUT",),
}
_FAILURES: Final = (
    OSError,
    ValueError,
    CannotStart,
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
)
# PgBouncer refuses most settings in the opening message, so they are made afterwards.
_SET_UP: Final = """
SELECT current_setting('transaction_read_only')::boolean, array(
    SELECT set_config(name, value, false) FROM unnest($1::text[], $2::text[]) AS given (name, value)
    UNION ALL SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off')
"""


class Connector:
    def __init__(self, url: str) -> None:
        """Raises `CannotStart` if the URL can't be used."""
        self._options = read_database_url(url)
        self._hosts, _ = resolve(self._options)
        self._dsn = dsn_of(self._options)
        self._contexts: dict[Host, ssl.SSLContext] = {}

    async def connect(self, name: str, settings: Mapping[str, str], patience_s: float) -> Session:
        """Raises a `ConnectionError` that gives each host's cause. `name` is the default `application_name`."""
        _, connection = await self._first_writable(name, settings, patience_s)
        return connection

    async def refuse_shared_sessions(self) -> None:
        """Raises `CannotStart` if a pooler lends a session for only one transaction at a time."""
        with ExitStack() as stack:
            host, first = await self._first_writable("impatience", None, _CONNECT_WITHIN_S)
            stack.callback(first.terminate)
            # A pooler makes up the process id that it greets a client with.
            if await first.fetchval("SELECT pg_backend_pid()") == first.get_server_pid():
                return
            second = await self._attempt(host, "impatience", None, _CONNECT_WITHIN_S)
            stack.callback(second.terminate)
            turns = (first, first, second, first, second, second) * 2
            seen = {(each is first, await each.fetchval("SELECT pg_backend_pid()")) for each in turns}
        if len(seen) != 2 or len({pid for _, pid in seen}) != 2:
            raise CannotStart(
                "DATABASE_URL leads to a pooler in transaction or statement mode, which loses the locks, notifications "
                "and prepared statements of a session: use pool_mode = session, or Postgres's own address"
            )

    async def _first_writable(
        self, name: str, settings: Mapping[str, str] | None, patience_s: float
    ) -> tuple[Host, Session]:
        """Connects to the first host that takes writes. If one is slow to answer, the next is tried alongside it."""
        untried, causes = list(self._hosts), []
        attempts: dict[asyncio.Task[Session], Host] = {}
        try:
            while untried or attempts:
                if untried:
                    host = untried.pop(0)
                    attempts[asyncio.create_task(self._attempt(host, name, settings, patience_s))] = host
                done, _ = await asyncio.wait(attempts, timeout=_HEAD_START_S, return_when=asyncio.FIRST_COMPLETED)
                for attempt in done:
                    host = attempts.pop(attempt)
                    try:
                        connection = attempt.result()
                    except _FAILURES as error:
                        causes.append(f"{cause_of(error)} (at {host[0]} port {host[1]})")
                    else:
                        # It goes first from now on, ahead of a former primary that may come back.
                        self._hosts.sort(key=host.__ne__)
                        return host, connection
        finally:
            for attempt in attempts:
                attempt.cancel()
                attempt.add_done_callback(_discard)
        raise ConnectionError("; ".join(causes))

    async def _attempt(self, host: Host, name: str, settings: Mapping[str, str] | None, patience_s: float) -> Session:
        """Connects to one host.

        With `settings` of None it leaves the session unchanged, since a pooler may share it.
        """
        options = self._options
        startup = {"application_name": options.get("application_name", options.get("fallback_application_name", name))}
        with ExitStack() as on_failure:
            # The host may have a new certificate.
            on_failure.callback(self._contexts.pop, host, None)
            async with asyncio.timeout(int(options.get("connect_timeout", _CONNECT_WITHIN_S)) or None):
                connection: Session = await asyncpg.connect(
                    self._dsn,
                    host=host[0],
                    port=host[1],
                    ssl=await self._context(host),
                    server_settings=startup | ({"options": options["options"]} if "options" in options else {}),
                    command_timeout=patience_s,
                    connection_class=Session,
                    statement_cache_size=0 if settings is None else 100,
                )
                on_failure.callback(connection.terminate)
                if settings is None:
                    is_read_only = await connection.fetchval("SHOW transaction_read_only") == "on"
                else:
                    is_read_only = await connection.fetchval(_SET_UP, list(settings), list(settings.values()))
            if is_read_only:
                raise ConnectionError("it is a standby, or read-only")
            self._keep_alive(connection)
            on_failure.pop_all()
        return connection

    async def _context(self, host: Host) -> ssl.SSLContext | None:
        """Returns the TLS context for this host, or None if asyncpg can set up TLS by itself."""
        if host not in self._contexts:
            if self._options.get("channel_binding") == "require":
                self._contexts[host] = await bound_context(host, self._options)
            elif self._options.get("sslrootcert") == "system":
                self._contexts[host] = await asyncio.to_thread(tls_context, self._options)
        return self._contexts.get(host)

    def _keep_alive(self, connection: Session) -> None:
        # asyncpg has no public way to its socket.
        tcp = connection._transport.get_extra_info("socket")  # type: ignore[attr-defined]
        if tcp.family == socket.AF_UNIX or self._options.get("keepalives") == "0":
            return
        tcp.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for key, names in _TCP_OPTIONS.items():
            for name in names:
                if (value := int(self._options.get(key, 0))) and hasattr(socket, name):
                    try:
                        tcp.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
                    except OSError:
                        raise ConnectionError(f"this system doesn't take {key}={value}") from None


@cache
def connector_for(url: str) -> Connector:
    """Returns the one connector for this URL, so that all connections know which host last took writes."""
    return Connector(url)


def _discard(attempt: asyncio.Task[Session]) -> None:
    if not attempt.cancelled() and not attempt.exception():
        attempt.result().terminate()


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """An attempt that is cancelled just as its socket opens leaves asyncpg with an error that nobody awaits."""
    return "exception=ConnectionError('unexpected connection_lost() call')" not in record.getMessage()


logging.getLogger("asyncio").addFilter(_is_worth_logging)
