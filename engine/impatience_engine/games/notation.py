"""The piles and moves that every family shares. A family with piles of its own adds them in its `piles` module.

Stored races hold the moves' codes, so a code never changes or passes to another move.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final, TypeAlias

Pile: TypeAlias = int
"""A pile's number, which is the same in every variant that has the pile. The tableau's columns come first."""

MAX_COLUMNS: Final = 8
WASTE, STOCK, FOUNDATION = 11, 12, 13
NOWHERE: Final[Pile] = -1

_TARGETS: Final = {column: f"t{column + 1}" for column in range(MAX_COLUMNS)} | {FOUNDATION: "f"}


@dataclass(frozen=True, slots=True, eq=False)
class Move:
    """There is one object for each move, so compare them with `is`."""

    text: str
    code: int
    source: Pile = NOWHERE
    target: Pile = NOWHERE
    count: int = 0
    """How many cards move, where the move's text says so. With 0, the position decides."""


@dataclass(frozen=True, slots=True)
class Notation:
    """Some piles' names, and the moves that go with them."""

    pile_names: Mapping[Pile, str]
    moves: tuple[Move, ...]


def plays_from(source: Pile, name: str, first_code: int) -> list[Move]:
    """The nine plays from a pile, to each column and then to a foundation, with consecutive codes."""
    return [
        Move(f"{name}>{target_name}", code, source, target)
        for code, (target, target_name) in enumerate(_TARGETS.items(), start=first_code)
    ]


DRAW, UNDO, RESTART, AUTO = (Move(text, code) for code, text in enumerate(("draw", "undo", "restart", "auto")))

SHARED_NOTATION: Final = Notation(
    _TARGETS | {WASTE: "w", STOCK: "s"},
    (
        DRAW,
        UNDO,
        RESTART,
        AUTO,
        *(play for column in range(MAX_COLUMNS) for play in plays_from(column, _TARGETS[column], 4 + 9 * column)),
        *plays_from(WASTE, "w", first_code=103),
    ),
)
