"""Where a game was lost."""

from collections.abc import Callable
from typing import Final

import msgspec

from ..game import Game, table_of
from ..moves import RESTART, STOCK, UNDO, WASTE, parse_move
from ..table import Table
from .solving import Verdict, solve

MAX_SOLVER_CALLS: Final = 10


class Analysis(msgspec.Struct):
    """Moves are numbered from 1, among all of a seat's moves, undos and restarts included."""

    verdict: str
    """`cleared`; `winnable` (still); `lost` (by one proved move); `unwinnable` (the deal itself); or `unknown`."""
    lost_by: int | None = None
    """The earliest move after which the game is proved lost."""
    winnable_after: int | None = None
    """The most moves after which the game is proved winnable."""
    line: list[str] = []
    """A win from there."""


def analyse(variant: str, seed: str, moves: list[str], new_timer: Callable[[], Callable[[], bool]]) -> Analysis:
    """Judge the line that stands after `moves`. Each of at most `MAX_SOLVER_CALLS` searches takes a new timer."""
    tables, last_seen = _standing_line(variant, seed, moves)
    if tables[-1].is_cleared:
        return Analysis("cleared", winnable_after=len(moves))

    # Along a line, every position before a winnable one is winnable, and every one after a lost one is lost.
    won, lost = -1, len(tables)
    undecided: list[int] = []
    line: list[str] = []
    probe: int | None = len(tables) - 1
    for _ in range(MAX_SOLVER_CALLS):
        if probe is None:
            break
        solution = solve(tables[probe], new_timer())
        same = _interchangeable(tables, probe)
        if solution.verdict is Verdict.WINNABLE:
            won, line = probe, solution.moves
        elif solution.verdict is Verdict.UNWINNABLE:
            lost = same.start
        else:
            undecided += same
        probe = _next_probe(tables, won, lost, undecided)

    if lost == 0:
        return Analysis("unwinnable")
    winnable_after = last_seen[won] if won >= 0 else None
    if won == len(tables) - 1:
        return Analysis("winnable", None, winnable_after, line)
    lost_by = last_seen[lost - 1] + 1 if lost < len(tables) else None
    return Analysis("lost" if lost == won + 1 else "unknown", lost_by, winnable_after, line)


def _standing_line(variant: str, seed: str, moves: list[str]) -> tuple[list[Table], list[int]]:
    """The positions that were never taken back, and after how many moves the seat was last at each."""
    game = Game(variant, seed)
    tables, last_seen = [table_of(game)], [0]
    for number, text in enumerate(moves, 1):
        game.play(text)
        move = parse_move(text)
        if move is UNDO or move is RESTART:
            kept = len(tables) - 1 if move is UNDO else 1
            del tables[kept:], last_seen[kept:]
            last_seen[-1] = number
        else:
            tables.append(table_of(game))
            last_seen.append(number)
    return tables, last_seen


def _can_return(earlier: Table, later: Table) -> bool:
    """Whether the one move between these only turned a stock that can be turned back to where it was."""
    variant = earlier.variant
    if variant.max_recycles is not None or earlier.piles[:WASTE] != later.piles[:WASTE]:
        return False
    is_in_step = len(earlier.piles[WASTE]) % variant.cards_a_draw == 0 or not earlier.piles[STOCK]
    return is_in_step and earlier.foundations == later.foundations


def _interchangeable(tables: list[Table], index: int) -> range:
    """The stretch of the line around `index` that must share its verdict."""
    first = last = index
    while first > 0 and _can_return(tables[first - 1], tables[first]):
        first -= 1
    while last + 1 < len(tables) and _can_return(tables[last], tables[last + 1]):
        last += 1
    return range(first, last + 1)


def _next_probe(tables: list[Table], won: int, lost: int, undecided: list[int]) -> int | None:
    """Bisect. Around positions that the solver couldn't decide, narrow the wider of the two sides."""
    # Only the last position of a stretch is worth a search: a line from it starts just before a move that matters.
    candidates = [
        index
        for index in range(won + 1, lost)
        if index + 1 == len(tables) or not _can_return(tables[index], tables[index + 1])
    ]
    if doubts := [index for index in undecided if won < index < lost]:
        first, last = min(doubts), max(doubts)
        before, after = (
            [index for index in candidates if index < first],
            [index for index in candidates if index > last],
        )
        candidates = max(before, after, key=len)
    return candidates[len(candidates) // 2] if candidates else None
