"""A draw-three table whose whole talon has been seen, in the solver's bits, with its face-down cards unknown."""

from collections.abc import Iterator
from typing import NamedTuple

from ...cards import KING, NAMES, Cards
from ...games.notation import STOCK, WASTE
from ...table import Table
from .solver_cards import (
    BIT,
    CARD,
    GAP,
    KINGS,
    OWN_PLACE,
    PLACE_TAKEN,
    SUCCESSOR,
    each_bit,
    mask_of,
    reachable_in_threes,
    safe_among,
    with_twins,
)
from .solver_line import BUILD, HOME, Step


class Position(NamedTuple):
    """The first seven fields are as in the solver's state."""

    up: int
    bases: int
    places: int
    due: int
    in_talon: int
    talon: Cards
    cursor: int
    unseen: int
    """The face-down cards."""
    depths: tuple[tuple[int, int], ...]
    """Each base that lies on face-down cards, and on how many."""
    turning: int
    """How many face-down cards are in the column that the last step uncovered, until the top one is turned up."""


def position_of(table: Table) -> Position:
    up = bases = places = 0
    depths = []
    for column, hidden in zip(table.piles, table.face_down, strict=False):
        if not column:
            places += GAP
            continue
        base = BIT[column[hidden]]
        up |= mask_of(column[hidden:])
        bases |= base if hidden else base & ~KINGS
        places += OWN_PLACE[column[-1]]
        if hidden:
            depths.append((base, hidden))
    heights = table.foundations
    due = mask_of(suit * 13 + height for suit, height in enumerate(heights) if height <= KING)
    talon = table.piles[WASTE] + table.piles[STOCK][::-1]
    unseen = mask_of(card for card in range(len(NAMES)) if card % 13 >= heights[card // 13]) & ~up & ~mask_of(talon)
    return Position(up, bases, places, due, mask_of(talon), talon, len(table.piles[WASTE]), unseen, tuple(depths), 0)


def turned_up(position: Position, bit: int) -> Position:
    """The position if the card that is turning proves to be this one."""
    up, bases, places, due, in_talon, talon, cursor, unseen, depths, turning = position
    if turning > 1:
        depths += ((bit, turning - 1),)
    bases |= bit if turning > 1 else bit & ~KINGS
    return Position(
        up | bit, bases, places + OWN_PLACE[CARD[bit]], due, in_talon, talon, cursor, unseen ^ bit, depths, 0
    )


def steps_from(position: Position) -> Iterator[tuple[Step, Position]]:
    up, bases, places, due, in_talon, talon, cursor, _, depths, _ = position
    uncovered = with_twins(places)
    going_home = up & due & uncovered
    if forced := going_home & safe_among(due):
        yield _from_tableau(position, forced & -forced, HOME)
        return
    fitting = uncovered >> 4 | KINGS if places >= GAP else uncovered >> 4
    # A column is emptied only when a king is waiting and has nowhere else to go.
    wants_a_gap = places < GAP and (bases | in_talon) & KINGS
    moving = fitting & (bases if wants_a_gap else sum(base for base, _ in depths))
    reach = reachable_in_threes(talon, cursor)
    for cards, play, action in (
        (moving, _from_tableau, BUILD),
        (going_home, _from_tableau, HOME),
        (reach & due, _from_talon, HOME),
        (reach & fitting, _from_talon, BUILD),
    ):
        for bit in each_bit(cards):
            yield play(position, bit, action)


def _from_tableau(position: Position, bit: int, action: int) -> tuple[Step, Position]:
    up, bases, places, due, in_talon, talon, cursor, unseen, depths, turning = position
    card = CARD[bit]
    if action == HOME:
        up ^= bit
        due ^= bit | SUCCESSOR[card]
        places -= OWN_PLACE[card]
    else:
        places -= PLACE_TAKEN[card]
    if not bit & bases:
        places += PLACE_TAKEN[card]
    elif turning := dict(depths).get(bit, 0):
        depths = tuple(pair for pair in depths if pair[0] != bit)
    else:
        places += GAP
    return (card, action), Position(up, bases & ~bit, places, due, in_talon, talon, cursor, unseen, depths, turning)


def _from_talon(position: Position, bit: int, action: int) -> tuple[Step, Position]:
    up, bases, places, due, in_talon, talon, cursor, unseen, depths, _ = position
    card = CARD[bit]
    if action == HOME:
        due ^= bit | SUCCESSOR[card]
    else:
        up |= bit
        places += OWN_PLACE[card] - PLACE_TAKEN[card]
    cursor = talon.index(card)
    talon = talon[:cursor] + talon[cursor + 1 :]
    if cursor % 3 == 0 or cursor == len(talon):
        cursor = 0  # Drawing on comes back to the same place.
    return (card, action), Position(up, bases, places, due, in_talon ^ bit, talon, cursor, unseen, depths, 0)
