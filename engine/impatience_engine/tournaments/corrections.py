"""The organiser's corrections. One that is refused changes nothing."""

from ..errors import EngineError
from .event import Event, Format, Match, MatchStatus, Outcome
from .results import finish, first_begun_after, reopen


class CannotCorrect(EngineError):
    """The correction makes no sense for this match. The message says why."""


class Dependent(EngineError):
    """A later match, `match_id`, rests on the result."""

    def __init__(self, match_id: int) -> None:
        super().__init__("a later match depends on this result")
        self.match_id = match_id


def award(event: Event, match_id: int, winner: str) -> None:
    """Give the match to this player, whatever its races said."""
    match = _correctable(event, match_id)
    if winner not in match.players:
        raise CannotCorrect("that player is not in this match")
    if winner in event.withdrawn:
        raise CannotCorrect("that player has withdrawn")
    _refuse_if_depended_on(event, match)
    if match.status is MatchStatus.OVER:
        reopen(event, match)
    finish(event, match, winner, Outcome.AWARDED)
    event.is_over = False  # a second grand final may now be needed; `advance` ends it again if not


def replay(event: Event, match_id: int) -> None:
    """Have the match played again from its first race."""
    match = _correctable(event, match_id)
    if any(player in event.withdrawn for player in match.players):
        raise CannotCorrect("a player in this match has withdrawn")
    _refuse_if_depended_on(event, match)
    if match.status is MatchStatus.OVER and _has_busy_player(event, match):
        raise CannotCorrect("a player is in another match, and can't be in two races at once")
    reopen(event, match)
    event.is_over = False


def _correctable(event: Event, match_id: int) -> Match:
    if not 0 <= match_id < len(event.matches):
        raise CannotCorrect("there is no such match")
    match = event.matches[match_id]
    if match.feeders_left:
        raise CannotCorrect("the players of this match are not known yet")
    if None in match.players:
        raise CannotCorrect("this match is a bye")
    if match.is_hidden:
        raise CannotCorrect("this match was dropped before it began")
    return match


def _refuse_if_depended_on(event: Event, match: Match) -> None:
    if event.rules.format is Format.SWISS:
        dependent = next((later for later in event.matches if later.round > match.round), None)
    else:
        dependent = first_begun_after(event, match) if match.status is MatchStatus.OVER else None
    if dependent:
        raise Dependent(dependent.id)


def _has_busy_player(event: Event, match: Match) -> bool:
    # A pending match in a schedule can wait its turn, but an arena's is about to start.
    is_arena = event.rules.format is Format.ARENA
    return any(
        (is_arena or other.status is MatchStatus.RUNNING) and not set(match.players).isdisjoint(other.players)
        for other in event.unfinished()
    )
