"""Klondike and Vegas as a puzzle.

A state doesn't say which of two twins a card lies on: while one twin is uncovered, the card can cross over and back,
and while neither is, it makes no difference. So no step only shuffles runs, and no step can be reversed.
"""

from typing import Final, TypeAlias

from ...cards import KING, NAMES, Cards, rank
from ...games.notation import STOCK, WASTE, Move
from ...table import Table
from .solver_cards import (
    BIT,
    CARD,
    GAP,
    KINGS,
    OWN_PLACE,
    PLACE_TAKEN,
    SUCCESSOR,
    mask_of,
    reachable_in_threes,
    safe_among,
    with_twins,
)
from .solver_deadlock import is_deadlocked
from .solver_line import BUILD, HOME, Step, moves_for

State: TypeAlias = tuple[int, int, int, int, int, Cards, int, int]
"""
- `up`: the face-up tableau cards.
- `bases`: the lowest face-up card of each column, unless it is a king with nothing beneath.
- `places`: how many of each pair of twins are uncovered, and how many columns are empty.
- `due`: the cards that the foundations take next.
- `in_talon`: the cards of the waste and the stock.
- `talon`: those of them that aren't free, in the order of drawing. A free card can be had at any time.
- `cursor`: how many of those are in the waste.
- `promised`: the twins that the next step must use, or 0.
"""
Child: TypeAlias = tuple[int, int, State, Step]

# What a step gains, found by trial. These order the search, and have no bearing on a verdict.
_TURNING_UP: Final = 20
_EACH_CARD_BENEATH: Final = 3
_EMPTYING_A_COLUMN: Final = 10
_SAFE_HOME: Final = 2
_LEAVING_THE_TALON: Final = (1,) * len(NAMES)
_LEAVING_A_ONE_PASS_TALON: Final = tuple(40 + 2 * (KING - rank(card)) for card in range(len(NAMES)))

_DIVES: Final = 40
_MAX_NOT_DEADLOCKED: Final = 100_000


class KlondikePuzzle:
    def __init__(self, table: Table, in_order: int = len(NAMES), spare_gaps: int = 0) -> None:
        """The options make the game easier: talon cards after the first `in_order` are free, and gaps are added."""
        variant = table.variant
        self._table = table
        self._is_one_pass = variant.max_recycles == 0
        self.dives = 0 if self._is_one_pass else _DIVES
        self._has_free_talon = not self._is_one_pass and variant.cards_a_draw == 1
        """With a draw of one and no limit on passes, any talon card can be had at any time."""
        self._advance = 0 if self._is_one_pass else 1
        """Each step begins a new stage of the search, except with one pass, where each card drawn does."""
        self._beneath = [0] * len(NAMES)
        self._uncovering_gain = [_EMPTYING_A_COLUMN] * len(NAMES)
        self._on_hidden = self._floor_kings = 0
        self._talon_gain = _LEAVING_A_ONE_PASS_TALON if self._is_one_pass else _LEAVING_THE_TALON
        self._not_deadlocked: set[tuple[int, int, int]] = set()

        up, bases, places = 0, 0, spare_gaps * GAP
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
        ordered = b"" if self._has_free_talon else talon[:in_order]
        self._free = mask_of(talon[len(ordered) :])
        drawn = len(table.piles[WASTE])
        cursor = drawn if drawn <= len(ordered) else 0
        self.start: State = (up, bases, places, due, mask_of(talon), ordered, cursor, 0)
        self.stages = len(talon) + 1 if self._is_one_pass else 2 * len(NAMES) + 1

    def is_won(self, state: State) -> bool:
        _, bases, _, _, _, talon, _, _ = state
        return not (talon or bases & self._on_hidden)

    def moves_for(self, steps: list[Step]) -> list[Move]:
        return moves_for(self._table, steps, self._has_free_talon)

    def children(self, state: State) -> list[Child]:
        up, bases, places, due, in_talon, talon, cursor, promised = state
        uncovered = with_twins(places)
        fitting = uncovered >> 4 | KINGS if places >= GAP else uncovered >> 4
        going_home = up & due & uncovered
        safe = safe_among(due)
        if forced := going_home & safe:
            return [self._from_tableau(state, forced & -forced, HOME, _SAFE_HOME)]
        free = in_talon & self._free
        if self._is_one_pass:
            reach = harmless = BIT[talon[cursor - 1]] if cursor else 0
        else:
            reach = reachable_in_threes(talon, cursor)
            # Even a safe card may be better left, since taking it shifts the cards behind it and moves the cursor.
            # The last card has none behind it, and leaves the cursor at 0.
            harmless = BIT[talon[-1]] if talon and not cursor else 0
        if forced := (free | harmless) & safe:
            return [self._from_talon(state, forced & -forced, HOME, _SAFE_HOME)]
        if self._is_deadlocked(state):
            return []

        # A column is emptied only when a king is waiting and has nowhere else to go.
        wanting_to_move = bases if (bases | in_talon) & KINGS else bases & self._on_hidden
        moving = fitting & (bases & self._on_hidden if places >= GAP else wanting_to_move)
        talon_home, talon_building = (reach | free) & due, reach & ~safe
        if free:
            talon_building |= _worth_building(free & ~uncovered, (wanting_to_move | talon_building) << 4 | up & due)
        talon_building &= fitting
        if promised:
            going_home &= promised
            moving &= promised >> 4
            talon_building &= promised >> 4
            talon_home = 0

        # Of equal children the last is tried first.
        children = self._from_stock(state, fitting, safe) if self._is_one_pass else []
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

    def _from_stock(self, state: State, fitting: int, safe: int) -> list[Child]:
        """With one pass: the draws to a card with its play, since a tableau move between them could come first."""
        _, _, _, due, _, talon, cursor, _ = state
        children = []
        for drawn, card in enumerate(talon[cursor:], 1):
            bit = BIT[card]
            if bit & safe:
                children.append(self._from_talon(state, bit, HOME, _SAFE_HOME, drawn))
                break
            if bit & fitting:
                children.append(self._from_talon(state, bit, BUILD, 0, drawn))
            if bit & due:
                children.append(self._from_talon(state, bit, HOME, 0, drawn))
        return children

    def _is_deadlocked(self, state: State) -> bool:
        up, bases, places, due, in_talon, talon, cursor, _ = state
        # The test is slow, so it is skipped once a similar state has passed it. Missing a deadlock only costs time.
        likeness = (in_talon, cursor * self._is_one_pass, due)
        if likeness in self._not_deadlocked:
            return False
        buried = talon[:cursor] if self._is_one_pass else b""
        if is_deadlocked(up, bases, places, due, in_talon ^ mask_of(buried), buried, self._beneath, self._on_hidden):
            return True
        if len(self._not_deadlocked) >= _MAX_NOT_DEADLOCKED:
            self._not_deadlocked.clear()
        self._not_deadlocked.add(likeness)
        return False

    def _from_tableau(self, state: State, bit: int, action: int, gain: int) -> Child:
        up, bases, places, due, in_talon, talon, cursor, _ = state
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
        child = (up, bases, places, due, in_talon, talon, cursor, 0)
        return self._advance, -gain, child, (card, action)

    def _from_talon(self, state: State, bit: int, action: int, gain: int, drawn: int = 0) -> Child:
        up, bases, places, due, in_talon, talon, cursor, _ = state
        card = CARD[bit]
        if action == HOME:
            due ^= bit | SUCCESSOR[card]
        else:
            up |= bit
            places += OWN_PLACE[card] - PLACE_TAKEN[card]
        promised = 0
        if not bit & self._free:
            cursor = talon.index(card)
            talon = talon[:cursor] + talon[cursor + 1 :]
            if not self._is_one_pass and (cursor % 3 == 0 or cursor == len(talon)):
                cursor = 0  # Drawing on comes back to the same place.
        elif action == BUILD:
            promised = OWN_PLACE[card] * 3
        child = (up, bases, places, due, in_talon ^ bit, talon, cursor, promised)
        return self._advance + drawn, -gain - self._talon_gain[card], child, (card, action)


def _worth_building(candidates: int, needed: int) -> int:
    """The free cards that supply a needed place, or a place for another that does.

    Since a free card can be had at any time, building one can wait until the very step that uses it.
    """
    worthwhile = 0
    while needed := with_twins(needed) & candidates:
        worthwhile |= needed
        needed <<= 4
    return worthwhile
