"""Time in which the service was down, which counts against no player."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Final, TypeAlias

Outage: TypeAlias = tuple[datetime, datetime]

SHORTEST: Final = timedelta(seconds=5)
"""A shorter gap can't be told from a late heartbeat."""
ABORTS_FROM: Final = timedelta(seconds=10)


def put_off(deadline: datetime, outages: Sequence[Outage], counted_from: datetime | None = None) -> datetime:
    """The deadline, once the time lost to these outages is given back. They are in order."""
    for began, ended in outages:
        if began < deadline:
            deadline += max(ended - max(began, counted_from or began), timedelta())
    return deadline


def fell_in_a_long_one(moment: datetime, outages: Sequence[Outage]) -> bool:
    return any(began <= moment <= ended and ended - began >= ABORTS_FROM for began, ended in outages)
