"""What each race means in a heat: a round in which everyone races one deal, each in a match and a race of their own."""

from ..race import SeatResult
from .attendance import turned_up
from .event import Event, Heat, MatchStatus, Outcome
from .results import finish


def run_ended(event: Event, match_id: int, run: SeatResult) -> None:
    """The run gets its place and its points when the whole heat is over."""
    match = event.matches[match_id]
    match.run = run
    turned_up(event, [match.runner])
    finish(event, match, None, Outcome.PLAYED)


def run_missed(event: Event, match_id: int) -> None:
    finish(event, event.matches[match_id], None, Outcome.NO_SHOW)


def replay_heat(event: Event) -> None:
    """Forget the present heat's runs, and call everyone again, even those who missed it."""
    assert event.heat
    for match in event.runs():
        event.mark_changed(match)
        was_counted = match.outcome is not None and match.run is None
        match.status, match.outcome, match.live_race, match.run = MatchStatus.PENDING, None, None, None
        match.is_dealt = match.is_walkover = False
        event.tallies[match.runner].losses -= was_counted
    event.heat = Heat(event.heat.first_match)
