"""A quick proof that a Klondike position is lost, from a game so generous that no move in it can be a mistake."""

from ...cards import Cards
from .solver_cards import ANY_GAP, BIT, FIRST_TWINS, GAP, KINGS, mask_of, next_due, worth_building


def missing_places(
    up: int, bases: int, places: int, due: int, talon: int, buried: Cards, beneath: dict[int, int], on_hidden: int
) -> int | None:
    """None, unless some card stays covered even if a place, once open, takes any number of cards and never closes.

    Then it returns the places that the cards still wait for. To be given any others would not help.

    The talon's cards can be had at any time, but those in `buried` only from the last to the first.
    `beneath` is the face-down card under each of `on_hidden`; the rest is as in the state.
    """
    sitting = up & ~bases
    opening = places
    opened = home = 0
    left = len(buried)
    top = BIT[buried[-1]] if left else 0
    at_hand = talon ^ mask_of(buried) | top if left else talon
    while top or bases & on_hidden:
        before = opened
        opened |= ((opening | opening >> 1) & FIRST_TWINS) * 3
        if opening >= GAP:
            opened |= ANY_GAP
        going = due & (at_hand | up & opened)
        if going:
            home |= going
            due = next_due(due, going)
        fitting = opened >> 4
        free = fitting | home
        leaving = bases & free
        if not (going or leaving or top & free or opened != before):
            wanted = (bases | top) << 4 | up & due
            return (wanted | worth_building(at_hand & ~opened, wanted) << 4) & ~opened
        while top & free:
            left -= 1
            top = BIT[buried[left - 1]] if left else 0
            at_hand |= top
        opening = (going & sitting) << 4 | at_hand & fitting
        bases ^= leaving
        while leaving:
            bit = leaving & -leaving
            leaving ^= bit
            turned = beneath[bit]
            up |= turned
            opening |= turned or GAP
            if turned & KINGS & ~on_hidden:
                sitting |= turned
            else:
                bases |= turned
    return None
