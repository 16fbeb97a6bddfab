"""One position, and the rules that lead to the next."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from .cards import NAMES, SUITS, Card, Cards, rank, suit
from .errors import IllegalMove
from .moves import (
    AUTO,
    COCCYX,
    DRAW,
    FOUNDATION,
    LEFT_SPINE,
    PILE_NAMES,
    PLAYS,
    RIGHT_SPINE,
    STOCK,
    WASTE,
    Move,
    Pile,
)
from .seeds import shuffle
from .variants import Variant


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
        dealt, face_down = variant.lay_out(shuffle(seed, variant.decks))
        piles = tuple(dealt.get(pile, b"") for pile in range(FOUNDATION))
        return Table(variant, piles, face_down, bytes(len(SUITS) * variant.decks), variant.scoring.start, 0)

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
        in_the_way = any(self.face_down) or any(self.piles[pile] for pile in self.variant.empty_before_auto)
        return not in_the_way and not self.is_cleared

    def is_blocked(self, source: Pile) -> bool:
        return source in (LEFT_SPINE, RIGHT_SPINE) and bool(self.piles[COCCYX])

    def foundation_for(self, card: Card) -> int | None:
        for index in range(suit(card), len(self.foundations), len(SUITS)):
            if self.foundations[index] == rank(card):
                return index
        return None

    def cards_that_fit(self, source: Pile, column: Pile) -> int:
        """How many cards would move from a pile that has some to a tableau pile; 0 if none may."""
        variant, cards, below = self.variant, self.piles[source], self.piles[column]
        movable = len(cards) - self.face_down[source] if variant.moves_runs and source < variant.columns else 1
        if not below:
            return movable if variant.fills_a_gap(cards[-movable]) else 0
        # A face-up run goes down one rank at a time, so only one of its cards can have the rank that fits.
        count = rank(below[-1]) - rank(cards[-1])
        return count if 0 < count <= movable and variant.builds_on(cards[-count], below[-1]) else 0

    def plays(self) -> Iterator[Move]:
        """Every legal move from one pile to another."""
        for source in self.variant.sources:
            if not self.piles[source] or self.is_blocked(source):
                continue
            if self.foundation_for(self.piles[source][-1]) is not None:
                yield PLAYS[source, FOUNDATION]
            for column in range(self.variant.columns):
                if column != source and self.cards_that_fit(source, column):
                    yield PLAYS[source, column]

    def play(self, move: Move) -> tuple["Table", Cards]:
        """The next position, and the cards turned face up. `undo` and `restart` need a history: see `Game`."""
        if move is DRAW:
            return self._draw()
        if move is AUTO:
            return self._auto(), b""
        return self._transfer(move.source, move.target)

    def _draw(self) -> tuple["Table", Cards]:
        variant, piles, score, recycles = self.variant, list(self.piles), self.score, self.recycles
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
            piles = "".join(f", no card in {PILE_NAMES[pile]}" for pile in variant.empty_before_auto)
            raise IllegalMove(f"auto needs a certain win: no face-down card on the tableau{piles}")
        return replace(
            self,
            piles=(b"",) * len(self.piles),
            foundations=bytes([13] * len(self.foundations)),
            score=self.score + variant.scoring.foundation * (variant.card_count - self.on_foundations),
        )

    def _transfer(self, source: Pile, target: Pile) -> tuple["Table", Cards]:
        variant, face_down, foundations, score = self.variant, self.face_down, self.foundations, self.score
        scoring, cards, piles = variant.scoring, self.piles[source], list(self.piles)
        if not cards:
            raise IllegalMove(f"there is no card in {PILE_NAMES[source]}")
        if source in variant.reserve:
            if self.is_blocked(source):
                raise IllegalMove("both spines are blocked until the coccyx is played")
            score += scoring.leaving_reserve

        if target == FOUNDATION:
            index = self.foundation_for(cards[-1])
            if index is None:
                raise IllegalMove(f"no foundation takes {NAMES[cards[-1]]}: they go up by suit from the ace")
            foundations = _adjusted(foundations, index, +1)
            score += scoring.foundation
            left = cards[:-1]
        else:
            count = self._checked_count(source, target)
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

    def _checked_count(self, source: Pile, column: Pile) -> int:
        if column >= self.variant.columns:
            raise IllegalMove(f"{self.variant.name} has no pile {PILE_NAMES[column]}")
        if source == column:
            raise IllegalMove("a pile can't move onto itself")
        if count := self.cards_that_fit(source, column):
            return count
        if below := self.piles[column]:
            raise IllegalMove(f"no card that can move from {PILE_NAMES[source]} goes on {NAMES[below[-1]]}")
        raise IllegalMove("an empty column takes only a king")


def _adjusted(counts: bytes, index: int, change: int) -> bytes:
    adjusted = bytearray(counts)
    adjusted[index] += change
    return bytes(adjusted)
