"""Reading people's names from text that was typed, or pasted from a spreadsheet."""

import csv
import io
import re
import unicodedata
from itertools import islice
from typing import Final, NamedTuple

from impatience_engine.errors import quoted

from ...base.errors import Code, Refusal
from ...base.limits import MAX_NAME_LENGTH, MAX_ROSTER_LINES, MAX_ROSTER_ROW_LENGTH
from ...base.slices import paced
from ...players.names import clean_name
from ..documents.exports import is_read_as_text

_NAME_PARTS: Final = re.compile(
    r"((first|last|given|family|full|player'?s?|member'?s?) ?)?names?|surname|forename|имя|имена|фамилия|отчество"
    r"|ф\.? ?и\.? ?о\.?|имя и фамилия|фамилия,? (и )?имя|имя (игрока|участника)"
)
_NAME_HEADINGS: Final = re.compile(
    r"(player|participant|entrant|member|nick|nickname|username)s?|(игрок|участник)и?|ник|никнейм"
)
_CONTACT: Final = re.compile(r"\S[^\s@]*@\S[^\s.]*\.\S+|https?://\S+")
_NO_NAME: Final = re.compile(r"[-–—=_*.]*|```\w*|(total|итого|всего)\b[:\d ]*", re.IGNORECASE)
_NUMBERING: Final = re.compile(r"^(\d{1,4}[.)]|[-•*]) +(?=\S)")
_INVISIBLE: Final = "\ufeff\u200b\u200e\u200f\u2060\x1a"
_MOST_ROWS_ABOVE_HEADINGS: Final = 5
_MOST_PARTS: Final = 3


class PastedNames(NamedTuple):
    names: list[str]
    """In the text's order, with any doubles."""
    skipped: list[str]


class _Row(NamedTuple):
    line: int
    cells: list[str]


async def read_names(text: str) -> PastedNames:
    """A row gives one name. Under headings, it is in the columns that they call a name; otherwise, in its words."""
    async for invisible in paced(_INVISIBLE):
        text = text.replace(invisible, "")
    lines = text.rstrip().splitlines()
    if len(lines) > MAX_ROSTER_LINES:
        raise Refusal(Code.TOO_BIG, f"a roster's text has at most {MAX_ROSTER_LINES} lines", limit=MAX_ROSTER_LINES)
    for number, line in enumerate(lines, start=1):
        if len(line) > MAX_ROSTER_ROW_LENGTH:
            raise _too_long(number)
    # Excel reads this first line as naming the separator.
    if lines and re.fullmatch(r"sep=.", lines[0]):
        lines[0] = ""
    rows = [row for row in await _rows(lines) if any(row.cells)]
    start, columns = _find_headings(rows)
    names, skipped = [], rows[:start]
    async for row in paced(rows[start:]):
        if name := _name_in(row, columns):
            names.append(name)
        else:
            skipped.append(row)
    return PastedNames(names, [" ".join(filter(None, row.cells))[:100] async for row in paced(skipped)])


def name_key(name: str) -> str:
    """Two names with the same key are one name typed twice."""
    return unicodedata.normalize("NFKC", name).casefold().replace("ё", "е")


async def _rows(lines: list[str]) -> list[_Row]:
    async def split(separator: str, has_quoting: bool) -> list[_Row]:
        quote, rows = '"' if has_quoting else None, []
        text = io.StringIO("\n".join(line.strip(" ") for line in lines))
        reader = csv.reader(text, delimiter=separator, quotechar=quote, strict=True, skipinitialspace=True)
        async for cells in paced(reader):
            # Quotes can carry a row over many lines.
            if len(cells) > MAX_ROSTER_ROW_LENGTH or sum(map(len, cells)) > MAX_ROSTER_ROW_LENGTH:
                raise _too_long(reader.line_num)
            rows.append(_Row(reader.line_num, [" ".join(cell.split()) for cell in cells]))
        return rows

    separator = await _separator(lines)
    try:
        return await split(separator, has_quoting=True)
    except csv.Error:
        # Its quotes are part of a name, as in `"Ace" Smith`.
        return await split(separator, has_quoting=False)


def _too_long(line: int) -> Refusal:
    message = f"line {line} is far too long: expected one name on each line"
    return Refusal(Code.BAD_NAME, message, limit=MAX_ROSTER_ROW_LENGTH, line=line)


async def _separator(lines: list[str]) -> str:
    """The one that most lines have. A comma may also be part of a name, as in `Smith, Anna`."""
    separators = "\t;"
    async for line in paced(line for line in lines if "," in line):
        if re.search(r",(\S|$)", line) or not all(map(_is_words, line.split(","))):
            separators += ","
            break
    return max(separators, key=lambda each: sum(each in line.strip() for line in lines))


def _find_headings(rows: list[_Row]) -> tuple[int, list[int]]:
    """The first row below the headings, and the columns of names. Without headings, no column is singled out."""
    for index, row in enumerate(rows[: _MOST_ROWS_ABOVE_HEADINGS + 1]):
        headings = [cell.casefold().replace("_", " ").strip(":*# ") for cell in row.cells]
        parts = [column for column, heading in enumerate(headings) if _NAME_PARTS.fullmatch(heading)]
        others = [column for column, heading in enumerate(headings) if _NAME_HEADINGS.fullmatch(heading)]
        # In the midst of a plain list, "Player" is somebody's name. A lone "Nick" always is.
        stands_out = index == 0 or sum(map(bool, headings)) > 1 or row.line > rows[index - 1].line + 1
        is_nick = not parts and all(headings[column] in ("nick", "ник") for column in others)
        if (parts or others) and stands_out and not is_nick:
            return index + 1, parts or others[:1]
    return _count_title_rows(rows), []


def _count_title_rows(rows: list[_Row]) -> int:
    """A title is a few rows of one cell, with a blank line between it and a table of several columns."""
    widths = [len(row.cells) - row.cells.count("") for row in rows]
    count = next((index for index, width in enumerate(widths) if width > 1), 0)
    is_set_apart = 0 < count <= _MOST_ROWS_ABOVE_HEADINGS and rows[count].line > rows[count - 1].line + 1
    return count if is_set_apart and min(widths[count:]) > 1 else 0


def _name_in(row: _Row, columns: list[int]) -> str | None:
    name = " ".join(row.cells[column] for column in columns if column < len(row.cells)).strip()
    if not name:
        filled = [_NUMBERING.sub("", cell) for cell in row.cells if cell]
        name, *more = list(islice(filter(_is_words, filled), _MOST_PARTS)) or ["" if columns else filled[-1]]
        for part in more:
            if len(name) + 1 + len(part) > MAX_NAME_LENGTH:
                break
            name = f"{name} {part}"
    if _NO_NAME.fullmatch(name):
        return None
    try:
        return clean_name(name)
    except Refusal as refusal:
        message = f"line {row.line}, {quoted(name)}: {refusal.message}"
        raise Refusal(refusal.code, message, limit=refusal.limit, line=row.line) from None


def _is_words(cell: str) -> bool:
    """A row's number, a rating, a date, a telephone or an address is no part of a name."""
    return (
        any(map(str.isalpha, cell))
        and (is_read_as_text(cell) or cell[0] == "@")
        and not _CONTACT.fullmatch(cell.strip())
    )
