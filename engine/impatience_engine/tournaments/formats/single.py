"""Single elimination: one defeat puts a player out."""

from ..event import Event, Section
from .base import Traits
from .bracket import Bracket, defeats, draw_main_bracket, send_loser


class SingleElimination(Bracket):
    name = "single"
    traits = Traits(is_bracket=True, takes_third_place=True)

    def expected_matches(self, entrants: int) -> float:
        return entrants

    def draw(self, event: Event) -> None:
        rounds = draw_main_bracket(event)
        if event.rules.third_place and len(event.entrants) >= 4:
            third_place = event.add_match(1, section=Section.THIRD)
            for slot, semi_final in enumerate(rounds[-2]):
                send_loser(semi_final, third_place, slot)

    def stages_reached(self, event: Event) -> dict[str, float]:
        stages: dict[str, float] = {}
        for match, loser in defeats(event):
            if match.section is not Section.THIRD:
                stages[loser] = match.round
            elif match.winner:
                stages[match.winner] += 0.5
        return stages

    def eliminated(self, event: Event) -> set[str]:
        out: set[str] = set()
        for match, loser in defeats(event):
            if match.section is Section.THIRD:
                out.update(filter(None, match.players))
            elif match.loser_to is None:
                out.add(loser)
        return out
