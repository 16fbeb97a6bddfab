"""Cyclic best-first search: a beam that widens by one with every sweep, until it has covered everything."""

from collections.abc import Callable, Hashable
from heapq import heappop, heappush
from itertools import pairwise
from typing import Final, Protocol, TypeVar

from ..moves import Move

State = TypeVar("State", bound=Hashable)
Step = TypeVar("Step")

MAX_STATES: Final = 300_000
"""A state costs up to about 500 bytes, with its places in the table and in a queue."""

STATES_A_POLL: Final = 100


class OutOfTime(Exception):
    pass


class _OutOfRoom(Exception):
    pass


class Puzzle(Protocol[State, Step]):
    """A table reduced to what decides whether it can be won."""

    start: State
    stages: int
    """States compete only with others at the same stage of the game, and every stage is below this."""

    def is_won(self, state: State) -> bool: ...

    def children(self, state: State) -> list[tuple[int, int, State, Step]]:
        """For each step: the stages that it advances, its change to the cost (lower is better), and where it leads.

        Steps may be left out, so long as a state that can be won keeps a child that is nearer to a win.
        """

    def moves_for(self, steps: list[Step]) -> list[Move]:
        """The engine's moves for these steps from the start."""


def search(puzzle: Puzzle[State, Step], is_time_up: Callable[[], bool]) -> list[Move] | None:
    """The moves to a won state, or None once every state has been tried. Raises `OutOfTime`."""
    attempt = 0
    while True:
        try:
            path = _attempt(puzzle, is_time_up, jitter=min(attempt * 4, 24) + 1, noise=attempt)
        except _OutOfRoom:
            attempt += 1
            continue
        return None if path is None else puzzle.moves_for([_step_between(puzzle, *pair) for pair in pairwise(path)])


def _attempt(
    puzzle: Puzzle[State, Step], is_time_up: Callable[[], bool], jitter: int, noise: int
) -> list[State] | None:
    """A `jitter` above 1 blurs the costs, so that a fresh attempt goes another way."""
    children, is_won = puzzle.children, puzzle.is_won
    parents = {puzzle.start: puzzle.start}
    queues: list[list[tuple[int, int, int, State]]] = [[] for _ in range(puzzle.stages)]
    queues[0].append((0, 0, 0, puzzle.start))
    expanded = newest = 0
    while any(queues):
        for stage, queue in enumerate(queues):
            while queue:
                if expanded % STATES_A_POLL == 0:
                    if is_time_up():
                        raise OutOfTime
                    if len(parents) > MAX_STATES:
                        raise _OutOfRoom
                expanded += 1
                priority, _, cost, state = heappop(queue)
                if is_won(state):
                    return _path_to(state, parents)
                blur = 0
                if jitter > 1:
                    noise = (noise * 1103515245 + 12345) & 0x7FFFFFFF
                    blur = (noise >> 16) % jitter
                for advance, change, child, _step in children(state):
                    if child not in parents:
                        parents[child] = state
                        newest -= 1
                        heappush(queues[stage + advance], (cost + change + blur, newest, cost + change, child))
                # Stay at a stage only while that improves on what was just tried.
                if queue and queue[0][0] >= priority:
                    break
    return None


def _path_to(state: State, parents: dict[State, State]) -> list[State]:
    path = [state]
    while (parent := parents[path[-1]]) != path[-1]:
        path.append(parent)
    return path[::-1]


def _step_between(puzzle: Puzzle[State, Step], parent: State, child: State) -> Step:
    """Found again at the end, which is cheaper than keeping a step for every state."""
    return next(step for _, _, state, step in puzzle.children(parent) if state == child)
