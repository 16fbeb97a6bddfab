"""uvicorn's HTTP connection, with a time limit for a client that stalls."""

import asyncio
from typing import TYPE_CHECKING, Final

from uvicorn.protocols.http.h11_impl import H11Protocol

if TYPE_CHECKING:
    import h11

_PATIENCE_S: Final = 20


# httptools drops the body of a request that offers HTTP/2, as Java's client does.
class HttpConnection(H11Protocol):
    """uvicorn would wait for ever on unfinished headers, the rest of a refused body, or an unread answer."""

    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._wait_again()

    def on_response_complete(self) -> None:
        self._wait_again()
        super().on_response_complete()

    def handle_websocket_upgrade(self, event: "h11.Request") -> None:
        self._stop_waiting()
        super().handle_websocket_upgrade(event)

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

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
