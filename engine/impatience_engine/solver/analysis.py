"""Where a game was lost."""

from collections.abc import Callable
from itertools import count
from typing import Final

import msgspec

from ..game import Game, table_of
from ..games.notation import RESTART, STOCK, UNDO, WASTE
from ..moves import parse_move
from ..table import Table
from .solving import Verdict, solve

MAX_SOLVER_CALLS: Final = 10
"""How many timers an analysis may use up."""

_POLLS_A_GLANCE: Final = 60
_POLLS_A_HARD_LOOK: Final = 500
_MOST_DOUBTS: Final = 6


class Analysis(msgspec.Struct):
    """Moves are numbered from 1, among all of a seat's moves, undos and restarts included."""

    verdict: str
    """`cleared`; `winnable` (still); `lost` (by one proved move); `unwinnable` (the deal itself); or `unknown`."""
    lost_by: int | None = None
    """The earliest move after which the game is proved lost."""
    winnable_after: int | None = None
    """The most moves after which the game is proved winnable."""
    line: list[str] = []
    """The moves that win from the position after `winnable_after`."""


def analyse(variant: str, seed: str, moves: list[str], new_timer: Callable[[], Callable[[], bool]]) -> Analysis:
    """Judge the line that stands after `moves`. It takes up to `MAX_SOLVER_CALLS` timers, one after another."""
    tables, last_seen = _standing_line(variant, seed, moves)
    if tables[-1].is_cleared:
        return Analysis("cleared", winnable_after=len(moves))
    if tables[0].variant.why_unsolvable:
        return Analysis("unknown")

    bounds = _Bounds(tables, _Budget(new_timer))
    bounds.glance()
    bounds.look_past_the_last_win()
    bounds.close_in()
    won, lost, line = bounds.won, bounds.lost, bounds.line
    if lost == 0:
        return Analysis("unwinnable")
    winnable_after = last_seen[won] if won >= 0 else None
    if won == len(tables) - 1:
        return Analysis("winnable", None, winnable_after, line)
    lost_by = last_seen[lost - 1] + 1 if lost < len(tables) else None
    return Analysis("lost" if lost == won + 1 else "unknown", lost_by, winnable_after, line)


class _Budget:
    def __init__(self, new_timer: Callable[[], Callable[[], bool]]) -> None:
        self._timers = (new_timer() for _ in range(MAX_SOLVER_CALLS))
        self._timer = next(self._timers, None)

    def is_spent(self) -> bool:
        while self._timer and self._timer():
            self._timer = next(self._timers, None)
        return self._timer is None

    def for_polls(self, most: int) -> Callable[[], bool]:
        polls = count()
        return lambda: next(polls) >= most or self.is_spent()


class _Bounds:
    """Along a line, every position before a winnable one is winnable, and every one after a lost one is lost."""

    def __init__(self, tables: list[Table], budget: _Budget) -> None:
        self._tables, self._budget = tables, budget
        self.won, self.lost = -1, len(tables)
        self.line: list[str] = []

    def glance(self) -> None:
        """Bisect by short searches, around the positions that they leave in doubt."""
        doubts: list[int] = []
        candidates = [len(self._tables) - 1]
        while candidates and len(doubts) < _MOST_DOUBTS:
            probe = candidates[len(candidates) // 2]
            if self._judge(probe, self._budget.for_polls(_POLLS_A_GLANCE)) is Verdict.UNKNOWN:
                doubts.append(probe)
            candidates = self._open_positions()
            if still := [index for index in doubts if index in candidates]:
                # The later side has fewer cards, and a win there settles every doubt.
                later = [index for index in candidates if index > max(still)]
                candidates = later or [index for index in candidates if index < min(still)]

    def look_past_the_last_win(self) -> None:
        """Wins are found more easily than proofs, so the last one found is often the last that there is."""
        if candidates := self._open_positions():
            self._judge(candidates[0], self._budget.for_polls(_POLLS_A_HARD_LOOK))

    def close_in(self) -> None:
        """Spend the rest of the time just before what is lost, since proofs get much harder with each move back."""
        stride = 1
        while candidates := self._open_positions():
            verdict = self._judge(candidates[-min(stride, (len(candidates) + 1) // 2)], self._budget.is_spent)
            if verdict is Verdict.UNKNOWN:
                return
            stride *= 2

    def _judge(self, index: int, is_time_up: Callable[[], bool]) -> Verdict:
        tables = self._tables
        verdict, moves = solve(tables[index], is_time_up)
        if verdict is Verdict.WINNABLE:
            self.won, self.line = index, moves
        elif verdict is Verdict.UNWINNABLE:
            while index > 0 and _can_return(tables[index - 1], tables[index]):
                index -= 1
            self.lost = index
        return verdict

    def _open_positions(self) -> list[int]:
        """Of positions that can return to each other, only the last: a line from it starts at a move that matters."""
        tables = self._tables
        return [
            index
            for index in range(self.won + 1, self.lost)
            if index + 1 == len(tables) or not _can_return(tables[index], tables[index + 1])
        ]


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
