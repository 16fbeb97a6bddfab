"""FreeCell's cells, and the stored codes of the plays that use a cell or name a count."""

from itertools import product
from typing import Final

from ...cards import RANKS
from ..notation import MAX_COLUMNS, Move, Notation, plays_from

CELLS: Final = (14, 15, 16, 17)

_CELL_NAMES: Final = {cell: f"e{number}" for number, cell in enumerate(CELLS, start=1)}
_COLUMN_NAMES: Final = {column: f"t{column + 1}" for column in range(MAX_COLUMNS)}
_NAMES: Final = _COLUMN_NAMES | _CELL_NAMES

_TO_CELLS: Final = [
    Move(f"{_NAMES[column]}>{_NAMES[cell]}", code, column, cell)
    for code, (cell, column) in enumerate(product(CELLS, _COLUMN_NAMES), start=112)
]
_FROM_CELLS: Final = [
    play for index, cell in enumerate(CELLS) for play in plays_from(cell, _NAMES[cell], first_code=144 + 9 * index)
]

COUNTED: Final = {
    (source, column, count): Move(f"{_NAMES[source]}>{_NAMES[column]}:{count}", code, source, column, count)
    for code, (source, column, count) in enumerate(
        (*product(_COLUMN_NAMES, _COLUMN_NAMES, range(1, len(RANKS) + 1)), *product(CELLS, _COLUMN_NAMES, [1])),
        start=180,
    )
}
"""The plays that say how many cards go to an empty column, by their source, their target and that count."""

NOTATION: Final = Notation(_CELL_NAMES, (*_TO_CELLS, *_FROM_CELLS, *COUNTED.values()))
