"""Telling players that they have a match to play, and by when."""

from datetime import datetime
from typing import Final

import msgspec

from impatience_engine import tournaments as engine
from impatience_engine.tournaments import Match
from impatience_protocol.messages import MatchNews

from ...base.database import Pool
from ...messaging.inbox import Entry, Kind, Letter, send_each
from ..change import TournamentChange
from .listings import open_matches_of


async def _describe(pool: Pool, entries: list[Entry], now: datetime) -> dict[int, MatchNews]:
    matches = await open_matches_of(pool, list({entry.player_id for entry in entries}))
    return {
        entry.id: MatchNews(str(entry.id), msgspec.json.decode(entry.body, type=str), match)
        for entry in entries
        for match in matches[entry.player_id]
        if match.deal and entry.subject == _subject(match.tournament, match.match)
    }


MATCH_NEWS: Final = Kind("match_news", _describe)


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
