"""When a race ends, and who is placed where. Times are milliseconds on the race's clock."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Final, NamedTuple, Protocol

MAX_SEATS: Final = 8
MAX_TIME_LIMIT_S: Final = 3600
IDLE_MS: Final = 90_000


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


class Standing(NamedTuple):
    status: SeatStatus
    peak: int
    time_ms: int


def idle_at(seat: TimedSeat, seats: Sequence[TimedSeat]) -> int | None:
    """When this seat will have stopped unless it moves; None if it is done, or nobody is."""
    done = [other.done_ms for other in seats if other.done_ms is not None]
    if seat.done_ms is not None or not done:
        return None
    return max(min(done), seat.last_move_ms) + IDLE_MS


def ends_at(seats: Sequence[TimedSeat], time_limit_ms: int) -> int:
    """When the race ends, unless another seat is done before then."""
    done = sorted((seat.done_ms, seat.status) for seat in seats if seat.done_ms is not None)
    all_but_one = done[: len(seats) - 1]
    if 0 < len(all_but_one) == len(seats) - 1 and all(status is not SeatStatus.STOPPED for _, status in all_but_one):
        return all_but_one[-1][0]
    return done[-1][0] if len(done) == len(seats) else time_limit_ms


def is_unfinished(seat: TimedSeat, end_ms: int) -> bool:
    """Whether the seat was still playing at the end. Giving up after the end counts for nothing."""
    return seat.done_ms is None or (seat.done_ms > end_ms and seat.status is not SeatStatus.CLEARED)


def places(standings: Sequence[Standing]) -> list[int]:
    """Each seat's place, from 1. Equal seats share one."""
    keys = [(1, 0, 0) if status is SeatStatus.RESIGNED else (0, -peak, time_ms) for status, peak, time_ms in standings]
    return [1 + sum(other < key for other in keys) for key in keys]
