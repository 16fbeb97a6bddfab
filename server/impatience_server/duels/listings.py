"""Reading duels."""

from typing import Final

import asyncpg

from impatience_protocol.documents import Player
from impatience_protocol.duels import Duel, DuelStatus

from ..base.database import Connection, Pool
from ..base.limits import MAX_DUELS_LISTED
from ..players.store import read_players

# Until the duel is over, neither player is told anything of the other's part, or even that there is one.
_OWN: Final = f"""
WITH unseen AS (SELECT array(SELECT subject FROM inbox WHERE player_id = $1 AND kind = 'duel_ended') AS ids)
SELECT duel.*, run_id = ANY(unseen.ids) AS is_unseen,
       rival.player_id AS rival_id, own.place - rival.place AS places_behind, own.rating, own.rating_change
FROM (
    (SELECT *, run_id AS race_id, asked_at AS at FROM duels WHERE player_id = $1 AND status = 'waiting')
    UNION (SELECT duels.*, run_id, asked_at FROM unseen JOIN duels ON run_id = ANY(ids))
    UNION (SELECT *, run_id, asked_at FROM duels WHERE player_id = $1 ORDER BY asked_at DESC LIMIT {MAX_DUELS_LISTED})
    UNION (SELECT *, answer_id, answered_at FROM duels WHERE answerer_id = $1
           ORDER BY answered_at DESC LIMIT {MAX_DUELS_LISTED})
) duel CROSS JOIN unseen
LEFT JOIN seats own ON duel.status = 'over' AND own.race_id = answer_id
                   AND (own.ghost IS NULL) = (duel.race_id = answer_id)
LEFT JOIN seats rival ON rival.race_id = own.race_id AND rival.id <> own.id
ORDER BY duel.status = 'waiting' DESC, is_unseen DESC, at DESC LIMIT {MAX_DUELS_LISTED}
"""


async def waiting_counts(database: Pool | Connection) -> dict[str, int]:
    """Counts the runs that are on offer, for each variant that has any."""
    rows = await database.fetch("SELECT variant, count(*) FROM duels WHERE due_at > (SELECT service_now()) GROUP BY 1")
    return {row[0]: row[1] for row in rows}


async def duels_of(pool: Pool, player_id: str) -> list[Duel]:
    """Returns the newest first. Those that are waiting or unseen are the last to be left out of a full list."""
    rows = sorted(await pool.fetch(_OWN, player_id), key=lambda row: row["at"], reverse=True)
    rivals = await read_players(pool, [row["rival_id"] for row in rows if row["rival_id"]])
    return [_describe(row, rivals.get(row["rival_id"])) for row in rows]


async def count_waiting_runs(pool: Pool, player_id: str) -> int:
    """One that is being answered still counts, since its player isn't told of that."""
    count: int = await pool.fetchval(
        """SELECT count(*) FROM duels
           WHERE player_id = $1 AND status = 'waiting' AND (due_at IS NOT NULL OR answer_id IS NOT NULL)""",
        player_id,
    )
    return count


def _describe(row: asyncpg.Record, rival: Player | None) -> Duel:
    is_run, is_void, behind = row["race_id"] == row["run_id"], row["status"] == "void", row["places_behind"]
    status = DuelStatus.EXPIRED if is_void else DuelStatus(row["status"])
    return Duel(
        race=row["race_id"],
        status=status,
        result=row["answer_id"] if status is DuelStatus.OVER else None,
        variant=row["variant"],
        rated=row["rated"],
        asked_at=row["at"],
        expires_at=row["expires_at"] if is_run and status is DuelStatus.WAITING else None,
        void=is_void or (status is DuelStatus.EXPIRED and row["is_withdrawn"]),
        withdrawn=is_run and row["status"] == "expired" and row["is_abandoned"],
        playing=status is DuelStatus.WAITING and not (is_run and (row["due_at"] or row["answer_id"])),
        unseen=is_run and row["is_unseen"],
        rival=rival,
        outcome=None if behind is None else "lost" if behind > 0 else "won" if behind < 0 else "tied",
        rating=row["rating"],
        rating_change=row["rating_change"],
    )
