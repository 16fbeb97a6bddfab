"""Planning on a table with no hidden card: a short search of the solver's puzzle, as far as a person might see."""

from collections.abc import Hashable
from heapq import heappop, heappush
from typing import Any, Final, NamedTuple, TypeAlias

from ..games.notation import Move
from ..games.searches import Puzzle
from .chance import Chance
from .levels import Skill

_PATIENCE: Final = 12
"""After so many plans in a row that leave it no better off than it has been, a bot gives up."""

_STEPS_HELD_BACK: Final = 4
"""The end of a line has been thought through least, so a bot plans again before it gets there."""

_WORTH_OF_A_CHOICE: Final = 8
_CHOICES_ENOUGH: Final = 10
"""The solver can back out of a cramped position. A bot can't, so it likes to stop where it has many steps open."""


class _Stop(NamedTuple):
    """A position on a line, with the step that led to it and the cost so far."""

    state: Hashable
    step: object
    cost: int


_Line: TypeAlias = tuple[_Stop, ...]


class Lookahead:
    """One bot's plans for one table. Most moves here can be reversed, so it remembers where it has been."""

    def __init__(self, skill: Skill, chance: Chance) -> None:
        self._skill = skill
        self._chance = chance
        self._been: set[Hashable] = set()
        self._above_best = 0
        self._plans_in_vain = 0

    def next_moves(self, puzzle: Puzzle[Any, Any]) -> tuple[Move, ...]:
        """Moves towards the best new position in sight, even if that is worse than this one. Empty if it is stuck."""
        if forced := puzzle.moves_for([]):
            return tuple(forced)
        self._been.add(puzzle.start)
        line = self._best_line(puzzle) if self._plans_in_vain < _PATIENCE else ()
        if not line:
            return ()
        if not puzzle.is_won(line[-1].state):
            line = line[: max((len(line) + 1) // 2, len(line) - _STEPS_HELD_BACK)]
        self._been.update(stop.state for stop in line)
        self._above_best = max(0, self._above_best + line[-1].cost)
        self._plans_in_vain = self._plans_in_vain + 1 if self._above_best else 0
        return tuple(puzzle.moves_for([stop.step for stop in line]))

    def _best_line(self, puzzle: Puzzle[Any, Any]) -> _Line:
        chance, noise, seen = self._chance, self._skill.noise, set(self._been)
        # Lines are ordered by their cost as the bot judges it, and then by when it found them.
        waiting: list[tuple[float, int, _Line]] = [(0, 0, ())]
        tried: list[tuple[float, int, _Line]] = []
        while waiting and len(tried) < self._skill.foresight:
            judged, number, line = heappop(waiting)
            state, _, cost = line[-1] if line else (puzzle.start, None, 0)
            children = puzzle.children(state)
            tried.append((judged - _WORTH_OF_A_CHOICE * min(len(children), _CHOICES_ENOUGH), number, line))
            for _, change, child, step in children:
                if child not in seen:
                    seen.add(child)
                    longer = (*line, _Stop(child, step, cost + change))
                    if puzzle.is_won(child):
                        return longer
                    heappush(waiting, (cost + change + noise * (2 * chance() - 1), len(seen), longer))
        # A position that looks good may be a dead end, so prefer those from which an untried line leads on.
        leading_on = {stop.state for _, _, line in waiting for stop in line}
        lines = [line for _, _, line in sorted(tried) if line]
        return next((line for line in lines if line[-1].state in leading_on), lines[0] if lines else ())
