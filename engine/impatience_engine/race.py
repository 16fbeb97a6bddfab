"""When a race ends, and who is placed where.

Times are in milliseconds. A seat's own times are on its clock, which is the race's less its lag credit. The times
that these functions return are on the race's clock.
"""

from bisect import bisect_left
from collections.abc import Sequence
from enum import StrEnum
from typing import Final, NamedTuple, Protocol

MAX_SEATS: Final = 8
MAX_TIME_LIMIT_S: Final = 3600
IDLE_MS: Final = 90_000
MAX_CREDIT_A_WAIT_MS: Final = 300
QUICKEST_REACTION_MS: Final = 150


class SeatStatus(StrEnum):
    WAITING = "waiting"
    READY = "ready"
    PLAYING = "playing"
    CLEARED = "cleared"
    STOPPED = "stopped"
    RESIGNED = "resigned"
    UNFINISHED = "unfinished"


class TimedSeat(Protocol):
    status: SeatStatus
    last_move_ms: int
    done_ms: int | None
    credit_ms: int


class SeatResult(NamedTuple):
    status: SeatStatus
    peak: int
    time_ms: int


def credit_for_wait(round_trip_ms: int, since_wait_ms: int) -> int:
    """The lag credit of a move that arrived so long after the deal, or after a move that showed a new card."""
    return max(min(round_trip_ms, MAX_CREDIT_A_WAIT_MS, since_wait_ms - QUICKEST_REACTION_MS), 0)


def done_at(seat: TimedSeat) -> int | None:
    return None if seat.done_ms is None else seat.done_ms + seat.credit_ms


def idle_at(seat: TimedSeat, seats: Sequence[TimedSeat], done_elsewhere_ms: int | None = None) -> int | None:
    """When this seat will have stopped unless it moves; None if it is done, or nobody is, here or in its heat."""
    done = [ms for ms in (*map(done_at, seats), done_elsewhere_ms) if ms is not None]
    if seat.done_ms is not None or not done:
        return None
    return max(min(done), seat.last_move_ms + seat.credit_ms) + IDLE_MS


def ends_at(seats: Sequence[TimedSeat], time_limit_ms: int) -> int:
    """When the race ends, unless a seat that is still playing is done before then, or earns more credit."""
    *others, last = sorted(seats, key=lambda seat: (seat.done_ms is None, done_at(seat) or 0))
    last_done_at = time_limit_ms if (ms := done_at(last)) is None else ms
    if not others or any(seat.status not in (SeatStatus.CLEARED, SeatStatus.RESIGNED) for seat in others):
        return last_done_at
    # The last seat plays on until its own clock reaches the time of each clear.
    clears = [(seat.done_ms or 0) + last.credit_ms for seat in others if seat.status is SeatStatus.CLEARED]
    return min(max([done_at(others[-1]) or 0, *clears]), last_done_at)


def is_unfinished(seat: TimedSeat, end_ms: int) -> bool:
    """Whether the seat was still playing at the end. Giving up after the end counts for nothing."""
    ms = done_at(seat)
    return ms is None or (ms > end_ms and seat.status is not SeatStatus.CLEARED)


def places(standings: Sequence[SeatResult]) -> list[int]:
    """Each seat's place, from 1. Equal seats share one."""
    keys = [(1, 0, 0) if status is SeatStatus.RESIGNED else (0, -peak, time_ms) for status, peak, time_ms in standings]
    in_order = sorted(keys)
    return [1 + bisect_left(in_order, key) for key in keys]
