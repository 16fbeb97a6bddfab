"""Holding requests to their limits, which httptools doesn't do, by giving it a little of one request at a time."""

import re
from typing import Final

from ..base.errors import Code, Refusal
from ..base.limits import MAX_BODY_CHUNKS, MAX_HEADER_BYTES, MAX_HEADER_ITEMS, MAX_HEADER_LINES

_PIECE_BYTES: Final = 8192
"""A body in chunks can pass a limit by no more than this before it is checked."""
_BLANK_LINE: Final = re.compile(rb"\n\r?\n")
_END_OF_CHUNKS: Final = re.compile(rb"(\A|\n)\r?\n")
"""Where they may end. The line before may have come in the last piece."""
_OTHER_UPGRADE: Final = re.compile(rb"\r\nupgrade:(?![ \t]*websocket[ \t]*\r\n)[^\r\n]*", re.IGNORECASE)
"""httptools would drop the body of a request that offers HTTP/2, as Java's client does."""
_HOST: Final = re.compile(rb"\r\nhost:", re.IGNORECASE)
_OTHER_ENCODING: Final = re.compile(rb"\r\ntransfer-encoding:(?![ \t]*chunked[ \t]*\r\n)", re.IGNORECASE)
_MOST_BLANK_LINES: Final = 4 * MAX_BODY_CHUNKS
"""Each ends a piece, and so costs as much as a chunk. A chunk's own line breaks can look like some."""


def not_http() -> Refusal:
    return Refusal(Code.MALFORMED, "expected HTTP/1.1, with an escaped URL, one Host, and no encoding but chunks")


class HeadTooBig(Refusal):
    def __init__(self, limit: int, unit: str) -> None:
        super().__init__(Code.TOO_BIG, f"a request's URL and headers hold at most {limit} {unit}", limit=limit)


def take_head(unread: bytearray) -> bytes:
    """Removes and returns a request's line and headers. It returns nothing until all have come."""
    # Some clients end a body with a line break that they don't count.
    if unread.startswith((b"\r", b"\n")):
        unread[:] = unread.lstrip(b"\r\n")
    # A client that speaks TLS would never send a blank line.
    if unread and not unread[:1].isalpha():
        raise not_http()
    end = _BLANK_LINE.search(unread, 0, MAX_HEADER_BYTES)
    if not end:
        _check(len(unread), 0)
        return b""
    head = _take(unread, end.end())
    # The request line and the blank line aren't headers.
    _check(len(head), head.count(b"\n") - 2)
    if sum(map(head.count, b",;&")) > MAX_HEADER_ITEMS:
        raise HeadTooBig(MAX_HEADER_ITEMS, "commas, semicolons and ampersands")
    head = head.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
    if _OTHER_ENCODING.search(head) or (len(_HOST.findall(head)) != 1 and b" HTTP/1.0\r\n" not in head):
        raise not_http()
    return _OTHER_UPGRADE.sub(b"", head)


class Body:
    """The rest of a request. The parser's callbacks keep the counts of one that comes in chunks."""

    def __init__(self, length: int | None) -> None:
        self.chunks = self.trailers = self.framing_bytes = 0
        self.is_whole = False
        self._left = length
        self._blank_lines = 0

    def take_piece(self, unread: bytearray) -> bytes:
        """Removes and returns some of it, and nothing of the next request."""
        if self._left is not None:
            piece = _take(unread, self._left)
            self._left -= len(piece)
            return piece
        end = _END_OF_CHUNKS.search(unread, 0, _PIECE_BYTES)
        piece = _take(unread, end.end() if end else _PIECE_BYTES)
        self._blank_lines += bool(end)
        self.framing_bytes += len(piece)
        return piece

    def check(self) -> None:
        _check(self.framing_bytes, self.trailers)
        # An empty chunk follows the last.
        if self.chunks - 1 > MAX_BODY_CHUNKS or self._blank_lines > _MOST_BLANK_LINES:
            raise Refusal(Code.TOO_BIG, f"a body comes in at most {MAX_BODY_CHUNKS} chunks", limit=MAX_BODY_CHUNKS)


def _take(unread: bytearray, count: int) -> bytes:
    piece = bytes(unread[:count])
    del unread[:count]
    return piece


def _check(size: int, lines: int) -> None:
    if lines > MAX_HEADER_LINES:
        raise HeadTooBig(MAX_HEADER_LINES, "lines")
    if size > MAX_HEADER_BYTES:
        raise HeadTooBig(MAX_HEADER_BYTES, "bytes")
