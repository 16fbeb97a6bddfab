"""Splitting text that was typed, or pasted from a spreadsheet, into rows and cells."""

import csv
import io
import re
from typing import Final, NamedTuple

from ...base.errors import Code, Refusal
from ...base.limits import MAX_ROSTER_LINES, MAX_ROSTER_ROW_LENGTH
from ...base.slices import paced

_INVISIBLE: Final = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a"))
_ADDRESS_AFTER_A_NAME: Final = re.compile(r" ?<[^<>@]*@[^<>]*>")
_SEPARATORS: Final = "\t;,"


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


async def read_rows(text: str) -> list[Row]:
    """Empty rows are left out, and so are the addresses that a mail program puts after names."""
    lines = text.rstrip().splitlines()
    if len(lines) > MAX_ROSTER_LINES:
        raise Refusal(Code.TOO_BIG, f"a roster's text has at most {MAX_ROSTER_LINES} lines", limit=MAX_ROSTER_LINES)
    for number, line in enumerate(lines, start=1):
        if len(line) > MAX_ROSTER_ROW_LENGTH:
            raise _too_long(number)
    lines = [_ADDRESS_AFTER_A_NAME.sub("", line.translate(_INVISIBLE)).strip(" ") async for line in paced(lines)]
    # Excel reads this first line as naming the separator.
    if lines and re.fullmatch(r"sep=[^\"\x00]", lines[0]):
        separator, lines[0] = lines[0][-1], ""
    else:
        separator = max(_SEPARATORS, key=lambda each: sum(each in line.strip() for line in lines))
    try:
        rows = await _split(lines, separator, quote='"')
    except csv.Error:
        # Its quotes are part of a name, as in `"Ace" Smith`.
        rows = await _split(lines, separator, quote=None)
    # A list stays one column, however its lines are indented.
    if all(len(row.cells) - row.cells.count("") == 1 for row in rows):
        return [Row(row.line, row.filled) async for row in paced(rows)]
    return rows


async def _split(lines: list[str], separator: str, quote: str | None) -> list[Row]:
    text, rows = io.StringIO("\n".join(lines)), []
    reader = csv.reader(text, delimiter=separator, quotechar=quote, strict=True, skipinitialspace=True)
    async for cells in paced(reader):
        # Quotes can carry a row over many lines.
        if len(cells) > MAX_ROSTER_ROW_LENGTH or sum(map(len, cells)) > MAX_ROSTER_ROW_LENGTH:
            raise _too_long(reader.line_num)
        if any(cells := [" ".join(cell.split()) for cell in cells]):
            rows.append(Row(reader.line_num, cells))
    return rows


def _too_long(line: int) -> Refusal:
    message = f"line {line} is far too long: expected one name on each line"
    return Refusal(Code.BAD_NAME, message, limit=MAX_ROSTER_ROW_LENGTH, line=line)
