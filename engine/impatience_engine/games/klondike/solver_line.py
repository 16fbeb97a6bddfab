"""From the Klondike puzzle's steps to moves: the draws, the columns, and the runs that cross between twins."""

from typing import Final, TypeAlias

from ...cards import Card
from ...games.notation import DRAW, FOUNDATION, WASTE, Move, Pile
from ...moves import PLAYS
from ...table import Table
from .solver_cards import GAP, OWN_PLACE, PLACE_TAKEN

Step: TypeAlias = tuple[Card, int]
"""A card, and what is done with it."""

HOME: Final = 0
BUILD: Final = 1


def moves_for(table: Table, steps: list[Step], can_postpone: bool) -> list[Move]:
    """With `can_postpone`, a talon card goes home when it next turns up or is needed, which saves passes."""
    moves = []
    postponed: set[Card] = set()

    def play(move: Move) -> None:
        nonlocal table
        table = table.play(move)[0]
        moves.append(move)

    for number, (card, action) in enumerate(steps):
        source = _pile_of(table, card)
        if source == WASTE and action == HOME and can_postpone:
            postponed.add(card)
            continue
        while (source == WASTE and card not in table.piles[WASTE][-1:]) or (
            action == HOME and table.foundation_for(card) is None
        ):
            waste = table.piles[WASTE]
            goes_home = waste and waste[-1] in postponed and table.foundation_for(waste[-1]) is not None
            play(PLAYS[WASTE, FOUNDATION] if goes_home else DRAW)
        if action == BUILD:
            play(PLAYS[source, _best_column(table, source, card, steps[number:])])
        elif action == HOME:
            if table.piles[source][-1] != card:
                covering = table.piles[source][table.piles[source].index(card) + 1]
                play(PLAYS[source, _best_column(table, source, covering, [])])
            play(PLAYS[source, FOUNDATION])
    return moves


def _pile_of(table: Table, card: Card) -> Pile:
    """A card of the stock will be played from the waste."""
    for column in range(table.variant.columns):
        if card in table.piles[column]:
            return column
    return WASTE


def _best_column(table: Table, source: Pile, card: Card, to_come: list[Step]) -> Pile:
    """Of two twins, cover the one that stays longer, so that the run needn't cross over later."""
    place = PLACE_TAKEN[card]
    columns = [
        column
        for column, cards in enumerate(table.piles[: table.variant.columns])
        if (OWN_PLACE[cards[-1]] if cards else GAP) == place and column != source
    ]

    def stays_for(column: Pile) -> int:
        cards = table.piles[column]
        return to_come.index((cards[-1], HOME)) if cards and (cards[-1], HOME) in to_come else len(to_come)

    return max(columns, key=stays_for) if len(columns) > 1 else columns[0]
