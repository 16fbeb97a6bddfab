"""From the FreeCell puzzle's steps to moves: which pile holds a card, and which cell or gap it goes to."""

from typing import TypeAlias

from ...cards import Card
from ...games.notation import FOUNDATION, Move, Pile
from ...moves import PLAYS
from ...table import Table
from .piles import COUNTED
from .solver_cards import safe_cards

HOME, CELL, GAP = -1, -2, -3

Step: TypeAlias = tuple[Card, int]
"""A card, which moves with all that lie on it, and where to: onto a card, `HOME`, a `CELL` each, or a `GAP`."""


def moves_for(table: Table, steps: list[Step]) -> list[Move]:
    """The steps' moves, with those of the safe cards, which the puzzle takes for granted."""
    line: list[Move] = []
    table = _play_safe_cards(table, line)
    for card, target in steps:
        for move in _moves_of(table, card, target):
            table = table.play(move)[0]
            line.append(move)
        table = _play_safe_cards(table, line)
    return line


def _moves_of(table: Table, card: Card, target: int) -> list[Move]:
    variant, source = table.variant, _pile_with(table, card)
    count = len(table.piles[source]) - table.piles[source].index(card)
    if target == HOME:
        return [PLAYS[source, FOUNDATION]]
    if target == CELL:
        return [PLAYS[source, cell] for cell in variant.cells if not table.piles[cell]][:count]
    if target != GAP:
        return [PLAYS[source, _pile_with(table, target)]]
    gap = table.piles.index(b"")
    return [PLAYS[source, gap] if count == variant.cards_that_fit(table, source, gap) else COUNTED[source, gap, count]]


def _pile_with(table: Table, card: Card) -> Pile:
    return next(pile for pile, cards in enumerate(table.piles) if card in cards)


def _play_safe_cards(table: Table, line: list[Move]) -> Table:
    while move := _safe_move(table):
        table = table.play(move)[0]
        line.append(move)
    return table


def _safe_move(table: Table) -> Move | None:
    safe = safe_cards(table.foundations)
    return next(
        (PLAYS[pile, FOUNDATION] for pile, cards in enumerate(table.piles) if cards and cards[-1] in safe), None
    )
