"""The move notation."""

import re
from dataclasses import dataclass
from typing import Final, TypeAlias

from .errors import IllegalMove, UnreadableMove, quoted

Pile: TypeAlias = int
"""An index into `PILE_NAMES`, the same in every variant. Tableau piles come first."""

PILE_NAMES: Final = ("t1", "t2", "t3", "t4", "t5", "t6", "t7", "t8", "b1", "b2", "c", "w", "s", "f")
MAX_COLUMNS: Final = 8
LEFT_SPINE, RIGHT_SPINE, COCCYX, WASTE, STOCK, FOUNDATION = range(MAX_COLUMNS, len(PILE_NAMES))
NOWHERE: Final[Pile] = -1


@dataclass(frozen=True, slots=True, eq=False)
class Move:
    """One of the values in `MOVES`; compare with `is`."""

    text: str
    code: int
    source: Pile = NOWHERE
    target: Pile = NOWHERE


DRAW, UNDO, RESTART, AUTO = (Move(text, code) for code, text in enumerate(("draw", "undo", "restart", "auto")))
_ROUTES: Final = [(source, target) for source in range(STOCK) for target in (*range(MAX_COLUMNS), FOUNDATION)]
PLAYS: Final = {
    (source, target): Move(f"{PILE_NAMES[source]}>{PILE_NAMES[target]}", code, source, target)
    for code, (source, target) in enumerate(_ROUTES, start=AUTO.code + 1)
}

MOVES: Final = (DRAW, UNDO, RESTART, AUTO, *PLAYS.values())
"""Every move, by its code. Stored races hold these codes, so the order never changes."""

_BY_TEXT: Final = {move.text: move for move in MOVES}
_ANY_TWO_PILES: Final = re.compile(r"(t[1-8]|b[12]|[cws]|f[1-8]?)>(t[1-8]|b[12]|[cws]|f[1-8]?)")


def parse_move(text: str) -> Move:
    """Read a move, forgiving letter case and spaces.

    Raises `IllegalMove` for two real piles between which no position allows a move, and otherwise `UnreadableMove`.
    """
    if move := _BY_TEXT.get(text):
        return move
    cleaned = ">".join(part.strip() for part in text.lower().split(">"))
    if move := _BY_TEXT.get(cleaned):
        return move
    if not _ANY_TWO_PILES.fullmatch(cleaned):
        raise UnreadableMove(f"expected a move such as t2>t5, w>f, draw, undo, restart or auto, but got {quoted(text)}")
    if cleaned.startswith("f"):
        raise IllegalMove("nothing leaves a foundation")
    if cleaned.startswith("s"):
        raise IllegalMove("a card leaves the stock only by draw")
    raise IllegalMove("cards are played only to a tableau pile, or to f, which picks the foundation")


def shows_a_view(text: str) -> bool:
    """Whether the protocol follows this move with the whole table, and not with the cards that it turned up."""
    return text in ("undo", "restart", "auto")
