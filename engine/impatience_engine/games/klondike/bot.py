"""The steps worth considering in Klondike, and what each is worth."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Final, TypeAlias

from ...cards import KING, NAMES, UNKNOWN, Card, Cards, is_red, rank, suit
from ...games.notation import DRAW, FOUNDATION, STOCK, WASTE, Move
from ...moves import PLAYS
from ...table import Table
from ..building import is_next_in_other_colour
from ..searches import Option

Position: TypeAlias = tuple[tuple[Cards, ...], bytes, Cards, int]
"""The columns, the foundations, the talon (waste, then stock, in drawing order), and how much of it is waste."""

_FACE_DOWN: Final = bytes([UNKNOWN])
_DECK: Final = range(len(NAMES))
_GOES_ON: Final = [[card for card in _DECK if is_next_in_other_colour(card, below)] for below in _DECK]
_TWIN: Final = [(3 - suit(card)) * 13 + rank(card) for card in _DECK]
"""The other card of the same rank and colour, which wants the same places."""
_KINGS: Final = [card for card in _DECK if rank(card) == KING]
_OTHER_COLOUR: Final = [(0, 3) if is_red(card) else (1, 2) for card in _DECK]


@dataclass(frozen=True, slots=True)
class Weights:
    """A card *waits* while it is on neither a foundation nor a card that it builds on."""

    reveal: float = 10
    per_card_beneath: float = 1
    spare_to_foundation: float = 3
    needed_to_foundation: float = -0.5
    per_waiting_card_let_down: float = -1.5
    from_talon: float = 0
    talon_to_tableau: float = -1
    twin_shut_out: float = -2
    per_waiting_card_served: float = 0.3
    king_to_gap: float = -1
    new_gap: float = -0.2
    per_draw: float = -0.02


class KlondikeStrategy:
    """The steps from a table and from what follows it. A card turned up on the way stays unknown, and unplayable."""

    def __init__(self, table: Table, weights: Weights) -> None:
        variant = table.variant
        columns = tuple(
            [_FACE_DOWN * hidden + cards[hidden:] for cards, hidden in zip(table.piles, table.face_down, strict=False)]
        )
        talon = table.piles[WASTE] + table.piles[STOCK][::-1]
        self.start: Position = columns, table.foundations, talon, len(table.piles[WASTE])
        self._cards_a_draw, self._recycles = variant.cards_a_draw, variant.max_recycles is None
        self._weights = weights
        # The options draw to every known card, but never spend one of a limited number of recycles.
        has_spare_pass = table.recycles < (variant.max_recycles or 0) and table.can_draw
        self.can_draw_instead = has_spare_pass or UNKNOWN in table.piles[STOCK]
        self._built = b"".join([cards[hidden + 1 :] for cards, hidden in zip(columns, table.face_down, strict=True)])

    def options(self, position: Position) -> Iterator[Option[Position]]:
        places: dict[Card, int] = {}
        for column, cards in enumerate(position[0]):
            if not cards or cards[-1] != UNKNOWN:
                for card in _GOES_ON[cards[-1]] if cards else _KINGS:
                    places[card] = column
        due = {13 * index + height for index, height in enumerate(position[1]) if height <= KING}
        yield from self._from_columns(position, places, due)
        yield from self._from_talon(position, places, due)

    def _from_columns(self, position: Position, places: dict[Card, int], due: set[Card]) -> Iterator[Option[Position]]:
        columns, foundations, talon, drawn = position
        weights = self._weights
        for source, cards in enumerate(columns):
            if not cards or cards[-1] == UNKNOWN:
                continue
            base = cards[hidden := cards.count(UNKNOWN)]
            if base not in places and due.isdisjoint(cards):
                continue
            reveals = hidden > 0
            clearing = weights.reveal + weights.per_card_beneath * hidden if reveals else weights.new_gap
            if base in places and (hidden or rank(base) != KING):
                target = places[base]
                after = list(columns)
                after[source], after[target] = cards[:hidden], columns[target] + cards[hidden:]
                yield clearing, reveals, (PLAYS[source, target],), (tuple(after), foundations, talon, drawn)
            for card in due.intersection(cards):
                index = cards.index(card)
                after = list(columns)
                after[source] = cards[:index]
                moves: tuple[Move, ...] = (PLAYS[source, FOUNDATION],)
                # Part of a run moves only to free the card beneath it.
                if above := cards[index + 1 :]:
                    if above[0] not in places:
                        continue
                    after[places[above[0]]] += above
                    moves = (PLAYS[source, places[above[0]]], *moves)
                worth, raised = self._to_foundation(card, foundations)
                result = tuple(after), raised, talon, drawn
                yield (worth + clearing, reveals, moves, result) if card == base else (worth, False, moves, result)

    def _from_talon(self, position: Position, places: dict[Card, int], due: set[Card]) -> Iterator[Option[Position]]:
        columns, foundations, talon, drawn = position
        known = talon.index(UNKNOWN) if UNKNOWN in talon else len(talon)
        for index, draws in _reachable(len(talon), known, drawn, self._cards_a_draw, self._recycles):
            card = talon[index]
            if card not in due and card not in places:
                continue
            rest = talon[:index] + talon[index + 1 :]
            taking = self._weights.from_talon + self._weights.per_draw * len(draws)
            if card in due:
                worth, raised = self._to_foundation(card, foundations)
                yield taking + worth, False, (*draws, PLAYS[WASTE, FOUNDATION]), (columns, raised, rest, index)
            if card in places:
                after = list(columns)
                after[places[card]] += bytes([card])
                moves = (*draws, PLAYS[WASTE, places[card]])
                yield taking + self._worth_on_tableau(card), False, moves, (tuple(after), foundations, rest, index)

    def _to_foundation(self, card: Card, foundations: bytes) -> tuple[float, bytes]:
        """What it is worth to put a card on its foundation, and the foundations after that."""
        one, other = _OTHER_COLOUR[card]
        is_spare = rank(card) <= max(1, min(foundations[one], foundations[other]) + 1)
        raised = bytearray(foundations)
        raised[suit(card)] += 1
        weights = self._weights
        if is_spare:
            return weights.spare_to_foundation, bytes(raised)
        let_down = sum(map(self._waits, _GOES_ON[card]))
        return weights.needed_to_foundation + weights.per_waiting_card_let_down * let_down, bytes(raised)

    def _worth_on_tableau(self, card: Card) -> float:
        weights = self._weights
        return (
            weights.talon_to_tableau
            + weights.twin_shut_out * self._is_buried(_TWIN[card])
            + weights.per_waiting_card_served * sum(map(self._is_buried, _GOES_ON[card]))
            + weights.king_to_gap * (rank(card) == KING)
        )

    def _waits(self, card: Card) -> bool:
        """Whether the card waits on the table that the search starts from."""
        return card not in self._built and rank(card) >= self.start[1][suit(card)]

    def _is_buried(self, card: Card) -> bool:
        return card not in self.start[2] and self._waits(card)


@cache
def _reachable(
    size: int, known: int, drawn: int, cards_a_draw: int, recycles: bool
) -> tuple[tuple[int, tuple[Move, ...]], ...]:
    """Each index in the talon that drawing brings to the top before it shows a new card, with those draws."""
    draws: dict[int, int] = {}
    while drawn <= known and drawn not in draws:
        draws[drawn] = len(draws)
        if drawn < size:
            drawn = min(size, drawn + cards_a_draw)
        elif recycles:
            drawn = 0
    return tuple((top - 1, (DRAW,) * count) for top, count in draws.items() if top)
