"""Timed moves as bytes: the stored form of a seat's play.

A move is its code in one byte, then the milliseconds since the move before, big-endian: two bytes, or three if the
code's top bit is set. A code of 127 or more is written as 127, and follows the time in two more bytes. Packed runs can
be joined end to end.
"""

from collections.abc import Iterator
from typing import Final

from .games.notation import Move
from .moves import MOVES

_LONG_GAP: Final = 0x80
_LONG_CODE: Final = 0x7F


def pack_move(move: Move, gap_ms: int) -> bytes:
    code, tail = (move.code, b"") if move.code < _LONG_CODE else (_LONG_CODE, move.code.to_bytes(2))
    if gap_ms <= 0xFFFF:
        return (code << 16 | gap_ms).to_bytes(3) + tail
    return bytes([code | _LONG_GAP]) + gap_ms.to_bytes(3) + tail


def unpack_moves(packed: bytes) -> Iterator[tuple[int, str]]:
    """Each move's time on the race's clock, and its text."""
    offset = ms = 0
    while offset < len(packed):
        code = packed[offset]
        end = offset + (4 if code & _LONG_GAP else 3)
        ms += int.from_bytes(packed[offset + 1 : end])
        code &= ~_LONG_GAP
        if code == _LONG_CODE:
            code = int.from_bytes(packed[end : end + 2])
            end += 2
        yield ms, MOVES[code].text
        offset = end
