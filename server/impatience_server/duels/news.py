"""Telling a player that a run of theirs has been answered or has expired."""

from datetime import datetime
from typing import Final

from impatience_protocol.messages import DuelsEnded

from ..base.database import Pool
from ..base.ids import no_such
from ..base.languages import Language
from ..base.limits import MAX_DUELS_LISTED
from ..messaging.inbox import Alert, Entry, Kind, mark_subject_read
from .listings import duels_of


async def _describe(pool: Pool, entries: list[Entry], now: datetime) -> dict[int, DuelsEnded]:
    unseen = {
        player_id: {duel.race: duel for duel in await duels_of(pool, player_id) if duel.unseen}
        for player_id in {entry.player_id for entry in entries}
    }
    return {
        entry.id: DuelsEnded(len(unseen[entry.player_id]), str(entry.id), duel)
        for entry in entries
        if (duel := unseen[entry.player_id].get(entry.subject or ""))
    }


async def _alert(pool: Pool, entry: Entry, news: DuelsEnded, language: Language) -> Alert | None:
    if (duel := news.duel).rival is None:
        return None
    title = language.translate(f"duel.you_{duel.outcome}", name=duel.rival.name)
    return Alert(title, language.translate(f"variant.{duel.variant}"), f"/race/{duel.result}")


DUEL_ENDED: Final = Kind("duel_ended", _describe, most=MAX_DUELS_LISTED, alert=_alert)


async def mark_seen(pool: Pool, player_id: str, run_id: str) -> None:
    if not await pool.fetchval("SELECT true FROM duels WHERE run_id = $1 AND player_id = $2", run_id, player_id):
        raise no_such("run of yours", run_id)
    await mark_subject_read(pool, player_id, DUEL_ENDED, run_id)
