"""FreeCell's hints. Almost any card can go to a cell, so a useful move is known only by looking ahead.

A move *gains* if play can't reverse it: a card goes to a foundation, or a buried card is uncovered. A hint is the first
step of a shortest way to the best position that lies beyond a gain and within `_MOVES_AHEAD`. That position stays in
reach after the step, so until the next gain each hint aims at a better one or a nearer one, and hints never loop.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Final, NamedTuple, TypeAlias

from ...cards import NAMES, Card, Cards, rank, suit
from ...games.notation import FOUNDATION, MAX_COLUMNS, Move
from ...moves import PLAYS
from ...table import Table
from ..building import is_next_in_other_colour
from .piles import CELLS
from .runs import run_length

_MOVES_AHEAD: Final = 3
_MAX_ARRANGEMENTS: Final = 500
"""With no gain in sight the search goes deeper, until it has seen this many positions."""

_FULL_CELLS_COST: Final = (0, 6, 13, 22, 34)
_FILLED_COLUMN_COST: Final = 8

_PILES: Final = (*range(MAX_COLUMNS), *CELLS)
_HOSTS: Final = [
    [below for below in range(len(NAMES)) if is_next_in_other_colour(card, below)] for card in range(len(NAMES))
]

_Position: TypeAlias = tuple[tuple[Cards, ...], bytes]
"""The columns and then the cells, and the foundations' heights. A `Table` would be several times slower."""


class _Column(NamedTuple):
    run: int
    cost: int


def look_ahead(table: Table) -> Move | None:
    """A useful move, or None if no gain can be reached."""
    for source in _PILES:
        for card in table.piles[source][-1:]:
            if table.foundation_for(card) is not None and table.variant.is_spare(table, card):
                return PLAYS[source, FOUNDATION]
    start = (tuple(table.piles[pile] for pile in _PILES), table.foundations)
    seen = {_arrangement(start)}
    level: list[tuple[_Position, Move | None, bool]] = [(start, None, False)]
    best, least_cost, depth = None, float("inf"), 0
    while level and (depth < _MOVES_AHEAD or (best is None and len(seen) <= _MAX_ARRANGEMENTS)):
        earlier, level, depth = level, [], depth + 1
        for position, first_step, has_gained in earlier:
            for move, after, gains in _steps(position):
                if (arrangement := _arrangement(after)) in seen:
                    continue
                seen.add(arrangement)
                level.append((after, first_step or move, has_gained or gains))
                if (has_gained or gains) and (cost := _cost(after)) < least_cost:
                    best, least_cost = first_step or move, cost
    return best


def _arrangement(position: _Position) -> tuple[frozenset[Cards], bytes]:
    """A position, whatever the order of its columns and cells. The cells hold the cards that are nowhere else."""
    piles, heights = position
    return frozenset(piles[:MAX_COLUMNS]), heights


def _steps(position: _Position) -> Iterator[tuple[Move, _Position, bool]]:
    """The plays worth trying, where each leads, and whether it gains. One empty cell or column stands for all."""
    piles, heights = position
    tops: dict[Card, int] = {cards[-1]: column for column, cards in enumerate(piles[:MAX_COLUMNS]) if cards}
    gaps = [column for column in range(MAX_COLUMNS) if not piles[column]]
    cells = [cell for cell in range(MAX_COLUMNS, len(piles)) if not piles[cell]]
    most = (1 + len(cells)) << len(gaps)
    for source, cards in enumerate(piles):
        if not cards:
            continue
        run, top = _column(cards).run, cards[-1]
        if heights[suit(top)] == rank(top):
            raised = bytearray(heights)
            raised[suit(top)] += 1
            left = (*piles[:source], cards[:-1], *piles[source + 1 :])
            yield PLAYS[_PILES[source], FOUNDATION], (left, bytes(raised)), True
        targets = [
            (tops[host], count)
            for count in range(1, min(run, most) + 1)
            for host in _HOSTS[cards[-count]]
            if host in tops
        ]
        if cells and source < MAX_COLUMNS:
            targets.append((cells[0], 1))
        if gaps and (run > 1 or not cells or source >= MAX_COLUMNS):
            targets.append((gaps[0], min(run, most // 2)))
        for target, count in targets:
            after = list(piles)
            after[source], after[target] = cards[:-count], piles[target] + cards[-count:]
            yield PLAYS[_PILES[source], _PILES[target]], (tuple(after), heights), count == run < len(cards)


def _cost(position: _Position) -> int:
    """How far from a win a position looks."""
    piles, _ = position
    full_cells = len(CELLS) - piles[MAX_COLUMNS:].count(b"")
    return _FULL_CELLS_COST[full_cells] + sum(_column(cards).cost for cards in piles[:MAX_COLUMNS])


@lru_cache(maxsize=4096)
def _column(cards: Cards) -> _Column:
    """A card costs 2, and 2 more each for being out of sequence and for lying over a lower rank."""
    out_of_sequence = sum(not is_next_in_other_colour(card, below) for below, card in pairwise(cards))
    over_lower = sum(rank(card) > lowest for card, lowest in zip(cards, accumulate(map(rank, cards), min), strict=True))
    return _Column(
        run_length(cards), _FILLED_COLUMN_COST * bool(cards) + 2 * (len(cards) + out_of_sequence + over_lower)
    )
