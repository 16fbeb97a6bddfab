"""Which of our faults a seat has suffered.

Our fault begins when the racer's node last stored a move, and ends when the racer is back or could have been. Its time
counts towards no deadline but the time limit. It calls a race off only if it covers the move or the ending that
decided the race, and the racer might have made up the difference in the time that it took.
"""

from datetime import datetime, timedelta
from operator import attrgetter
from typing import Final

from impatience_engine import SeatStatus

from ..cluster.outages import (
    SHORTEST,
    SHORTEST_FAULT,
    TIME_TO_GO_ELSEWHERE,
    TIME_TO_RECONNECT,
    Fault,
    ServiceRecord,
    put_off,
)
from .seat import SeatRecord

_TIME_TO_RESEND: Final = timedelta(seconds=1)
_TIME_TO_SEAT: Final = timedelta(seconds=1)


class SeatFaults:
    def __init__(self, seat: SeatRecord, service: ServiceRecord, now: datetime) -> None:
        self._seat, self._service, self._now = seat, service, now
        self._outages = service.outages_by(now)
        if seat.status is SeatStatus.WAITING:
            # A player who has been called to a race may have been trying any node.
            self._node_ids = [*(service.stored_until | service.faults)]
            self.faults = [fault for each in self._node_ids for fault in service.faults_by(now, each)]
        else:
            self._node_ids = [seat.node_id] if seat.node_id else []
            nodes = seat.former_nodes | dict.fromkeys(self._node_ids)
            self.faults = [fault for each, left_at in nodes.items() for fault in self._suffered_on(each, left_at)]
        for began, ended in self._outages:
            # An outage is dated from a check-in, and the node's own last beat is more exact.
            beats = (fault.began for fault in self.faults if began <= fault.began < began + SHORTEST)
            self.faults.append(Fault(min(beats, default=began), ended))
        self.faults.sort(key=attrgetter("began"))

    def _suffered_on(self, node_id: str, left_at: datetime | None) -> list[Fault]:
        service, suffered = self._service, []
        faults = service.faults_by(self._now, node_id)
        for fault in faults:
            ended = fault.ended
            if node_id not in service.stored_until and fault is max(faults, key=attrgetter("began")):
                # The racer must connect anew, and may be sent to any other failing node again and again.
                ended = service.all_well_at(self._now, ended)
            ended = min(ended, put_off(fault.began + TIME_TO_GO_ELSEWHERE, self._outages, fault.began))
            if left_at is None or not self._was_back_by(left_at, ended):
                suffered.append(Fault(fault.began, ended, fault.is_lossy))
            elif left_at > fault.began:
                # Whatever the node still held is lost once the racer has a newer connection.
                suffered.append(Fault(fault.began, left_at + _TIME_TO_RESEND))
        return suffered

    def _was_back_by(self, left_at: datetime, moment: datetime) -> bool:
        """The time that it takes to seat a racer is ours. Until that is done, `left_at` lies in the future."""
        return left_at - (TIME_TO_RECONNECT if left_at > self._now else _TIME_TO_SEAT) <= moment

    @property
    def cut_offs(self) -> list[Fault]:
        """The spans in which moves were lost or late. Each runs on through any fault that holds up the resending."""
        spans: list[Fault] = []
        for fault in self.faults:
            if spans and fault.began <= spans[-1].ended:
                ended = fault.ended if fault.is_lossy else fault.ended + _TIME_TO_RESEND
                spans[-1] = Fault(spans[-1].began, max(spans[-1].ended, ended))
            elif fault.is_lossy:
                spans.append(fault)
        return spans

    def put_off(self, deadline: datetime, counted_from: datetime | None = None) -> datetime:
        """One of the seat's deadlines, once the time that it has lost so far is given back."""
        return put_off(deadline, [(fault.began, min(fault.ended, self._now)) for fault in self.faults], counted_from)

    def time_lost(self, began: datetime, ended: datetime) -> timedelta:
        overlaps = (min(span.ended, ended) - max(span.began, began) for span in self.cut_offs)
        return sum((max(overlap, timedelta()) for overlap in overlaps), timedelta())

    def held_up_since(self, arrived_at: datetime) -> datetime:
        """The earliest that a move may have been made. One stored just after a node's last beat wasn't held up."""
        for span in self.cut_offs:
            if (
                max(span.began, min(span.began + SHORTEST_FAULT, span.ended - _TIME_TO_RESEND))
                <= arrived_at
                <= span.ended
            ):
                return span.began
        return arrived_at

    def is_in_doubt(self, arrived_at: datetime) -> bool:
        """Whether a move seems held up, on a silent node that may yet say that it kept the time of every move."""
        is_silent = any(self._service.is_silent(self._now, node_id) for node_id in self._node_ids)
        return is_silent and self.held_up_since(arrived_at) < arrived_at

    def has_left_a_quiet_node(self, until: datetime) -> bool:
        """Whether it is too soon to tell if a node that the racer has left was failing by then."""
        service = self._service
        return any(
            not service.is_silent(self._now, node_id) and service.stored_until[node_id] < min(until, left_at)
            for node_id, left_at in self._seat.former_nodes.items()
            if node_id in service.stored_until and node_id not in self._node_ids
        )

    def has_all_stored(self, until: datetime) -> bool:
        """Whether everything that the racer did by then is stored, with whatever a fault made them send again."""
        return max([until, *(span.ended for span in self.cut_offs if span.began <= until)]) <= self.stored_until

    @property
    def stored_until(self) -> datetime:
        """The time before which every move that reached the racer's present node is stored."""
        return min([self._now, *(self._service.stored_until.get(each, self._now) for each in self._node_ids)])
