"""A Klondike state as one integer, so that a step is one addition, and a state is quick to hash and small to keep.

A state doesn't say which of two twins a card lies on: while one twin is uncovered, the card can cross over and back,
and while neither is, it makes no difference. So no step only shuffles runs, and no step can be reversed.
"""

from typing import Final, TypeAlias

State: TypeAlias = int

WIDTH: Final = 60
FIELD: Final = (1 << WIDTH) - 1
UP, BASES, PLACES, TALON, CURSOR = range(WIDTH, 6 * WIDTH, WIDTH)
"""Where each field after the first begins."""


def packed(due: int = 0, up: int = 0, bases: int = 0, places: int = 0, talon: int = 0, cursor: int = 0) -> State:
    """Pack a state, or a change to one, whose fields may be negative.

    - `due`: the cards that the foundations take next.
    - `up`: the face-up tableau cards.
    - `bases`: the lowest face-up card of each column, unless it is a king with nothing beneath.
    - `places`: how many of each pair of twins are uncovered, and how many columns are empty.
    - `talon`: the cards of the waste and the stock.
    - `cursor`: how many of those are in the waste.
    """
    return due + (up << UP) + (bases << BASES) + (places << PLACES) + (talon << TALON) + (cursor << CURSOR)
