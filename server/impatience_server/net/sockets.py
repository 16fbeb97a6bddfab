"""Websockets, driven straight from asyncio with no task for a connection. uvicorn hands over each upgrade."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Mapping, Sequence
from http import HTTPStatus
from typing import Final, TypeAlias, cast
from urllib.parse import parse_qsl, unquote

from uvicorn.server import ServerState
from websockets.datastructures import Headers
from websockets.exceptions import PayloadTooBig
from websockets.frames import Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import Protocol, Side, State
from websockets.server import ServerProtocol
from websockets.typing import Subprotocol

from impatience_protocol.codec import ENCODINGS, JSON, Malformed
from impatience_protocol.messages import MAX_FRAME_BYTES, CloseCode, Error, Message

from ..base.background import Background, log_outage
from ..base.database import OUTAGE, start_answering
from ..base.errors import Code, Refusal, unavailable
from ..base.limits import MAX_UNSENT_BYTES, MESSAGES_A_SOCKET
from ..base.logs import log
from ..base.slices import SLICE_S
from ..cluster.clock import Clock
from ..cluster.heartbeat import Heartbeat
from . import distance
from .conversation import Channel, Conversation
from .descriptors import admit_descriptor
from .frames import PONG_BYTE, end_of_short_frame, first_byte, framed, is_utf8, payload_of
from .pulse import SILENT_AFTER_S, Pulse
from .throttle import Bucket, Throttle

_QUIET_AFTER_S: Final = 1
HOLD_BACK_S: Final = 0.3
_DROP_AFTER_S: Final = 60
_CLOSE_WITHIN_S: Final = 2
_MAX_BACKLOG: Final = 256
_BYTES_A_TURN: Final = 4096
"""One read can bring 40,000 frames. No more than this is parsed before the other sockets have had their turn."""

_Arrival: TypeAlias = tuple[bytes, bool, int]
"""A message, whether it came as text, and when."""


class SocketServer:
    """A node's sockets, and what they share."""

    def __init__(
        self,
        route: Callable[[str, Mapping[str, str], Channel], Conversation],
        clock: Clock,
        heartbeat: Heartbeat,
        throttle: Throttle,
        background: Background,
    ) -> None:
        self.route = route
        self.clock = clock
        self.heartbeat = heartbeat
        self.throttle = throttle
        self.background = background
        self.sockets: set[Socket] = set()
        self.holding_back: set[Socket] = set()
        self._held_back_before: set[Socket] = set()

    def new_socket(self, server_state: ServerState) -> "Socket":
        """Makes the socket that an HTTP connection is upgraded to."""
        return Socket(self, cast("set[object]", server_state.connections))

    def stop_listening(self) -> None:
        """Ignores all further messages. Clients will send them again to the node that they reconnect to."""
        for socket in self.sockets:
            socket.ignores_messages = True

    def send_everyone_away(self) -> None:
        for socket in list(self.sockets):
            socket.shutdown()

    async def send_what_is_held_back(self) -> None:
        """Sends the messages that `send_soon` has held since before the last call.

        Waiting a whole period lets most of them leave along with another message, which saves a write.
        """
        due, self._held_back_before, self.holding_back = self._held_back_before, self.holding_back, set()
        for count, socket in enumerate([socket for socket in due if socket.held_back], start=1):
            if socket.held_back and socket not in self._held_back_before:
                socket.send_framed(b"")
            if count % 50 == 0:
                await asyncio.sleep(0.001)

    async def check_pulses(self) -> None:
        now = time.monotonic()
        quiet = [socket for socket in self.sockets if now - socket.pulse.heard_at > _QUIET_AFTER_S]
        for count, socket in enumerate(quiet, start=1):
            socket.check_pulse()
            if count % 200 == 0:
                await asyncio.sleep(0.005)


class Socket(asyncio.Protocol):
    # Slots here, in `Racer` and in `Referee` save a twentieth of a move's cost, in cache misses.
    __slots__ = (
        "_backlog",
        "_bucket",
        "_closing",
        "_conversation",
        "_fragments",
        "_has_unread",
        "_is_between_frames",
        "_is_open",
        "_is_over",
        "_message_byte",
        "_path",
        "_server",
        "_slice_ends",
        "_transport",
        "_uvicorn_connections",
        "_wire",
        "address",
        "encoding",
        "held_back",
        "ignores_messages",
        "pulse",
    )  # fmt: skip

    _transport: asyncio.Transport

    def __init__(self, socket_server: SocketServer, uvicorn_connections: set[object]) -> None:
        self.encoding = JSON
        self._server = socket_server
        self._uvicorn_connections = uvicorn_connections
        self._wire = Protocol(Side.SERVER, state=State.OPEN, max_size=MAX_FRAME_BYTES)
        self._bucket = Bucket(MESSAGES_A_SOCKET) if socket_server.throttle.is_on else None
        self.pulse = Pulse(time.monotonic())
        self.address = ""
        """The client's address. It is empty until the socket has been counted against that address's limit."""
        self._conversation: Conversation | None = None
        self._fragments: Frame | None = None
        self._backlog: deque[_Arrival] | None = None
        """Holds what arrives while the conversation is busy; None when it is not."""
        self.held_back = b""
        self.ignores_messages = False
        self._is_over = self._is_open = False
        self._is_between_frames = True
        self._has_unread = False
        self._slice_ends = 0.0
        self._message_byte = -1
        self._path = ""
        self._closing: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.set_write_buffer_limits(high=MAX_UNSENT_BYTES)
        self._uvicorn_connections.add(self)
        self._server.sockets.add(self)

    def data_received(self, data: bytes) -> None:
        now, pulse = time.monotonic(), self.pulse
        if now - pulse.heard_at > SILENT_AFTER_S and pulse.on_silence:
            pulse.on_silence(pulse.heard_at, now)
        pulse.heard_at = now
        self._read(data, self._server.clock.ms_at(now), now)

    def _read(self, data: bytes, at_ms: int, now: float) -> None:
        start, stop, self._slice_ends = 0, min(len(data), _BYTES_A_TURN), now + SLICE_S
        while start < stop and self._is_between_frames and (end := end_of_short_frame(data, start)):
            if data[start] == self._message_byte and self._fragments is None and self._is_open:
                if self._admit_frame():
                    self._take_message(payload_of(data, start, end), self.encoding.is_text, at_ms)
            elif data[start] == PONG_BYTE and self._is_open:
                if self._admit_frame():
                    self._take_pong(payload_of(data, start, end))
            else:
                self._parse(data[start:end], at_ms)
            start = end
        if start < stop:
            # Only the library knows where a long or cut frame ends, so from then on it reads them all.
            self._is_between_frames = False
            self._parse(data[start:stop], at_ms)
            start = stop
        if start < len(data) and not self._transport.is_closing():
            self._has_unread = True
            self._transport.pause_reading()
            asyncio.get_running_loop().call_soon(self._read_on, data[start:], at_ms)

    def _read_on(self, data: bytes, at_ms: int) -> None:
        self._has_unread = False
        if not self._transport.is_closing():
            self._read(data, at_ms, time.monotonic())
            self._resume_reading()

    def _resume_reading(self) -> None:
        if not (self._has_unread or len(self._backlog or ()) >= _MAX_BACKLOG or self._transport.is_closing()):
            self._transport.resume_reading()

    def _parse(self, data: bytes, at_ms: int) -> None:
        self._wire.receive_data(data)
        self._is_open = self._wire.state is State.OPEN
        for event in self._wire.events_received():
            self._take_frame(cast(Frame, event), at_ms)
        if isinstance(self._wire.parser_exc, PayloadTooBig) and not self._closing:
            # websockets has queued its close frame by now, so the explanation has to jump the queue.
            error = Error(Code.TOO_BIG.text, f"a frame holds at most {MAX_FRAME_BYTES} bytes", limit=MAX_FRAME_BYTES)
            self._transport.write(framed(self.encoding, error))
        self._flush()

    def pause_writing(self) -> None:
        """The client has stopped reading. It gets the whole state when it reconnects."""
        self._transport.abort()

    def connection_lost(self, error: Exception | None) -> None:
        # The parser refers back to the protocol, and that cycle would delay freeing it.
        self._wire.parser.close()
        self._uvicorn_connections.discard(self)
        self._server.sockets.discard(self)
        if self._closing:
            self._closing.cancel()
        if self.address:
            self._server.throttle.release_socket(self.address)
        self._end_conversation()

    def shutdown(self) -> None:
        self.close(Refusal(Code.UNAVAILABLE, "this node is restarting, or can't reach its database: reconnect"))
        # What the node remembers for this client must be gone before the next one comes.
        self._end_conversation()

    def retire(self, within: float) -> None:
        """uvicorn calls this ahead of a shutdown. Nothing needs doing until `shutdown`."""

    def check_pulse(self) -> None:
        now = time.monotonic()
        self.pulse.check_for_silence(now)
        if now - self.pulse.heard_at > _DROP_AFTER_S:
            self._transport.abort()
        elif self._is_open and self.pulse.wants_ping(now) and not self._transport.is_closing():
            self._transport.write(self.pulse.ping(now))

    @property
    def is_gone(self) -> bool:
        return self._transport.is_closing()

    @property
    def is_backed_up(self) -> bool:
        return self._transport.get_write_buffer_size() > 0

    def send(self, *messages: Message) -> None:
        self.send_framed(framed(self.encoding, *messages))

    def send_soon(self, message: Message) -> None:
        if not self.held_back:
            self._server.holding_back.add(self)
        self.held_back += framed(self.encoding, message)

    def send_framed(self, frames: bytes) -> None:
        if self.held_back:
            frames, self.held_back = self.held_back + frames, b""
        if self._is_open and not self._transport.is_closing():
            if self.pulse.sample_due_at <= self.pulse.heard_at:
                frames = self.pulse.ping(time.monotonic()) + frames
            self._transport.write(frames)

    def close(self, reason: Refusal | None = None, code: CloseCode | None = None) -> None:
        self.ignores_messages = True
        if self._is_open:
            if reason:
                self.send(reason.as_error())
            self._wire.send_close(code or (reason.code.close_code if reason else CloseCode.NORMAL))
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

    def shake_hands(self, method: str, target: str, lines: list[tuple[bytes, bytes]]) -> None:
        headers = Headers()
        for name, value in lines:
            headers.set_insecure(name.decode(), value.decode("latin-1"))
        handshake = ServerProtocol(select_subprotocol=_first_known)
        response = handshake.accept(Request(target, headers, method))
        handshake.parser.close()
        self._transport.write(response.serialize())
        if response.status_code != HTTPStatus.SWITCHING_PROTOCOLS:
            self._transport.close()
            return
        self._is_open, self.encoding = True, ENCODINGS.get(handshake.subprotocol or "", JSON)
        # The query may hold a key, so it is kept apart from the path, which can be logged.
        path, _, query = target.partition("?")
        self._message_byte, self._path = first_byte(self.encoding), unquote(path)
        peer = (self._transport.get_extra_info("peername") or [""])[0]
        address = self._server.throttle.address(peer, headers.get_all("x-forwarded-for"))
        if self._server.throttle.is_proxy(peer):
            self.pulse.tcp_distance = distance.passed_on(headers.get_all("x-client-rtt"))
        elif connection := self._transport.get_extra_info("socket"):
            self.pulse.tcp_distance = distance.of_socket(connection)
        try:
            admit_descriptor(self._transport)
            self._server.throttle.admit_socket(address)
            self.address = address
            self._conversation = self._server.route(self._path, dict(parse_qsl(query, keep_blank_values=True)), self)
        except Refusal as refusal:
            self.close(refusal)
        else:
            self._wait_for(self._open(self._conversation, dict(headers.raw_items())))

    async def _open(self, conversation: Conversation, headers: dict[str, str]) -> None:
        try:
            await self._server.heartbeat.require_health()
            await conversation.open(headers)
        except Refusal as refusal:
            self.close(refusal)

    def _admit_frame(self) -> bool:
        if self._bucket and not self._bucket.take(self.pulse.heard_at):
            self.close(
                Refusal(
                    Code.TOO_FAST,
                    f"too many messages: keep to {MESSAGES_A_SOCKET.per_second} a second",
                    retry_after_s=1,
                )
            )
        return not self.ignores_messages

    def _take_frame(self, frame: Frame, at_ms: int) -> None:
        if frame.opcode is Opcode.CLOSE or not self._admit_frame() or frame.opcode is Opcode.PING:
            return
        if frame.opcode is Opcode.PONG:
            self._take_pong(bytes(frame.data))
            return
        if self._fragments:
            frame = Frame(self._fragments.opcode, bytes(self._fragments.data) + frame.data, frame.fin)
        self._fragments = None if frame.fin else frame
        if frame.fin:
            self._take_message(bytes(frame.data), frame.opcode is Opcode.TEXT, at_ms)

    def _take_pong(self, payload: bytes) -> None:
        self.pulse.take_pong(payload, self.pulse.heard_at)
        self.check_pulse()

    def _take_message(self, data: bytes, is_text: bool, at_ms: int) -> None:
        if self._backlog is None and time.monotonic() > self._slice_ends:
            self._wait_for(asyncio.sleep(0))
        if self._backlog is not None:
            self._backlog.append((data, is_text, at_ms))
            if len(self._backlog) == _MAX_BACKLOG and not self._transport.is_closing():
                self._transport.pause_reading()
        elif pending := self._deliver(data, is_text, at_ms):
            self._wait_for(pending)

    def _deliver(self, data: bytes, is_text: bool, at_ms: int) -> Awaitable[None] | None:
        assert self._conversation
        if is_text and not data.isascii() and not is_utf8(data):
            self.close(Refusal(Code.MALFORMED, "a text frame must be valid UTF-8"), CloseCode.NOT_UTF8)
            return None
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
        self._server.background.start(self._work_through(pending, self._backlog))

    async def _work_through(self, pending: Awaitable[None] | None, backlog: deque[_Arrival]) -> None:
        while pending:
            start_answering()
            try:
                await pending
            except Exception as error:
                self._report(error)
            pending, slice_ends = None, time.monotonic() + SLICE_S
            while backlog and not pending and not self.ignores_messages:
                pending = self._deliver(*backlog.popleft())
                if not pending and time.monotonic() > slice_ends:
                    pending = asyncio.sleep(0)
        self._backlog = None
        if self._is_over:
            self._end_conversation()
        else:
            self._resume_reading()

    def _end_conversation(self) -> None:
        """Make the conversation's last call, now or as soon as it is no longer busy."""
        self._is_over, self.pulse.on_silence = True, None
        if self._conversation and self._backlog is None:
            conversation, self._conversation = self._conversation, None
            self._server.background.start(conversation.closed())

    def _report(self, error: Exception) -> None:
        assert self._conversation
        if isinstance(error, Malformed):
            self._conversation.refuse(Refusal(Code.MALFORMED, str(error)))
        elif isinstance(error, Refusal):
            self._conversation.refuse(error)
        elif isinstance(error, OUTAGE):
            log_outage(error)
            self.close(unavailable())
        else:
            log.error("a conversation failed", path=self._path, exc_info=error)
            self.close(Refusal(Code.SERVER_FAULT, "the server made a mistake: reconnect"))


def _first_known(wire: ServerProtocol, offered: Sequence[Subprotocol]) -> Subprotocol | None:
    return next((subprotocol for subprotocol in offered if subprotocol in ENCODINGS), None)
