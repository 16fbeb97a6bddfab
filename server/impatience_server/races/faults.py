"""Which of our faults a seat has suffered."""

from datetime import datetime, timedelta
from operator import attrgetter
from typing import Final

from impatience_engine import SeatStatus

from ..cluster.outages import SHORTEST_FAULT, Fault, ServiceRecord, put_off
from .seat import SeatRecord

_TIME_TO_RESEND: Final = timedelta(seconds=1)
"""A racer who has reconnected needs a moment to send the moves that were lost."""
_BEGAN: Final = attrgetter("began")


class SeatFaults:
    def __init__(self, seat: SeatRecord, service: ServiceRecord, now: datetime) -> None:
        self._seat, self._service, self._now = seat, service, now
        self._nodes: dict[str, datetime | None] = dict(seat.former_nodes)
        """The nodes that the racer has depended on, and until when."""
        if seat.node_id:
            self._nodes[seat.node_id] = None
        if seat.status is SeatStatus.WAITING:
            # A player who has been called to a race may have been trying any node.
            self._nodes = dict.fromkeys([*service.stored_until, *service.faults])

    @property
    def faults(self) -> list[Fault]:
        return [*(Fault(began, ended) for began, ended in self._service.outages_by(self._now)), *self._of_nodes]

    @property
    def _of_nodes(self) -> list[Fault]:
        faults = []
        for node_id, left_at in self._nodes.items():
            of_node = self._service.faults_by(self._now, node_id)
            # A racer whose node is gone sends the lost moves again whenever they come back, however late.
            last = None if node_id in self._service.stored_until else max(of_node, key=_BEGAN, default=None)
            for fault in of_node:
                if left_at is None or (fault.ended < left_at and fault is not last):
                    faults.append(fault)
                elif fault.began < left_at:
                    # Whatever the node still held is lost once the racer has a newer connection.
                    faults.append(Fault(fault.began, left_at + _TIME_TO_RESEND))
        return faults

    @property
    def is_cut_off(self) -> bool:
        """Whether the racer's node has failed, and they haven't reached another."""
        node_id = self._seat.node_id
        if node_id is None or node_id not in self._service.stored_until:
            return node_id is not None
        return any(fault.is_lossy and fault.ended > self._now for fault in self._service.faults_by(self._now, node_id))

    def put_off(self, deadline: datetime, counted_from: datetime | None = None) -> datetime:
        """One of the seat's deadlines, once the time that it has lost so far is given back."""
        return put_off(deadline, [(fault.began, min(fault.ended, self._now)) for fault in self.faults], counted_from)

    def time_lost(self, began: datetime, ended: datetime) -> timedelta:
        """For how much of this span the racer couldn't play."""
        lost = timedelta()
        for fault in sorted(_lossy(self.faults), key=_BEGAN):
            if (until := min(fault.ended, ended)) > (since := max(fault.began, began)):
                lost, began = lost + (until - since), until
        return lost

    def lossy_fault_at(self, moment: datetime) -> Fault | None:
        return _lossy_at(moment, self.faults)

    def node_failure_between(self, earliest: datetime, latest: datetime) -> Fault | None:
        """This leaves out the service's outages, which are dated from a check-in up to seconds before they began."""
        during = (fault for fault in _lossy(self._of_nodes) if fault.began <= latest and earliest <= fault.ended)
        return min(during, key=_BEGAN, default=None)

    def fault_that_held_up(self, arrived_at: datetime) -> Fault | None:
        """A fault is dated from the node's last beat. A move stored just after it was neither read late nor resent."""
        fault = _lossy_at(arrived_at, self._of_nodes)
        is_late = fault and arrived_at >= min(fault.began + SHORTEST_FAULT, fault.ended - _TIME_TO_RESEND)
        return fault if is_late else None

    def has_left_a_quiet_node(self, until: datetime) -> bool:
        """Whether it is too soon to tell if a node that the racer has left was failing by then."""
        return any(
            self._now - SHORTEST_FAULT < self._service.stored_until[node_id] < min(until, left_at)
            for node_id, left_at in self._nodes.items()
            if left_at and node_id in self._service.stored_until
        )

    def has_all_stored(self, until: datetime) -> bool:
        """Whether everything that the racer did by then is stored, with whatever a fault made them send again."""
        until = max([until, *(fault.ended for fault in _lossy(self.faults) if fault.began <= until)])
        return until <= self._now and all(
            self._service.stored_until.get(node_id, until) >= until
            for node_id, left_at in self._nodes.items()
            if left_at is None
        )


def _lossy(faults: list[Fault]) -> list[Fault]:
    """The lossy faults. Each runs on through any fault that follows without a break, as that holds up the resending."""
    lossy = []
    for first in faults:
        if first.is_lossy:
            ended = first.ended
            for fault in sorted(faults, key=_BEGAN):
                if fault.began <= ended < fault.ended:
                    ended = fault.ended if fault.is_lossy else fault.ended + _TIME_TO_RESEND
            lossy.append(Fault(first.began, ended))
    return lossy


def _lossy_at(moment: datetime, faults: list[Fault]) -> Fault | None:
    return min((fault for fault in _lossy(faults) if fault.began <= moment <= fault.ended), key=_BEGAN, default=None)
