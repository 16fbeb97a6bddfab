"""Runs: the cards on top of a column that go down in alternating colours."""

from ...cards import Cards, rank
from ..building import is_next_in_other_colour


def run_length(cards: Cards) -> int:
    length = min(1, len(cards))
    while length < len(cards) and is_next_in_other_colour(cards[-length], cards[-length - 1]):
        length += 1
    return length


def buried(cards: Cards) -> int:
    """How many cards lie under a column's run. No play adds to them, since a card that is put down joins the run."""
    return len(cards) - run_length(cards)


def run_that_fits(cards: Cards, below: Cards) -> int:
    """How many of a pile's cards would go on a column, if a run of any length could move."""
    if not below:
        return run_length(cards)
    count = rank(below[-1]) - rank(cards[-1])
    fits = 0 < count <= len(cards) and is_next_in_other_colour(cards[-count], below[-1]) and count <= run_length(cards)
    return count if fits else 0
