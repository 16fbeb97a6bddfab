"""Starting an event, and doing all that follows from what has happened in it."""

from .event import BadField, Event, Match, MatchStatus, Outcome, Rules, Tally
from .formats import FORMATS, format_of
from .pairing import PairingField
from .results import finish, forfeit


def start(rules: Rules, entrants: list[str]) -> Event:
    """A new event for these entrants, given best seed first."""
    event_format = FORMATS[rules.format]
    fewest, most = event_format.traits.min_entrants, event_format.traits.max_entrants
    if not fewest <= len(entrants) <= most:
        raise BadField(f"this format takes {fewest} to {most} entrants, not {len(entrants)}")
    if len(set(entrants)) < len(entrants):
        raise BadField("somebody is entered twice")
    event = Event(rules, list(entrants), tallies={player: Tally() for player in entrants})
    event_format.draw(event)
    return event


def advance(event: Event, is_paused: bool = False) -> list[Match]:
    """Settle byes and walkovers, let the format pair, end the event, and return the matches that need a race now."""
    if event.is_over:
        return []
    _settle_walkovers(event)
    format_of(event).update(event, is_paused)
    event.is_over = not is_paused and is_played_out(event)
    return _due(event.unfinished())


def is_played_out(event: Event) -> bool:
    """Whether nothing is left to play. Such an event is over, unless it is paused."""
    return not event.unfinished() and not format_of(event).will_pair_more(event)


def pairing_wanted(event: Event) -> PairingField | None:
    """The field to give `pair_by_points`, if a round is waiting to be paired."""
    return None if event.is_over else format_of(event).pairing_wanted(event)


def add_round(event: Event, pairs: list[tuple[str, str | None]]) -> None:
    """Begin the round that `pair_by_points` gave. With no pairs, the rounds already played are all there will be."""
    paired = event.rounds_paired
    if not pairs:
        event.rounds = paired
    for first, second in pairs:
        event.add_match(paired + 1, first, second)


def _settle_walkovers(event: Event) -> None:
    withdrawn, has_byes = set(event.withdrawn), not format_of(event).traits.has_heats
    for match in event.unfinished():
        if match.feeders_left:
            continue
        if has_byes and None in match.players:
            finish(event, match, match.opponent(None), Outcome.BYE)
            match.is_walkover = True
        elif not withdrawn.isdisjoint(match.players):
            forfeit(event, match, withdrawn)
            match.is_walkover = True


def _due(unfinished: list[Match]) -> list[Match]:
    """The matches with no live race that come first for both their players. One that is under way goes first."""
    due = []
    engaged: set[str | None] = set()
    for match in sorted(unfinished, key=lambda match: (match.live_race is None, match.status is MatchStatus.PENDING)):
        if match.feeders_left:
            continue
        if match.live_race is None and match.window is None and engaged.isdisjoint(match.players):
            due.append(match)
        engaged.update(filter(None, match.players))
    return due
