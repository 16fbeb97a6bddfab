"""What time decides in a running race: idleness, a missed first move, and the end. There is no I/O here."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Final, NamedTuple

from impatience_engine import SeatStatus
from impatience_engine.race import (
    IDLE_MS,
    MAX_CREDIT_A_WAIT_MS,
    SeatResult,
    done_at,
    ends_at,
    idle_at,
    is_unfinished,
    places,
)

from ..cluster.outages import BEAT, ServiceRecord
from .faults import SeatFaults
from .seat import SeatRecord

LONGEST_WAIT_FOR_A_NODE: Final = timedelta(seconds=7)
"""How long a decision waits for the moves that may have reached another node in time."""
LOOK_AGAIN_AFTER: Final = timedelta(milliseconds=100)
A_BEAT_LATER: Final = BEAT + timedelta(milliseconds=25)

# The pace at which a racer who was cut off might have caught up, and the head start that they are allowed.
_FASTEST_MS_A_PERCENT: Final = 250
_FASTEST_MS_A_CARD: Final = 500
_PERCENT_IN_DOUBT: Final = 20
_CARDS_IN_DOUBT: Final = 4

_CREDIT_WORTH_FEIGNING_MS: Final = 1000


class Verdict(NamedTuple):
    """How a race ends. One that is aborted names the seats, if any, whose fault that is."""

    is_aborted: bool
    absent: Sequence[SeatRecord] = ()


class _Event(NamedTuple):
    """Something that happens at `ms` on the race's clock, unless these seats turn out to have moved in time."""

    ms: int
    kind: str
    seats: list[SeatRecord]
    moves_count_until_ms: int


class RunningRace:
    def __init__(
        self,
        seats: list[SeatRecord],
        service: ServiceRecord,
        *,
        started_at: datetime,
        now: datetime,
        time_limit_ms: int,
        first_move_within_ms: int,
        is_rated: bool,
        is_played_apart: bool = False,
        done_elsewhere_ms: int | None = None,
    ) -> None:
        self._done_elsewhere_ms = done_elsewhere_ms
        self._seats, self._service = seats, service
        self._started_at, self._now = started_at, now
        self._time_limit_ms, self._is_rated, self._is_played_apart = time_limit_ms, is_rated, is_played_apart
        self._first_move_within_ms = first_move_within_ms

    def advance(self) -> Verdict | None:
        """Do to the seats all that is due. Returns a verdict if the race has ended."""
        while True:
            event = self._next_event()
            # Nobody is kept waiting for a ghost.
            now_ms = self.ms_at(self._now) if self._racing() else math.inf
            if any(seat.play_ghost_until(min(event.ms, now_ms)) for seat in self._seats):
                continue
            if not self._is_certain(event):
                return None
            if event.kind == "idle":
                event.seats[0].end_play(SeatStatus.STOPPED, event.ms)
            elif event.kind == "dodge":
                return Verdict(is_aborted=True, absent=self._dodgers_by(event.ms))
            else:
                return self._finish(event.ms)

    def next_deadline(self) -> datetime:
        soonest = self._now + LOOK_AGAIN_AFTER
        if not self._racing():
            return soonest
        ghost_moves = [self._at(ms) for seat in self._seats if (ms := seat.next_ghost_move_ms()) is not None]
        return max(min([self._at(self._next_event().moves_count_until_ms) + A_BEAT_LATER, *ghost_moves]), soonest)

    def idle_at_ms(self, seat: SeatRecord) -> int | None:
        """When, on the race's clock, the seat is stopped unless it moves."""
        if seat.ghost and seat.ghost.is_rival:
            # Its player raced alone, and was free to think for any time.
            return None
        ms = idle_at(seat, self._seats, self._done_elsewhere_ms)
        return None if ms is None else self._put_off(seat, ms - IDLE_MS, IDLE_MS)

    def silences_of(self, seat: SeatRecord) -> list[tuple[int, int]]:
        """The spans on the seat's clock in which its moves couldn't arrive, whether the fault was ours or not."""
        theirs = [(from_ms, self._time_limit_ms if to_ms is None else to_ms) for from_ms, to_ms in seat.silences]
        # The seat's credit at the time isn't known, so these reach back by all of it.
        ours = [(self.ms_at(each.began) - seat.credit_ms, self.ms_at(each.ended)) for each in self._faults(seat).faults]
        return sorted(theirs + ours)

    def rests_on_unproved_credit(self, seat: SeatRecord) -> bool:
        """Whether lag credit that nothing vouches for gave the seat its place, or a time that others will race."""
        if not seat.is_distance_unproved or seat.credit_ms < _CREDIT_WORTH_FEIGNING_MS:
            return False
        return len(self._seats) == 1 or any(
            other is not seat and other.peak == seat.peak and 0 <= other.time_ms - seat.time_ms <= seat.credit_ms
            for other in self._seats
        )

    def peak_held_up_since_ms(self, seat: SeatRecord) -> int | None:
        """The earliest, on the seat's clock, that it might have reached its peak if a fault of ours held that up."""
        if not seat.peak:
            return None
        reached_ms = seat.time_ms + seat.credit_ms
        held_up_ms = reached_ms - self.ms_at(self._faults(seat).held_up_since(self._at(reached_ms)))
        lost_ms = max(held_up_ms, self._ms_lost_alone(seat, reached_ms))
        return seat.time_ms - lost_ms if lost_ms else None

    def _ms_lost_alone(self, seat: SeatRecord, until_ms: int) -> int:
        """Where players race at different times, even an outage of the whole service holds up only one."""
        if not self._is_played_apart:
            return 0
        return self._faults(seat).time_lost(self._started_at, self._at(until_ms)) // timedelta(milliseconds=1)

    def ms_at(self, moment: datetime) -> int:
        return (moment - self._started_at) // timedelta(milliseconds=1)

    def _at(self, ms: int) -> datetime:
        return self._started_at + timedelta(milliseconds=ms)

    def _faults(self, seat: SeatRecord) -> SeatFaults:
        return SeatFaults(seat, self._service, self._now)

    def _put_off(self, seat: SeatRecord, since_ms: int, allowed_ms: int) -> int:
        return self.ms_at(self._faults(seat).put_off(self._at(since_ms + allowed_ms), self._at(since_ms)))

    def _racing(self) -> list[SeatRecord]:
        return [seat for seat in self._seats if seat.done_ms is None and not seat.ghost]

    def _first_move_deadlines(self) -> list[tuple[int, SeatRecord]]:
        """Nobody may have a race called off once they could have learned that they were losing it."""
        if not self._is_rated or self._is_played_apart or any(map(_may_have_shown_the_lead, self._seats)):
            return []
        return [(self._put_off(seat, 0, self._first_move_within_ms), seat) for seat in self._seats if seat.n == 0]

    def _dodgers_by(self, ms: int) -> list[SeatRecord]:
        return [seat for due_ms, seat in self._first_move_deadlines() if due_ms <= ms]

    def _next_event(self) -> _Event:
        end_ms = counts_until_ms = ends_at(self._seats, self._time_limit_ms)
        if any(seat.status is SeatStatus.CLEARED for seat in self._seats):
            # The last seat's next move may earn credit that puts it before the clear.
            counts_until_ms = min(end_ms + MAX_CREDIT_A_WAIT_MS, self._time_limit_ms)
        events = [_Event(end_ms, "end", self._racing(), counts_until_ms)]
        events += [_Event(ms, "dodge", [seat], ms) for ms, seat in self._first_move_deadlines()]
        events += [_Event(ms, "idle", [seat], ms) for seat in self._seats if (ms := self.idle_at_ms(seat)) is not None]
        return min(events, key=lambda event: event.ms)

    def _is_certain(self, event: _Event) -> bool:
        """Whether the event's time has come, and no move that could prevent it is still on its way to the database."""
        until = self._at(event.moves_count_until_ms)
        for seat in self._seats:
            if self._faults(seat).has_left_a_quiet_node(self._at(done_at(seat) or event.moves_count_until_ms)):
                return False
        if event.kind == "end" and self._awaits_a_lost_clear():
            return False
        if self._now >= until + LONGEST_WAIT_FOR_A_NODE:
            return True
        if event.kind == "end" and any(map(self._is_peak_in_doubt, self._seats)):
            return False
        if not self._racing():
            return True
        return self._now >= until and all(self._faults(seat).has_all_stored(until) for seat in event.seats)

    def _is_peak_in_doubt(self, seat: SeatRecord) -> bool:
        return bool(seat.peak) and self._faults(seat).is_in_doubt(self._at(seat.time_ms + seat.credit_ms))

    def _awaits_a_lost_clear(self) -> bool:
        """A close rival is waited for until they could have been back, or staying away would get them an abort."""
        cleared = [seat for seat in self._seats if seat.status is SeatStatus.CLEARED]
        if not cleared or self.ms_at(self._now) >= self._time_limit_ms:
            return False
        return any(self._may_have_lost_a_winning_move(seat, cleared, self._time_limit_ms) for seat in self._racing())

    def _finish(self, end_ms: int) -> Verdict:
        cut_short = self._racing()
        for seat in self._seats:
            if seat.ghost and seat.ghost.status is SeatStatus.RESIGNED:
                # A run that resigned stays resigned, however soon the race against it ends.
                seat.play_ghost_until(math.inf)
            elif is_unfinished(seat, end_ms):
                seat.end_play(SeatStatus.UNFINISHED, end_ms)
        earned = places([SeatResult(seat.status, seat.peak, seat.time_ms) for seat in self._seats])
        for seat, place in zip(self._seats, earned, strict=True):
            ahead = [
                other
                for other, theirs in zip(self._seats, earned, strict=True)
                if theirs <= place and other is not seat
            ]
            if self._reached_its_peak_in_a_fault(seat, ahead) or (
                seat in cut_short and self._was_cut_short_in_a_fault(seat, ahead, end_ms)
            ):
                return Verdict(is_aborted=True)
        for seat, place in zip(self._seats, earned, strict=True):
            seat.place = place
        return Verdict(is_aborted=False)

    def _reached_its_peak_in_a_fault(self, seat: SeatRecord, ahead: list[SeatRecord]) -> bool:
        """Whether the seat lost on time by a move that a fault of ours may have held up for longer than it lost by."""
        if seat.ghost:
            # The race may have ended before the ghost came to that move.
            peak, since_ms = max((step.foundation for step in seat.ghost.steps), default=0), seat.ghost.held_up_ms
        else:
            peak, since_ms = seat.peak, self.peak_held_up_since_ms(seat)
        if since_ms is None or seat.status is SeatStatus.RESIGNED:
            return False
        return any(other.peak == peak and since_ms <= other.time_ms for other in ahead)

    def _was_cut_short_in_a_fault(self, seat: SeatRecord, ahead: list[SeatRecord], end_ms: int) -> bool:
        """Whether the race ended in a fault of ours that may have kept this seat from winning."""
        lost_ms = self._ms_lost_alone(seat, end_ms) if ahead or len(self._seats) == 1 else 0
        might_have_cleared = lost_ms > (100 - (seat.percent or 0)) * _FASTEST_MS_A_PERCENT
        return might_have_cleared or self._may_have_lost_a_winning_move(seat, ahead, end_ms)

    def _may_have_lost_a_winning_move(self, seat: SeatRecord, ahead: list[SeatRecord], end_ms: int) -> bool:
        """Whether a fault still holds moves of this seat's, which may have beaten those ahead of it."""
        needed_ms = (100 - _PERCENT_IN_DOUBT - (seat.percent or 0)) * _FASTEST_MS_A_PERCENT
        limit, faults = self._at(self._time_limit_ms), self._faults(seat)
        if cleared := [other for other in ahead if other.status is SeatStatus.CLEARED]:
            rival = max(cleared, key=lambda other: other.time_ms)
            deadline_ms = rival.time_ms + seat.credit_ms
        elif end_ms == self._time_limit_ms and (ahead or len(self._seats) == 1):
            cards_behind = min((other.peak for other in ahead), default=0) - seat.peak
            deadline_ms, needed_ms = end_ms, min(needed_ms, (cards_behind - _CARDS_IN_DOUBT) * _FASTEST_MS_A_CARD)
        else:
            return False
        # Once a fault is over, within the time limit, whatever it lost has been sent again or could have been.
        return any(
            span.ended > min(faults.stored_until, limit) and deadline_ms - self.ms_at(span.began) >= max(needed_ms, 0)
            for span in faults.cut_offs
        )


def _may_have_shown_the_lead(seat: SeatRecord) -> bool:
    """Anyone can read a seat's bar. A second move may have taken back what the first showed."""
    return bool(seat.peak or seat.percent or seat.n > 1) or seat.status is SeatStatus.RESIGNED
