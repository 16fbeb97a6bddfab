"""From a table to a verdict."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from ..errors import NoSolver
from ..games.notation import AUTO, Move
from ..table import Table
from .search import OutOfTime, search


class Verdict(StrEnum):
    WINNABLE = "winnable"
    UNWINNABLE = "unwinnable"
    UNKNOWN = "unknown"


class Solution(NamedTuple):
    verdict: Verdict
    moves: list[str]
    """A line that clears the table. Empty unless the verdict is `winnable`."""


def solve(table: Table, is_time_up: Callable[[], bool]) -> Solution:
    """Decide a position with every card known, without `undo` or `restart`.

    `is_time_up` is asked every few milliseconds. The same position and the same answers give the same solution.
    Raises `NoSolver` for a variant whose rules the solver doesn't know.
    """
    if reason := table.variant.why_unsolvable:
        raise NoSolver(f"{table.variant.name} can't be solved: {reason}")
    if table.is_cleared or table.can_auto:
        return Solution(Verdict.WINNABLE, _replayed(table, []))
    try:
        moves = search(table.variant.puzzle(table), table.variant.easier_puzzles(table), is_time_up)
    except OutOfTime:
        return Solution(Verdict.UNKNOWN, [])
    if moves is None:
        return Solution(Verdict.UNWINNABLE, [])
    return Solution(Verdict.WINNABLE, _replayed(table, moves))


def _replayed(table: Table, moves: list[Move]) -> list[str]:
    """The line as the engine accepts it, with `auto` as soon as that is legal. A wrong line raises."""
    line = []
    for move in moves:
        if table.can_auto:
            break
        table = table.play(move)[0]
        line.append(move.text)
    if not table.is_cleared:
        table.play(AUTO)
        line.append(AUTO.text)
    return line
