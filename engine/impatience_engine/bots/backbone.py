"""The steps worth considering in Backbone, and what each is worth."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final, TypeAlias

from ..cards import ACE, KING, NAMES, SUITS, UNKNOWN, Card, Cards, rank, suit
from ..moves import COCCYX, FOUNDATION, LEFT_SPINE, MAX_COLUMNS, PLAYS, RIGHT_SPINE, STOCK, WASTE, Move, Pile
from ..table import Table
from .search import Step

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
    """As a share of the one before."""
    per_rank_of_base: float = 0.2
    king_as_base: float = 2
    same_run_twice: float = -2
    top_takes_spine_card: float = 3
    top_takes_coming_card: float = 3
    per_move: float = -0.05


WEIGHTS: Final = Weights()
_FORESIGHT: Final = 12
"""How many known cards of the stock it prepares for."""


class BackboneSteps:
    """The steps from a table and from what follows it, short of drawing."""

    def __init__(self, table: Table) -> None:
        self.start: Position = table.piles[:STOCK], table.foundations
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

    def __call__(self, position: Position) -> Iterator[Step[Position]]:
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
                yield _founded(position, source, leaving)
                continue
            if card in places:
                worth = leaving + self._as_top[card] - self._as_top[card + 1]
                yield worth, False, (PLAYS[source, places[card]],), _moved(position, source, places[card], 1)
            if gaps:
                twins = sum(card in cards for cards in piles[:MAX_COLUMNS])
                worth = leaving + WEIGHTS.same_run_twice * twins - self._emptying(card, card, len(gaps) - 1)
                yield worth, False, (PLAYS[source, gaps[0]],), _moved(position, source, gaps[0], 1)

    def _from_columns(
        self, position: Position, gaps: tuple[Pile, ...], places: dict[Card, int], due: set[Card]
    ) -> Iterator[Step[Position]]:
        for source, cards in enumerate(position[0][:MAX_COLUMNS]):
            if not cards:
                continue
            top = cards[-1]
            if top in due:
                if len(cards) > 1:
                    yield _founded(position, source, self._as_top[top + 1] - self._as_top[top])
                else:
                    yield _founded(position, source, self._emptying(top, top, len(gaps)))
            # A pile is always one run, and moves only whole: that leaves a gap, and can't go on for ever.
            base = cards[0]
            if base in places and len(cards) <= 2 ** len(gaps):
                moves = _shuttle(len(cards), source, places[base], gaps)
                worth = self._emptying(base, base + 1, len(gaps)) + WEIGHTS.per_move * len(moves)
                yield worth, False, moves, _moved(position, source, places[base], len(cards))

    def _emptying(self, base: Card, lost_top: Card, other_gaps: int) -> float:
        return self._gap[other_gaps] - self._as_base[base] - self._as_top[lost_top]


def _moved(position: Position, source: Pile, column: Pile, count: int) -> Position:
    piles = list(position[0])
    piles[column] += piles[source][-count:]
    piles[source] = piles[source][:-count]
    return tuple(piles), position[1]


def _founded(position: Position, source: Pile, worth: float) -> Step[Position]:
    piles, foundations = list(position[0]), bytearray(position[1])
    card, piles[source] = piles[source][-1], piles[source][:-1]
    foundations[suit(card) if foundations[suit(card)] == rank(card) else suit(card) + len(SUITS)] += 1
    return worth + WEIGHTS.to_foundation, False, (PLAYS[source, FOUNDATION],), (tuple(piles), bytes(foundations))


def _shuttle(count: int, source: Pile, target: Pile, gaps: tuple[Pile, ...]) -> tuple[Move, ...]:
    """The moves that carry a run across one card at a time. Each gap doubles how long it may be."""
    if count == 1:
        return (PLAYS[source, target],)
    parked, spare, others = count // 2, gaps[0], gaps[1:]
    return (
        *_shuttle(parked, source, spare, others),
        *_shuttle(count - parked, source, target, others),
        *_shuttle(parked, spare, target, others),
    )
