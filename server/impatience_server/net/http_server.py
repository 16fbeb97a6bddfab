"""uvicorn, set up to use our connections and to stop cleanly."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Final, cast

import uvicorn
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..base.database import drop_connections, start_answering
from .http_connection import HttpConnection
from .sockets import SocketServer

BACKLOG: Final = 4096
_KEEP_ALIVE_S: Final = 18
"""Longer than httpx and aiohttp reuse an idle connection, since a POST that crosses with the close fails."""
_DRAIN_WITHIN_S: Final = 3
_ANSWER_WITHIN_S: Final = 2
_HANG_UP_WITHIN_S: Final = 1


class HttpServer(uvicorn.Server):
    def __init__(self, app: ASGIApp, socket_server: SocketServer, drain: Callable[[], Awaitable[None]]) -> None:
        config = uvicorn.Config(
            _with_deadlines(app),
            http=HttpConnection,
            ws=cast(type[asyncio.Protocol], socket_server.new_socket),
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            backlog=BACKLOG,
            timeout_keep_alive=_KEEP_ALIVE_S,
        )
        super().__init__(config)
        self._drain = drain

    def stop(self) -> None:
        self.should_exit = True

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave signals to the caller. uvicorn would raise them again on the way out, and so skip the clean stop."""
        yield

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Store and answer the moves that were taken, before uvicorn closes their sockets."""
        for server in self.servers:
            server.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._drain(), _DRAIN_WITHIN_S)
        hurrying = asyncio.create_task(self._hurry())
        await super().shutdown(sockets)
        hurrying.cancel()

    async def _hurry(self) -> None:
        """Ends the requests that are stuck at shutdown.

        uvicorn's own time limit would log a traceback for each, and answer it with 500.
        """
        await asyncio.sleep(_ANSWER_WITHIN_S)
        drop_connections()
        await asyncio.sleep(_HANG_UP_WITHIN_S)
        for connection in list(self.server_state.connections):
            if isinstance(connection, HttpConnection):
                connection.transport.abort()
        # The requests must learn that their clients are gone before they are cancelled without an answer.
        await asyncio.sleep(0.05)
        for request in self.server_state.tasks:
            request.cancel()
        self.force_exit = True


def _with_deadlines(app: ASGIApp) -> ASGIApp:
    """Gives each request its deadline, which a slow client doesn't use up. One that `_hurry` cancels ends quietly."""

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        async def hear() -> Message:
            message = await receive()
            start_answering()
            return message

        async def say(message: Message) -> None:
            await send(message)
            start_answering()

        start_answering()
        with suppress(asyncio.CancelledError):
            await app(scope, hear, say)

    return answer
