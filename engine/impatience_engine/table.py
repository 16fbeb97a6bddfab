"""One position, and how a move leads to the next. Its variant says which moves are legal."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from .cards import NAMES, SUITS, Card, Cards, rank, suit
from .errors import IllegalMove
from .games.notation import AUTO, DRAW, FOUNDATION, STOCK, WASTE, Move, Pile
from .games.variant import Variant
from .moves import PILE_NAMES
from .seeds import shuffle


class Table(Struct, frozen=True, gc=False):
    """An immutable position. No rule reads a face-down card, so those may be `UNKNOWN`."""

    variant: Variant
    piles: tuple[Cards, ...]
    """Indexed by `Pile`, bottom to top. A pile that the variant lacks is empty."""
    face_down: bytes
    """How many cards at the bottom of each tableau pile are hidden."""
    foundations: bytes
    """The height of each foundation."""
    score: int
    recycles: int

    @staticmethod
    def deal(variant: Variant, seed: str) -> "Table":
        dealt, face_down = variant.lay_out(variant.numbered_order(seed) or shuffle(seed, variant.decks))
        piles = tuple(dealt.get(pile, b"") for pile in range(variant.pile_count))
        return Table(variant, piles, face_down, bytes(len(SUITS) * variant.decks), variant.scoring.start, 0)

    def __deepcopy__(self, memo: object) -> "Table":
        """A table never changes, and a copy of its variant would be another variant."""
        return self

    @property
    def on_foundations(self) -> int:
        return sum(self.foundations)

    @property
    def is_cleared(self) -> bool:
        return not any(self.piles)

    @property
    def can_draw(self) -> bool:
        limit = self.variant.max_recycles
        return bool(self.piles[STOCK] or (self.piles[WASTE] and (limit is None or self.recycles < limit)))

    @property
    def can_auto(self) -> bool:
        return self.variant.is_win_certain(self) and not self.is_cleared

    @property
    def percent(self) -> int:
        """How near the table looks to a certain win. It is 100 exactly when `auto` is legal or the table is cleared."""
        variant = self.variant
        return 100 if variant.is_win_certain(self) else variant.progress(self)

    def hidden_in(self, pile: Pile) -> int:
        """How many cards at the bottom of a pile are face down."""
        if pile == STOCK:
            return len(self.piles[STOCK])
        return self.face_down[pile] if pile < len(self.face_down) else 0

    def foundation_for(self, card: Card) -> int | None:
        for index in range(suit(card), len(self.foundations), len(SUITS)):
            if self.foundations[index] == rank(card):
                return index
        return None

    def plays(self) -> Iterator[Move]:
        """Every legal move from one pile to another."""
        return self.variant.plays(self)

    def play(self, move: Move) -> tuple["Table", Cards]:
        """The next position, and the cards turned face up. `undo` and `restart` need a history: see `Game`."""
        if move is DRAW:
            return self._draw()
        if move is AUTO:
            return self._auto(), b""
        return self._transfer(move)

    def _draw(self) -> tuple["Table", Cards]:
        variant, piles, score, recycles = self.variant, list(self.piles), self.score, self.recycles
        if not variant.cards_a_draw:
            raise IllegalMove(f"{variant.name} has no stock to draw from")
        drawn = piles[STOCK][: -variant.cards_a_draw - 1 : -1]
        if drawn:
            piles[STOCK] = piles[STOCK][: -len(drawn)]
            piles[WASTE] += drawn
        elif self.can_draw:
            piles[STOCK], piles[WASTE] = piles[WASTE][::-1], b""
            score = max(0, score - variant.scoring.recycle_penalty)
            recycles += 1
        elif piles[WASTE]:
            raise IllegalMove(f"the stock is empty, and {variant.name} allows no more passes through it")
        else:
            raise IllegalMove("the stock and the waste are both empty")
        return Table(variant, tuple(piles), self.face_down, self.foundations, score, recycles), drawn

    def _auto(self) -> "Table":
        variant = self.variant
        if not self.can_auto:
            raise IllegalMove(f"auto needs a certain win: {variant.auto_needs}")
        return replace(
            self,
            piles=(b"",) * len(self.piles),
            foundations=bytes([13] * len(self.foundations)),
            score=self.score + variant.scoring.foundation * (variant.card_count - self.on_foundations),
        )

    def _transfer(self, move: Move) -> tuple["Table", Cards]:
        variant, face_down, foundations, score = self.variant, self.face_down, self.foundations, self.score
        source, target, scoring, piles = move.source, move.target, variant.scoring, list(self.piles)
        cards = piles[source] if source < len(piles) else b""
        if not cards:
            raise IllegalMove(f"there is no card in {PILE_NAMES[source]}")
        if source in variant.reserve:
            if reason := variant.why_blocked(self, source):
                raise IllegalMove(reason)
            score += scoring.leaving_reserve

        if target == FOUNDATION:
            index = self.foundation_for(cards[-1])
            if index is None:
                raise IllegalMove(f"no foundation takes {NAMES[cards[-1]]}: they go up by suit from the ace")
            foundations = _adjusted(foundations, index, +1)
            score += scoring.foundation
            left = cards[:-1]
        else:
            count = variant.cards_moved_by(self, move)
            piles[target] += cards[-count:]
            score += scoring.waste_to_tableau if source == WASTE else 0
            left = cards[:-count]
        piles[source] = left

        turned = b""
        if left and source < variant.columns and face_down[source] == len(left):
            face_down = _adjusted(face_down, source, -1)
            score += scoring.flip
            turned = left[-1:]
        return Table(variant, tuple(piles), face_down, foundations, score, self.recycles), turned


def _adjusted(counts: bytes, index: int, change: int) -> bytes:
    adjusted = bytearray(counts)
    adjusted[index] += change
    return bytes(adjusted)
