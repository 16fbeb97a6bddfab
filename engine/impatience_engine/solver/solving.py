"""From a table to a verdict."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from ..moves import AUTO, Move
from ..table import Table
from .backbone import Backbone
from .klondike import Klondike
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
    """
    if table.is_cleared or table.can_auto:
        return Solution(Verdict.WINNABLE, _replayed(table, []))
    try:
        moves = search(Klondike(table), is_time_up) if table.variant.moves_runs else search(Backbone(table), is_time_up)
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
