"""How likely a draw-three position is to be won, as a weighted sum of what can be seen in it."""

from functools import lru_cache
from operator import mul
from typing import Final

from ...cards import Cards
from .expert_position import Position
from .expert_weights import WEIGHTS
from .solver_cards import BIT, FIRST_TWINS, GAP, KINGS, mask_of, next_due, reachable_in_threes, with_twins

_ANY_GAP: Final = KINGS << 4
_LOW: Final = (1 << 3 * 4) - 1
"""Aces, twos and threes."""
_LOWER_HALF: Final = (1 << 7 * 4) - 1
_ACES: Final = 0b1111


def value(position: Position) -> float:
    """The log-odds of a win."""
    total: float = sum(map(mul, features(position), _weights_at(position.unseen.bit_count())))
    return total


@lru_cache
def _weights_at(face_down: int) -> list[float]:
    return [middle + change * (11 - face_down) / 10 for middle, change in WEIGHTS.values()]


def features(position: Position) -> tuple[float, ...]:
    """Counts of cards, scaled to a like size. `WEIGHTS` names them."""
    up, bases, places, due, in_talon, talon, cursor, unseen, depths, turning = position
    covering, depths_squared = 0, turning * turning
    for base, depth in depths:
        covering |= base
        depths_squared += depth * depth
    uncovered = with_twins(places)
    can_move = due | uncovered >> 4 | (KINGS if places >= GAP else 0)
    reach = reachable_in_threes(talon, cursor)
    could_move, could_go_home, could_reach = _at_best(position, covering, reach)
    stuck = in_talon & ~(could_move & could_reach)

    # A host is a card that can still be built on: uncovered, or yet to come.
    waiting = bases | unseen | in_talon
    to_come = unseen | in_talon
    hosts = (places & GAP - 1) + _pair_counts(to_come)
    any_host = with_twins(hosts) >> 4 | KINGS | _ACES
    one_host = (hosts & FIRST_TWINS) * 3 >> 4 & ~_ACES
    buried = covering | unseen
    both_waiting = (waiting & waiting >> 1 & FIRST_TWINS) * 3
    placed_twin = with_twins(up & ~bases) & buried & one_host & ~can_move
    face_down = unseen.bit_count()
    return (
        1,
        face_down / 10,
        depths_squared / 30,
        covering.bit_count() / 3,
        (covering & can_move).bit_count() / 2,
        (covering & could_move).bit_count() / 2,
        not covering & could_move,
        (covering & KINGS).bit_count() / 2,
        (bases ^ covering).bit_count() / 2,
        (52 - (up | to_come).bit_count()) / 8,
        could_go_home.bit_count() / 4,
        len(talon) / 8,
        reach.bit_count() / 6,
        (reach & can_move).bit_count() / 3,
        (in_talon ^ stuck).bit_count() / 6,
        (in_talon & ~could_reach).bit_count() / 6,
        (stuck & _LOW).bit_count() / 3,
        (stuck & _LOWER_HALF).bit_count() / 6,
        (in_talon & ~any_host).bit_count(),
        2 * (unseen & can_move).bit_count() / (face_down or 1),
        2 * (unseen & could_move).bit_count() / (face_down or 1),
        (unseen & _LOW).bit_count() / 3,
        (unseen & _LOWER_HALF).bit_count() / 6,
        (unseen & KINGS & ~could_move).bit_count() / 2,
        (buried & ~any_host).bit_count(),
        (buried & one_host & both_waiting).bit_count() / 2,
        (placed_twin & with_twins(unseen) >> 4).bit_count() / 2,
        (placed_twin & with_twins(in_talon) >> 4).bit_count() / 2,
        (covering & ~could_move & with_twins(in_talon) >> 4).bit_count() / 2,
        (covering & covering >> 1 & FIRST_TWINS).bit_count(),
        places // GAP,
    )


def _pair_counts(cards: int) -> int:
    return (cards & FIRST_TWINS) + (cards >> 1 & FIRST_TWINS)


def _at_best(position: Position, covering: int, reach: int) -> tuple[int, int, int]:
    """The cards that could move, those that could go home, and the talon's that could be reached."""
    up, bases, places, due, _, talon, *_ = position
    sitting, on_floor = up & ~bases, bases ^ covering
    opened = with_twins(places) | (_ANY_GAP if places >= GAP else 0)
    home = taken = 0
    while True:
        going = due & (reach | up & opened)
        home |= going
        due = next_due(due, going)
        fitting = opened >> 4
        wider = opened | with_twins(reach & fitting) | with_twins(going & sitting) << 4
        if on_floor & (fitting | home):
            wider |= _ANY_GAP
        taking = reach & (fitting | home)
        if taking != taken:
            taken = taking
            reach |= _reach_after(talon, taken)
        elif not going and wider == opened:
            return fitting | home | due, home, reach
        opened = wider


@lru_cache(maxsize=1 << 14)
def _reach_after(talon: Cards, taken: int) -> int:
    """What taking some of these cards can bring into reach: those beneath them, and later ones, which shift."""
    indexes = [index for index, card in enumerate(talon) if BIT[card] & taken]
    first, second, *_ = *indexes, len(talon), len(talon)
    beneath = mask_of(talon[index - 1] for index in indexes if index)
    return beneath | mask_of(talon[first + 3 - first % 3 :: 3]) | mask_of(talon[second:])
