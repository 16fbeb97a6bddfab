"""What a finished match adds to its players' tallies."""

from typing import Final

from .event import Event, Match, Outcome, Tally
from .formats import format_of

RIVALS_REMEMBERED: Final = 3


def count(event: Event, match: Match) -> None:
    for player in filter(None, match.players):
        if match.id > event.tallies[player].last_match:
            _add(event, match, player)
        else:
            recount(event, player)  # A streak follows the order of pairing, even if a match ends out of turn.


def recount(event: Event, player: str) -> None:
    old = event.tallies[player]
    event.tallies[player] = Tally(
        has_turned_up=old.has_turned_up, pairings_dropped=old.pairings_dropped, rests_until_s=old.rests_until_s
    )
    for match in event.matches:
        if player in match.players and match.outcome is not None:
            _add(event, match, player)


def _add(event: Event, match: Match, player: str) -> None:
    tally = event.tallies[player]
    tally.last_match = match.id
    if format_of(event).traits.has_heats:
        format_of(event).count_run(tally, match)
        return
    tally.recent_rivals = (match.opponent(player), *tally.recent_rivals)[:RIVALS_REMEMBERED]
    tally.awards += match.outcome is Outcome.AWARDED and match.winner == player
    tally.byes += match.outcome is Outcome.BYE
    win_points = format_of(event).points_for_win(tally)
    if match.outcome is Outcome.TIE:
        tally.points += win_points / 2 if format_of(event).scores_tie(match) else 0
        tally.ties += 1
        tally.streak = 0
    elif match.winner != player:
        tally.losses += 1
        tally.streak = 0
    elif not (format_of(event).traits.is_bracket and match.outcome in (Outcome.BYE, Outcome.NO_SHOW)):
        tally.points += win_points
        tally.wins += 1
        tally.streak += 1
