"""What each race means for its match. News of a match that is already over is ignored."""

from typing import Final

from .attendance import rest_after_dropping, set_paused, turned_up
from .event import Event, Heat, Match, MatchStatus, Outcome
from .formats import format_of
from .results import finish, forfeit

MAX_TIE_REPLAYS: Final = 2
LEAST_PEAK_OF_A_CONTEST: Final = 5


def race_started(event: Event, match_id: int, race_id: str) -> None:
    match = event.matches[match_id]
    match.status, match.live_race = MatchStatus.RUNNING, race_id
    match.races.append(race_id)


def race_dealt(event: Event, match_id: int) -> None:
    """From now on, the results that this match rests on can't be corrected."""
    match = event.matches[match_id]
    event.mark_changed(match)
    match.is_dealt = True


def race_ended(event: Event, match_id: int, winner: str | None, best_peak: int = LEAST_PEAK_OF_A_CONTEST) -> None:
    """Count the live race; no winner means a tie."""
    match = event.matches[match_id]
    if match.status is MatchStatus.OVER:
        return
    turned_up(event, filter(None, match.players))
    match.idle_races += best_peak < LEAST_PEAK_OF_A_CONTEST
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
    elif format_of(event).traits.is_bracket:
        finish(event, match, event.higher_seed(match), Outcome.SEED)
    else:
        finish(event, match, None, Outcome.TIE)


def race_void(event: Event, match_id: int) -> None:
    """The live race was aborted through nobody's fault, so another is due."""
    match = event.matches[match_id]
    event.mark_changed(match)
    match.live_race, match.is_dealt = None, False


def take_back_calls(event: Event, match_ids: list[int]) -> None:
    """Have these matches, whose live races are undealt, called afresh. A heat that is counting down goes on."""
    if event.heat and event.heat.is_dealt:
        return
    event.heat = event.heat and Heat(event.heat.first_match)
    for match_id in match_ids:
        match = event.matches[match_id]
        # Nobody is called in a league, where a match's live race places two finished runs.
        if match.window:
            continue
        match.live_race = None
        if not match.has_begun:
            match.status = MatchStatus.PENDING


def no_show(event: Event, match_id: int, absent: list[str]) -> None:
    """One player or both forfeit the whole match. Where players may sit out, they are also paired no more."""
    match = event.matches[match_id]
    if match.status is MatchStatus.OVER:
        return
    if not absent:
        race_void(event, match_id)
        return
    forfeit(event, match, absent)
    if format_of(event).traits.allows_sitting_out:
        for player in absent:
            set_paused(event, player, True)
            rest_after_dropping(event, player)


def _is_decided(event: Event, match: Match) -> bool:
    best_of = event.rules.best_of
    if format_of(event).traits.is_bracket:
        return max(match.wins) > best_of // 2 or match.tied_races > MAX_TIE_REPLAYS
    races_left = best_of - match.races_counted
    return races_left == 0 or abs(match.wins[0] - match.wins[1]) > races_left
