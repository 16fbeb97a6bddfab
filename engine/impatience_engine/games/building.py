"""Which card may lie where: the rules that more than one family may use."""

from ..cards import KING, Card, is_red, rank


def is_next_in_other_colour(card: Card, below: Card) -> bool:
    return rank(card) + 1 == rank(below) and is_red(card) != is_red(below)


def is_king(card: Card) -> bool:
    return rank(card) == KING


def is_any_card(card: Card) -> bool:
    return True


def is_spare_in_other_colours(foundations: bytes, card: Card) -> bool:
    """Whether a tableau built in alternating colours has no more use for a card."""
    others = (height for index, height in enumerate(foundations) if is_red(13 * index) != is_red(card))
    return rank(card) <= 1 or min(others) >= rank(card)
