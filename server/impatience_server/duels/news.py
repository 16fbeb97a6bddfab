"""Telling a player's open pages that a run of theirs has been answered or has expired."""

from typing import Final

from impatience_protocol.messages import DuelsEnded

from ..base.database import Pool
from ..players.noticeboard import NEW_FOR, Noticeboard
from .listings import count_unseen

_RECENT: Final = "SELECT run_id, player_id FROM duels WHERE is_news AND closed_at > now() - $1::interval"


class DuelNews:
    def __init__(self, pool: Pool, noticeboard: Noticeboard) -> None:
        self._pool = pool
        self._noticeboard = noticeboard
        self._told: set[str] = set()

    async def poll(self) -> None:
        if not (listeners := self._noticeboard.listening):
            return
        recent = await self._pool.fetch(_RECENT, NEW_FOR)
        for player_id in listeners & {player_id for run_id, player_id in recent if run_id not in self._told}:
            if count := await count_unseen(self._pool, player_id):
                self._noticeboard.tell(player_id, DuelsEnded(count))
        self._told = {run_id for run_id, _ in recent}
