"""uvicorn's HTTP connection, with a time limit for a client that stalls, and a refusal when descriptors run out."""

import asyncio
import os
from contextlib import suppress
from typing import TYPE_CHECKING, Final

import msgspec
from uvicorn.protocols.http.h11_impl import H11Protocol

from .descriptors import out_of_descriptors, spare_share

if TYPE_CHECKING:
    import h11

_PATIENCE_S: Final = 20
_PATIENCE_WHEN_FULL_S: Final = 1
_KEPT_FOR_THE_NODE: Final = 0.5
"""The share of the spare descriptors that is left for the database, the bus and files."""


# This builds on h11, because httptools drops the body of a request that offers HTTP/2, as Java's client does.
class HttpConnection(H11Protocol):
    """Drops a client that stalls in its headers, in a refused body or in reading, which uvicorn never does."""

    _timer: asyncio.TimerHandle | None = None
    _is_refused = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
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
        else:
            super().data_received(data)

    def on_response_complete(self) -> None:
        self._wait_again()
        super().on_response_complete()

    def handle_websocket_upgrade(self, event: "h11.Request") -> None:
        self._stop_waiting()
        super().handle_websocket_upgrade(event)

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def _refuse(self) -> None:
        if self.transport.is_closing():
            return
        refusal = out_of_descriptors()
        body = msgspec.json.encode(refusal.as_problem())
        head = (
            "HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\ncontent-type: application/json\r\n"
            f"retry-after: {refusal.retry_after_s}\r\ncontent-length: {len(body)}\r\n\r\n"
        )
        # Closing with the request unread would send a reset, which can destroy the answer.
        with suppress(OSError):
            os.read(self.transport.get_extra_info("socket").fileno(), 2**17)
        self.transport.write(head.encode() + body)
        self.transport.close()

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
