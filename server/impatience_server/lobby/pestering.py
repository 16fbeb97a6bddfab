"""Limits on challenges. Only those that weren't accepted count, so two who want to race are never held back."""

from datetime import datetime, timedelta
from typing import Final

from ..base.database import Connection
from ..base.errors import Code, Refusal
from ..base.limits import (
    MAX_OPEN_CHALLENGES,
    UNWANTED_CHALLENGES_A_PAIR,
    UNWANTED_CHALLENGES_A_RECIPIENT,
    UNWANTED_CHALLENGES_A_SENDER,
)

_PERIOD: Final = timedelta(hours=1)

_OPEN: Final = "SELECT count(*) FROM challenges WHERE sender_id = $1 AND status = 'open' AND ends_at > $2"
# A race between the two wipes their slate. The recipient's limit stops a crowd of new guests, each within their own.
_UNWANTED: Final = """
WITH recent AS (
    SELECT * FROM challenges WHERE (sender_id = $1 OR recipient_id = $2) AND ends_at > $3 AND created_at > $3
      AND race_id IS NULL
), followed AS (
    SELECT followed_id FROM follows WHERE player_id = $2
)
SELECT array(
    SELECT created_at FROM recent WHERE sender_id = $1 AND recipient_id = $2 AND created_at >= ALL(
        SELECT ends_at FROM challenges WHERE (sender_id, recipient_id) IN (($1, $2), ($2, $1)) AND race_id IS NOT NULL)
), array(
    SELECT created_at FROM recent WHERE sender_id = $1
), array(
    SELECT created_at FROM recent
    WHERE recipient_id = $2 AND sender_id NOT IN (TABLE followed) AND $1 NOT IN (TABLE followed)
)
"""


async def refuse_pestering(
    connection: Connection, sender_id: str, recipient_id: str, now: datetime, is_rematch: bool, is_limited: bool
) -> None:
    """The caller holds the queue's lock, so that many challenges at once can't all slip under a limit."""
    if await connection.fetchval(_OPEN, sender_id, now) >= MAX_OPEN_CHALLENGES:
        advice = f"you have {MAX_OPEN_CHALLENGES} challenges open: withdraw one, or wait for an answer"
        raise Refusal(Code.TOO_MANY_CHALLENGES, advice, limit=MAX_OPEN_CHALLENGES)
    if not is_limited:
        return
    [(in_pair, sent, received)] = await connection.fetch(_UNWANTED, sender_id, recipient_id, now - _PERIOD)
    for times, limit, cause in (
        (in_pair, UNWANTED_CHALLENGES_A_PAIR, "you have sent this player {} challenges"),
        (sent, UNWANTED_CHALLENGES_A_SENDER, "you have sent {} challenges"),
        (
            [] if is_rematch else received,
            UNWANTED_CHALLENGES_A_RECIPIENT,
            "strangers have sent this player {} challenges",
        ),
    ):
        if len(times) >= limit:
            wait = sorted(times)[-limit] + _PERIOD - now
            advice = f"{cause.format(limit)} within an hour that weren't accepted: try again later"
            raise Refusal(Code.TOO_MANY_CHALLENGES, advice, limit=limit, retry_after_s=wait.total_seconds())
