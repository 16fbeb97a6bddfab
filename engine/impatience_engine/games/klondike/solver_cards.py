"""Klondike's cards as bits, laid out so that one shift finds where all of them can go.

A rank has four bits. Twins (same rank, same colour) are neighbours, and the colours swap places at every rank, so the
two cards that a card builds on are four bits above it. The same layout holds a two-bit count for each pair of twins.
"""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Final

from ...cards import KING, NAMES, Card, Cards, is_red, rank, suit

_CARDS: Final = range(len(NAMES))

BIT: Final = tuple(1 << rank(card) * 4 + (is_red(card) ^ rank(card) % 2) * 2 + suit(card) // 2 for card in _CARDS)
CARD: Final = {bit: card for card, bit in enumerate(BIT)}

FIRST_TWINS: Final = int("01" * 26, 2)
KINGS: Final = 0b1111 << KING * 4
_LOW_PAIRS: Final = int("0011" * 13, 2)
GAP: Final = 1 << len(NAMES)
"""Empty columns are counted above the kings."""
ANY_GAP: Final = KINGS << 4
"""Where a shift looks for what the kings can lie on."""

OWN_PLACE: Final = tuple(bit if bit & FIRST_TWINS else bit >> 1 for bit in BIT)
"""The unit that counts a card, or its twin, as uncovered."""
PLACE_TAKEN: Final = tuple(GAP if rank(card) == KING else OWN_PLACE[card] << 4 for card in _CARDS)
"""The unit that counts what a card can lie on."""
SUCCESSOR: Final = tuple(0 if rank(card) == KING else BIT[card + 1] for card in _CARDS)
_SUITS: Final = tuple(sum(BIT[ace : ace + 13]) for ace in _CARDS[::13])


def mask_of(cards: Iterable[Card]) -> int:
    return sum(map(BIT.__getitem__, cards))


def each_bit(mask: int) -> Iterator[int]:
    while mask:
        yield (bit := mask & -mask)
        mask ^= bit


def next_due(due: int, going_home: int) -> int:
    """The next card of a suit is a rank up, in the other pair."""
    return due ^ (going_home | ((going_home & _LOW_PAIRS) << 6 | (going_home & ~_LOW_PAIRS) << 2) & GAP - 1)


@lru_cache(maxsize=1 << 14)
def reachable_in_threes(talon: Cards, cursor: int) -> int:
    """The cards that drawing can bring to the top of the waste, in this pass or the next."""
    reach = 0
    for card in talon[2::3] + talon[-1:] + (talon[cursor - 1 :: 3] if cursor % 3 else b""):
        reach |= BIT[card]
    return reach


def with_twins(mask: int) -> int:
    return ((mask | mask >> 1) & FIRST_TWINS) * 3


def worth_building(candidates: int, needed: int) -> int:
    """The candidates that supply a needed place, or a place for another that does."""
    worthwhile = 0
    while needed := ((needed | needed >> 1) & FIRST_TWINS) * 3 & candidates:
        worthwhile |= needed
        needed <<= 4
    return worthwhile


@cache
def safe_among(due: int) -> int:
    """Of the cards that the foundations take next, those that no win needs on the tableau.

    Whatever could be built on such a card, and on that in turn, can go to a foundation instead.
    """
    heights = [rank(CARD[due & cards]) if due & cards else KING + 1 for cards in _SUITS]
    safe = 0
    for own, height in enumerate(heights):
        # The suits are black, red, red and black.
        opposite, twin = min(heights[own ^ 1], heights[own ^ 2]), heights[own ^ 3]
        if height <= max(opposite, 1) or (height <= opposite + 1 and height <= twin + 2):
            safe |= due & _SUITS[own]
    return safe
