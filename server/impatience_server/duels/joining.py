"""A guest's duels, when their races join an account. The account is never dealt a run that it played as the guest."""

from typing import Final

from ..base.database import Connection
from ..base.limits import MAX_WAITING_DUELS
from ..messaging.inbox import forward
from ..players.steps import Joining
from .news import DUEL_ENDED
from .settling import withdraw_runs_of

_OF_GUEST: Final = """
SELECT CASE WHEN player_id = $1 THEN run_id ELSE answer_id END AS race_id, status = 'waiting' AS is_waiting, answer_id,
       $2 IN (player_id, answerer_id) AS is_against_account
FROM duels WHERE $1 IN (player_id, answerer_id) ORDER BY asked_at FOR NO KEY UPDATE
"""


async def duels_that_stay(connection: Connection, joining: Joining) -> list[str]:
    """Returns the guest's races in duels that are against the account, are being answered, or are too many for it."""
    duels = await connection.fetch(_OF_GUEST, joining.guest_id, joining.account_id)
    waiting = "SELECT count(*) FROM duels WHERE player_id = $1 AND status = 'waiting'"
    room = max(MAX_WAITING_DUELS - await connection.fetchval(waiting, joining.account_id), 0)
    unanswered = [duel for duel in duels if duel["is_waiting"] and not duel["answer_id"]]
    tied = [duel for duel in duels if duel["is_against_account"] or (duel["is_waiting"] and duel["answer_id"])]
    return [duel["race_id"] for duel in tied + unanswered[room:]]


async def move_duels(connection: Connection, joining: Joining) -> None:
    """The runs that stay with the guest are offered to nobody again."""
    await connection.execute("UPDATE duels SET player_id = $2 WHERE player_id = $1 AND run_id = ANY($3)", *joining)
    await connection.execute(
        "UPDATE duels SET answerer_id = $2 WHERE answerer_id = $1 AND answer_id = ANY($3)", *joining
    )
    await forward(connection, joining.guest_id, joining.account_id, DUEL_ENDED, joining.race_ids)
    await withdraw_runs_of(connection, [joining.guest_id])
