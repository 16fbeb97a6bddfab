"""What each race means for its match. News of a match that is already over is ignored."""

from typing import Final

from .arena import set_paused
from .event import Event, Format, Match, MatchStatus, Outcome
from .results import finish, forfeit

MAX_TIE_REPLAYS: Final = 2


def race_started(event: Event, match_id: int, race_id: str) -> None:
    match = event.matches[match_id]
    match.status, match.live_race = MatchStatus.RUNNING, race_id
    match.races.append(race_id)


def race_ended(event: Event, match_id: int, winner: str | None) -> None:
    """Count the live race; no winner means a tie."""
    match = event.matches[match_id]
    if match.status is MatchStatus.OVER:
        return
    if winner is None:
        match.tied_races += 1
    else:
        match.wins[match.players.index(winner)] += 1
    match.live_race = None
    if not _is_decided(event, match):
        return
    first_wins, second_wins = match.wins
    if first_wins != second_wins:
        finish(event, match, match.players[second_wins > first_wins], Outcome.PLAYED)
    elif event.rules.is_knock_out:
        finish(event, match, event.higher_seed(match), Outcome.SEED)
    else:
        finish(event, match, None, Outcome.TIE)


def race_void(event: Event, match_id: int) -> None:
    """The live race was aborted through nobody's fault, so another is due."""
    event.matches[match_id].live_race = None


def no_show(event: Event, match_id: int, absent: list[str]) -> None:
    """One player or both forfeit the whole match. An arena also stops pairing them."""
    match = event.matches[match_id]
    if match.status is MatchStatus.OVER:
        return
    if not absent:
        race_void(event, match_id)
        return
    forfeit(event, match, absent)
    if event.rules.format is Format.ARENA:
        for player in absent:
            set_paused(event, player, True)


def _is_decided(event: Event, match: Match) -> bool:
    best_of = event.rules.best_of
    if event.rules.is_knock_out:
        return max(match.wins) > best_of // 2 or match.tied_races > MAX_TIE_REPLAYS
    races_left = best_of - sum(match.wins) - match.tied_races
    return races_left == 0 or abs(match.wins[0] - match.wins[1]) > races_left
