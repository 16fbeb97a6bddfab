"""Depth-first searches that learn why a state is lost, and so can leave most steps untried.

A state's *reason* is a set of kinds of place: the state would be lost even with any number of spare places of all other
kinds. If a step's claim is no part of its child's reason, the step did no harm, so the parent is lost for the same
reason, whatever its other steps. A reason is true of a state however it was reached, so it can be remembered.
"""

from collections import defaultdict
from collections.abc import Callable, Generator
from typing import Any, Final, Generic

from ..games.searches import Choice, ClaimingSpace, State, Step
from .limits import MAX_STATES, STATES_A_POLL, Searching

_POLLS_A_DIVE: Final = 2
_DIVE_JITTER: Final = 61
_UNCLAIMED: Final = 30
"""A step with no claim can never be shown harmless, so it is tried later."""
_BOREDOM: Final = 120
_FIRST_DEPTH: Final = 5
"""Each step of a dive's last line costs `_BOREDOM // depth` more from then on, with the depths counted from this."""


def proof(puzzle: ClaimingSpace[State, Step]) -> Searching[State]:
    """One search to the end. It starts with the steps that are likeliest to be harmless."""

    def order(choice: Choice[State, Step]) -> tuple[bool, bool, int]:
        cost, claim, _, _ = choice
        return not claim, bool(claim & descent.contested), cost

    descent = Descent(puzzle, order)
    return descent.run()


def dives(puzzle: ClaimingSpace[State, Step]) -> Searching[State]:
    """Short searches, each of which shuns the steps that the earlier ones began with, and keeps what they proved.

    The first goes by the costs alone, which wins most deals.
    """
    boredom: defaultdict[Step, int] = defaultdict(int)
    number = 0

    def order(choice: Choice[State, Step]) -> int:
        cost, claim, _, step = choice
        if not number:
            return cost
        return cost + (0 if claim else _UNCLAIMED) + boredom[step] + hash((number, step)) % _DIVE_JITTER

    descent = Descent(puzzle, order)
    while True:
        running = descent.run()
        try:
            for _ in range(_POLLS_A_DIVE if number else puzzle.first_dive_polls):
                yield next(running)
        except StopIteration as end:
            found: list[State] | None = end.value
            return found
        for depth, (_, _, _, step) in enumerate(descent.line, _FIRST_DEPTH):
            boredom[step] += _BOREDOM // depth
        number += 1


class Descent(Generic[State, Step]):
    def __init__(self, puzzle: ClaimingSpace[State, Step], order: Callable[[Choice[State, Step]], Any]) -> None:
        self._puzzle, self._order = puzzle, order
        self.reasons: dict[State, int] = {}
        self._expanded = 0
        self.line: list[Choice[State, Step]] = []
        """The way from the start to the state in hand."""
        self.contested = 0
        """The claims that have been part of a reason."""

    def run(self) -> Searching[State]:
        self.line = []
        if (yield from self._reason(self._puzzle.start)) is None:
            return [self._puzzle.start, *(state for _, _, state, _ in self.line)]
        return None

    def _reason(self, state: State) -> Generator[None, None, int | None]:
        """Why the state is lost, or None once `line` leads to a win."""
        puzzle, reasons = self._puzzle, self.reasons
        self._expanded += 1
        if self._expanded % STATES_A_POLL == 0:
            yield
            if len(reasons) > MAX_STATES:
                reasons.clear()
        if puzzle.is_won(state):
            return None
        reason, choices = puzzle.choices(state)
        if len(choices) > 1:
            for _, claim, child, _ in choices:
                if claim and not claim & (known := reasons.get(child, claim)):
                    return known
            choices.sort(key=self._order)
        for choice in choices:
            _, claim, child, _ = choice
            if (found := reasons.get(child)) is None:
                self.line.append(choice)
                if (found := (yield from self._reason(child))) is None:
                    return None
                self.line.pop()
                reasons[child] = found
            if claim and not claim & found:
                return found
            self.contested |= claim
            reason |= found
        return reason
