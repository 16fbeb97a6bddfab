"""What a finished match adds to its players' tallies."""

from typing import Final

from .event import Event, Format, Match, Outcome, Tally

ARENA_WIN_POINTS: Final = 2
WINS_FOR_STREAK: Final = 2


def is_on_streak(event: Event, tally: Tally) -> bool:
    return tally.streak >= WINS_FOR_STREAK and event.rules.format is Format.ARENA


def count(event: Event, match: Match) -> None:
    for player in filter(None, match.players):
        if match.id > event.tallies[player].last_match:
            _add(event, match, player)
        else:
            recount(event, player)  # a streak follows the order of pairing, even if a match ends out of turn


def recount(event: Event, player: str) -> None:
    event.tallies[player] = Tally()
    for match in event.matches:
        if player in match.players and match.outcome is not None:
            _add(event, match, player)


def _add(event: Event, match: Match, player: str) -> None:
    tally = event.tallies[player]
    tally.last_match = match.id
    win_points = ARENA_WIN_POINTS if event.rules.format is Format.ARENA else 1
    if is_on_streak(event, tally):
        win_points *= 2
    if match.outcome is Outcome.TIE:
        tally.points += win_points / 2
        tally.ties += 1
        tally.streak = 0
    elif match.winner != player:
        tally.losses += 1
        tally.streak = 0
    elif not (event.rules.is_knock_out and match.outcome in (Outcome.BYE, Outcome.NO_SHOW)):
        tally.points += win_points
        tally.wins += 1
        tally.streak += 1
