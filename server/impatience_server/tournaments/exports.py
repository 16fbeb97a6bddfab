"""Standings and matches as rows, and rows as CSV that Excel opens as it was meant."""

import csv
import io
import re
from typing import Final, TypeAlias

from impatience_protocol.tournaments import Match, Tournament

Row: TypeAlias = dict[str, str | float | None]

COLUMNS: Final = {
    "standings": ("place", "name", "player", "points", "tie_break", "wins", "ties", "losses"),
    "matches": (
        *("match", "section", "round", "status", "outcome", "name_1", "name_2", "wins_1", "wins_2", "winner_name"),
        *("player_1", "player_2", "winner", "races"),
    ),
}

_NOT_READ_AS_TEXT: Final = re.compile(r"[=+\-@＝＋－＠]|[\d\s.,:/%eE-]+$")
"""What a spreadsheet would run as a formula, or turn into a number or a date."""
_FORMULA_INSIDE: Final = re.compile(r'(?<=[,;])(?=[\s"]*[=+\-@＝＋－＠])')
"""Quotes don't hold a cell together for a reader that splits by the other separator."""


def rows_of(tournament: Tournament, table: str) -> list[Row]:
    def name(player: str | None) -> str | None:
        return tournament.players[player].name if player else None

    def cells(match: Match) -> tuple[str | float | None, ...]:
        about = (int(match.id), match.section, match.round, match.status, match.outcome)
        names = (*map(name, match.players), *match.wins, name(match.winner))
        return (*about, *names, *match.players, match.winner, " ".join(match.races))

    if table == "matches":
        return [dict(zip(COLUMNS[table], cells(match), strict=True)) for match in tournament.matches]
    return [
        {column: name(row.player) if column == "name" else getattr(row, column) for column in COLUMNS[table]}
        for row in tournament.standings
    ]


def as_csv(table: str, rows: list[Row], has_decimal_comma: bool) -> bytes:
    """Where decimals take a comma, Excel wants semicolons between cells. It needs the BOM to read UTF-8."""

    def cell(value: str | float | None) -> str | None:
        if isinstance(value, int | float):
            return f"{value:.10g}".replace(".", "," if has_decimal_comma else ".")
        value = value and _FORMULA_INSIDE.sub("'", value)
        return f"'{value}" if value and _NOT_READ_AS_TEXT.match(value) else value

    text = io.StringIO()
    writer = csv.writer(text, delimiter=";" if has_decimal_comma else ",", quoting=csv.QUOTE_ALL)
    writer.writerows([COLUMNS[table], *([cell(value) for value in row.values()] for row in rows)])
    return text.getvalue().encode("utf-8-sig")
