"""Double elimination: a first defeat drops a player into the losers' bracket, and a second puts them out."""

from ..event import Event, Match, Section
from .base import Traits
from .bracket import Bracket, defeats, draw_main_bracket, halve, send_loser, send_winner


class DoubleElimination(Bracket):
    name = "double"
    traits = Traits(is_bracket=True, has_losers_bracket=True)

    def expected_matches(self, entrants: int) -> float:
        return 2 * entrants

    def draw(self, event: Event) -> None:
        rounds = draw_main_bracket(event)
        winners_final = rounds[-1][0]
        losers_final = _draw_losers(event, rounds) if len(rounds) > 1 else None
        grand_final, second_final = (event.add_match(number, section=Section.FINAL) for number in (1, 2))
        send_winner(winners_final, grand_final, 0)
        if losers_final:
            send_winner(losers_final, grand_final, 1)
        else:
            send_loser(winners_final, grand_final, 1)
        send_winner(grand_final, second_final, 1)
        send_loser(grand_final, second_final, 0)
        second_final.is_hidden = True

    def stages_reached(self, event: Event) -> dict[str, float]:
        stages: dict[str, float] = {}
        for match, loser in defeats(event):
            if match.section is Section.FINAL:
                if event.tallies[loser].losses == 2:
                    stages[loser] = len(event.matches)  # This is more than any round's number.
            elif match.loser_to is None:
                stages[loser] = match.round
        return stages

    def eliminated(self, event: Event) -> set[str]:
        return set(self.stages_reached(event))


def _draw_losers(event: Event, rounds: list[list[Match]]) -> Match:
    """Draw the losers' bracket, and return its final."""
    survivors = [event.add_match(1, section=Section.LOSERS) for _ in rounds[1]]
    empty = {match.id for match in survivors}
    for index, opener in enumerate(rounds[0]):
        match = survivors[index // 2]
        send_loser(opener, match, index % 2)
        if None in opener.players:
            match.is_hidden = True
        else:
            empty.discard(match.id)
    crossings = [0]
    for dropping in rounds[1:]:
        if len(survivors) > len(dropping):
            survivors = halve(event, survivors)
            crossings = [crossing // 2 for crossing in crossings]
        crossings.append(_farthest_crossing(crossings, len(dropping)))
        matches = [event.add_match(survivor.round + 1, section=Section.LOSERS) for survivor in survivors]
        for index, (survivor, match) in enumerate(zip(survivors, matches, strict=True)):
            send_loser(dropping[index ^ crossings[-1]], match, 0)
            send_winner(survivor, match, 1)
            match.is_hidden = survivor.id in empty
        survivors = matches
    return survivors[0]


def _farthest_crossing(earlier: list[int], width: int) -> int:
    """Choose where a round's losers drop, so that they land far from anyone whom they have beaten.

    A crossing is a mask: the loser of the match at position `i` drops to position `i ^ crossing`. The players they beat
    were dropped by the `earlier` masks, and the highest bit in which two masks differ says how many times the bracket
    halves before the two can meet. The latest masks matter most, since their players are the likeliest to be still in.
    """

    def distances(crossing: int) -> list[int]:
        halvings = [(crossing ^ other).bit_length() for other in reversed(earlier)]
        return [min(halvings), *halvings]

    return max(range(width), key=distances)
