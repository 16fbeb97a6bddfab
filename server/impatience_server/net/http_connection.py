"""uvicorn's HTTP connection, with limits on a request's size and time, and a refusal when descriptors run out."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from typing import Final, cast

import msgspec
from uvicorn._types import ASGI3Application, ASGIReceiveCallable, ASGISendCallable, ASGISendEvent, Scope
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle
from uvicorn.server import ServerState

from ..base.errors import Code, Refusal
from ..base.limits import MAX_PIPELINED_BYTES
from .descriptors import out_of_descriptors, spare_share
from .request_limits import Body, HeadTooBig, not_http, take_head
from .sockets import Socket

_LINGER_S: Final = 2
_PATIENCE_S: Final = 20
_PATIENCE_WHEN_FULL_S: Final = 1
_KEPT_FOR_THE_NODE: Final = 0.5
"""The share of the spare descriptors that is left for the database, the bus and files."""


class HttpConnection(HttpToolsProtocol):
    """Drops a client that stalls in its headers, in a refused body or in reading, which uvicorn never does."""

    _timer: asyncio.TimerHandle | None = None
    _body: Body | None = None
    """That of the request in hand, until it has all come."""
    _is_refused = False
    _is_lingering = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._unread = bytearray()
        spare = spare_share(transport)
        self._is_refused = spare < 1
        if spare < _KEPT_FOR_THE_NODE:
            self._refuse()
        elif self._is_refused:
            self._timer = self.loop.call_later(_PATIENCE_WHEN_FULL_S, self._refuse)
        else:
            self._wait_again()

    def data_received(self, data: bytes) -> None:
        # A websocket is refused after its handshake, since a page's script can't see an HTTP status.
        if self._is_refused and b"\nupgrade: websocket" not in data.lower():
            self._refuse()
        elif not self._is_lingering:
            self._unset_keepalive_if_required()
            self._unread += data
            self._parse()

    def _parse(self) -> None:
        """A request that is sent behind another waits unparsed until that one is answered."""
        try:
            while self._unread and not (self._is_lingering or self.transport.is_closing()) and self in self.connections:
                if self._body:
                    self._feed(self._body.take_piece(self._unread))
                elif self.cycle and not self.cycle.response_complete:
                    self.flow.pause_reading()
                    if len(self._unread) > MAX_PIPELINED_BYTES:
                        self.transport.abort()
                    return
                elif head := take_head(self._unread):
                    self._feed(head)
                else:
                    return
        except Refusal as refusal:
            self._refuse_and_linger(refusal)

    def _feed(self, piece: bytes) -> None:
        super().data_received(piece)
        if self._body:
            self._body.check()
            self._body = None if self._body.is_whole else self._body

    def on_header(self, name: bytes, value: bytes) -> None:
        if self._body:
            # uvicorn would pass it off as a header.
            self._body.trailers += 1
        else:
            super().on_header(name, value)

    def on_headers_complete(self) -> None:
        length = dict(self.headers).get(b"content-length")
        body = Body(int(length) if length else None)
        super().on_headers_complete()
        self._body = body

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: ASGI3Application) -> None:
        super()._start_asgi_task(cycle, _without_chunks(cycle, app) if cycle.scope["http_version"] == "1.0" else app)

    def on_chunk_header(self) -> None:
        assert self._body
        self._body.chunks += 1

    def on_body(self, body: bytes) -> None:
        assert self._body
        self._body.framing_bytes -= len(body)
        super().on_body(body)

    def on_message_complete(self) -> None:
        assert self._body
        self._body.is_whole = True
        super().on_message_complete()

    def send_400_response(self, msg: str) -> None:
        # A body can go wrong after its request has been answered, and uvicorn would answer it twice.
        self._refuse_and_linger(not_http())

    def _unsupported_upgrade_warning(self) -> None:
        self._refuse_and_linger(Refusal(Code.MALFORMED, "expected an upgrade to websocket, or none"))

    def on_response_complete(self) -> None:
        self._wait_again()
        super().on_response_complete()
        self._parse()

    def handle_websocket_upgrade(self) -> None:
        self._stop_waiting()
        self.connections.discard(self)
        # uvicorn would write the request out for websockets to parse again, which refuses a long line of cookies.
        socket = cast(Callable[[ServerState], Socket], self.ws_protocol_class)(self.server_state)
        socket.connection_made(self.transport)
        self.transport.set_protocol(socket)
        socket.shake_hands(self.scope["method"], self.url.decode("latin-1"), self.headers)
        # The parser refers back to this object, and that cycle would delay freeing it.
        del self.parser

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def _refuse(self) -> None:
        if self.transport.is_closing():
            return
        # Closing with the request unread would send a reset, which can destroy the answer.
        with suppress(OSError):
            os.read(self.transport.get_extra_info("socket").fileno(), 2**17)
        self.transport.write(_last_answer(out_of_descriptors()))
        self.transport.close()

    def _refuse_and_linger(self, refusal: Refusal) -> None:
        """Discards what the client still sends for a while, since a reset could destroy the answer."""
        if self._is_lingering or self.transport.is_closing():
            return
        if not (self._body and self.cycle.response_started):
            self.transport.write(_last_answer(refusal))
        if self.cycle:
            self.cycle.disconnected = True
            self.cycle.message_event.set()
        self._is_lingering = True
        self.transport.write_eof()
        self.flow.resume_reading()
        self._stop_waiting()
        self._timer = self.loop.call_later(_LINGER_S, self.transport.abort)

    def _wait_again(self) -> None:
        self._stop_waiting()
        if self in self.connections:
            self._timer = self.loop.call_later(_PATIENCE_S, self._check, self.transport.get_write_buffer_size())

    def _stop_waiting(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _check(self, unsent_before: int) -> None:
        unsent = self.transport.get_write_buffer_size()
        is_moving = unsent != unsent_before if unsent else self.cycle and not self.cycle.response_complete
        if is_moving:
            self._wait_again()
        else:
            self.transport.abort()


def _without_chunks(cycle: RequestResponseCycle, app: ASGI3Application) -> ASGI3Application:
    """In HTTP/1.0, which nginx speaks unless it is told otherwise, a stream's end is the connection's."""
    cycle.chunked_encoding = cycle.waiting_for_100_continue = False

    async def answer(scope: Scope, receive: ASGIReceiveCallable, send: ASGISendCallable) -> None:
        async def say(message: ASGISendEvent) -> None:
            if message["type"] == "http.response.body":
                cycle.expected_content_length = len(message.get("body", b""))
            await send(message)

        await app(scope, receive, say)

    return answer


def _last_answer(refusal: Refusal) -> bytes:
    status = HTTPStatus(431 if isinstance(refusal, HeadTooBig) else refusal.code.status)
    body = msgspec.json.encode(refusal.as_problem())
    wait = f"retry-after: {refusal.retry_after_s}\r\n" if refusal.retry_after_s else ""
    head = (
        f"HTTP/1.1 {status.value} {status.phrase}\r\nconnection: close\r\ncontent-type: application/json\r\n"
        f"{wait}content-length: {len(body)}\r\n\r\n"
    )
    return head.encode() + body
