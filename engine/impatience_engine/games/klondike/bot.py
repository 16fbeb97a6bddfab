"""The steps worth considering in Klondike, and what each is worth."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Final, TypeAlias

from ...cards import KING, NAMES, UNKNOWN, Card, Cards, is_red, rank, suit
from ...games.notation import DRAW, FOUNDATION, MAX_COLUMNS, STOCK, WASTE, Move, Pile
from ...moves import PLAYS
from ...table import Table
from ..building import is_next_in_other_colour
from ..searches import Option

Position: TypeAlias = tuple[tuple[Cards, ...], bytes, Cards, int]
"""The columns, the foundations, the talon (waste, then stock, in drawing order), and how much of it is waste."""

_FACE_DOWN: Final = bytes([UNKNOWN])
_DECK: Final = range(len(NAMES))
_GOES_ON: Final = [[card for card in _DECK if is_next_in_other_colour(card, below)] for below in _DECK] + [[]]
"""By the card below, which may be `UNKNOWN`."""
_ALONE: Final = [bytes([card]) for card in _DECK]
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
        built = b"".join([cards[hidden + 1 :] for cards, hidden in zip(columns, table.face_down, strict=True)])
        self._waiting = _not_home(table.foundations).translate(None, built)
        """The cards that wait on the table that the search starts from."""
        self._buried = self._waiting.translate(None, talon)
        self._worths_on_tableau: dict[Card, float] = {}

    def options(self, position: Position) -> list[Option[Position]]:
        places: dict[Card, int] = {}
        for column, cards in enumerate(position[0]):
            for card in _GOES_ON[cards[-1]] if cards else _KINGS:
                places[card] = column
        due = _due(position[1])
        return self._from_columns(position, places, due) + self._from_talon(position, places, due)

    def _from_columns(
        self, position: Position, places: dict[Card, int], due: frozenset[Card]
    ) -> list[Option[Position]]:
        columns, foundations, talon, drawn = position
        weights = self._weights
        options: list[Option[Position]] = []
        for source, cards in enumerate(columns):
            run = cards.lstrip(_FACE_DOWN)
            if not run or ((base := run[0]) not in places and due.isdisjoint(run)):
                continue
            hidden = len(cards) - len(run)
            reveals = hidden > 0
            clearing = weights.reveal + weights.per_card_beneath * hidden if reveals else weights.new_gap
            if base in places and (hidden or base not in _KINGS):
                target = places[base]
                after = list(columns)
                after[source], after[target] = cards[:hidden], columns[target] + run
                options.append((clearing, reveals, (PLAYS[source, target],), (tuple(after), foundations, talon, drawn)))
            for card in due.intersection(run):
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
                options.append(
                    (worth + clearing, reveals, moves, result) if card == base else (worth, False, moves, result)
                )
        return options

    def _from_talon(self, position: Position, places: dict[Card, int], due: frozenset[Card]) -> list[Option[Position]]:
        columns, foundations, talon, drawn = position
        options: list[Option[Position]] = []
        for index, draws, moves_to in _reachable(
            len(talon), talon.find(UNKNOWN), drawn, self._cards_a_draw, self._recycles
        ):
            card = talon[index]
            if card not in due and card not in places:
                continue
            rest = talon.replace(_ALONE[card], b"")
            taking = self._weights.from_talon + self._weights.per_draw * draws
            if card in due:
                worth, raised = self._to_foundation(card, foundations)
                options.append((taking + worth, False, moves_to[FOUNDATION], (columns, raised, rest, index)))
            if card in places:
                after = list(columns)
                after[target := places[card]] += _ALONE[card]
                worth = self._worths_on_tableau.get(card) or self._worth_on_tableau(card)
                options.append((taking + worth, False, moves_to[target], (tuple(after), foundations, rest, index)))
        return options

    def _to_foundation(self, card: Card, foundations: bytes) -> tuple[float, bytes]:
        """What it is worth to put a card on its foundation, and the foundations after that."""
        is_spare, raised = _raised(card, foundations)
        weights = self._weights
        if is_spare:
            return weights.spare_to_foundation, raised
        return weights.needed_to_foundation + weights.per_waiting_card_let_down * _served(card, self._waiting), raised

    def _worth_on_tableau(self, card: Card) -> float:
        weights = self._weights
        self._worths_on_tableau[card] = worth = (
            weights.talon_to_tableau
            + weights.twin_shut_out * (_TWIN[card] in self._buried)
            + weights.per_waiting_card_served * _served(card, self._buried)
            + weights.king_to_gap * (card in _KINGS)
        )
        return worth


def _served(card: Card, among: Cards) -> int:
    """How many of these cards could go on this one."""
    pair = _GOES_ON[card]
    return (pair[0] in among) + (pair[1] in among) if pair else 0


@lru_cache(maxsize=1 << 12)
def _not_home(foundations: bytes) -> Cards:
    return bytes(card for card in _DECK if rank(card) >= foundations[suit(card)])


@lru_cache(maxsize=1 << 12)
def _due(foundations: bytes) -> frozenset[Card]:
    return frozenset(13 * index + height for index, height in enumerate(foundations) if height <= KING)


@lru_cache(maxsize=1 << 13)
def _raised(card: Card, foundations: bytes) -> tuple[bool, bytes]:
    """Whether the tableau can spare a card that is due, and the foundations with it."""
    one, other = _OTHER_COLOUR[card]
    raised = bytearray(foundations)
    raised[suit(card)] += 1
    return rank(card) <= max(1, min(foundations[one], foundations[other]) + 1), bytes(raised)


@cache
def _reachable(
    size: int, first_unknown: int, drawn: int, cards_a_draw: int, recycles: bool
) -> tuple[tuple[int, int, dict[Pile, tuple[Move, ...]]], ...]:
    """Each index in the talon that drawing brings to the top before it shows a new card, with the draws to it.

    `first_unknown` is -1 once every card has been seen.
    """
    known = size if first_unknown < 0 else first_unknown
    draws: dict[int, int] = {}
    while drawn <= known and drawn not in draws:
        draws[drawn] = len(draws)
        if drawn < size:
            drawn = min(size, drawn + cards_a_draw)
        elif recycles:
            drawn = 0
    return tuple((top - 1, count, _moves_after(count)) for top, count in draws.items() if top)


@cache
def _moves_after(draws: int) -> dict[Pile, tuple[Move, ...]]:
    """So many draws and then a play from the waste, by its target."""
    return {target: (*[DRAW] * draws, PLAYS[WASTE, target]) for target in (*range(MAX_COLUMNS), FOUNDATION)}
