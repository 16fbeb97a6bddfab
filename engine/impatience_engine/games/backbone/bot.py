"""The steps worth considering in Backbone, and what each is worth."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final, TypeAlias

from ...cards import ACE, KING, NAMES, SUITS, UNKNOWN, Card, Cards, rank, suit
from ...games.notation import FOUNDATION, MAX_COLUMNS, STOCK, WASTE, Move, Pile
from ...moves import PLAYS
from ...table import Table
from ..searches import Option
from .piles import COCCYX, LEFT_SPINE, RIGHT_SPINE

Position: TypeAlias = tuple[tuple[Cards, ...], bytes]
"""Every pile but the stock, and the foundations."""


@dataclass(frozen=True, slots=True)
class Weights:
    to_foundation: float = 4
    from_reserve: float = 7
    from_coccyx: float = 20
    from_waste: float = 2
    from_waste_on_last_pass: float = 5
    last_gap: float = 14
    each_further_gap: float = 0.65
    """Each further gap is worth this share of the one before it."""
    per_rank_of_base: float = 0.2
    king_as_base: float = 2
    same_run_twice: float = -2
    top_takes_spine_card: float = 3
    top_takes_coming_card: float = 3
    per_move: float = -0.05


WEIGHTS: Final = Weights()
_FORESIGHT: Final = 12
"""The bot prepares for this many of the stock's known cards."""


class BackboneStrategy:
    """The steps from a table and from what follows it, short of drawing."""

    def __init__(self, table: Table) -> None:
        self.start: Position = table.piles[:STOCK], table.foundations
        self.can_draw_instead = table.can_draw
        waste = WEIGHTS.from_waste_on_last_pass if table.recycles else WEIGHTS.from_waste
        self._leaving = {
            LEFT_SPINE: WEIGHTS.from_reserve,
            RIGHT_SPINE: WEIGHTS.from_reserve,
            COCCYX: WEIGHTS.from_coccyx,
            WASTE: waste,
        }
        self._gap = [WEIGHTS.last_gap * WEIGHTS.each_further_gap**others for others in range(MAX_COLUMNS)]
        self._as_base = [
            WEIGHTS.per_rank_of_base * (rank(card) - KING / 2) + WEIGHTS.king_as_base * (rank(card) == KING)
            for card in range(len(NAMES))
        ]
        self._as_top = [0.0] * len(NAMES)
        for cards, worth in (
            (table.piles[LEFT_SPINE], WEIGHTS.top_takes_spine_card),
            (table.piles[RIGHT_SPINE], WEIGHTS.top_takes_spine_card),
            (table.piles[STOCK][-_FORESIGHT:], WEIGHTS.top_takes_coming_card),
        ):
            for depth, card in enumerate(reversed(cards)):
                if card != UNKNOWN and rank(card) != KING:
                    self._as_top[card + 1] += worth * 0.8**depth

    def options(self, position: Position) -> Iterator[Option[Position]]:
        piles, foundations = position
        gaps = tuple(column for column in range(MAX_COLUMNS) if not piles[column])
        places = {
            cards[-1] - 1: column
            for column, cards in enumerate(piles[:MAX_COLUMNS])
            if cards and rank(cards[-1]) != ACE
        }
        due = {13 * (index % len(SUITS)) + height for index, height in enumerate(foundations) if height <= KING}
        yield from self._from_columns(position, gaps, places, due)
        for source in (COCCYX, WASTE) if piles[COCCYX] else (LEFT_SPINE, RIGHT_SPINE, WASTE):
            if not piles[source]:
                continue
            card, leaving = piles[source][-1], self._leaving[source]
            if card in due:
                yield _to_foundation(position, source, leaving)
                continue
            if card in places:
                worth = leaving + self._as_top[card] - self._as_top[card + 1]
                yield worth, False, (PLAYS[source, places[card]],), _moved(position, source, places[card], 1)
            if gaps:
                twins = sum(card in cards for cards in piles[:MAX_COLUMNS])
                worth = leaving + WEIGHTS.same_run_twice * twins - self._worth_of_emptying(card, card, len(gaps) - 1)
                yield worth, False, (PLAYS[source, gaps[0]],), _moved(position, source, gaps[0], 1)

    def _from_columns(
        self, position: Position, gaps: tuple[Pile, ...], places: dict[Card, int], due: set[Card]
    ) -> Iterator[Option[Position]]:
        for source, cards in enumerate(position[0][:MAX_COLUMNS]):
            if not cards:
                continue
            top = cards[-1]
            if top in due:
                if len(cards) > 1:
                    yield _to_foundation(position, source, self._as_top[top + 1] - self._as_top[top])
                else:
                    yield _to_foundation(position, source, self._worth_of_emptying(top, top, len(gaps)))
            # The bot moves a pile only as a whole. Each such move leaves a gap, so they can't go on for ever.
            base = cards[0]
            if base in places and len(cards) <= 2 ** len(gaps):
                moves = _carry_run(len(cards), source, places[base], gaps)
                worth = self._worth_of_emptying(base, base + 1, len(gaps)) + WEIGHTS.per_move * len(moves)
                yield worth, False, moves, _moved(position, source, places[base], len(cards))

    def _worth_of_emptying(self, base: Card, lost_top: Card, other_gaps: int) -> float:
        return self._gap[other_gaps] - self._as_base[base] - self._as_top[lost_top]


def _moved(position: Position, source: Pile, column: Pile, count: int) -> Position:
    piles = list(position[0])
    piles[column] += piles[source][-count:]
    piles[source] = piles[source][:-count]
    return tuple(piles), position[1]


def _to_foundation(position: Position, source: Pile, worth: float) -> Option[Position]:
    piles, foundations = list(position[0]), bytearray(position[1])
    card, piles[source] = piles[source][-1], piles[source][:-1]
    foundations[suit(card) if foundations[suit(card)] == rank(card) else suit(card) + len(SUITS)] += 1
    return worth + WEIGHTS.to_foundation, False, (PLAYS[source, FOUNDATION],), (tuple(piles), bytes(foundations))


def _carry_run(count: int, source: Pile, target: Pile, gaps: tuple[Pile, ...]) -> tuple[Move, ...]:
    """The moves that carry a run across one card at a time. Each gap doubles how long it may be."""
    if count == 1:
        return (PLAYS[source, target],)
    parked, spare, others = count // 2, gaps[0], gaps[1:]
    return (
        *_carry_run(parked, source, spare, others),
        *_carry_run(count - parked, source, target, others),
        *_carry_run(parked, spare, target, others),
    )
