"""Finding people's names in a pasted table. Where it could be read in two ways, the organiser has to say which."""

import re
import unicodedata
from typing import Final, NamedTuple

from impatience_engine.errors import quoted
from impatience_protocol.clubs import PastedRoster, PastedTable

from ...base.errors import Code, Refusal
from ...base.slices import paced
from ...players.names import clean_name
from ..documents.exports import is_read_as_text
from .pasted_table import Row, read_rows

_WHOLE_NAME: Final = re.compile(
    r"((your|full|player'?s?|member'?s?) ?){0,2}names?|имена|ф\.? ?и\.? ?о\.?|имя и фамилия|фамилия,? (и )?имя"
    r"|имя (игрока|участника)|ваше имя"
)
_PART_OF_A_NAME: Final = re.compile(r"(first|last|given|middle|family) ?name|surname|forename|имя|фамилия|отчество")
_PLAYER: Final = re.compile(r"(player|participant|entrant|member|nickname|username)s?|(игрок|участник)и?|никнейм")
_NAME_WORD: Final = re.compile(
    r"\b((sur|fore|nick|user|first|last|vor|nach|familien)?name[ns]?|(pré)?noms?|nombres?|apellidos?|(cog|sobre)?nome"
    r"|(voor|achter)?naam|(för|efter)?namn|(for|etter|efter)?navn|(etu|suku)?nimi|imię|nazwisko|jméno|příjmení|nume"
    r"|prenume|\w*név|adı|soyadı|isim|nama|имя|фамилия|отчество|фио|ім['’ʼ]я|прізвище|піб|име|όνομα|επώνυμο|שם|الاسم"
    r"|नाम|이름|성명)\b|名前|氏名|姓名|名字"
)
"""These only mark a row as headings. They don't choose its columns."""
_CONTACT: Final = re.compile(r"\S[^\s@]*@\S[^\s.]*\.\S+|https?://\S+")
_TELEPHONE: Final = re.compile(r" \(?\+\d[\d ()-]{7,20}$")
_TIME: Final = re.compile(r"\d:\d\d")
_NO_NAME: Final = re.compile(r"[-–—=_*.]*|```\w*")
_TOTAL: Final = re.compile(r"(total|итого|всего)\b[:\d ]*", re.IGNORECASE)
_NUMBERING: Final = re.compile(r"^(\d{1,4}[.)]|[-•*]) +(?=\S)")
_MOST_ROWS_ABOVE_HEADINGS: Final = 5
_ROWS_SHOWN: Final = 6
_LONGEST_SHOWN: Final = 100


class PastedNames(NamedTuple):
    names: list[str]
    """In the text's order, with any doubles."""
    skipped: list[str]
    table: PastedTable


class _Top(NamedTuple):
    """Where the table begins, below any title."""

    row: int
    has_headings: bool
    is_sure: bool = True


async def read_names(pasted: PastedRoster) -> PastedNames:
    rows = await read_rows(pasted.text)
    top = _Top(0, False) if pasted.across else await _find_top(rows)
    if pasted.has_headings is not None:
        top = _Top(top.row, pasted.has_headings)
    start = top.row + top.has_headings
    body, width = rows[start:], max((len(row.cells) for row in rows), default=0)
    if pasted.across:
        body, columns = [Row(row.line, [cell]) async for row in paced(body) for cell in row.filled], [0]
    elif pasted.columns is None:
        columns = await _only_columns(rows[top.row] if top.has_headings else None, body) if width > 1 else [0]
        if not top.is_sure:
            raise _unclear(f"line {rows[top.row].line} may be a person or the headings")
    else:
        columns = list(dict.fromkeys(pasted.columns))
        if rows and max(columns, default=0) >= width:
            raise Refusal(Code.MALFORMED, f"the text's columns are 0 to {width - 1}, and not {max(columns)}")
    # A table shows its headings. In a list, the line that is taken for one may be a person.
    names, skipped = [], rows[: top.row if width > 1 else start]
    async for row in paced(body if columns else []):
        if name := _name_in(row, columns):
            names.append(name)
        else:
            skipped.append(row)
    shown = [[cell[:_LONGEST_SHOWN] for cell in row.cells] for row in rows[top.row :][:_ROWS_SHOWN]]
    return PastedNames(
        names,
        [" ".join(row.filled)[:_LONGEST_SHOWN] async for row in paced(skipped)],
        PastedTable(shown, columns, top.has_headings),
    )


def name_key(name: str) -> str:
    """Two names with the same key are one name typed twice."""
    return unicodedata.normalize("NFKC", name).casefold().replace("ё", "е")


async def _find_top(rows: list[Row]) -> _Top:
    first = rows[: _MOST_ROWS_ABOVE_HEADINGS + 1]
    widths = [len(row.filled) for row in first]
    wide = next((index for index, width in enumerate(widths) if width > 1), None)
    if wide is None:
        for index, row in enumerate(first):
            # In the midst of a plain list, "Player" is somebody's name.
            stands_out = index == 0 or row.line > rows[index - 1].line + 1
            if stands_out and _is_heading(row.filled[0], alone=True):
                return _Top(index, True)
        return _Top(0, False)
    for index, row in enumerate(first):
        if widths[index] > 1 and any(_is_heading(cell, alone=False) for cell in row.filled):
            return _Top(index, True)
    # In any language, headings have words above a column of addresses or of times.
    below = rows[wide + 1 : wide + 1 + _ROWS_SHOWN]
    if all(map(_is_words, rows[wide].filled)):
        async for column, heading in paced(enumerate(rows[wide].cells)):
            if heading and (cells := [row.cells[column] for row in below if any(row.cells[column : column + 1])]):
                if all(map(_TIME.search, cells)):
                    return _Top(wide, True)
                if all(map(_CONTACT.fullmatch, cells)):
                    return _Top(wide, True, is_sure=False)
    is_under_a_title = wide > 0 and rows[wide].line > rows[wide - 1].line + 1 and min(widths[wide:]) > 1
    return _Top(wide if is_under_a_title else 0, False)


def _heading(cell: str) -> str:
    return cell[:_LONGEST_SHOWN].casefold().replace("_", " ").strip(":*#? ")


def _is_heading(cell: str, alone: bool) -> bool:
    heading = _heading(cell)
    if any(each.fullmatch(heading) for each in (_WHOLE_NAME, _PLAYER, _NAME_WORD, _PART_OF_A_NAME)):
        return True
    if alone:
        count = len(_NAME_WORD.findall(heading))
        return count > 1 or cell.endswith(":") or (count > 0 and cell.endswith("?"))
    return bool(_NAME_WORD.search(heading)) and not _CONTACT.fullmatch(cell)


async def _only_columns(headings: Row | None, body: list[Row]) -> list[int]:
    """The one column that has words, or else those whose headings leave no doubt."""
    worded: set[int] = set()
    async for row in paced(body):
        if not _TOTAL.fullmatch(row.filled[0]):
            worded.update([at for at, cell in enumerate(row.cells) if cell and at not in worded and _is_words(cell)])
    if len(worded) == 1:
        return list(worded)
    if not worded:
        raise _unclear("no column has names")
    named = {at: _heading(cell) for at, cell in enumerate(headings.cells if headings else []) if at in worded}

    def under(pattern: re.Pattern[str]) -> list[int]:
        return [at for at, heading in named.items() if pattern.fullmatch(heading)]

    parts, whole = under(_PART_OF_A_NAME), under(_WHOLE_NAME)
    chosen = sorted(parts + whole) or under(_PLAYER)
    has_rival = any(_NAME_WORD.search(heading) for at, heading in named.items() if at not in chosen)
    is_one_name = len(chosen) == 1 or (chosen == parts and len({named[at] for at in parts}) == len(parts) > 0)
    if is_one_name and not has_rival:
        return chosen
    if len(body) == 1 and not headings:
        raise _unclear(f"line {body[0].line} may be one person or {len(worded)}", ", or across for a person in each")
    listed = ", ".join(map(str, sorted(worded)[:10]))
    raise _unclear(f"any of the columns {listed} may be part of a name")


def _unclear(cause: str, other_way: str = "") -> Refusal:
    return Refusal(Code.MALFORMED, f"{cause}: send columns, the indexes of those that make a name{other_way}")


def _name_in(row: Row, columns: list[int]) -> str | None:
    name = " ".join(filter(None, (_without_contacts(row.cells[at]) for at in columns if at < len(row.cells))))
    if _NO_NAME.fullmatch(name.replace(" ", "")) or _TOTAL.fullmatch(row.filled[0]):
        return None
    try:
        return clean_name(name)
    except Refusal as refusal:
        message = f"line {row.line}, {quoted(name)}: {refusal.message}"
        raise Refusal(refusal.code, message, limit=refusal.limit, line=row.line) from None


def _without_contacts(cell: str) -> str:
    """An address or a telephone number must never become part of a public name."""
    cell = _NUMBERING.sub("", cell)
    rest = _TELEPHONE.sub("", " ".join(word for word in cell.split(" ") if not _CONTACT.fullmatch(word)))
    return cell if rest == cell else rest.strip(" ,;:|-–—")


def _is_words(cell: str) -> bool:
    """A row's number, a rating, a date, a telephone or an address is no part of a name."""
    cell = _without_contacts(cell)
    return any(map(str.isalpha, cell)) and (is_read_as_text(cell) or cell[0] == "@") and not _TIME.search(cell)
