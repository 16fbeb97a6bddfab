"""A quick proof that a Backbone position on its last pass is lost, by counting the piles that its cards would need.

Cards are counted in two bits each, from a suit's ace up, with a spare place after each king.
"""

from functools import lru_cache
from typing import Final

from ...cards import KING, NAMES, Cards, rank, suit

_SUIT_BITS: Final = 28
_ONE_SUIT: Final = (1 << _SUIT_BITS) - 1
_SUITS: Final = range(0, 4 * _SUIT_BITS, _SUIT_BITS)
_COPIES: Final = 2

UNIT: Final = tuple(1 << suit(card) * _SUIT_BITS + rank(card) * 2 for card in range(len(NAMES)))


@lru_cache(maxsize=1 << 12)
def count_of(cards: Cards) -> int:
    return sum(map(UNIT.__getitem__, cards))


@lru_cache(maxsize=1 << 12)
def can_be_emptied(waste: Cards, left: Cards, right: Cards, at_hand: Cards, columns: int) -> bool:
    """Whether these three piles can be played in some order, even in a very generous game.

    There, cards that have been played can be arranged in any way, and those `at_hand` can be used or left aside.
    """
    buried = count_of(waste) + count_of(left) + count_of(right)
    return _can_be_emptied(waste, left, right, buried, count_of(at_hand), columns)


@lru_cache(maxsize=1 << 16)
def _can_be_emptied(waste: Cards, left: Cards, right: Cards, buried: int, spare: int, columns: int) -> bool:
    piles = 0
    for shift in _SUITS:
        piles += _fewest_piles(buried >> shift & _ONE_SUIT, spare >> shift & _ONE_SUIT)
    return piles <= columns and bool(
        not buried
        or (waste and _can_be_emptied(waste[:-1], left, right, buried - UNIT[waste[-1]], spare, columns))
        or (left and _can_be_emptied(waste, left[:-1], right, buried - UNIT[left[-1]], spare, columns))
        or (right and _can_be_emptied(waste, left, right[:-1], buried - UNIT[right[-1]], spare, columns))
    )


@lru_cache(maxsize=1 << 15)
def _fewest_piles(buried: int, spare: int) -> int:
    """For one suit. It is best to send home all that can go, and to use a spare card only to keep a pile going.

    Each rank has a least and a most cards on the tableau. From the king down, a card with none above starts a pile.
    """
    bounds = []
    home = _COPIES
    for shift in range(0, 2 * KING + 1, 2):
        available = _COPIES - (buried >> shift & 3)
        home = min(home, available)
        bounds.append((available - home - (spare >> shift & 3), available - home))
    piles = running = 0
    for least, most in reversed(bounds):
        piles += max(least - running, 0)
        running = min(max(running, least), most)
    return piles
