"""The Klondike family, and its variants. It has no piles but the shared ones."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Final

from ...cards import KING, Card, Cards, rank
from ...games.notation import STOCK, WASTE, Move
from ...table import Table
from ..building import is_king, is_next_in_other_colour, is_spare_in_other_colours
from ..variant import FairPanel, GradeBar, Layout, Scoring, Variant
from .bot import KlondikeStrategy, Weights
from .expert import expert_moves
from .solver import KlondikePuzzle
from .solver_easier import easier_puzzles

_SOLVED_STOCKS: Final = {(1, None, False), (3, None, True), (1, 0, True)}
"""The cards a draw, the most recycles, and whether `auto` needs an empty stock and waste."""


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Klondike(Variant):
    family = "klondike"

    bot_weights: Weights

    def progress(self, table: Table) -> int:
        """Turning up a card counts twice as much as playing one from the stock."""
        dealt_face_down = self.columns * (self.columns - 1) // 2
        at_the_deal = 52 * self.decks - self.columns + dealt_face_down
        left = 2 * sum(table.face_down) + len(table.piles[STOCK]) + len(table.piles[WASTE])
        return 99 * (at_the_deal - left) // at_the_deal

    def is_spare(self, table: Table, card: Card) -> bool:
        return is_spare_in_other_colours(table.foundations, card)

    @property
    def why_unsolvable(self) -> str | None:
        if not self._has_usual_tableau:
            return "Klondike's solver needs one deck, runs in alternating colours, and only kings in gaps"
        waits_for_stock = set(self.empty_before_auto) == {STOCK, WASTE}
        if (self.cards_a_draw, self.max_recycles, waits_for_stock) not in _SOLVED_STOCKS or (
            self.empty_before_auto and not waits_for_stock
        ):
            return "Klondike's solver needs the draw, the passes and the auto-finish of klondike-1, klondike-3 or vegas"
        return None

    def puzzle(self, table: Table) -> KlondikePuzzle:
        return KlondikePuzzle(table)

    def easier_puzzles(self, table: Table) -> Iterator[KlondikePuzzle]:
        return easier_puzzles(table)

    def expert_moves(self, table: Table) -> list[Move]:
        return expert_moves(table) if self.cards_a_draw == 3 and not self.why_unsolvable else []

    def strategy(self, table: Table) -> KlondikeStrategy | None:
        return KlondikeStrategy(table, self.bot_weights) if self._has_usual_tableau else None

    @property
    def _has_usual_tableau(self) -> bool:
        """The solver and the bot have these rules built in."""
        rules = (self.decks, self.reserve, self.builds_on, self.fills_a_gap, self.moves_runs)
        return rules == (1, (), is_next_in_other_colour, is_king, True)


def _lay_out(order: Cards) -> Layout:
    piles = dict.fromkeys(range(7), b"")
    columns_in_turn = [column for row in range(7) for column in range(row, 7)]
    for column, card in zip(columns_in_turn, order, strict=False):
        piles[column] += bytes([card])
    piles[STOCK] = order[len(columns_in_turn) :][::-1]
    return piles, bytes(range(7))


def _has_high_cards_deep(deal: Table) -> bool:
    """About a fifth of all deals do, and they hold about two fifths of the fair ones at Vegas."""
    columns = deal.piles[: deal.variant.columns]
    return sum((rank(card) - KING // 2) * depth for cards in columns for depth, card in enumerate(cards[::-1])) >= 40


KLONDIKE_1: Final = Klondike(
    name="klondike-1",
    decks=1,
    columns=7,
    reserve=(),
    lay_out=_lay_out,
    builds_on=is_next_in_other_colour,
    fills_a_gap=is_king,
    moves_runs=True,
    cards_a_draw=1,
    max_recycles=None,
    allows_undo=True,
    empty_before_auto=(),
    scoring=Scoring(waste_to_tableau=5, flip=5, recycle_penalty=100),
    default_time_limit_s=900,
    easy_bar=GradeBar(wins=8),
    medium_bar=GradeBar(wins=3),
    emblem="AS",
    bot_weights=Weights(),
)

VARIANTS: Final = (
    KLONDIKE_1,
    replace(
        KLONDIKE_1,
        name="klondike-3",
        cards_a_draw=3,
        empty_before_auto=(STOCK, WASTE),
        scoring=replace(KLONDIKE_1.scoring, recycle_penalty=20),
        easy_bar=GradeBar(wins=3),
        medium_bar=GradeBar(wins=1),
        fair_panel=FairPanel(medium_wins=4, easy_wins=1, easy_losses=2),
        emblem="3D 3C 3H",
        bot_weights=Weights(from_talon=1),
    ),
    replace(
        KLONDIKE_1,
        name="vegas",
        max_recycles=0,
        allows_undo=False,
        empty_before_auto=(STOCK, WASTE),
        scoring=Scoring(start=-52, foundation=5),
        easy_bar=GradeBar(wins=1),
        medium_bar=GradeBar(mean_peak=8),
        fair_panel=FairPanel(medium_wins=4, is_worth_playing=_has_high_cards_deep),
        emblem="7H 7S",
        bot_weights=Weights(from_talon=12),
    ),
)
