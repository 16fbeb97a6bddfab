"""Where FreeCell's cards can go: onto which others, and when to a foundation without a second thought."""

from functools import lru_cache
from typing import Final, TypeAlias

from ...cards import KING, NAMES, Card, Cards, suit
from ..building import is_next_in_other_colour

Heights: TypeAlias = bytes
"""The height of each suit's foundation."""

_CARDS: Final = range(len(NAMES))

BUILT_ON: Final = tuple(bytes(card for card in _CARDS if is_next_in_other_colour(card, below)) for below in _CARDS)
"""The cards that each card takes."""

_OTHER_SUITS: Final = ((3, 1, 2), (2, 0, 3), (1, 0, 3), (0, 1, 2))
"""For each suit: the other one of its colour, and then the two of the other colour."""

_REMEMBERED: Final = 1 << 12


@lru_cache(_REMEMBERED)
def due_cards(heights: Heights) -> Cards:
    """The cards that the foundations take next."""
    return bytes(13 * own + height for own, height in enumerate(heights) if height <= KING)


@lru_cache(_REMEMBERED)
def safe_cards(heights: Heights) -> Cards:
    """The due cards that no win needs on the table.

    A red seven is needed only to hold a black six. With the black fives home, a six can go home instead, and is itself
    needed only to hold a red five. With the red fours home, that five can go home too.
    """
    safe = bytearray()
    for card in due_cards(heights):
        own, (same, other, another) = heights[suit(card)], (heights[each] for each in _OTHER_SUITS[suit(card)])
        lower = min(other, another)
        if lower >= own or (lower >= own - 1 and same >= own - 2):
            safe.append(card)
    return bytes(safe)


def raised(heights: Heights, card: Card) -> Heights:
    """The heights once a due card is home."""
    after = bytearray(heights)
    after[suit(card)] += 1
    return bytes(after)
