"""The boundary between a websocket and what is said over it."""

from collections.abc import Awaitable, Mapping
from typing import Protocol

from impatience_protocol.codec import Encoding
from impatience_protocol.messages import Message

from .errors import Refusal


class Line(Protocol):
    """A client's end, as a conversation sees it. No call waits, and none fails on a closed line."""

    encoding: Encoding

    def send(self, *messages: Message) -> None: ...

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
