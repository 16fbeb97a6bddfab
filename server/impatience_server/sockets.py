"""Websockets, driven straight from asyncio with no task for a connection. uvicorn hands over each upgrade."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import Final, TypeAlias, cast
from urllib.parse import unquote

from uvicorn.server import ServerState
from websockets.exceptions import PayloadTooBig
from websockets.frames import Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol
from websockets.typing import Subprotocol

from impatience_protocol.codec import ENCODINGS, JSON, Malformed
from impatience_protocol.messages import MAX_FRAME_BYTES, CloseCode, Error, Message

from .background import Background
from .clock import Clock
from .conversation import Conversation, Line
from .database import OUTAGE
from .errors import Code, Refusal, unavailable
from .frames import end_of_short_frame, first_byte, framed, payload_of
from .limits import MAX_UNSENT_BYTES, MESSAGES_A_SOCKET
from .logs import log
from .throttle import Bucket, Throttle

PING_AFTER_S: Final = 20
_DROP_AFTER_S: Final = 60
_CLOSE_WITHIN_S: Final = 2
_MAX_BACKLOG: Final = 256

_Arrival: TypeAlias = tuple[bytes, bool, int]
"""A message, whether it came as text, and when."""


class Switchboard:
    """A node's sockets, and what they share."""

    def __init__(
        self, route: Callable[[str, Line], Conversation], clock: Clock, throttle: Throttle, background: Background
    ) -> None:
        self.route = route
        self.clock = clock
        self.throttle = throttle
        self.background = background
        self.sockets: set[Socket] = set()

    def answer(self, server_state: ServerState, **_: object) -> "Socket":
        """Called by uvicorn in place of its own protocol class."""
        return Socket(self, cast("set[object]", server_state.connections))

    def stop_listening(self) -> None:
        """What clients say from now on, they will say again to the next node."""
        for socket in self.sockets:
            socket.is_deaf = True

    def send_everyone_away(self) -> None:
        for socket in list(self.sockets):
            socket.shutdown()

    async def keep_alive(self) -> None:
        for count, socket in enumerate(list(self.sockets)):
            socket.check_pulse()
            if count % 100 == 0:
                await asyncio.sleep(0.01)


class Socket(asyncio.Protocol):
    # Slots here, in `Racer` and in `Referee` save a twentieth of a move's cost, in cache misses.
    __slots__ = (
        "_backlog", "_bucket", "_closing", "_conversation", "_fragments", "_heard_at", "_is_between_frames",
        "_is_lost", "_is_open", "_message_byte", "_path", "_switchboard", "_transport", "_uvicorn_connections", "_wire",
        "address", "encoding", "is_deaf",
    )  # fmt: skip

    _transport: asyncio.Transport

    def __init__(self, switchboard: Switchboard, uvicorn_connections: set[object]) -> None:
        self.encoding = JSON
        self._switchboard = switchboard
        self._uvicorn_connections = uvicorn_connections
        self._wire = ServerProtocol(max_size=MAX_FRAME_BYTES, select_subprotocol=_first_known)
        self._bucket = Bucket(MESSAGES_A_SOCKET) if switchboard.throttle.is_on else None
        self._heard_at = time.monotonic()
        self.address = ""
        """Set once the socket counts against it."""
        self._conversation: Conversation | None = None
        self._fragments: Frame | None = None
        self._backlog: deque[_Arrival] | None = None
        """Holds what arrives while the conversation is busy; None when it is not."""
        self.is_deaf = False
        self._is_lost = self._is_open = False
        self._is_between_frames = False
        self._message_byte = -1
        self._path = ""
        self._closing: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.set_write_buffer_limits(high=MAX_UNSENT_BYTES)
        self._uvicorn_connections.add(self)
        self._switchboard.sockets.add(self)

    def data_received(self, data: bytes) -> None:
        self._heard_at = now = time.monotonic()
        at_ms, start = self._switchboard.clock.ms_at(now), 0
        while start < len(data) and self._is_between_frames and (end := end_of_short_frame(data, start)):
            if data[start] == self._message_byte and self._fragments is None and self._is_open:
                if self._admit_frame():
                    self._take_message(payload_of(data, start, end), self.encoding.is_text, at_ms)
            else:
                self._parse(data[start:end], at_ms)
            start = end
        if start < len(data):
            # Only the library knows where a long or cut frame ends, so from then on it reads them all.
            self._is_between_frames = self._wire.state is State.CONNECTING and data.find(b"\r\n\r\n") + 4 == len(data)
            self._parse(data[start:], at_ms)

    def _parse(self, data: bytes, at_ms: int) -> None:
        self._wire.receive_data(data)
        self._is_open = self._wire.state is State.OPEN
        for event in self._wire.events_received():
            if isinstance(event, Frame):
                self._take_frame(event, at_ms)
            elif isinstance(event, Request):
                self._shake_hands(event)
        if isinstance(self._wire.parser_exc, PayloadTooBig) and not self._closing:
            # websockets has queued its close frame by now, so the explanation has to jump the queue.
            error = Error(Code.TOO_BIG.text, f"a frame holds at most {MAX_FRAME_BYTES} bytes")
            self._transport.write(framed(self.encoding, error))
        self._flush()

    def pause_writing(self) -> None:
        """The client has stopped reading. It gets the whole state when it reconnects."""
        self._transport.abort()

    def connection_lost(self, error: Exception | None) -> None:
        self._is_lost = True
        # Both refer back to the protocol, which would then wait for a full collection.
        self._wire.parser.close()
        vars(self._wire).pop("select_subprotocol", None)
        self._uvicorn_connections.discard(self)
        self._switchboard.sockets.discard(self)
        if self._closing:
            self._closing.cancel()
        if self.address:
            self._switchboard.throttle.release_socket(self.address)
        if self._backlog is None:
            self._end_conversation()

    def shutdown(self) -> None:
        self.close(Refusal(Code.UNAVAILABLE, "this node is restarting: reconnect"))

    def retire(self, within: float) -> None:
        """uvicorn's notice of a shutdown to come."""

    def check_pulse(self) -> None:
        silence = time.monotonic() - self._heard_at
        if silence > _DROP_AFTER_S:
            self._transport.abort()
        elif silence > PING_AFTER_S and self._wire.state is State.OPEN:
            self._wire.send_ping(b"")
            self._flush()

    @property
    def is_gone(self) -> bool:
        return self._transport.is_closing()

    def send(self, *messages: Message) -> None:
        self.send_framed(framed(self.encoding, *messages))

    def send_framed(self, frames: bytes) -> None:
        if self._is_open and not self._transport.is_closing():
            self._transport.write(frames)

    def close(self, reason: Refusal | None = None) -> None:
        self.is_deaf = True
        if self._wire.state is State.OPEN:
            if reason:
                self.send(Error(reason.code.text, reason.message))
            self._wire.send_close(reason.code.close_code if reason else CloseCode.NORMAL)
            self._flush()

    def _flush(self) -> None:
        chunks, self._is_open = self._wire.data_to_send(), self._wire.state is State.OPEN
        if not chunks or self._transport.is_closing():
            return
        self._transport.write(b"".join(chunks))
        if self._wire.state is not State.OPEN:
            # Reading goes on until the client hangs up: a reset could destroy the reason before it is read.
            if not chunks[-1] and not self._transport.is_closing():
                self._transport.write_eof()
            self._closing = self._closing or asyncio.get_running_loop().call_later(
                _CLOSE_WITHIN_S, self._transport.abort
            )

    def _shake_hands(self, request: Request) -> None:
        self._wire.send_response(self._wire.accept(request))
        self._flush()
        if self._wire.state is not State.OPEN:
            return
        self.encoding = ENCODINGS.get(self._wire.subprotocol or "", JSON)
        self._message_byte, self._path = first_byte(self.encoding), unquote(request.path.partition("?")[0])
        peer = (self._transport.get_extra_info("peername") or [""])[0]
        address = self._switchboard.throttle.address(peer, request.headers.get_all("x-forwarded-for"))
        try:
            self._switchboard.throttle.admit_socket(address)
            self.address = address
            self._conversation = self._switchboard.route(self._path, self)
        except Refusal as refusal:
            self.close(refusal)
        else:
            headers = {name.lower(): value for name, value in request.headers.raw_items()}
            self._wait_for(self._open(self._conversation.open(headers)))

    async def _open(self, opening: Awaitable[None]) -> None:
        try:
            await opening
        except Refusal as refusal:
            self.close(refusal)

    def _admit_frame(self) -> bool:
        if self._bucket and not self._bucket.take(self._heard_at):
            self.close(Refusal(Code.TOO_FAST, f"too many messages: keep to {MESSAGES_A_SOCKET.per_second} a second"))
        return not self.is_deaf

    def _take_frame(self, frame: Frame, at_ms: int) -> None:
        if frame.opcode is Opcode.CLOSE or not self._admit_frame() or frame.opcode > Opcode.CLOSE:
            return
        if self._fragments:
            frame = Frame(self._fragments.opcode, bytes(self._fragments.data) + frame.data, frame.fin)
        self._fragments = None if frame.fin else frame
        if frame.fin:
            self._take_message(bytes(frame.data), frame.opcode is Opcode.TEXT, at_ms)

    def _take_message(self, data: bytes, is_text: bool, at_ms: int) -> None:
        if self._backlog is not None:
            self._backlog.append((data, is_text, at_ms))
            if len(self._backlog) == _MAX_BACKLOG and not self._transport.is_closing():
                self._transport.pause_reading()
        elif pending := self._deliver(data, is_text, at_ms):
            self._wait_for(pending)

    def _deliver(self, data: bytes, is_text: bool, at_ms: int) -> Awaitable[None] | None:
        assert self._conversation
        try:
            if is_text != self.encoding.is_text:
                kind = "text" if self.encoding.is_text else "binary"
                raise Malformed(f"expected a {kind} frame, as the subprotocol is {self.encoding.subprotocol}")
            return self._conversation.received(data, at_ms)
        except Exception as error:
            self._report(error)
            return None

    def _wait_for(self, pending: Awaitable[None]) -> None:
        self._backlog = deque()
        self._switchboard.background.start(self._work_through(pending, self._backlog))

    async def _work_through(self, pending: Awaitable[None] | None, backlog: deque[_Arrival]) -> None:
        while pending:
            try:
                await pending
            except Exception as error:
                self._report(error)
            pending = None
            while backlog and not pending and not self.is_deaf:
                pending = self._deliver(*backlog.popleft())
        self._backlog = None
        if self._is_lost:
            self._end_conversation()
        elif not self._transport.is_closing():
            self._transport.resume_reading()

    def _end_conversation(self) -> None:
        conversation, self._conversation = self._conversation, None
        if conversation:
            self._switchboard.background.start(conversation.closed())

    def _report(self, error: Exception) -> None:
        assert self._conversation
        if isinstance(error, Malformed):
            self._conversation.refuse(Refusal(Code.MALFORMED, str(error)))
        elif isinstance(error, Refusal):
            self._conversation.refuse(error)
        elif isinstance(error, OUTAGE):
            self.close(unavailable())
        else:
            log.error("a conversation failed", path=self._path, exc_info=error)
            self.close(Refusal(Code.SERVER_FAULT, "the server made a mistake: reconnect"))


def _first_known(wire: ServerProtocol, offered: Sequence[Subprotocol]) -> Subprotocol | None:
    return next((subprotocol for subprotocol in offered if subprotocol in ENCODINGS), None)
