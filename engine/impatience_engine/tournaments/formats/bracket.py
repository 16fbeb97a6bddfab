"""What the knock-out formats share.

Every match is drawn after those that feed it, so one pass in order settles all the byes.
"""

from abc import abstractmethod
from math import inf

from ..event import Event, Match, MatchStatus
from .base import Format, Merit


class Bracket(Format):
    """A format in which results send players on to later matches, and players rank by how far they got."""

    @abstractmethod
    def stages_reached(self, event: Event) -> dict[str, float]:
        """How far each player got who can no longer be champion."""

    def merits(self, event: Event, tie_breaks: dict[str, float]) -> dict[str, Merit]:
        stages, withdrawn = self.stages_reached(event), set(event.withdrawn)
        return {
            player: (stages[player],)
            if player in stages
            else (inf, player not in withdrawn, -tally.losses, tally.points)
            for player, tally in event.tallies.items()
        }

    def dependent_match(self, event: Event, match: Match) -> Match | None:
        return _first_begun_after(event, match) if match.status is MatchStatus.OVER else None


def draw_main_bracket(event: Event) -> list[list[Match]]:
    """Draw the rounds from the first to the final, and return them."""
    field = len(event.entrants)
    slots = [event.entrants[seed] if seed < field else None for seed in _seed_order(field)]
    rounds = [[event.add_match(1, *pair) for pair in zip(slots[::2], slots[1::2], strict=True)]]
    while len(rounds[-1]) > 1:
        rounds.append(halve(event, rounds[-1]))
    return rounds


def defeats(event: Event) -> list[tuple[Match, str]]:
    """Each match that somebody has lost, with its loser."""
    return [(match, loser) for match in event.matches if match.winner and (loser := match.opponent(match.winner))]


def halve(event: Event, feeders: list[Match]) -> list[Match]:
    """Draw the round in which the winners of these matches meet."""
    matches = [event.add_match(feeders[0].round + 1, section=feeders[0].section) for _ in feeders[::2]]
    for index, feeder in enumerate(feeders):
        send_winner(feeder, matches[index // 2], index % 2)
    return matches


def send_winner(feeder: Match, match: Match, slot: int) -> None:
    feeder.winner_to, feeder.winner_slot = match.id, slot
    match.feeders_left += 1


def send_loser(feeder: Match, match: Match, slot: int) -> None:
    feeder.loser_to, feeder.loser_slot = match.id, slot
    match.feeders_left += 1


def _seed_order(field: int) -> list[int]:
    """The seeds, counted from 0, in the order of the first round. The best get the byes, and meet last."""
    order = [0]
    while len(order) < field:
        worst = 2 * len(order) - 1
        order = [seed for better in order for seed in (better, worst - better)]
    return order


def _first_begun_after(event: Event, match: Match) -> Match | None:
    """A match further on in the bracket in which a race has been dealt."""
    for later, _ in event.onward(match):
        if later.has_begun:
            return later
        if later.status is MatchStatus.OVER and (begun := _first_begun_after(event, later)):
            return begun
    return None
