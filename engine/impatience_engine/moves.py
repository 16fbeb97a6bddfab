"""The whole move notation: what the families share, and what each adds."""

import re
from operator import attrgetter
from typing import Final

from .errors import IllegalMove, UnreadableMove, quoted
from .games.backbone import piles as backbone
from .games.freecell import piles as freecell
from .games.notation import (
    NOWHERE,
    SHARED_NOTATION,
    Move,
)

_NOTATIONS: Final = (SHARED_NOTATION, backbone.NOTATION, freecell.NOTATION)

PILE_NAMES: Final = tuple(name for _, name in sorted(pile for each in _NOTATIONS for pile in each.pile_names.items()))
"""Every pile's name, by its number."""

MOVES: Final = tuple(sorted((move for each in _NOTATIONS for move in each.moves), key=attrgetter("code")))
"""Every move, by its code. A new family's codes go on from the last one."""

PLAYS: Final = {(move.source, move.target): move for move in MOVES if move.source != NOWHERE and not move.count}
"""Every move from one pile to another that names no count."""

_BY_TEXT: Final = {move.text: move for move in MOVES}
_ANY_PILE: Final = f"({'|'.join(PILE_NAMES)}|f[1-8])"
_ANY_TWO_PILES: Final = re.compile(f"{_ANY_PILE}>{_ANY_PILE}(:(?:0|[1-9][0-9]*))?")


def parse_move(text: str) -> Move:
    """Read a move, forgiving letter case and spaces.

    Raises `IllegalMove` for two real piles between which no position allows a move, and otherwise `UnreadableMove`.
    """
    if not isinstance(text, str):
        raise UnreadableMove(f"expected the move to be text, but got {type(text).__name__}")
    if move := _BY_TEXT.get(text):
        return move
    cleaned = "".join(part.strip() for part in re.split("([>:])", text.lower()))
    if move := _BY_TEXT.get(cleaned):
        return move
    if not (match := _ANY_TWO_PILES.fullmatch(cleaned)):
        raise UnreadableMove(f"expected a move such as t2>t5, w>f, draw, undo, restart or auto, but got {quoted(text)}")
    if cleaned.startswith("f"):
        raise IllegalMove("nothing leaves a foundation")
    if cleaned.startswith("s"):
        raise IllegalMove("a card leaves the stock only by draw")
    if match[3] and f"{match[1]}>{match[2]}" in _BY_TEXT:
        raise IllegalMove("a count is for a move to an empty column, and is from 1 to the length of the run")
    raise IllegalMove("cards are played only to a tableau pile, from one to a cell, or to f, which picks a foundation")


def shows_a_view(text: str) -> bool:
    """Whether the protocol follows this move with the whole table, and not with the cards that it turned up."""
    return text in ("undo", "restart", "auto")
