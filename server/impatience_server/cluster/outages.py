"""Time in which the service, or one node, was down. It counts against no player."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from operator import attrgetter
from typing import Final, TypeAlias

from msgspec import Struct

Outage: TypeAlias = tuple[datetime, datetime]

SHORTEST: Final = timedelta(seconds=5)
"""A shorter gap in the whole service can't be told from a late check-in."""
LONG: Final = timedelta(seconds=10)
"""After an outage this long, players who were ready may have left."""
BEAT: Final = timedelta(milliseconds=200)
"""How often a node with racers says how far it has stored."""
REST: Final = timedelta(seconds=2.5)
"""How much longer a node with none waits between beats. Two beats must come well within `SHORTEST`."""
POLL_S: Final = 2
"""How late news from another node can be when the bus loses it."""
FAULTS_KEPT: Final = timedelta(days=31)
SHORTEST_FAULT: Final = timedelta(seconds=1)
"""A node that has said nothing for this long can't store."""
TIME_TO_RECONNECT: Final = timedelta(seconds=5)
"""A fault that cost racers their connections lasts this much longer, for those who haven't yet come back."""
TIME_TO_GO_ELSEWHERE: Final = timedelta(seconds=20)
"""Enough to give up on a silent node, to try it once more, and to reach one that works."""


class Fault(Struct, frozen=True, array_like=True):
    """A span in which moves couldn't be stored. In a lossy one they may also have been lost, or given a late time."""

    began: datetime
    ended: datetime
    is_lossy: bool = True


class ServiceRecord(Struct, frozen=True):
    """How the service has fared since some moment, such as the making of a race."""

    alive_at: datetime | None = None
    """When any node last checked in."""
    outages: list[Outage] = []
    faults: dict[str, list[Fault]] = {}
    """By node, including the nodes that are gone."""
    stored_until: dict[str, datetime] = {}
    """For each living node, the time before which it has stored every move that reached it."""
    resting: frozenset[str] = frozenset()
    """The living nodes that have no racer, and so beat seldom."""

    def outages_by(self, now: datetime) -> list[Outage]:
        """The outages of the whole service, with the one that is going on."""
        if self.alive_at and now - self.alive_at >= SHORTEST:
            return [*self.outages, (self.alive_at, now)]
        return self.outages

    def silence_allowed(self, node_id: str) -> timedelta:
        """A node that was resting at its last beat may have been given a racer since."""
        return SHORTEST_FAULT + REST * (node_id in self.resting)

    def is_silent(self, now: datetime, node_id: str) -> bool:
        return now - self.stored_until.get(node_id, now) >= self.silence_allowed(node_id)

    def faults_by(self, now: datetime, node_id: str) -> list[Fault]:
        """A node's faults, with the one that is going on, which counts as lossy until the node says otherwise."""
        recorded = self.faults.get(node_id, [])
        return [*recorded, Fault(self.stored_until[node_id], now + BEAT)] if self.is_silent(now, node_id) else recorded

    def all_well_at(self, now: datetime, moment: datetime) -> datetime:
        """The first time, from this moment on, at which no node was failing."""
        faults = (fault for each in self.stored_until | self.faults for fault in self.faults_by(now, each))
        for fault in sorted(faults, key=attrgetter("began")):
            if fault.began <= moment:
                moment = max(moment, fault.ended)
        return moment


def put_off(deadline: datetime, outages: Iterable[Outage], counted_from: datetime | None = None) -> datetime:
    """The deadline, once the time lost to these outages is given back. Time in which several overlap counts once."""
    for began, ended in sorted(outages):
        if began < deadline:
            deadline += max(ended - max(began, counted_from or began), timedelta())
            counted_from = max(ended, counted_from or ended)
    return deadline


def fell_in_a_long_outage(moment: datetime, outages: Sequence[Outage]) -> bool:
    return any(began <= moment <= ended and ended - began >= LONG for began, ended in outages)
