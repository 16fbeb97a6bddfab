"""A beam search over known cards, for any variant. Its work is bounded by a count, since it has no clock."""

from operator import itemgetter
from typing import Final, NamedTuple

from ..games.notation import Move
from ..games.searches import State, Strategy
from .chance import Chance
from .levels import Skill

_AFTER_A_STEP: Final = 0.95
_AFTER_A_REVEAL: Final = 0.6
"""The new card may change everything, so what was to follow it counts for less."""


class Plan(NamedTuple):
    worth: float
    moves: tuple[Move, ...]
    """The moves stop at the first one that turns up a card."""


def best_plan(strategy: Strategy[State], skill: Skill, chance: Chance) -> Plan | None:
    """The best line found, even if it is worth less than doing nothing. None if there is no step at all."""
    best: Plan | None = None
    start, options = strategy.start, strategy.options
    seen = {start}
    least_bias, bias_range = skill.haste - skill.noise, 2 * skill.noise
    beam: list[tuple[float, float, bool, tuple[Move, ...], State]] = [(0.0, 1.0, False, (), start)]
    for depth in range(1, skill.depth + 1):
        lines = [
            (
                worth + weight * (step_worth + least_bias + bias_range * chance()),
                weight * (_AFTER_A_REVEAL if reveals else _AFTER_A_STEP),
                has_revealed or reveals,
                moves if has_revealed else moves + step_moves,
                after,
            )
            for worth, weight, has_revealed, moves, position in beam
            for step_worth, reveals, step_moves, after in options(position)
        ]
        if not lines:
            break
        lines.sort(key=itemgetter(0), reverse=True)
        worth, _, _, moves, _ = lines[0]
        if best is None or worth > best.worth:
            best = Plan(worth, moves)
        if depth == skill.depth:
            break
        beam = []
        for line in lines:
            if (position := line[-1]) not in seen:
                seen.add(position)
                beam.append(line)
                if len(beam) == skill.width:
                    break
    return best
