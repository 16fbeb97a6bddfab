"""Klondike and Vegas as a puzzle: which steps are worth trying from a state."""

from functools import lru_cache
from typing import Final

from ...cards import KING, NAMES, Cards
from ...games.notation import STOCK, WASTE, Move
from ...table import Table
from ..searches import Choice
from .solver_cards import (
    ANY_GAP,
    BIT,
    FIRST_TWINS,
    GAP,
    KINGS,
    OWN_PLACE,
    mask_of,
    reachable_in_threes,
    safe_among,
    worth_building,
)
from .solver_deadlock import missing_places
from .solver_line import Step, moves_for
from .solver_plays import BASE_BUILD, BASE_HOME, RUN_HOME, TALON_BUILD, TALON_HOME, Plays
from .solver_state import BASES, CURSOR, FIELD, PLACES, TALON, UP, WIDTH, State, packed

_ALL_BUT_THE_CURSOR: Final = (1 << CURSOR) - 1
_MAX_NOT_DEADLOCKED: Final = 100_000


class KlondikePuzzle:
    stages = 2 * len(NAMES) + 1

    def __init__(self, table: Table, in_order: int = len(NAMES), roomy_ranks: range = range(0)) -> None:
        """The options make the game easier.

        Talon cards after the first `in_order` are *free*: they can be had at any time. A card of the
        `roomy_ranks`, once face up on the tableau, gives a place that takes any number of cards and never closes.
        The rank above the king stands for the empty columns.
        """
        variant = table.variant
        self._table = table
        self._is_one_pass = variant.max_recycles == 0
        self.first_dive_polls = 10 if self._is_one_pass else 2
        self._has_free_talon = not self._is_one_pass and variant.cards_a_draw == 1
        """With a draw of one and no limit on passes, every talon card is free."""
        talon = table.piles[WASTE] + table.piles[STOCK][::-1]
        self._ordered = b"" if self._has_free_talon else talon[:in_order]
        self._free = mask_of(talon[len(self._ordered) :])
        self._roomy = sum(0b1111 << 4 * rank for rank in roomy_ranks)
        self._plays = Plays(table, self._ordered, self._roomy)
        self._on_hidden = sum(bit for bit, beneath in self._plays.beneath.items() if beneath)
        self._left_to_win = packed(bases=self._on_hidden, talon=mask_of(self._ordered))
        self._likeness = packed(due=FIELD, talon=FIELD, cursor=FIELD) if self._is_one_pass else packed(bases=FIELD)
        """The fields in which states must agree to count as similar, for the deadlock test."""
        self._not_deadlocked: set[int] = set()

        up = bases = places = 0
        for column, hidden in zip(table.piles, table.face_down, strict=False):
            if not column:
                places += GAP
                continue
            up |= mask_of(column[hidden:])
            bases |= BIT[column[hidden]] & ~self._plays.floor_kings
            places += OWN_PLACE[column[-1]] + sum(OWN_PLACE[card] & self._roomy for card in column[hidden:-1])
        due = mask_of(suit * 13 + height for suit, height in enumerate(table.foundations) if height <= KING)
        drawn = len(table.piles[WASTE])
        self.start = packed(due, up, bases, places, mask_of(talon), drawn if drawn <= len(self._ordered) else 0)

    def is_won(self, state: State) -> bool:
        return not state & self._left_to_win

    def moves_for(self, steps: list[Step]) -> list[Move]:
        return moves_for(self._table, steps, self._has_free_talon)

    def children(self, state: State) -> list[tuple[int, int, State, Step]]:
        return [(1, cost, child, step) for cost, _, child, step in self.choices(state)[1]]

    def choices(self, state: State) -> tuple[int, list[Choice[State, Step]]]:
        missing, steps = self._steps(state)
        choices, plays = [], self._plays
        while steps:
            bit, change, cost, claim, step, earlier, later = plays[steps.bit_length()]
            steps ^= bit
            child = state + change
            if not claim:
                cursor = (state & earlier).bit_count()
                child &= _ALL_BUT_THE_CURSOR
                # At the end of the talon or of a three, drawing on comes back to the same place.
                if (cursor % 3 and state & later) or self._is_one_pass:
                    child |= cursor << CURSOR
            choices.append((cost, claim, child, step))
        choices.reverse()  # Of steps that cost the same, the one with the lowest bit is tried first.
        return missing, choices

    def _steps(self, state: State) -> tuple[int, int]:
        """The places that some step is waiting for, and the steps that are worth trying."""
        due, up, bases = state & FIELD, state >> UP & FIELD, state >> BASES & FIELD
        places, talon = state >> PLACES & FIELD, state >> TALON
        uncovered = ((places | places >> 1) & FIRST_TWINS) * 3
        going_home = up & due & uncovered
        safe = safe_among(due)
        if forced := going_home & (safe | self._roomy):
            forced &= -forced
            return 0, forced << (BASE_HOME if forced & bases else RUN_HOME)
        free = talon & self._free
        if self._is_one_pass:
            reach, harmless = _reach_in_one_pass(self._ordered, talon, safe)
        else:
            reach, harmless = _reach_in_threes(self._ordered, talon ^ free)
        if forced := (free | harmless) & safe:
            return 0, (forced & -forced) << TALON_HOME

        if places >= GAP:
            uncovered |= ANY_GAP
        # A column is emptied only when a king is waiting and has nowhere else to go.
        moving = bases if places < GAP and (bases | talon) & KINGS else bases & self._on_hidden
        if finding_room := (uncovered & self._roomy) >> 4:
            if forced := moving & finding_room:
                return 0, (forced & -forced) << BASE_BUILD
            if forced := free & finding_room & ~uncovered:
                return 0, (forced & -forced) << TALON_BUILD
        # The test is slow, so it is skipped once a similar state has passed it. Missing a deadlock only costs time.
        if state & self._likeness not in self._not_deadlocked:
            buried = _cards_in(self._ordered, talon & FIELD)[: talon >> WIDTH] if self._is_one_pass else b""
            missing = missing_places(
                up, bases, places, due, talon & FIELD, buried, self._plays.beneath, self._on_hidden
            )
            if missing is not None:
                return missing, 0
            if len(self._not_deadlocked) >= _MAX_NOT_DEADLOCKED:
                self._not_deadlocked.clear()
            self._not_deadlocked.add(state & self._likeness)

        building = reach & ~safe
        wanted = (moving | building) << 4 | up & due
        if free:
            # Since a free card can be had at any time, building it can wait until its place is wanted.
            building |= worth_building(free & ~uncovered, wanted)
            wanted |= building << 4
        fitting = uncovered >> 4
        steps = (building & fitting) << TALON_BUILD | ((reach | free) & due) << TALON_HOME
        steps |= (moving & fitting) << BASE_BUILD
        if going_home:
            steps |= (going_home & ~bases) << RUN_HOME | (going_home & bases) << BASE_HOME
        return wanted & ~uncovered, steps


@lru_cache(maxsize=1 << 14)
def _cards_in(ordered: Cards, talon: int) -> Cards:
    return bytes([card for card in ordered if BIT[card] & talon])


@lru_cache(maxsize=1 << 14)
def _reach_in_threes(ordered: Cards, talon: int) -> tuple[int, int]:
    """From a state's last two fields: the cards that can be drawn to, and the one whose leaving upsets no other.

    Even a safe card may be better left, since taking it shifts the cards behind it and moves the cursor. The last card
    has none behind it, and leaves the cursor at 0.
    """
    cards, cursor = _cards_in(ordered, talon & FIELD), talon >> WIDTH
    return reachable_in_threes(cards, cursor), BIT[cards[-1]] if cards and not cursor else 0


@lru_cache(maxsize=1 << 14)
def _reach_in_one_pass(ordered: Cards, talon: int, safe: int) -> tuple[int, int]:
    """The same with one pass, where only the top of the waste upsets no other, and nobody draws past a safe card."""
    cards, cursor = _cards_in(ordered, talon & FIELD), talon >> WIDTH
    reach = top = BIT[cards[cursor - 1]] if cursor else 0
    for card in cards[cursor:]:
        reach |= BIT[card]
        if reach & safe:
            break
    return reach, top
