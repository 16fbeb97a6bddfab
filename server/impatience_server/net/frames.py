"""The one kind of websocket frame that nearly every message is: short, whole and final.

Reading and writing it here costs a fraction of the websockets library's general parser, which gets all the others.
"""

from typing import Final

from websockets.frames import Frame, Opcode
from websockets.utils import apply_mask as _slow_mask

from impatience_protocol.codec import Encoding
from impatience_protocol.messages import Message

try:
    from websockets.speedups import apply_mask
except ImportError:
    apply_mask = _slow_mask

_FINAL: Final = 0x80
_MASKED: Final = 0x80
_LONGEST: Final = 125
PONG_BYTE: Final = _FINAL | Opcode.PONG
_HEADERS: Final = {
    is_text: [bytes([_FINAL | (Opcode.TEXT if is_text else Opcode.BINARY), size]) for size in range(_LONGEST + 1)]
    for is_text in (True, False)
}


def first_byte(encoding: Encoding) -> int:
    """Returns the first byte of a frame that holds a whole message in this encoding."""
    return _HEADERS[encoding.is_text][0][0]


def ping_frame(payload: bytes) -> bytes:
    return bytes([_FINAL | Opcode.PING, len(payload)]) + payload


def end_of_short_frame(data: bytes, start: int) -> int:
    """Where a client's frame ends, if it is short and all there; otherwise 0."""
    size = data[start + 1] - _MASKED if start + 1 < len(data) else -1
    return start + 6 + size if 0 <= size <= _LONGEST and start + 6 + size <= len(data) else 0


def payload_of(data: bytes, start: int, end: int) -> bytes:
    return apply_mask(data[start + 6 : end], data[start + 2 : start + 6])


def is_utf8(payload: bytes) -> bool:
    try:
        payload.decode()
    except UnicodeDecodeError:
        return False
    return True


def framed(encoding: Encoding, *messages: Message) -> bytes:
    """Returns the messages as frames. A server's frames are unmasked, so the same bytes suit every client."""
    headers, parts = _HEADERS[encoding.is_text], []
    for message in messages:
        payload = encoding.encode(message)
        if len(payload) <= _LONGEST:
            parts.append(headers[len(payload)] + payload)
        else:
            parts.append(Frame(Opcode.TEXT if encoding.is_text else Opcode.BINARY, payload).serialize(mask=False))
    return b"".join(parts)
