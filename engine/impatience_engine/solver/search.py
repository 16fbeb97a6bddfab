"""Searching a puzzle in several ways by turns, since each way is slow on positions that another decides at once."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from heapq import heappop, heappush
from itertools import count, pairwise
from typing import Any, Final

from ..games.notation import Move
from ..games.searches import ClaimingSpace, Puzzle, State, StateSpace, Step
from .depth_first import dives, proof
from .limits import MAX_STATES, STATES_A_POLL, Searching

_POLLS_BEFORE_EASIER: Final = 10


class OutOfTime(Exception):
    pass


class _OutOfRoom(Exception):
    pass


def search(
    puzzle: Puzzle[State, Step], easier_puzzles: Iterable[StateSpace[Any, Any]], is_time_up: Callable[[], bool]
) -> list[Move] | None:
    """The moves to a won state, or None if there is none. Raises `OutOfTime`.

    The puzzle takes turns with the easier ones, since losing one of those proves the same, and may take far less work.
    """
    # Each easier puzzle that is searched to its end is larger than the last, but a sweep may never finish.
    deciding, at_once = (dives(puzzle), 1) if isinstance(puzzle, ClaimingSpace) else (_sweeps(puzzle), 2)
    untried = iter(easier_puzzles)
    refuting = [refutation(untried) for _ in range(at_once)]
    turns = count()
    while not is_time_up():
        try:
            next(deciding)
        except StopIteration as end:
            if end.value is None:
                return None
            return puzzle.moves_for([_step_between(puzzle, *pair) for pair in pairwise(end.value)])
        if next(turns) >= _POLLS_BEFORE_EASIER and any(next(each, False) for each in refuting):
            return None
    raise OutOfTime


def refutation(easier_puzzles: Iterable[StateSpace[Any, Any]]) -> Iterator[bool | None]:
    """Searches the puzzles one after another. Yields None at each poll, and after each puzzle whether it is lost."""
    for puzzle in easier_puzzles:
        yield (yield from proof(puzzle) if isinstance(puzzle, ClaimingSpace) else _sweeps(puzzle)) is None


def _sweeps(puzzle: StateSpace[State, Step]) -> Searching[State]:
    """Cyclic best-first search: a beam that widens by one with every sweep, until it has covered everything."""
    attempt = 0
    while True:
        with suppress(_OutOfRoom):
            return (yield from _attempt(puzzle, jitter=min(attempt * 4, 24) + 1, noise=attempt))
        attempt += 1


def _attempt(puzzle: StateSpace[State, Step], jitter: int, noise: int) -> Searching[State]:
    """A `jitter` above 1 blurs the costs, so that a fresh attempt goes another way."""
    children, is_won = puzzle.children, puzzle.is_won
    parents = {puzzle.start: puzzle.start}
    queues: list[list[tuple[int, int, int, State]]] = [[] for _ in range(puzzle.stages)]
    queues[0].append((0, 0, 0, puzzle.start))
    expanded = newest = 0
    while any(queues):
        for stage, queue in enumerate(queues):
            while queue:
                expanded += 1
                if expanded % STATES_A_POLL == 0:
                    yield
                    if len(parents) > MAX_STATES:
                        raise _OutOfRoom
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


def _step_between(puzzle: StateSpace[State, Step], parent: State, child: State) -> Step:
    """Work out a step again, which is cheaper than keeping one for every state."""
    return next(step for _, _, state, step in puzzle.children(parent) if state == child)
