"""Round robin: everyone meets everyone once."""

from ..event import Event, Outcome
from .base import Format, Traits


class RoundRobin(Format):
    name = "round_robin"
    traits = Traits(max_entrants=32, tie_break="sonneborn_berger")

    def expected_matches(self, entrants: int) -> float:
        return entrants * entrants / 2

    def draw(self, event: Event) -> None:
        """Use the circle method. In an odd field one player rests each round, and has no match."""
        circle: list[str | None] = [*event.entrants, None] if len(event.entrants) % 2 else [*event.entrants]
        for round_number in range(1, len(circle)):
            for index in range(len(circle) // 2):
                first, second = circle[index], circle[-1 - index]
                if first is not None and second is not None:
                    event.add_match(round_number, first, second)
            circle.insert(1, circle.pop())  # Turning this way leaves the top two seeds for the last round.

    def tie_breaks(self, event: Event) -> dict[str, float]:
        """A player gets the points of each opponent they beat, and half the points of each they tied with."""
        totals = dict.fromkeys(event.entrants, 0.0)
        for match, player, opponent in event.meetings():
            if match.outcome is Outcome.TIE:
                totals[player] += event.tallies[opponent].points / 2
            elif match.winner == player:
                totals[player] += event.tallies[opponent].points
        return totals
