"""The Backbone family, and its variants."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

from ...cards import Card, Cards, suit
from ...games.notation import MAX_COLUMNS, STOCK, WASTE, Pile
from ...table import Table
from ..building import is_any_card
from ..variant import FairPanel, GradeBar, Layout, Scoring, Variant
from .bot import BackboneStrategy
from .piles import COCCYX, LEFT_SPINE, RIGHT_SPINE
from .solver import BackbonePuzzle
from .solver_easier import EasierBackbonePuzzle, easier_puzzles

_RESERVE: Final = (LEFT_SPINE, RIGHT_SPINE, COCCYX)
_OFF_THE_TABLEAU: Final = (STOCK, WASTE, COCCYX, LEFT_SPINE, RIGHT_SPINE)


@dataclass(frozen=True, slots=True, eq=False)
class Backbone(Variant):
    family = "backbone"

    def why_blocked(self, table: Table, source: Pile) -> str | None:
        is_blocked = source in (LEFT_SPINE, RIGHT_SPINE) and table.piles[COCCYX]
        return "both spines are blocked until the coccyx is played" if is_blocked else None

    def progress(self, table: Table) -> int:
        """The share of the stock, the spines and the coccyx that has been played."""
        at_the_deal = 52 * self.decks - self.columns
        left = len(b"".join(table.piles[LEFT_SPINE:]))
        return 99 * (at_the_deal - left) // at_the_deal

    @property
    def why_unsolvable(self) -> str | None:
        if not self._has_usual_tableau:
            return "Backbone's solver needs two decks, single cards built down in suit, and any card in a gap"
        if (self.cards_a_draw, self.max_recycles, set(self.empty_before_auto)) != (1, 1, set(_OFF_THE_TABLEAU)):
            return "Backbone's solver needs the draw, the passes and the auto-finish of backbone"
        return None

    def puzzle(self, table: Table) -> BackbonePuzzle:
        return BackbonePuzzle(table)

    def easier_puzzles(self, table: Table) -> Iterator[EasierBackbonePuzzle]:
        return easier_puzzles(table)

    def strategy(self, table: Table) -> BackboneStrategy | None:
        # The bot draws for as long as it may, so it needs a limit on the passes.
        is_understood = self._has_usual_tableau and self.columns == MAX_COLUMNS and self.max_recycles is not None
        return BackboneStrategy(table) if is_understood else None

    @property
    def _has_usual_tableau(self) -> bool:
        """The solver and the bot have these rules built in."""
        rules = (self.decks, self.reserve, self.builds_on, self.fills_a_gap, self.moves_runs)
        return rules == (2, _RESERVE, _is_next_in_suit, is_any_card, False)


def _lay_out(order: Cards) -> Layout:
    piles = {column: order[column : column + 1] for column in range(MAX_COLUMNS)}
    piles |= {LEFT_SPINE: order[8:30:2], RIGHT_SPINE: order[9:30:2], COCCYX: order[30:31], STOCK: order[31:][::-1]}
    return piles, bytes(MAX_COLUMNS)


def _is_next_in_suit(card: Card, below: Card) -> bool:
    return card + 1 == below and suit(card) == suit(below)


BACKBONE: Final = Backbone(
    name="backbone",
    decks=2,
    columns=8,
    reserve=_RESERVE,
    lay_out=_lay_out,
    builds_on=_is_next_in_suit,
    fills_a_gap=is_any_card,
    moves_runs=False,
    cards_a_draw=1,
    max_recycles=1,
    allows_undo=True,
    empty_before_auto=_OFF_THE_TABLEAU,
    scoring=Scoring(leaving_reserve=5),
    default_time_limit_s=1800,
    easy_bar=GradeBar(wins=9),
    medium_bar=GradeBar(wins=7),
    fair_panel=FairPanel(medium_wins=4, easy_wins=3, easy_losses=1),
    reserve_keys="BNC",
    emblem="KC QC",
)

VARIANTS: Final = (BACKBONE,)
