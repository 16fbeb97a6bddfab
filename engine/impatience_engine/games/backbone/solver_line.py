"""From the Backbone puzzle's steps to moves: which pile holds a run, and how a run is carried through gaps."""

from typing import Final, TypeAlias

from ...cards import Cards
from ...games.notation import DRAW, STOCK, Move, Pile
from ...moves import PLAYS
from ...table import Table

Run: TypeAlias = int
"""A tableau pile: its top card, and its length in the low four bits."""

GAP: Final[Run] = 0
ONE_MORE: Final = 1 - (1 << 4)
"""What building a card adds to a run: one longer, with the next lower card on top."""

Step: TypeAlias = tuple[int, int, int]
"""From where, to where, and how many cards or draws. A tableau pile is named by its `Run`, any other by `-Pile`."""


def run_of(cards: Cards) -> Run:
    return cards[-1] << 4 | len(cards) if cards else GAP


def moves_for(table: Table, steps: list[Step]) -> list[Move]:
    line = []
    for source, target, count in steps:
        if source == -STOCK:
            moves = [DRAW] * count
        else:
            runs = [run_of(cards) for cards in table.piles[: table.variant.columns]]
            gaps = [column for column, run in enumerate(runs) if run == GAP]
            start, end = (-place if place < 0 else runs.index(place) for place in (source, target))
            moves = _carry(count, start, end, gaps)
        for move in moves:
            table = table.play(move)[0]
        line += moves
    return line


def _carry(count: int, source: Pile, target: Pile, gaps: list[Pile]) -> list[Move]:
    """Move a run of up to 2 ** len(gaps) cards, one card at a time."""
    if count == 1:
        return [PLAYS[source, target]]
    spare, *others = gaps
    # Cards parked singly move only twice, so park no more in one gap than the other gaps make necessary.
    parked = 1 if count <= len(gaps) + 1 else count // 2
    return [
        *_carry(parked, source, spare, others),
        *_carry(count - parked, source, target, others),
        *_carry(parked, spare, target, others),
    ]
