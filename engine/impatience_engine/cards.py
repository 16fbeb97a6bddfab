"""A card is a number from 0 to 51, and a pile is `bytes`: immutable, hashable and small."""

from typing import Final, TypeAlias

Card: TypeAlias = int
Cards: TypeAlias = bytes

RANKS: Final = "A23456789TJQK"
SUITS: Final = "CDHS"
ACE: Final = 0
KING: Final = 12

NAMES: Final = tuple(rank + suit for suit in SUITS for rank in RANKS)
BY_NAME: Final = {name: card for card, name in enumerate(NAMES)}

UNKNOWN: Final[Card] = len(NAMES)
"""Stands for a face-down card in a table that holds only what a racer knows."""


def rank(card: Card) -> int:
    return card % 13


def suit(card: Card) -> int:
    return card // 13


def is_red(card: Card) -> bool:
    return SUITS[suit(card)] in "DH"


def names(cards: Cards) -> list[str]:
    return [NAMES[card] for card in cards] if cards else []
