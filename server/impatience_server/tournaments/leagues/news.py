"""Telling players that they have a match to play, and by when."""

from datetime import UTC, datetime, timedelta
from typing import Final

import msgspec

from impatience_engine import tournaments as engine
from impatience_engine.tournaments import Match
from impatience_protocol.messages import MatchNews

from ...base.database import Pool
from ...base.languages import Language
from ...messaging.inbox import Alert, Entry, Kind, Letter, send_each
from ..change import TournamentChange
from .listings import open_matches_of

_LONGEST_ALERT: Final = timedelta(days=28)
"""No push service keeps one for longer."""


async def _describe(pool: Pool, entries: list[Entry], now: datetime) -> dict[int, MatchNews]:
    matches = await open_matches_of(pool, list({entry.player_id for entry in entries}))
    return {
        entry.id: MatchNews(str(entry.id), msgspec.json.decode(entry.body, type=str), match)
        for entry in entries
        for match in matches[entry.player_id]
        if match.deal and entry.subject == _subject(match.tournament, match.match)
    }


async def _alert(pool: Pool, entry: Entry, news: MatchNews, language: Language) -> Alert | None:
    if news.reason == "extended":
        return None
    title = language.translate(f"push.match_{news.reason}", name=news.match.rival.name)
    life = max(news.match.due_at - datetime.now(UTC), timedelta(minutes=1))
    return Alert(title, news.match.name, f"/tournament/{news.match.tournament}", min(life, _LONGEST_ALERT))


MATCH_NEWS: Final = Kind("match_news", _describe, alert=_alert)


async def tell_of_matches(change: TournamentChange, reason: str, matches: list[Match]) -> None:
    """Tells those who have yet to play them."""
    letters = [
        Letter(player, _subject(change.tournament.id, match.id), reason)
        for match in matches
        for player in match.players
        if player and engine.next_leg(match, player)
    ]
    await send_each(change.connection, MATCH_NEWS, letters)


def _subject(tournament_id: str, match_id: int | str) -> str:
    return f"{tournament_id}/{match_id}"
