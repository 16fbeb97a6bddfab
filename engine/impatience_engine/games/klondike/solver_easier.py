"""Easier games than a Klondike table, with far fewer states. Most lost tables are lost in one of them too."""

from collections.abc import Iterator
from typing import Final

from msgspec.structs import replace

from ...cards import Cards, rank
from ...games.notation import STOCK, WASTE
from ...table import Table
from .solver import KlondikePuzzle

_RANKS: Final = 13
_KINGS: Final = 4
_WINDOWS: Final = (range(7), range(6, _RANKS), range(9), range(4, _RANKS), range(11))


def easier_puzzles(table: Table) -> Iterator[KlondikePuzzle]:
    """First with only some ranks and a free talon, and then with more and more of a draw-three talon in its order."""
    if table.variant.max_recycles is not None:
        return
    for ranks in _WINDOWS:
        # Where a window's highest cards stand in for the kings, spare gaps stand in for the cards that they build on.
        yield KlondikePuzzle(_only(ranks, table), in_order=0, spare_gaps=_KINGS * (ranks.stop < _RANKS))
    if table.variant.cards_a_draw > 1:
        talon_size = len(table.piles[WASTE]) + len(table.piles[STOCK])
        for in_order in range(0, talon_size // 2 + 1, 3):
            yield KlondikePuzzle(table, in_order)


def _only(ranks: range, table: Table) -> Table:
    """The lower cards are on the foundations and the higher ones gone. The rest are renamed, to end with the kings."""
    rise = _RANKS - ranks.stop

    def kept(cards: Cards) -> Cards:
        return bytes(card + rise for card in cards if rank(card) in ranks)

    piles = tuple(map(kept, table.piles))
    face_down = bytes(
        min(len(kept(table.piles[column][:hidden])), max(len(piles[column]) - 1, 0))
        for column, hidden in enumerate(table.face_down)
    )
    foundations = bytes(min(max(height, ranks.start), ranks.stop) + rise for height in table.foundations)
    return replace(table, piles=piles, face_down=face_down, foundations=foundations)
