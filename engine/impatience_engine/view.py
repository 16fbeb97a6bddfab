"""What a racer may see of a table, and the way back from that to a table with unknown cards."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from .cards import BY_NAME, NAMES, SUITS, UNKNOWN, names
from .games.notation import DRAW, STOCK, Move
from .games.variant import Variant
from .moves import PILE_NAMES
from .table import Table


class View(Struct, frozen=True):
    """Every pile of the variant by name, bottom to top, with None for a face-down card."""

    piles: dict[str, list[str | None]]
    score: int
    recycles: int


class Line(Struct, frozen=True):
    """The way from the deal to a position: each move that still stands, with the cards that it turned up."""

    deal: View
    moves: list[tuple[str, list[str]]]


def view_of(table: Table) -> View:
    piles: dict[str, list[str | None]] = {}
    for pile in table.variant.sources:
        hidden = table.hidden_in(pile)
        piles[PILE_NAMES[pile]] = [*[None] * hidden, *names(table.piles[pile][hidden:])]
    if table.variant.cards_a_draw:
        piles[PILE_NAMES[STOCK]] = [None] * len(table.piles[STOCK])
    for index, height in enumerate(table.foundations):
        ace = 13 * (index % len(SUITS))
        piles[f"f{index + 1}"] = list(NAMES[ace : ace + height])
    return View(piles, table.score, table.recycles)


def table_from_view(variant: Variant, view: View) -> Table:
    piles = tuple(
        bytes(UNKNOWN if name is None else BY_NAME[name] for name in view.piles.get(PILE_NAMES[pile], ()))
        for pile in range(variant.pile_count)
    )
    face_down = bytes(column.count(UNKNOWN) for column in piles[: variant.columns])
    foundations = bytes(len(view.piles[f"f{index + 1}"]) for index in range(len(SUITS) * variant.decks))
    return Table(variant, piles, face_down, foundations, view.score, view.recycles)


def follow(table: Table, move: Move, up: Sequence[str]) -> Table:
    """Play an accepted move on a table with unknown cards, given the ones that it turned up."""
    if up:
        pile = STOCK if move is DRAW else move.source
        cards = table.piles[pile]
        end = len(cards) if move is DRAW else table.face_down[pile]
        known = cards[: end - len(up)] + bytes(BY_NAME[name] for name in reversed(up)) + cards[end:]
        table = replace(table, piles=(*table.piles[:pile], known, *table.piles[pile + 1 :]))
    return table.play(move)[0]


def as_known(table: Table, never_drawn: int) -> Table:
    """The table without its face-down tableau cards, nor the `never_drawn` cards at the bottom of the stock."""
    piles = list(table.piles)
    for pile, hidden in (*enumerate(table.face_down), (STOCK, never_drawn)):
        piles[pile] = bytes([UNKNOWN]) * hidden + piles[pile][hidden:]
    return replace(table, piles=tuple(piles))
