"""Klondike and Vegas as a puzzle.

A state doesn't say which of two twins a card lies on: while one twin is uncovered, the card can cross over and back,
and while neither is, it makes no difference. So no step only shuffles runs, and no step can be reversed.
"""

from typing import TypeAlias

from ..cards import KING, NAMES, Cards, rank
from ..moves import STOCK, WASTE, Move
from ..table import Table
from .klondike_cards import (
    BIT,
    CARD,
    FIRST_TWINS,
    GAP,
    KINGS,
    OWN_PLACE,
    PLACE_TAKEN,
    SUCCESSOR,
    mask_of,
    safe_among,
    with_twins,
)
from .klondike_deadlock import is_deadlocked
from .klondike_line import BUILD, HOME, PASS, Step, moves_for

State: TypeAlias = tuple[int, int, int, int, int, Cards, int]
"""
- `up`: the face-up tableau cards.
- `bases`: the lowest face-up card of each column, unless it is a king with nothing beneath.
- `places`: how many of each pair of twins are uncovered, and how many columns are empty.
- `due`: the cards that the foundations take next.
- `in_talon`: the cards of the waste and the stock.
- `talon`: the same, in the order of drawing.
- `cursor`: how many of them are in the waste. Where that can't matter, the twins that the next step must use, or 0.
"""
Child: TypeAlias = tuple[int, int, State, Step]

W = dict(reveal=20, depth=3, gap=5, home=2, unsafe=3, talon=4, bury=0, low=0, inv=0, dead=1)


class Klondike:
    def __init__(self, table: Table) -> None:
        variant = table.variant
        self._table = table
        self._is_one_pass = variant.max_recycles == 0
        self._is_open = not self._is_one_pass and variant.cards_a_draw == 1
        """Any talon card can be had at any time."""
        self._advance = 0 if self._is_one_pass else 1
        self._beneath = [0] * len(NAMES)
        self._uncovering_gain = [W["gap"]] * len(NAMES)
        self._on_hidden = self._floor_kings = 0
        self._talon_gain = [W["talon"] + W["low"] * (KING - rank(card)) // 4 for card in range(52)]

        up = bases = places = 0
        for column, hidden in zip(table.piles, table.face_down, strict=False):
            if not column:
                places += GAP
                continue
            for depth in range(1, hidden + 1):
                self._beneath[column[depth]] = BIT[column[depth - 1]]
                self._uncovering_gain[column[depth]] = W["reveal"] + W["depth"] * depth
                self._on_hidden |= BIT[column[depth]]
            self._floor_kings |= BIT[column[0]] & KINGS
            up |= mask_of(column[hidden:])
            bases |= BIT[column[hidden]] & ~self._floor_kings
            places += OWN_PLACE[column[-1]]
        due = mask_of(suit * 13 + height for suit, height in enumerate(table.foundations) if height <= KING)
        talon = table.piles[WASTE] + table.piles[STOCK][::-1]
        cursor = 0 if self._is_open else len(table.piles[WASTE])
        self.start: State = (up, bases, places, due, mask_of(talon), talon, cursor)
        self.stages = len(talon) + 1 if self._is_one_pass else 2 * len(NAMES) + 1

    def is_won(self, state: State) -> bool:
        return not state[1] & self._on_hidden and (self._is_open or not state[5])

    def moves_for(self, steps: list[Step]) -> list[Move]:
        return moves_for(self._table, steps)

    def children(self, state: State) -> list[Child]:
        up, bases, places, due, in_talon, talon, cursor = state
        uncovered = ((places | places >> 1) & FIRST_TWINS) * 3
        fitting = uncovered >> 4 | KINGS if places >= GAP else uncovered >> 4
        going_home = up & due & uncovered
        safe = safe_among(due)
        if forced := going_home & safe:
            return [self._from_tableau(state, forced & -forced, HOME, -W["home"])]

        if W["dead"] and self._is_deadlocked(state):
            return []

        # A column is emptied only when a king is waiting and has nowhere else to go.
        wanting_to_move = bases if (bases | in_talon) & KINGS else bases & self._on_hidden
        moving = fitting & (bases & self._on_hidden if places >= GAP else wanting_to_move)

        children = []
        if self._is_open:
            if forced := in_talon & safe:
                return [self._from_talon(state, forced & -forced, HOME, -W["home"])]
            talon_home = in_talon & due
            talon_building = fitting & _worth_building(in_talon & ~uncovered, wanting_to_move << 4 | up & due)
            if cursor:
                going_home &= cursor
                moving &= cursor >> 4
                talon_building &= cursor >> 4
                talon_home = 0
        else:
            if self._is_one_pass:
                reach = BIT[talon[cursor - 1]] if cursor else 0
                if reach & safe:
                    return [self._from_talon(state, reach, HOME, -W["home"])]
                playable = due | fitting
                for index in range(cursor, len(talon)):
                    if BIT[talon[index]] & playable:
                        drawn = (up, bases, places, due, in_talon, talon, index + 1)
                        children.append((index + 1 - cursor, 0, drawn, (talon[index], PASS)))
                        break
            else:
                reach = mask_of(talon[2::3]) | mask_of(talon[-1:])
                if cursor % 3:
                    reach |= mask_of(talon[cursor - 1 :: 3])
            talon_home, talon_building = reach & due, reach & fitting & ~safe

        while talon_building:
            bit = talon_building & -talon_building
            talon_building ^= bit
            children.append(self._from_talon(state, bit, BUILD, 0))
        while talon_home:
            bit = talon_home & -talon_home
            talon_home ^= bit
            children.append(self._from_talon(state, bit, HOME, -W["home"] if bit & safe else W["unsafe"]))
        while going_home:
            bit = going_home & -going_home
            going_home ^= bit
            children.append(self._from_tableau(state, bit, HOME, W["unsafe"]))
        while moving:
            bit = moving & -moving
            moving ^= bit
            children.append(self._from_tableau(state, bit, BUILD, 0))
        return children

    def _is_deadlocked(self, state: State) -> bool:
        up, bases, places, due, in_talon, talon, cursor = state
        buried = talon[:cursor] if self._is_one_pass else b""
        at_hand = in_talon ^ mask_of(buried)
        return is_deadlocked(up, bases, places, due, at_hand, buried, self._beneath, self._on_hidden)

    def _from_tableau(self, state: State, bit: int, action: int, cost: int) -> Child:
        up, bases, places, due, in_talon, talon, cursor = state
        card = CARD[bit]
        if action == HOME:
            up ^= bit
            due ^= bit | SUCCESSOR[card]
            places -= OWN_PLACE[card]
        else:
            places -= PLACE_TAKEN[card]
        if not bit & bases:
            places += PLACE_TAKEN[card]
        else:
            bases ^= bit
            cost -= self._uncovering_gain[card]
            if turned := self._beneath[card]:
                up |= turned
                bases |= turned & ~self._floor_kings
                places += OWN_PLACE[CARD[turned]]
            else:
                places += GAP
        child = (up, bases, places, due, in_talon, talon, 0 if self._is_open else cursor)
        return self._advance, cost, child, (card, action)

    def _from_talon(self, state: State, bit: int, action: int, cost: int) -> Child:
        up, bases, places, due, in_talon, talon, _ = state
        card = CARD[bit]
        if action == HOME:
            due ^= bit | SUCCESSOR[card]
        else:
            up |= bit
            places += OWN_PLACE[card] - PLACE_TAKEN[card]
        cursor = talon.index(card)
        talon = talon[:cursor] + talon[cursor + 1 :]
        if self._is_open:
            cursor = 0 if action == HOME else OWN_PLACE[card] * 3
        elif not self._is_one_pass and (cursor % 3 == 0 or cursor == len(talon)):
            cursor = 0  # Drawing on comes back to the same place.
        child = (up, bases, places, due, in_talon ^ bit, talon, cursor)
        return self._advance, cost - self._talon_gain[card], child, (card, action)


def _worth_building(candidates: int, needed: int) -> int:
    """The talon cards that supply a needed place, or a place for another that does.

    Where any talon card can be had at any time, building one can wait until the very step that uses it.
    """
    worthwhile = 0
    while needed := with_twins(needed) & candidates:
        worthwhile |= needed
        needed <<= 4
    return worthwhile
