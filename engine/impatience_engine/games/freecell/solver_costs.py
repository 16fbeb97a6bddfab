"""How far a FreeCell position looks from a win. This orders the search, and has no bearing on a verdict.

The weights were fitted by an evolution strategy, for few positions searched and short lines.
"""

from functools import lru_cache
from itertools import pairwise
from typing import Final

from ...cards import Cards, rank
from .solver_cards import BUILT_ON

STEP: Final = 7
_CARD: Final = 15
_COLUMN: Final = 16
_PER_DEPTH: Final = -0.75
_OUT_OF_SEQUENCE: Final = 14
_OVER_A_LOWER_CARD: Final = 4
_IN_A_RUN_OVER_A_LOWER_CARD: Final = 1
_PER_RANK_OVER_IT: Final = 0.7
_OVER_A_DUE_CARD: Final = 3
_CELLS_IN_USE: Final = (0, -5, 0, 11, 30)
"""By how many there are."""

_REMEMBERED: Final = 1 << 13


@lru_cache(_REMEMBERED)
def column_cost(cards: Cards, due: Cards) -> int:
    cost = _disorder(cards)
    for card in due:
        if card in cards:
            cost += _OVER_A_DUE_CARD * (len(cards) - 1 - cards.index(card))
    return cost


@lru_cache(_REMEMBERED)
def cells_cost(cards: Cards) -> int:
    return _CELLS_IN_USE[len(cards)] + sum(_CARD + rank(card) for card in cards)


@lru_cache(_REMEMBERED)
def _disorder(cards: Cards) -> int:
    if not cards:
        return 0
    lowest = rank(cards[0])
    cost = _COLUMN + len(cards) * (_CARD + _PER_DEPTH * (len(cards) - 1) / 2)
    for below, card in pairwise(cards):
        is_built = card in BUILT_ON[below]
        if not is_built:
            cost += _OUT_OF_SEQUENCE
        if (over := rank(card) - lowest) > 0:
            cost += (_IN_A_RUN_OVER_A_LOWER_CARD if is_built else _OVER_A_LOWER_CARD) + _PER_RANK_OVER_IT * over
        else:
            lowest += over
    return round(cost)
