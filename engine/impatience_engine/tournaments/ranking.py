"""The standings, at any moment of an event."""

from math import inf

from msgspec import Struct

from .event import Event, Format, Outcome, Section
from .scoring import is_on_streak


class Standing(Struct):
    player: str
    place: int
    points: float
    tie_break: float
    wins: int
    ties: int
    losses: int
    on_streak: bool
    is_out: bool


def standings(event: Event) -> list[Standing]:
    """Every entrant once, best first. Those who can't be told apart share a place, and are listed by seed."""
    tallies, out = event.tallies, set(event.withdrawn)
    tie_breaks = _tie_breaks(event)
    merits: dict[str, tuple[float, ...]]
    if event.rules.is_knock_out:
        stages, eliminated = _stages_reached(event)
        merits = {
            player: (stages[player],) if player in stages else (inf, player not in out, -tally.losses, tally.points)
            for player, tally in tallies.items()
        }
        out |= eliminated
    else:
        merits = {player: (tally.points, tie_breaks[player]) for player, tally in tallies.items()}
    rows = []
    place, previous = 0, None
    for position, player in enumerate(sorted(event.entrants, key=merits.__getitem__, reverse=True), 1):
        if merits[player] != previous:
            place, previous = position, merits[player]
        tally = tallies[player]
        record = tally.wins, tally.ties, tally.losses
        rows.append(
            Standing(
                player, place, tally.points, tie_breaks[player], *record, is_on_streak(event, tally), player in out
            )
        )
    return rows


def _tie_breaks(event: Event) -> dict[str, float]:
    """Buchholz counts every opponent's points; Sonneborn-Berger all of a beaten one's, and half of a tied one's."""
    totals = dict.fromkeys(event.entrants, 0.0)
    if event.rules.format not in (Format.SWISS, Format.ROUND_ROBIN):
        return totals
    is_buchholz = event.rules.format is Format.SWISS
    points = {player: tally.points for player, tally in event.tallies.items()}
    for match in event.matches:
        first, second = match.players
        if match.outcome is None or first is None or second is None:
            continue
        if is_buchholz:
            totals[first] += points[second]
            totals[second] += points[first]
        elif match.outcome is Outcome.TIE:
            totals[first] += points[second] / 2
            totals[second] += points[first] / 2
        elif match.winner is not None:
            totals[match.winner] += points[second if match.winner == first else first]
    return totals


def _stages_reached(event: Event) -> tuple[dict[str, float], set[str]]:
    """How far each player got who can no longer be champion, and which of them have no match left."""
    stages: dict[str, float] = {}
    eliminated: set[str] = set()
    is_single = event.rules.format is Format.SINGLE
    final, third = Section.FINAL, Section.THIRD
    for match in event.matches:
        if match.winner is None or (loser := match.opponent(match.winner)) is None:
            continue
        if match.section is third:
            stages[match.winner] += 0.5
            eliminated.update((match.winner, loser))
        elif match.section is final:
            if event.tallies[loser].losses == 2:
                stages[loser] = len(event.matches)  # beyond any round
                eliminated.add(loser)
        elif match.loser_to is None:
            stages[loser] = match.round
            eliminated.add(loser)
        elif is_single:
            stages[loser] = match.round
    return stages, eliminated
