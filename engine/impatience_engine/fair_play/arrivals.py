"""When each move may really have been made, given how long its connection may have held it up."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Final, NamedTuple, TypeAlias

from ..games.notation import Move
from ..moves import parse_move

Span: TypeAlias = tuple[int, int]

LONGEST_UNSEEN_STALL_MS: Final = 4000
"""The server records any silence that is longer."""
TOGETHER_MS: Final = 25
"""Moves that arrive closer than this were sent together."""
STALL_MS: Final = 500
"""A gap this long may have been the connection's doing."""
_STALL_DRAINS_IN_MS: Final = 1000
_SILENCE_DRAINS_IN_MS: Final = 2500
"""Moves held up by a silence may go on arriving for this long after it, since a client must first resume."""


class Arrival(NamedTuple):
    """A move, with times on its seat's clock."""

    move: Move
    ms: int
    earliest_ms: int
    """The move can't have been made before this."""
    follows_a_silence: bool
    may_be_automatic: bool = False
    """Whether it looks like a safe card that the page sent to a foundation by itself."""


def arrivals(moves: Iterable[tuple[int, str]], silences: Iterable[Span]) -> Iterator[Arrival]:
    recorded, stalls, last_ms = _joined(silences), deque[Span](), 0
    for ms, text in moves:
        if ms - last_ms >= STALL_MS:
            stalls.append((max(last_ms, ms - LONGEST_UNSEEN_STALL_MS), ms))
        while stalls and stalls[0][1] + _STALL_DRAINS_IN_MS < ms:
            stalls.popleft()
        while recorded and recorded[0][1] + _SILENCE_DRAINS_IN_MS < ms:
            recorded.popleft()
        earliest_ms, last_ms = stalls[0][0] if stalls else ms, ms
        if follows_a_silence := bool(recorded and recorded[0][0] < ms):
            earliest_ms = min(earliest_ms, recorded[0][0])
        yield Arrival(parse_move(text), ms, earliest_ms, follows_a_silence)


def silent_ms(silences: Iterable[Span], from_ms: int, to_ms: int) -> int:
    """For how much of this span the connection was silent."""
    return sum(max(min(ended, to_ms) - max(began, from_ms), 0) for began, ended in _joined(silences))


def _joined(silences: Iterable[Span]) -> deque[Span]:
    """Merges silences that are so close that the moves held up by the first may not have arrived in between."""
    joined: deque[Span] = deque()
    for began, ended in sorted(silences):
        if joined and began <= joined[-1][1] + _SILENCE_DRAINS_IN_MS:
            joined[-1] = joined[-1][0], max(joined[-1][1], ended)
        else:
            joined.append((began, ended))
    return joined
