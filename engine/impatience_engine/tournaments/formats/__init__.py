"""The registry of formats. `base.Format` is the interface that each of them fills in."""

from typing import Final

from ..event import Event
from .arena import Arena
from .base import Format, Traits
from .double import DoubleElimination
from .round_robin import RoundRobin
from .single import SingleElimination
from .swiss import Swiss
from .time_trial import TimeTrial

__all__ = ["FORMATS", "Format", "Traits", "format_of"]

# The organiser's form offers them in this order.
_ALL: Final = (
    SingleElimination(),
    DoubleElimination(),
    RoundRobin(),
    Swiss(),
    Arena(),
    TimeTrial(),
)
FORMATS: Final[dict[str, Format]] = {each.name: each for each in _ALL}


def format_of(event: Event) -> Format:
    return FORMATS[event.rules.format]
