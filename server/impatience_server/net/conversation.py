"""The boundary between a websocket and what is said over it."""

from collections.abc import Awaitable, Mapping
from typing import Final, Protocol

from impatience_protocol.codec import Encoding, Reader
from impatience_protocol.messages import Error, Message, Ping, Pong

from ..base.errors import Refusal
from .pulse import Pulse

_PING: Final[Reader[Ping]] = Reader(Ping)


class Channel(Protocol):
    """A client's end, as a conversation sees it. No call waits, and none fails on a closed channel."""

    encoding: Encoding
    address: str
    pulse: Pulse

    @property
    def is_gone(self) -> bool: ...

    @property
    def is_backed_up(self) -> bool:
        """Whether some of what was sent is still waiting for the client to read."""

    def send(self, *messages: Message) -> None: ...

    def send_soon(self, message: Message) -> None:
        """Send it along with the next message, or by itself within about half a second."""

    def send_framed(self, frames: bytes) -> None:
        """Send messages that `frames.framed` has already prepared in this channel's encoding."""

    def close(self, reason: Refusal | None = None) -> None: ...


class Conversation(Protocol):
    """Calls come one at a time: if one returns something to await, the next waits for it."""

    async def open(self, headers: Mapping[str, str]) -> None:
        """Is called once, after the handshake. If it raises a `Refusal`, the channel is closed."""

    def received(self, data: bytes, at_ms: int) -> Awaitable[None] | None:
        """A `Refusal` or `Malformed`, raised at once or when awaited, is passed to `refuse`."""

    def refuse(self, refusal: Refusal) -> None: ...

    async def closed(self) -> None:
        """Is called last, even if `open` failed."""


class Listening:
    """The base of a conversation in which the client has nothing to say but `ping`."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel

    def received(self, data: bytes, at_ms: int) -> None:
        _PING.read(data, self.channel.encoding)
        self.channel.send(Pong())

    def refuse(self, refusal: Refusal) -> None:
        self.channel.send(Error(refusal.code.text, f"this socket takes only ping: {refusal.message}"))
