"""From the Klondike puzzle's steps to moves: the draws, the columns, and the runs that cross between twins."""

from typing import Final, TypeAlias

from ...cards import Card
from ...games.notation import DRAW, FOUNDATION, WASTE, Move, Pile
from ...moves import PLAYS
from ...table import Table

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
        source = next((column for column in range(table.variant.columns) if card in table.piles[column]), WASTE)
        if source == WASTE and action == HOME and can_postpone:
            postponed.add(card)
            continue
        while (source == WASTE and table.piles[WASTE][-1:] != bytes([card])) or (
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


def _best_column(table: Table, source: Pile, card: Card, to_come: list[Step]) -> Pile:
    """Of two twins, cover the one that stays longer, so that the run needn't cross over later."""
    variant = table.variant

    def takes_it(column: Pile) -> bool:
        cards = table.piles[column]
        return variant.builds_on(card, cards[-1]) if cards else variant.fills_a_gap(card)

    def stays_for(column: Pile) -> int:
        cards = table.piles[column]
        return to_come.index((cards[-1], HOME)) if cards and (cards[-1], HOME) in to_come else len(to_come)

    return max((column for column in range(variant.columns) if column != source and takes_it(column)), key=stays_for)
