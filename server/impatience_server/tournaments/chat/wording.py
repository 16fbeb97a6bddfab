"""Making one post of the reports that wait for a chat. Discord reads its `content`, Telegram and Slack its `text`."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Final
from zoneinfo import ZoneInfo

import msgspec

from impatience_engine.tournaments import Outcome

from ...base.database import Pool
from ...base.languages import DEFAULT_LANGUAGE, Language, languages
from ...messaging.outbox import Outlet, Post, Queued
from ...players.store import read_players
from .reports import Report

MOST_UNITS: Final = 2000
"""Discord's limit, in UTF-16. Slack's is 4,000, and Telegram's 4,096."""

_MEDALS: Final = {1: "🥇", 2: "🥈", 3: "🥉"}
_LOOKALIKES: Final = dict(zip("@<>*~`|[]\\_.:/#&", "＠‹›∗∼ˋ¦［］⧵＿․꞉∕＃＆", strict=True))
_MARKUP: Final = re.compile(
    r"""[@<>*~`|\[\]\\]
      | (?<![A-Za-z0-9])_ | _(?![A-Za-z0-9])      # Discord leaves one alone only inside a word
      | \.(?=[^\W\d]{2}|\d+\.\d) | :(?=\S)        # links and emoji
      | (?<!\w)/(?=\w) | \#(?=[^\W\d]) | &(?=\#?\w+;)  # commands, tags and entities""",
    re.VERBOSE,
)
_STAGE: Final = """
SELECT name, coalesce(terms->>'time_zone', 'UTC'), previous_id IS NOT NULL FROM stages JOIN tournaments USING (id)
WHERE id = $1
"""


def as_text(name: str) -> str:
    """The three chats share no way of escaping, so what one would take for markup becomes a sign that is like it."""
    return _MARKUP.sub(lambda found: _LOOKALIKES[found[0]], name)


async def compose(pool: Pool, outlet: Outlet, rows: list[Queued]) -> Post:
    reports = dict(_like_the_first({row.id: msgspec.json.decode(row.body or "", type=Report) for row in rows}))
    first = reports[rows[0].id]
    if (stage := await pool.fetchrow(_STAGE, first.tournament)) is None:
        return Post(list(reports))
    name, time_zone, is_play_off = stage
    players = await read_players(pool, [player for report in reports.values() for player in report.players])
    language = languages().get(outlet.language) or languages()[DEFAULT_LANGUAGE]
    names = {player.id: player.name for player in players.values()}

    url = f"{outlet.origin}/tournament/{first.tournament}"
    top = f"🃏 {as_text(name)} · {_heading(language, first, is_play_off, time_zone)}"
    bottom = [] if first.kind in ("results", "cancelled") else [url]
    lines, taken = [top], {}
    for number, report in reports.items():
        line = [_line(language, report, names)] if report.players else []
        if len("\n".join(lines + line + bottom).encode("utf-16-le")) // 2 > MOST_UNITS:
            break
        lines += line
        taken[number] = report

    text = "\n".join(lines + bottom)
    event = {"kind": first.kind, "tournament": first.tournament, "id": str(rows[0].id), "name": name, "url": url}
    details = {
        "items": [report for report in taken.values() if report.players],
        "names": {player: names.get(player) for report in taken.values() for player in report.players},
    }
    document = {"content": text, "text": text, "allowed_mentions": {"parse": []}, "event": event | details}
    return Post(list(taken), msgspec.json.encode(document), {"content-type": "application/json"})


def _like_the_first(reports: Mapping[int, Report]) -> Iterator[tuple[int, Report]]:
    """Yields those that go under the oldest one's heading, unless that would put a player's news out of order."""

    def heading(report: Report) -> object:
        return (
            report.kind,
            report.tournament,
            report.stage,
            report.stage and report.round,
            report.due_at,
            report.is_corrected,
        )

    first, passed_over = next(iter(reports.values())), set[str]()
    for number, report in reports.items():
        if heading(report) == heading(first) and passed_over.isdisjoint(report.players):
            yield number, report
        else:
            passed_over.update(report.players)


def _heading(language: Language, report: Report, is_play_off: bool, time_zone: str) -> str:
    kind: str = "play_off" if report.kind == "start" and is_play_off else report.kind
    kind = "heat" if kind == "pairings" and not report.players else kind
    kind = "pairings_due" if kind == "pairings" and report.due_at else kind
    heading = language.translate(f"chat.{kind}", due=report.due_at and _moment(report.due_at, time_zone))
    if report.stage:
        stage = f"{report.stage}_round" if report.stage in ("winners", "losers") else report.stage
        heading = f"{language.translate(f'event.{stage}', n=report.round)} · {heading}"
    return language.translate("chat.corrected", heading=heading) if report.is_corrected else heading


def _moment(moment: datetime, time_zone: str) -> str:
    return f"{moment.astimezone(ZoneInfo(time_zone)):%Y-%m-%d %H:%M} ({time_zone})"


def _line(language: Language, report: Report, names: Mapping[str, str]) -> str:
    """No line begins with a name, which could then make it a heading or a list."""
    shown = [as_text(names.get(player, "?")) for player in report.players]
    if report.place:
        return f"{_MEDALS.get(report.place, f'{report.place} ·')} {shown[0]}"
    if report.outcome is None or report.wins is None:
        return f"• {' – '.join(shown)}"
    step = -1 if report.winner == report.players[1] else 1
    (first, second), score = shown[::step], "–".join(map(str, report.wins[::step]))
    outcome = report.outcome if report.winner or report.outcome == Outcome.TIE else Outcome.NO_SHOW
    return "• " + language.translate(f"chat.outcome_{outcome}", first=first, second=second, score=score)
