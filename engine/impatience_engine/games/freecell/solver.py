"""FreeCell as a puzzle. The order of the columns and of the cells makes no difference, so both are kept sorted."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Final, TypeAlias

from ...cards import NAMES, Card, Cards
from ...games.notation import Move
from ...table import Table
from .runs import buried
from .solver_cards import BUILT_ON, Heights, due_cards, raised, safe_cards
from .solver_costs import STEP, cells_cost, column_cost
from .solver_line import CELL, GAP, HOME, Step, moves_for

State: TypeAlias = tuple[tuple[Cards, ...], Cards, Heights]
"""The columns, the cards in the cells, and the foundations. No safe card is left where it could go home."""

Child: TypeAlias = tuple[int, int, State, Step]

_Shift: TypeAlias = tuple[list[Cards], Cards, Cards, int, int, Step]
"""A step that sends no card home: the columns and cells after it, what it leaves in its column, how many buried cards
it uncovers, and its change to the cost.
"""

_Places: TypeAlias = tuple[tuple[int, int], ...]
"""Where a card can go: each column's index, and its top card or `GAP`."""

_buried: Final = lru_cache(1 << 13)(buried)


class FreeCellPuzzle:
    """Every move of one card is a step, and that is enough to reach any win. The steps of several cards save time.

    A state's stage is how many buried cards have been uncovered. A wrong early step can lead to a vast number of states
    that look good and are lost. Those have uncovered much the same, so they crowd out the others at only a few stages.
    """

    def __init__(self, table: Table) -> None:
        self._table = table
        self._cell_count = len(table.variant.cells)
        cells = bytes(sorted(b"".join(table.piles[cell] for cell in table.variant.cells)))
        self.start = _settled(list(table.piles[: table.variant.columns]), cells, table.foundations)
        self.stages = _buried_in(self.start) + 1

    def is_won(self, state: State) -> bool:
        return sum(state[2]) == len(NAMES)

    def moves_for(self, steps: list[Step]) -> list[Move]:
        return moves_for(self._table, steps)

    def children(self, state: State) -> list[Child]:
        columns, cells, heights = state
        due, safe = due_cards(heights), safe_cards(heights)
        children: list[Child] = []
        homeward: list[tuple[State, Step]] = []
        for after, held, rest, uncovered, change, step in _shifts(columns, cells, due, self._cell_count - len(cells)):
            if rest and rest[-1] in safe:
                homeward.append((_settled(after, held, heights), step))
            else:
                after.sort()
                children.append((uncovered, STEP + change, (tuple(after), held, heights), step))
        free = cells + bytes([cards[-1] for cards in columns if cards])
        for card in due:
            if card in free:
                gone = bytes([card])
                after = [cards.removesuffix(gone) for cards in columns]
                homeward.append((_settled(after, cells.replace(gone, b""), raised(heights, card)), (card, HOME)))
        if homeward:
            covered, cost = _buried_in(state), _cost(state)
            children += [
                (covered - _buried_in(child), STEP + _cost(child) - cost, child, step) for child, step in homeward
            ]
        return children


def _shifts(columns: tuple[Cards, ...], cells: Cards, due: Cards, free_cells: int) -> Iterator[_Shift]:
    gaps = columns.count(b"")
    longest = (1 + free_cells) << gaps
    costs, in_cells = [column_cost(cards, due) for cards in columns], cells_cost(cells)
    # Sorting puts the gaps first, and one gap is as good as another.
    a_gap: _Places = ((0, GAP),) if gaps else ()
    places: dict[Card, _Places] = {}
    for index in range(gaps, len(columns)):
        top = columns[index][-1]
        for card in BUILT_ON[top]:
            places[card] = (*places.get(card, ()), (index, top))

    for cell, card in enumerate(cells):
        for index, target in places.get(card, ()) + a_gap:
            after, held = list(columns), cells[:cell] + cells[cell + 1 :]
            after[index] += cells[cell : cell + 1]
            change = column_cost(after[index], due) - costs[index] + cells_cost(held) - in_cells
            yield after, held, b"", 0, change, (card, target)

    for source in range(gaps, len(columns)):
        cards, count, is_whole_run = columns[source], 0, False
        while not is_whole_run and count < longest:
            count += 1
            card, rest = cards[-count], cards[:-count]
            is_whole_run = not rest or card not in BUILT_ON[rest[-1]]
            uncovered = _buried(cards) - _buried(rest) if is_whole_run else 0
            may_park = count == 1 or is_whole_run
            targets = places.get(card, ())
            if may_park and rest and count <= longest // 2:
                targets += a_gap
            for index, target in targets:
                after = list(columns)
                after[source], after[index] = rest, after[index] + cards[-count:]
                change = column_cost(rest, due) - costs[source] + column_cost(after[index], due) - costs[index]
                yield after, cells, rest, uncovered, change, (card, target)
            if may_park and count <= free_cells:
                after, held = list(columns), bytes(sorted(cells + cards[-count:]))
                after[source] = rest
                change = column_cost(rest, due) - costs[source] + cells_cost(held) - in_cells
                yield after, held, rest, uncovered, change, (card, CELL)


def _settled(columns: list[Cards], cells: Cards, heights: Heights) -> State:
    """The state once every safe card has gone home."""
    before = None
    while heights != before:
        before, safe = heights, safe_cards(heights)
        for index, cards in enumerate(columns):
            if cards and cards[-1] in safe:
                columns[index], heights = cards[:-1], raised(heights, cards[-1])
        for card in safe:
            if card in cells:
                cells, heights = cells.replace(bytes([card]), b""), raised(heights, card)
    return tuple(sorted(columns)), cells, heights


def _buried_in(state: State) -> int:
    return sum(map(_buried, state[0]))


def _cost(state: State) -> int:
    columns, cells, heights = state
    due = due_cards(heights)
    return cells_cost(cells) + sum([column_cost(cards, due) for cards in columns])
