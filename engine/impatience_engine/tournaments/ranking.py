"""The standings, at any moment of an event."""

from msgspec import Struct

from .event import Event, Outcome
from .formats import format_of


class Standing(Struct, frozen=True):
    player: str
    place: int
    points: float = 0
    tie_break: float = 0
    wins: int = 0
    ties: int = 0
    losses: int = 0
    on_streak: bool = False
    is_out: bool = False
    is_absent: bool = False
    """They missed a call, withdrew or sat out without ever playing, and so come after all the others."""
    is_removed: bool = False
    """By the organiser, or because their account was banned or deleted."""


def standings(event: Event) -> list[Standing]:
    """Every entrant once, best first, with the absent last. Equals share a place, and are listed by seed."""
    event_format = format_of(event)
    tallies, tie_breaks = event_format.tallies(event), event_format.tie_breaks(event)
    absent = absentees(event)
    merits = {
        player: (player not in absent, *merit) for player, merit in event_format.merits(event, tie_breaks).items()
    }
    out = event_format.eliminated(event).union(event.withdrawn)
    rows = []
    place, previous = 0, None
    for position, player in enumerate(sorted(event.entrants, key=merits.__getitem__, reverse=True), 1):
        if merits[player] != previous:
            place, previous = position, merits[player]
        tally = tallies[player]
        row = Standing(
            player=player,
            place=place,
            points=tally.points,
            tie_break=tie_breaks[player],
            wins=tally.wins,
            ties=tally.ties,
            losses=tally.losses,
            on_streak=event_format.is_on_streak(tally),
            is_out=player in out,
            is_absent=player in absent,
        )
        rows.append(row)
    return rows


def absentees(event: Event) -> set[str]:
    """Those who have never played by their own doing. Someone who was never called, or whose rivals left, isn't one."""
    unseen = {player for player, tally in event.tallies.items() if not tally.has_played}
    missed = {*event.withdrawn, *(event.paused if event.is_over else ())}
    for match in event.matches if unseen else ():
        if match.outcome and not unseen.isdisjoint(match.players):
            if match.outcome is Outcome.NO_SHOW:
                missed.update(filter(None, match.players))
            elif match.races or match.outcome is Outcome.FORFEIT:
                missed.update(player for player in match.players if player and player != match.winner)
    return unseen & missed
