"""The one interface to a patience.

A family is a subclass of `Variant`, which overrides the methods where its rules differ, and supplies a solver and a
bot. A variant is an instance of its family. `Table` carries out the moves that these rules allow.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from ..cards import NAMES, Card, Cards, rank
from ..errors import IllegalMove
from ..games.notation import FOUNDATION, STOCK, WASTE, Move, Pile
from ..moves import PILE_NAMES, PLAYS
from .searches import Puzzle, StateSpace, Strategy

if TYPE_CHECKING:
    from ..table import Table

Layout: TypeAlias = tuple[dict[Pile, Cards], bytes]
"""The dealt piles, and how many cards of each tableau pile are face down."""


@dataclass(frozen=True, slots=True)
class Scoring:
    start: int = 0
    foundation: int = 10
    waste_to_tableau: int = 0
    flip: int = 0
    leaving_reserve: int = 0
    recycle_penalty: int = 0


@dataclass(frozen=True, slots=True)
class GradeBar:
    """What a panel of twelve bots must reach on a deal for it to earn a grade."""

    wins: int = 0
    mean_peak: float = 0


@dataclass(frozen=True, slots=True)
class FairPanel:
    """What bots must do on a deal for it to be fair. The medium bot may never lose."""

    medium_wins: int
    easy_wins: int = 0
    easy_losses: int = 0
    """How often the easy bot may lose on the way to its wins."""
    is_worth_playing: Callable[[Table], bool] = lambda _: True
    """Where fair deals are rare, a quick look that spares the bots the less likely ones."""


@dataclass(frozen=True, slots=True)
class NumberedDeals:
    """Deals that people know by number. The seed of each is the prefix and then its number, from 1 to `last`."""

    prefix: str
    last: int
    order: Callable[[int], Cards]


@dataclass(frozen=True, slots=True, eq=False)
class Variant:
    family: ClassVar[str] = ""
    """The name of the family's folder, of its module in the browser, and of its phrases."""
    is_open: ClassVar[bool] = False
    """Whether every card is in view from the deal. Bots then plan on the `puzzle`, and need no `strategy`."""

    name: str
    decks: int
    columns: int
    reserve: tuple[Pile, ...]
    """The family's own piles."""
    lay_out: Callable[[Cards], Layout]
    builds_on: Callable[[Card, Card], bool]
    fills_a_gap: Callable[[Card], bool]
    moves_runs: bool
    cards_a_draw: int
    """0 for a table with no stock and no waste."""
    max_recycles: int | None
    allows_undo: bool
    empty_before_auto: tuple[Pile, ...]
    scoring: Scoring
    default_time_limit_s: int
    _: KW_ONLY
    first_move_within_s: int = 15
    """A rated race, other than a duel, is aborted if a seat has made no move by then."""
    cells: tuple[Pile, ...] = ()
    """The piles of the reserve that take any one card from a column."""
    reserve_keys: str = ""
    """For each pile of the reserve, the letter that chooses it on the keyboard."""
    own_hints: Callable[[Table], Move | None] | None = None
    """Chooses the hint while `auto` is not legal, if the shared way in `hints` doesn't suit the family."""
    numbered_deals: NumberedDeals | None = None
    easy_bar: GradeBar = GradeBar(wins=8)
    medium_bar: GradeBar = GradeBar(wins=3)
    fair_panel: FairPanel = FairPanel(medium_wins=4, easy_wins=3)
    emblem: str = "AS"
    """The cards that stand for the variant on the home page."""

    @property
    def card_count(self) -> int:
        return 52 * self.decks

    @property
    def sources(self) -> tuple[Pile, ...]:
        """The piles that cards are played from."""
        return (*range(self.columns), *self.reserve, *([WASTE] if self.cards_a_draw else []))

    @property
    def reserve_names(self) -> list[str]:
        return [PILE_NAMES[pile] for pile in self.reserve]

    @property
    def pile_count(self) -> int:
        """The length of a table's `piles`."""
        return max((STOCK, *self.reserve)) + 1

    def deal_number(self, seed: str) -> int | None:
        """The number of the deal that a clean seed names. Any other seed, even with a leading zero, is shuffled."""
        deals = self.numbered_deals
        match = deals and re.fullmatch(f"{re.escape(deals.prefix)}([1-9][0-9]*)", seed)
        return int(match[1]) if deals and match and int(match[1]) <= deals.last else None

    def numbered_order(self, seed: str) -> Cards | None:
        """The cards in the order in which they are dealt, if a clean seed names a numbered deal."""
        deals = self.numbered_deals
        return deals.order(number) if deals and (number := self.deal_number(seed)) else None

    def why_blocked(self, table: Table, source: Pile) -> str | None:
        """Why no card may leave this pile of the reserve for now, or None if one may."""
        return None

    def cards_that_fit(self, table: Table, source: Pile, column: Pile) -> int:
        """How many cards would move from a pile that has some to a tableau pile; 0 if none may."""
        cards, below = table.piles[source], table.piles[column]
        movable = len(cards) - table.face_down[source] if self.moves_runs and source < self.columns else 1
        if not below:
            return movable if self.fills_a_gap(cards[-movable]) else 0
        # A face-up run goes down one rank at a time, so only one of its cards can have the rank that fits.
        count = rank(below[-1]) - rank(cards[-1])
        return count if 0 < count <= movable and self.builds_on(cards[-count], below[-1]) else 0

    def cards_moved_by(self, table: Table, move: Move) -> int:
        """How many cards a play moves, if it is not to a foundation. Raises `IllegalMove` with the reason if none."""
        source, column = move.source, move.target
        if column >= self.columns:
            raise IllegalMove(f"{self.name} has no pile {PILE_NAMES[column]}")
        if source == column:
            raise IllegalMove("a pile can't move onto itself")
        if move.count:
            raise IllegalMove(f"a move in {self.name} takes no count")
        if count := self.cards_that_fit(table, source, column):
            return count
        if below := table.piles[column]:
            raise IllegalMove(f"no card that can move from {PILE_NAMES[source]} goes on {NAMES[below[-1]]}")
        raise IllegalMove("an empty column takes only a king")

    def plays(self, table: Table) -> Iterator[Move]:
        """Every legal move from one pile to another, but for the forms with a count."""
        for source in self.sources:
            if not table.piles[source] or self.why_blocked(table, source):
                continue
            if table.foundation_for(table.piles[source][-1]) is not None:
                yield PLAYS[source, FOUNDATION]
            for column in range(self.columns):
                if column != source and self.cards_that_fit(table, source, column):
                    yield PLAYS[source, column]

    def is_win_certain(self, table: Table) -> bool:
        """Whether `auto` may finish the table. It is also true of a cleared one."""
        return not any(table.face_down) and not any(map(table.piles.__getitem__, self.empty_before_auto))

    @property
    def auto_needs(self) -> str:
        """What `is_win_certain` asks for, in the words of a refusal."""
        piles = "".join(f", no card in {PILE_NAMES[pile]}" for pile in self.empty_before_auto)
        return f"no face-down card on the tableau{piles}"

    def progress(self, table: Table) -> int:
        """How far a table whose win is not yet certain has come, from 0 to 99. It may read only what a racer sees."""
        return 99 * table.on_foundations // self.card_count

    def is_spare(self, table: Table, card: Card) -> bool:
        """Whether a hint may send this card to a foundation before all else, since the tableau can do without it."""
        return True

    @property
    def why_unsolvable(self) -> str | None:
        """What keeps the family's solver from deciding this variant's deals, or None if it can."""
        return "it belongs to no family"

    def puzzle(self, table: Table) -> Puzzle[Any, Any]:
        """The table as the solver searches it. It is asked for only if `why_unsolvable` is None."""
        raise NotImplementedError

    def easier_puzzles(self, table: Table) -> Iterable[StateSpace[Any, Any]]:
        """Smaller games, each of which can be won if `table` can. The solver tries to lose them, in this order."""
        return ()

    def expert_moves(self, table: Table) -> list[Move]:
        """What the hard bot plays next, if the family has a better way here than a search of its `strategy`."""
        return []

    def strategy(self, table: Table) -> Strategy[Any] | None:
        """What a bot considers on this table. With None, the bot follows the hints."""
        return None
