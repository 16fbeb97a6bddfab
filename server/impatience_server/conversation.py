"""The boundary between a websocket and what is said over it."""

from collections.abc import Awaitable, Mapping
from typing import Final, Protocol

from impatience_protocol.codec import Encoding, Reader
from impatience_protocol.messages import Error, Message, Ping, Pong

from .errors import Refusal

_PING: Final[Reader[Ping]] = Reader(Ping)


class Line(Protocol):
    """A client's end, as a conversation sees it. No call waits, and none fails on a closed line."""

    encoding: Encoding
    address: str

    @property
    def is_gone(self) -> bool: ...

    def send(self, *messages: Message) -> None: ...

    def send_framed(self, frames: bytes) -> None:
        """Messages that `frames.framed` has prepared in this line's encoding."""

    def close(self, reason: Refusal | None = None) -> None: ...


class Conversation(Protocol):
    """Calls come one at a time: if one returns something to await, the next waits for it."""

    async def open(self, headers: Mapping[str, str]) -> None:
        """A `Refusal` closes the line."""

    def received(self, data: bytes, at_ms: int) -> Awaitable[None] | None:
        """A `Refusal` or `Malformed`, raised at once or when awaited, is passed to `refuse`."""

    def refuse(self, refusal: Refusal) -> None: ...

    async def closed(self) -> None:
        """The last call, made also if `open` failed."""


class Listening:
    """The base of a conversation in which the client has nothing to say but `ping`."""

    def __init__(self, line: Line) -> None:
        self.line = line

    def received(self, data: bytes, at_ms: int) -> None:
        _PING.read(data, self.line.encoding)
        self.line.send(Pong())

    def refuse(self, refusal: Refusal) -> None:
        self.line.send(Error(refusal.code.text, f"this socket takes only ping: {refusal.message}"))
