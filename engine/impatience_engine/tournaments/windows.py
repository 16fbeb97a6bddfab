"""A league's match. It is open for a while, and each of its players races its deals alone and in order."""

from .attendance import turned_up
from .event import Event, Leg, Match, MatchStatus, Outcome, Window
from .formats import format_of


def open_window(event: Event, match: Match, length_s: float) -> None:
    match.status, match.window = MatchStatus.RUNNING, Window(event.clock_s + length_s, event.clock_s)
    add_legs(event, match)


def add_legs(event: Event, match: Match) -> bool:
    """Gives the match every deal that it may still need. Returns whether it lacked any, as after a fault or a tie."""
    assert match.window
    decided = sum(match.wins) if format_of(event).traits.is_bracket else match.races_counted
    lacking = event.rules.best_of - decided - len(match.window.legs) - (match.live_race is not None)
    match.window.legs += [Leg() for _ in range(lacking)]
    return lacking > 0


def keep_open_until(event: Event, match: Match, due_s: float) -> None:
    """A window never gets shorter."""
    assert match.window
    if due_s > match.window.due_s:
        match.window.due_s, match.window.counted_until_s, match.window.is_reminded = due_s, event.clock_s, False


def next_leg(match: Match, player: str) -> tuple[int, Leg] | None:
    """The first deal that the player has yet to finish, with its number in the match."""
    side, first = match.players.index(player), match.races_counted + (match.live_race is not None) + 1
    return next(((number, leg) for number, leg in enumerate(match.legs, first) if not leg.done[side]), None)


def played(match: Match) -> list[str]:
    """Those who have no deal of the match left to race."""
    if match.window is None:
        return []
    is_raced_out = match.outcome in (Outcome.PLAYED, Outcome.TIE, Outcome.SEED)
    return [player for player in match.players if player and (is_raced_out or next_leg(match, player) is None)]


def run_finished(event: Event, match: Match, run_id: str) -> None:
    leg, side = _find(match, run_id)
    leg.done[side] = True
    turned_up(event, filter(None, [match.players[side]]))


def run_called_off(match: Match, run_id: str) -> None:
    """Its player never saw the deal, and may ask for it again."""
    leg, side = _find(match, run_id)
    leg.runs[side] = None


def run_spoiled(match: Match, run_id: str) -> None:
    """Its deal is dropped for both players. `add_legs` replaces it."""
    match.legs.remove(_find(match, run_id)[0])


def _find(match: Match, run_id: str) -> tuple[Leg, int]:
    return next((leg, leg.runs.index(run_id)) for leg in match.legs if run_id in leg.runs)
