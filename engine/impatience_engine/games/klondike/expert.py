"""The hard bot at draw three. It compares the ways to turn up the next card, over every card that this may be."""

from math import exp
from operator import itemgetter
from typing import Final, TypeAlias

from ...cards import UNKNOWN
from ...games.notation import STOCK, WASTE, Move
from ...table import Table
from .expert_position import Position, position_of, steps_from, turned_up
from .expert_value import value
from .solver_cards import each_bit
from .solver_line import Step, moves_for

Line: TypeAlias = tuple[float, tuple[Step, ...], Position]
"""The value of where some steps lead, those steps, and where they lead."""

_WIDTH: Final = 10
_DEPTH: Final = 10
_REPLY_WIDTH: Final = 2
_REPLY_DEPTH: Final = 4
_RIVAL_LINES: Final = 6
_RIVAL_MARGIN: Final = 0.9
"""A line whose value is further than this below the best isn't looked into."""
_FIRST_IMPRESSION: Final = 0.3
"""How much a line's own value counts beside the values of its replies, which come from a narrow search."""


def expert_moves(table: Table) -> list[Move]:
    """The moves that turn up a card in the best way. Empty if there is none, or some of the talon is unseen."""
    if UNKNOWN in table.piles[STOCK] + table.piles[WASTE] or not any(table.face_down):
        return []
    line = _best_line(position_of(table))
    return moves_for(table, list(line[1]), can_postpone=False) if line else []


def _best_line(start: Position) -> Line | None:
    lines = _lines_that_turn_a_card(start, _WIDTH, _DEPTH) or _lines_that_turn_a_card(start, 8 * _WIDTH, 2 * _DEPTH)
    close = [line for line in lines[:_RIVAL_LINES] if line[0] > lines[0][0] - _RIVAL_MARGIN]
    if len(close) < 2 or start.unseen.bit_count() == 1:
        return lines[0] if lines else None
    return max(close, key=_prospects)


def _prospects(line: Line) -> float:
    """The chance of a win, by the best way on from each card that may turn up."""
    worth, _, position = line
    replies = [
        _lines_that_turn_a_card(turned_up(position, bit), _REPLY_WIDTH, _REPLY_DEPTH)
        for bit in each_bit(position.unseen)
    ]
    return sum(_chance(lines[0][0]) for lines in replies if lines) / len(replies) + _FIRST_IMPRESSION * _chance(worth)


def _chance(log_odds: float) -> float:
    return 1 / (1 + exp(-log_odds))


def _lines_that_turn_a_card(start: Position, width: int, depth: int) -> list[Line]:
    """Those that a beam search finds, best first."""
    found: list[Line] = []
    beam: list[Line] = [(0, (), start)]
    seen = set()
    for left in reversed(range(depth)):
        longer: list[Line] = []
        for _, steps, position in beam:
            for step, after in steps_from(position):
                if (after.turning or left) and after not in seen:
                    seen.add(after)
                    (found if after.turning else longer).append((value(after), (*steps, step), after))
        beam = sorted(longer, key=itemgetter(0), reverse=True)[:width]
    return sorted(found, key=itemgetter(0), reverse=True)
