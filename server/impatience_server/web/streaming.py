"""A reply that is sent as it is made."""

from collections.abc import AsyncIterator
from typing import Final, TypeVar

import msgspec
from starlette.requests import Request
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from ..base.database import OUTAGE
from ..base.errors import unavailable
from .api import Reply, client_address, node_of

T = TypeVar("T")

JSON_LINES: Final = "application/x-ndjson"


class Lines(Reply[T]):
    """A `T` on each line. The status has gone by the time of an outage, so that is told in a last line."""

    def __init__(self, pieces: AsyncIterator[bytes]) -> None:
        super().__init__(None)  # type: ignore[arg-type]
        self._pieces = pieces
        self.headers["content-type"] = JSON_LINES
        del self.headers["content-length"]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        with node_of(request).throttle.streaming(client_address(request)):
            await StreamingResponse(self._while_wanted(request), headers=self.headers)(scope, receive, send)

    async def _while_wanted(self, request: Request) -> AsyncIterator[bytes]:
        if request.method == "HEAD":
            return
        try:
            async for piece in self._pieces:
                yield piece
                if await request.is_disconnected():
                    return
        except OUTAGE:
            yield msgspec.json.encode(unavailable().as_problem()) + b"\n"
