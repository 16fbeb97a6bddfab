"""h11's parser, held to the limits of a request's head and of its chunks."""

import re
from typing import Final

import h11

from ..base.errors import Code, Refusal
from ..base.limits import MAX_BODY_CHUNKS, MAX_HEADER_BYTES, MAX_HEADER_ITEMS, MAX_HEADER_LINES

_BLANK_LINE: Final = re.compile(rb"\n\r?\n")


class HeadTooBig(Refusal):
    def __init__(self, limit: int, unit: str) -> None:
        super().__init__(Code.TOO_BIG, f"a request's URL and headers hold at most {limit} {unit}", limit=limit)


class RequestParser(h11.Connection):
    """h11 limits only a head that is still incomplete, and only by its bytes. This checks each before it is parsed."""

    def __init__(self) -> None:
        super().__init__(h11.SERVER, MAX_HEADER_BYTES * 2)
        self._chunks = 0

    def next_event(self) -> h11.Event | type[h11.NEED_DATA] | type[h11.PAUSED]:
        if self.their_state is h11.IDLE:
            self._chunks = 0
            _check_head(self.trailing_data[0])
        event = super().next_event()
        if event is h11.NEED_DATA and self.their_state is h11.SEND_BODY:
            # What is left unread is the start of a chunk, or more headers after the last one.
            _check_head(self.trailing_data[0])
        elif isinstance(event, h11.Data) and event.chunk_start:
            self._chunks += 1
            if self._chunks > MAX_BODY_CHUNKS:
                raise Refusal(Code.TOO_BIG, f"a body comes in at most {MAX_BODY_CHUNKS} chunks", limit=MAX_BODY_CHUNKS)
        return event


def _check_head(unread: bytes) -> None:
    end = _BLANK_LINE.search(unread)
    head = unread[: end.end()] if end else unread
    if len(head) > MAX_HEADER_BYTES:
        raise HeadTooBig(MAX_HEADER_BYTES, "bytes")
    # The request line and the blank line aren't headers.
    if head.count(b"\n") > MAX_HEADER_LINES + 2:
        raise HeadTooBig(MAX_HEADER_LINES, "lines")
    if sum(map(head.count, b",;&")) > MAX_HEADER_ITEMS:
        raise HeadTooBig(MAX_HEADER_ITEMS, "commas, semicolons and ampersands")
