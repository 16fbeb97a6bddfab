"""Searching a puzzle in several ways by turns, since each way is slow on positions that another decides at once."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from heapq import heappop, heappush
from itertools import count, pairwise
from operator import itemgetter
from typing import Any, Final, TypeAlias

from ..games.notation import Move
from ..games.searches import Puzzle, State, StateSpace, Step

MAX_STATES: Final = 300_000
"""For the puzzle, and again for each easier one in hand. A state costs about 500 bytes, with its place in a queue."""

STATES_A_POLL: Final = 100

_HEAD_START_POLLS: Final = 10
"""Most positions are won in this much work, and with a tidier line than a dive's."""
_EASIER_AT_ONCE: Final = 2
_STATES_A_DIVE: Final = 300
_DIVE_JITTER: Final = 101

Searching: TypeAlias = Generator[None, None, list[State] | None]
"""A search that pauses between polls. It returns the path to a won state, or None once every state has been tried."""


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
    deciding = _decision(puzzle, _HEAD_START_POLLS)
    untried = iter(easier_puzzles)
    refuting = [refutation(untried) for _ in range(_EASIER_AT_ONCE)]
    turns = count()
    while not is_time_up():
        try:
            next(deciding)
        except StopIteration as end:
            if end.value is None:
                return None
            return puzzle.moves_for([_step_between(puzzle, *pair) for pair in pairwise(end.value)])
        if next(turns) >= _HEAD_START_POLLS and any(next(each, False) for each in refuting):
            return None
    raise OutOfTime


def refutation(easier_puzzles: Iterable[StateSpace[Any, Any]]) -> Iterator[bool | None]:
    """Searches the puzzles one after another. Yields None at each poll, and after each puzzle whether it is lost."""
    for puzzle in easier_puzzles:
        yield (yield from _decision(puzzle, head_start_polls=1)) is None


def _decision(puzzle: StateSpace[State, Step], head_start_polls: int) -> Searching[State]:
    """Sweeps, and for a while dives between them."""
    sweeping = _sweeps(puzzle)
    try:
        for _ in range(head_start_polls):
            yield next(sweeping)
        for number in range(puzzle.dives):
            for path in _dive(puzzle, number):
                if path:
                    return path
                yield None
                yield next(sweeping)
    except StopIteration as end:
        found: list[State] | None = end.value
        return found
    return (yield from sweeping)


def _dive(puzzle: StateSpace[State, Step], number: int) -> Iterator[list[State] | None]:
    """A short depth-first search with its own likes among the steps. It finds wins that the costs lead away from."""
    parents = {puzzle.start: puzzle.start}
    waiting = [puzzle.start]
    for expanded in range(1, _STATES_A_DIVE + 1):
        if not waiting:
            return
        if puzzle.is_won(state := waiting.pop()):
            yield _path_to(state, parents)
        fresh = [
            (change + hash((number, step)) % _DIVE_JITTER, child)
            for _, change, child, step in puzzle.children(state)
            if child not in parents
        ]
        for _, child in sorted(fresh, key=itemgetter(0), reverse=True):
            parents[child] = state
            waiting.append(child)
        if expanded % STATES_A_POLL == 0:
            yield None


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
