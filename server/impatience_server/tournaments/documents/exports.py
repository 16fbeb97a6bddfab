"""Standings and matches as rows, and rows as CSV that Excel opens as it was meant."""

import csv
import io
import re
from functools import cache
from math import inf
from typing import Final, TypeAlias

from impatience_engine.tournaments import Standing
from impatience_protocol.clubs import Invitation
from impatience_protocol.tournaments import Match, Tournament

from ...base.slices import paced

Row: TypeAlias = dict[str, str | float | None]

COLUMNS: Final = {
    "standings": ("place", "name", "player", "points", "tie_break", "wins", "ties", "losses", "status"),
    "matches": (
        "match",
        "section",
        "round",
        "status",
        "outcome",
        "name_1",
        "name_2",
        "wins_1",
        "wins_2",
        "winner_name",
        "player_1",
        "player_2",
        "winner",
        "races",
    ),
}

_RUN_COLUMNS: Final = ("round", "place", "name", "player", "points", "status", "peak", "time_s", "race")
"""In a format with heats, these stand in for the columns of the matches."""
INVITATION_COLUMNS: Final = ("name", "link", "code", "entered_as")

_FORMULA: Final = re.compile(r"[=+\-@＝＋－＠]")
_WORDS_IN_VALUES: Final = re.compile(
    r"jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?"
    r"|янв(ар[ья])?|фев(р|рал[ья])?|мар(та?)?|апр(ел[ья])?|ма[йя]|ию[нл][ья]?|авг(уста?)?|сен(т|тябр[ья])?"
    r"|окт(ябр[ья])?|ноя(б|бр[ья])?|дек(абр[ья])?|(mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat|sun"
    r"|[ap]m?|st|nd|rd|th|[etzrгр]|руб|usd|eur|gbp|rub",
)
"""The words that a spreadsheet reads as part of a date, a time, a number or a sum of money."""
_WHOLE_VALUES: Final = re.compile(r"true|false|истина|ложь|#[\w/]+[!?]|#n/a|#н/д")
_FORMULA_INSIDE: Final = re.compile(r'(?<=[,;])(?=[\s"]*[=+\-@＝＋－＠])')
"""A formula after a comma or semicolon. A spreadsheet that splits by the other separator ignores our quotes."""


def columns_of(tournament: Tournament, table: str) -> tuple[str, ...]:
    return _RUN_COLUMNS if table == "matches" and tournament.traits.has_heats else COLUMNS[table]


async def rows_of(tournament: Tournament, table: str) -> list[Row]:
    def name(player: str | None) -> str | None:
        return tournament.players[player].name if player else None

    def cells(match: Match) -> tuple[str | float | None, ...]:
        status = "cancelled" if tournament.cancelled and match.status != "over" else match.status
        number = match.round - (unplayed_losers_rounds if match.section == "losers" else 0)
        about = (int(match.id), match.section, number, status, match.outcome)
        names = (*map(name, match.players), *match.wins, name(match.winner))
        return (*about, *names, *match.players, match.winner, " ".join(match.races))

    # Byes can empty the first round of the losers' bracket, and players count from the first that is played.
    unplayed_losers_rounds = min((each.round for each in tournament.matches if each.section == "losers"), default=1) - 1
    withdrawn = {entrant.player for entrant in tournament.entrants if entrant.withdrawn}

    def status(row: Standing) -> str | None:
        if row.is_removed:
            return "removed"
        return "withdrawn" if row.player in withdrawn else "absent" if row.is_absent else None

    if table == "matches" and tournament.traits.has_heats:
        rows = sorted(tournament.matches, key=lambda match: (match.round, (match.run and match.run.place) or inf))
        return [dict(zip(_RUN_COLUMNS, _run_cells(tournament, match), strict=True)) async for match in paced(rows)]
    if table == "matches":
        return [dict(zip(COLUMNS[table], cells(match), strict=True)) async for match in paced(tournament.matches)]
    return [
        {column: getattr(row, column, None) for column in COLUMNS[table]}
        | {"name": name(row.player), "status": status(row)}
        for row in tournament.standings
    ]


def _run_cells(tournament: Tournament, match: Match) -> tuple[str | float | None, ...]:
    player = tournament.players[match.players[0] or ""]
    if (run := match.run) is None:
        missed = {"no_show": "absent", "forfeit": "withdrawn"}.get(match.outcome or "")
        status = missed or ("cancelled" if tournament.cancelled else match.status)
        return match.round, None, player.name, player.id, 0, status, None, None, match.live_race
    figures = run.points, run.status, run.peak, run.time_ms / 1000
    return match.round, run.place, player.name, player.id, *figures, match.races[-1]


def invitation_rows(invitations: list[Invitation], page: str) -> list[Row]:
    """A code goes after the `#`, which a browser sends neither to the server nor as a referrer."""

    def cells(each: Invitation) -> tuple[str | None, ...]:
        entered_as = each.player.name if each.player and each.has_entered else None
        return each.name, f"{page}#code={each.code}", each.code, entered_as

    return [dict(zip(INVITATION_COLUMNS, cells(each), strict=True)) for each in invitations]


def is_read_as_text(text: str) -> bool:
    """Whether a spreadsheet leaves it alone, rather than run it or make it a number, a date or a truth value."""
    folded = text.strip().casefold()
    if _FORMULA.match(folded) or _WHOLE_VALUES.fullmatch(folded):
        return False
    words = re.findall(r"[^\W\d_]+", folded)
    return not (any(map(str.isdigit, folded)) and all(map(_WORDS_IN_VALUES.fullmatch, words)))


async def as_csv(columns: tuple[str, ...], rows: list[Row], has_decimal_comma: bool) -> bytes:
    """Where decimals take a comma, Excel wants semicolons between cells. It needs the BOM to read UTF-8."""

    # Most of a large table is the same few names and numbers.
    @cache
    def cell(value: str | float | None) -> str | None:
        if isinstance(value, int | float):
            return f"{value:.10g}".replace(".", "," if has_decimal_comma else ".")
        value = value and _FORMULA_INSIDE.sub("'", value)
        return f"'{value}" if value and not is_read_as_text(value) else value

    text = io.StringIO()
    writer = csv.writer(text, delimiter=";" if has_decimal_comma else ",", quoting=csv.QUOTE_ALL)
    writer.writerow(columns)
    async for row in paced(rows):
        writer.writerow(map(cell, row.values()))
    return text.getvalue().encode("utf-8-sig")
