"""Easier games than a Klondike table, with far fewer states. Most lost tables are lost in one of them too."""

from collections.abc import Iterator
from typing import Final

from ...games.notation import STOCK, WASTE
from ...table import Table
from .solver import KlondikePuzzle

_ROOMY_RANKS: Final = (range(10), range(10, 14), range(7), range(0))
"""Most tables are lost for want of a place for a high card, since a low one can go home instead."""


def easier_puzzles(table: Table) -> Iterator[KlondikePuzzle]:
    """Each choice of roomy ranks, again and again with more and more of a draw-three talon in its order."""
    if table.variant.max_recycles is not None:
        return
    talon_size = len(table.piles[WASTE]) + len(table.piles[STOCK])
    for in_order in range(0, talon_size + 3, 3) if table.variant.cards_a_draw > 1 else [0]:
        for roomy_ranks in _ROOMY_RANKS:
            yield KlondikePuzzle(table, in_order, roomy_ranks)
