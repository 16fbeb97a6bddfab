"""The FreeCell family, and its one variant."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

from ...cards import NAMES, Card, Cards, rank, suit
from ...errors import IllegalMove
from ...games.notation import MAX_COLUMNS, Move, Pile
from ...moves import PILE_NAMES, PLAYS
from ...table import Table
from ..building import is_any_card, is_next_in_other_colour, is_spare_in_other_colours
from ..variant import GradeBar, Layout, Scoring, Variant
from .deals import WINDOWS_DEALS
from .hints import look_ahead
from .piles import CELLS
from .runs import buried, run_that_fits
from .solver import FreeCellPuzzle

_DEALT_LENGTHS: Final = (7, 7, 7, 7, 6, 6, 6, 6)


@dataclass(frozen=True, slots=True, eq=False)
class FreeCell(Variant):
    family = "freecell"
    is_open = True

    def most_that_move(self, table: Table, column: Pile) -> int:
        """The longest run that could go to a column one card at a time, by way of the cells and the other gaps."""
        free_cells = sum(not table.piles[cell] for cell in self.cells)
        gaps = sum(not table.piles[other] for other in range(self.columns) if other != column)
        return (1 + free_cells) << gaps

    def cards_that_fit(self, table: Table, source: Pile, column: Pile) -> int:
        count = run_that_fits(table.piles[source], table.piles[column])
        if count > 1 and count > (most := self.most_that_move(table, column)):
            return 0 if table.piles[column] else most
        return count

    def cards_moved_by(self, table: Table, move: Move) -> int:
        source, target = PILE_NAMES[move.source], PILE_NAMES[move.target]
        cards, below = table.piles[move.source], table.piles[move.target]
        if move.target in self.cells:
            if below:
                raise IllegalMove(f"a cell holds one card, and {target} has {NAMES[below[0]]}")
            return 1
        if move.source == move.target:
            raise IllegalMove("a pile can't move onto itself")
        if move.count and below:
            raise IllegalMove(f"only a move to an empty column takes a count, and {target} has cards")
        run, most = run_that_fits(cards, below), self.most_that_move(table, move.target)
        if not run:
            raise IllegalMove(f"no card that can move from {source} goes on {NAMES[below[-1]]}")
        if move.count > run:
            raise IllegalMove(f"the run on top of {source} is shorter than {move.count} cards: it has {run}")
        count = run if below else move.count or min(run, most)
        if count > most:
            raise IllegalMove(f"a run of {count} is too long: the empty cells and columns let {most} move at once")
        return count

    def plays(self, table: Table) -> Iterator[Move]:
        yield from Variant.plays(self, table)
        for cell in self.cells:
            if not table.piles[cell]:
                yield from (PLAYS[column, cell] for column in range(self.columns) if table.piles[column])

    def is_win_certain(self, table: Table) -> bool:
        """Whether playing to the foundations alone would clear the table."""
        piles, heights = [pile for pile in table.piles if pile], bytearray(table.foundations)
        while piles:
            before = sum(heights)
            for index, pile in enumerate(piles):
                left = len(pile)
                while left and heights[suit(pile[left - 1])] == rank(pile[left - 1]):
                    left -= 1
                    heights[suit(pile[left])] += 1
                piles[index] = pile[:left]
            if sum(heights) == before:
                return False
            piles = [pile for pile in piles if pile]
        return True

    @property
    def auto_needs(self) -> str:
        return "playing to the foundations alone must clear the table"

    def progress(self, table: Table) -> int:
        """The share of the buried cards that has been uncovered. A run that was dealt counts only once play begins."""
        columns = table.piles[: self.columns]
        if tuple(map(len, columns)) == _DEALT_LENGTHS:
            return 0
        most_buried = self.card_count - self.columns
        return 99 * (most_buried - sum(map(buried, columns))) // most_buried

    def is_spare(self, table: Table, card: Card) -> bool:
        return is_spare_in_other_colours(table.foundations, card)

    @property
    def why_unsolvable(self) -> str | None:
        rules = (self.decks, self.builds_on, self.fills_a_gap, self.moves_runs, self.cards_a_draw)
        if rules != (1, is_next_in_other_colour, is_any_card, True, 0):
            return "FreeCell's solver needs one deck, no stock, runs in alternating colours, and any card in a gap"
        return None

    def puzzle(self, table: Table) -> FreeCellPuzzle:
        return FreeCellPuzzle(table)


def _lay_out(order: Cards) -> Layout:
    return {column: order[column::MAX_COLUMNS] for column in range(MAX_COLUMNS)}, bytes(MAX_COLUMNS)


FREECELL: Final = FreeCell(
    name="freecell",
    decks=1,
    columns=MAX_COLUMNS,
    reserve=CELLS,
    lay_out=_lay_out,
    builds_on=is_next_in_other_colour,
    fills_a_gap=is_any_card,
    moves_runs=True,
    cards_a_draw=0,
    max_recycles=0,
    allows_undo=True,
    empty_before_auto=(),
    scoring=Scoring(),
    default_time_limit_s=600,
    first_move_within_s=60,  # Good players study the whole deal first.
    cells=CELLS,
    reserve_keys="XCVB",
    own_hints=look_ahead,
    numbered_deals=WINDOWS_DEALS,
    easy_bar=GradeBar(wins=8),
    medium_bar=GradeBar(wins=6),
    emblem="KH QS JD",
)

VARIANTS: Final = (FREECELL,)
