"""The organiser's corrections. One that is refused changes nothing."""

from ..errors import EngineError
from .event import Event, Match, MatchStatus, Outcome
from .formats import format_of
from .results import finish, reopen


class CannotCorrect(EngineError):
    """The correction makes no sense for this match. The message says why."""


class Dependent(EngineError):
    """A race has been dealt in a later match, `match_id`, that rests on the result."""

    def __init__(self, match_id: int) -> None:
        super().__init__("a later match depends on this result")
        self.match_id = match_id


def award(event: Event, match_id: int, winner: str) -> None:
    """Give the match to this player, whatever its races said."""
    match = _correctable(event, match_id)
    if winner not in match.players:
        raise CannotCorrect("that player is not in this match")
    # Somebody who has since withdrawn may still have been the rightful winner.
    if winner in event.withdrawn and match.outcome in (None, Outcome.FORFEIT, Outcome.NO_SHOW):
        raise CannotCorrect("that player has withdrawn")
    _refuse_if_depended_on(event, match)
    if match.status is MatchStatus.OVER:
        reopen(event, match)
    finish(event, match, winner, Outcome.AWARDED)
    event.is_over = False  # A second grand final may now be needed. If not, `advance` ends the event again.


def replay(event: Event, match_id: int) -> None:
    """Have the match played again from its first race, once both its players are free."""
    match = _correctable(event, match_id)
    if any(player in event.withdrawn for player in match.players):
        raise CannotCorrect("a player in this match has withdrawn")
    _refuse_if_depended_on(event, match)
    reopen(event, match)
    match.is_replay = True
    event.is_over = False


def _correctable(event: Event, match_id: int) -> Match:
    if not 0 <= match_id < len(event.matches):
        raise CannotCorrect("there is no such match")
    match = event.matches[match_id]
    if format_of(event).traits.has_heats:
        raise CannotCorrect(f"in {format_of(event).noun} a round is placed by its races alone")
    if match.feeders_left:
        raise CannotCorrect("the players of this match are not known yet")
    if None in match.players:
        raise CannotCorrect("this match is a bye")
    if match.is_hidden:
        raise CannotCorrect("this match was dropped before it began")
    return match


def _refuse_if_depended_on(event: Event, match: Match) -> None:
    if dependent := format_of(event).dependent_match(event, match):
        raise Dependent(dependent.id)
