"""What keeps a player from holding back another's run, or their own."""

from datetime import datetime, timedelta
from typing import Final

from impatience_protocol.documents import Player

from ..base.database import Connection
from ..base.errors import Code, Refusal
from ..base.limits import DUELS_CALLED_OFF_A_PLAYER, RUN_LIFE
from ..players.reach import has_blocked

_PERIOD: Final = timedelta(hours=1)

_CALLED_OFF: Final = f"""
SELECT ended_at FROM races
WHERE started_at IS NULL AND tournament_id IS NULL AND ended_at > $2 AND origin = 'duel' AND $1 = ANY(absent)
ORDER BY ended_at DESC OFFSET {DUELS_CALLED_OFF_A_PLAYER - 1} LIMIT 1
"""
_PROLONG: Final = f"""
UPDATE duels SET expires_at = $5, due_at = $5 WHERE run_id IN (
    SELECT run_id FROM duels JOIN players ON players.id = player_id
    WHERE bot = $2 AND variant = $3 AND rated AND due_at > $4 AND {has_blocked("duels.player_id", "$1")}
    FOR NO KEY UPDATE OF duels SKIP LOCKED)
"""


async def refuse_if_calling_off(connection: Connection, player_id: str, now: datetime) -> None:
    """An ask that is never dealt keeps a run from others, or tests a guess at whose it is, made with a block."""
    if oldest := await connection.fetchval(_CALLED_OFF, player_id, now - _PERIOD):
        raise Refusal(
            Code.DUELS_CALLED_OFF,
            f"you left {DUELS_CALLED_OFF_A_PLAYER} duels before the deal within an hour: try again later",
            limit=DUELS_CALLED_OFF_A_PLAYER,
            retry_after_s=(oldest + _PERIOD - now).total_seconds(),
        )


async def prolong_runs_kept_from(connection: Connection, asker: Player, variant: str, now: datetime) -> None:
    """Otherwise a player could block everyone until a bad rated run had expired."""
    await connection.execute(_PROLONG, asker.id, asker.bot, variant, now, now + RUN_LIFE)
