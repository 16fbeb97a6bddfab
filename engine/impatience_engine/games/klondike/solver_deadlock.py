"""A quick proof that a Klondike position is lost, from a game so generous that no move in it can be a mistake."""

from typing import Final

from ...cards import Cards
from .solver_cards import BIT, CARD, FIRST_TWINS, GAP, KINGS, next_due

_ANY_GAP: Final = KINGS << 4


def is_deadlocked(
    up: int, bases: int, places: int, due: int, at_hand: int, buried: Cards, beneath: list[int], on_hidden: int
) -> bool:
    """Whether some card stays covered even if a place, once open, takes any number of cards and never closes.

    The talon cards in `at_hand` can be had at any time, and those in `buried` only from the last to the first.
    `beneath` is the face-down card under each of `on_hidden`; the rest is as in the puzzle's state.
    """
    sitting = up & ~bases
    opening = places
    opened = home = 0
    left = len(buried)
    top = BIT[buried[-1]] if left else 0
    at_hand |= top
    while top or bases & on_hidden:
        before = opened
        opened |= ((opening | opening >> 1) & FIRST_TWINS) * 3
        if opening >= GAP:
            opened |= _ANY_GAP
        going = due & (at_hand | up & opened)
        if going:
            home |= going
            due = next_due(due, going)
        fitting = opened >> 4
        free = fitting | home
        leaving = bases & free
        if not (going or leaving or top & free or opened != before):
            return True
        while top & free:
            left -= 1
            top = BIT[buried[left - 1]] if left else 0
            at_hand |= top
        opening = (going & sitting) << 4 | at_hand & fitting
        bases ^= leaving
        while leaving:
            bit = leaving & -leaving
            leaving ^= bit
            turned = beneath[CARD[bit]]
            up |= turned
            opening |= turned or GAP
            if turned & KINGS & ~on_hidden:
                sitting |= turned
            else:
                bases |= turned
    return False
