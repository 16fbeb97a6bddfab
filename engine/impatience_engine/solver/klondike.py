"""Klondike and Vegas as a puzzle.

A state doesn't say which of two twins a card lies on: while one twin is uncovered, the card can cross over and back,
and while neither is, it makes no difference. So no step only shuffles runs, and no step can be reversed.
"""

from typing import Final, TypeAlias

from ..cards import KING, NAMES, Cards, rank
from ..moves import STOCK, WASTE, Move
from ..table import Table
from .klondike_cards import (
    BIT,
    CARD,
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

# What a step gains, found by trial. These order the search, and have no bearing on a verdict.
_TURNING_UP: Final = 20
_EACH_CARD_BENEATH: Final = 3
_EMPTYING_A_COLUMN: Final = 10
_SAFE_HOME: Final = 2
_LEAVING_THE_TALON: Final = (1,) * len(NAMES)
_LEAVING_A_ONE_PASS_TALON: Final = tuple(40 + 2 * (KING - rank(card)) for card in range(len(NAMES)))

_MAX_FOUND_ALIVE: Final = 100_000


class Klondike:
    def __init__(self, table: Table) -> None:
        variant = table.variant
        self._table = table
        self._is_one_pass = variant.max_recycles == 0
        self._is_open = not self._is_one_pass and variant.cards_a_draw == 1
        """Any talon card can be had at any time."""
        self._advance = 0 if self._is_one_pass else 1
        """A stage is a step, or with one pass a card drawn."""
        self._beneath = [0] * len(NAMES)
        self._uncovering_gain = [_EMPTYING_A_COLUMN] * len(NAMES)
        self._on_hidden = self._floor_kings = 0
        self._talon_gain = _LEAVING_A_ONE_PASS_TALON if self._is_one_pass else _LEAVING_THE_TALON
        self._found_alive: set[tuple[int, int, int]] = set()

        up = bases = places = 0
        for column, hidden in zip(table.piles, table.face_down, strict=False):
            if not column:
                places += GAP
                continue
            for depth in range(1, hidden + 1):
                self._beneath[column[depth]] = BIT[column[depth - 1]]
                self._uncovering_gain[column[depth]] = _TURNING_UP + _EACH_CARD_BENEATH * depth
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
        _, bases, _, _, in_talon, _, _ = state
        return not bases & self._on_hidden and (self._is_open or not in_talon)

    def moves_for(self, steps: list[Step]) -> list[Move]:
        return moves_for(self._table, steps, self._is_open)

    def children(self, state: State) -> list[Child]:
        up, bases, places, due, in_talon, talon, cursor = state
        uncovered = with_twins(places)
        fitting = uncovered >> 4 | KINGS if places >= GAP else uncovered >> 4
        going_home = up & due & uncovered
        safe = safe_among(due)
        if forced := going_home & safe:
            return [self._from_tableau(state, forced & -forced, HOME, _SAFE_HOME)]
        reach = in_talon if self._is_open else self._reach(talon, cursor)
        # In draw three, even a safe card may be better left, since taking it shifts the cards behind it.
        if (forced := reach & safe) and (self._is_open or self._is_one_pass):
            return [self._from_talon(state, forced & -forced, HOME, _SAFE_HOME)]
        if self._is_deadlocked(state):
            return []

        # A column is emptied only when a king is waiting and has nowhere else to go.
        wanting_to_move = bases if (bases | in_talon) & KINGS else bases & self._on_hidden
        moving = fitting & (bases & self._on_hidden if places >= GAP else wanting_to_move)
        talon_home, talon_building = reach & due, reach & fitting & ~safe
        if self._is_open:
            talon_building &= _worth_building(in_talon & ~uncovered, wanting_to_move << 4 | up & due)
            if cursor:
                going_home &= cursor
                moving &= cursor >> 4
                talon_building &= cursor >> 4
                talon_home = 0

        # Of equal children the last is tried first.
        children = self._drawn_to(state, due | fitting) if self._is_one_pass else []
        for cards, play, action in (
            (talon_building, self._from_talon, BUILD),
            (talon_home, self._from_talon, HOME),
            (going_home, self._from_tableau, HOME),
            (moving, self._from_tableau, BUILD),
        ):
            while cards:
                bit = cards & -cards
                cards ^= bit
                children.append(play(state, bit, action, _SAFE_HOME if bit & safe else 0))
        return children

    def _reach(self, talon: Cards, cursor: int) -> int:
        """The talon cards that one step can play."""
        if self._is_one_pass:
            return BIT[talon[cursor - 1]] if cursor else 0
        reach = mask_of(talon[2::3]) | mask_of(talon[-1:])
        return reach | mask_of(talon[cursor - 1 :: 3]) if cursor % 3 else reach

    def _drawn_to(self, state: State, playable: int) -> list[Child]:
        """A draw can wait until the card that it leads to is playable."""
        up, bases, places, due, in_talon, talon, cursor = state
        for drawn, card in enumerate(talon[cursor:], 1):
            if BIT[card] & playable:
                return [(drawn, 0, (up, bases, places, due, in_talon, talon, cursor + drawn), (card, PASS))]
        return []

    def _is_deadlocked(self, state: State) -> bool:
        up, bases, places, due, in_talon, talon, cursor = state
        # The test costs several steps' time. States this alike mostly agree, and missing a deadlock is harmless.
        likeness = (in_talon, cursor, due)
        if likeness in self._found_alive:
            return False
        buried = talon[:cursor] if self._is_one_pass else b""
        if is_deadlocked(up, bases, places, due, in_talon ^ mask_of(buried), buried, self._beneath, self._on_hidden):
            return True
        if len(self._found_alive) >= _MAX_FOUND_ALIVE:
            self._found_alive.clear()
        self._found_alive.add(likeness)
        return False

    def _from_tableau(self, state: State, bit: int, action: int, gain: int) -> Child:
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
            gain += self._uncovering_gain[card]
            if turned := self._beneath[card]:
                up |= turned
                bases |= turned & ~self._floor_kings
                places += OWN_PLACE[CARD[turned]]
            else:
                places += GAP
        child = (up, bases, places, due, in_talon, talon, 0 if self._is_open else cursor)
        return self._advance, -gain, child, (card, action)

    def _from_talon(self, state: State, bit: int, action: int, gain: int) -> Child:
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
        return self._advance, -gain - self._talon_gain[card], child, (card, action)


def _worth_building(candidates: int, needed: int) -> int:
    """The talon cards that supply a needed place, or a place for another that does.

    Where any talon card can be had at any time, building one can wait until the very step that uses it.
    """
    worthwhile = 0
    while needed := with_twins(needed) & candidates:
        worthwhile |= needed
        needed <<= 4
    return worthwhile
