"""What differs between the variants. `Table` holds what they share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Final, TypeAlias

from .cards import KING, Card, Cards, is_red, rank, suit
from .errors import UnknownVariant, quoted
from .moves import COCCYX, LEFT_SPINE, MAX_COLUMNS, RIGHT_SPINE, STOCK, WASTE, Pile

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


@dataclass(frozen=True, slots=True, eq=False)
class Variant:
    name: str
    decks: int
    columns: int
    reserve: tuple[Pile, ...]
    lay_out: Callable[[Cards], Layout]
    builds_on: Callable[[Card, Card], bool]
    fills_a_gap: Callable[[Card], bool]
    moves_runs: bool
    cards_a_draw: int
    max_recycles: int | None
    allows_undo: bool
    empty_before_auto: tuple[Pile, ...]
    scoring: Scoring
    default_time_limit_s: int

    @property
    def card_count(self) -> int:
        return 52 * self.decks

    @property
    def sources(self) -> tuple[Pile, ...]:
        return (*range(self.columns), *self.reserve, WASTE)


def _lay_out_klondike(order: Cards) -> Layout:
    piles = dict.fromkeys(range(7), b"")
    columns_in_turn = [column for row in range(7) for column in range(row, 7)]
    for column, card in zip(columns_in_turn, order, strict=False):
        piles[column] += bytes([card])
    piles[STOCK] = order[len(columns_in_turn) :][::-1]
    return piles, bytes(range(7))


def _lay_out_backbone(order: Cards) -> Layout:
    piles = {column: order[column : column + 1] for column in range(MAX_COLUMNS)}
    piles |= {LEFT_SPINE: order[8:30:2], RIGHT_SPINE: order[9:30:2], COCCYX: order[30:31], STOCK: order[31:][::-1]}
    return piles, bytes(MAX_COLUMNS)


KLONDIKE_1: Final = Variant(
    name="klondike-1",
    decks=1,
    columns=7,
    reserve=(),
    lay_out=_lay_out_klondike,
    builds_on=lambda card, below: rank(card) + 1 == rank(below) and is_red(card) != is_red(below),
    fills_a_gap=lambda card: rank(card) == KING,
    moves_runs=True,
    cards_a_draw=1,
    max_recycles=None,
    allows_undo=True,
    empty_before_auto=(),
    scoring=Scoring(waste_to_tableau=5, flip=5, recycle_penalty=100),
    default_time_limit_s=900,
)
KLONDIKE_3: Final = replace(
    KLONDIKE_1,
    name="klondike-3",
    cards_a_draw=3,
    empty_before_auto=(STOCK, WASTE),
    scoring=replace(KLONDIKE_1.scoring, recycle_penalty=20),
)
VEGAS: Final = replace(
    KLONDIKE_1,
    name="vegas",
    max_recycles=0,
    allows_undo=False,
    empty_before_auto=(STOCK, WASTE),
    scoring=Scoring(start=-52, foundation=5),
)
BACKBONE: Final = Variant(
    name="backbone",
    decks=2,
    columns=8,
    reserve=(LEFT_SPINE, RIGHT_SPINE, COCCYX),
    lay_out=_lay_out_backbone,
    builds_on=lambda card, below: card + 1 == below and suit(card) == suit(below),
    fills_a_gap=lambda card: True,
    moves_runs=False,
    cards_a_draw=1,
    max_recycles=1,
    allows_undo=True,
    empty_before_auto=(STOCK, WASTE, COCCYX, LEFT_SPINE, RIGHT_SPINE),
    scoring=Scoring(leaving_reserve=5),
    default_time_limit_s=1200,
)

VARIANTS: Final = {variant.name: variant for variant in (KLONDIKE_1, KLONDIKE_3, VEGAS, BACKBONE)}


def find_variant(name: str) -> Variant:
    """Look a variant up, forgiving letter case and stray spaces."""
    if variant := VARIANTS.get(name.strip().lower()):
        return variant
    raise UnknownVariant(f"expected one of the variants {', '.join(VARIANTS)}, but got {quoted(name)}")
