"""Telling the entrants that check-in has opened."""

from datetime import datetime
from typing import Final

from impatience_engine.tournaments import Next
from impatience_protocol.messages import Briefing
from impatience_protocol.tournaments import TournamentStatus

from ...base.database import Pool
from ...base.languages import Language
from ...base.limits import CHECK_IN_WINDOW
from ...messaging.inbox import Alert, Entry, Kind, Letter, send_each
from ..briefings import NEW_TERMS
from ..change import TournamentChange

_TO_TELL: Final = """
WITH told AS (
    UPDATE tournaments SET told_check_in = $2 WHERE id = $1 AND told_check_in IS DISTINCT FROM $2 RETURNING id
)
SELECT player_id FROM entrants JOIN told ON id = tournament_id WHERE NOT (checked_in OR removed)
"""


async def _describe(pool: Pool, entries: list[Entry], now: datetime) -> dict[int, Briefing]:
    return {
        number: briefing
        for number, briefing in (await NEW_TERMS.describe(pool, entries, now)).items()
        if isinstance(briefing, Briefing)
        and briefing.must_check_in
        and briefing.starts_at
        and briefing.starts_at - CHECK_IN_WINDOW <= now
    }


async def _alert(pool: Pool, entry: Entry, briefing: Briefing, language: Language) -> Alert:
    path = f"/tournament/{briefing.tournament}"
    return Alert(briefing.name, language.translate("event.why_check_in"), path, CHECK_IN_WINDOW)


CHECK_IN: Final = Kind("check_in", _describe, kept_for=2 * CHECK_IN_WINDOW, alert=_alert)


async def tell_if_check_in_is_open(change: TournamentChange) -> None:
    """Without a start time it is open from the first, and whoever enters sees that."""
    tournament, opens = change.tournament, change.tournament.check_in_from
    if tournament.status is TournamentStatus.OPEN and tournament.terms.starts_at and opens and opens <= change.now:
        briefing = Briefing(id=0, tournament=tournament.id, name="", reason="check_in", next=Next.START)
        rows = await change.connection.fetch(_TO_TELL, tournament.id, opens)
        await send_each(change.connection, CHECK_IN, [Letter(player, tournament.id, briefing) for (player,) in rows])
