"""Remembering why a token was withdrawn, to close its sockets and to tell its holder."""

from datetime import timedelta
from enum import StrEnum
from typing import Final

from ..base.database import Connection, Pool
from ..base.errors import Code, Refusal
from ..base.limits import REVOKED_TOKEN_MEMORY


class Reason(StrEnum):
    LOGGED_OUT = "logged_out"
    BANNED = "banned"
    PASSWORD_CHANGED = "password_changed"
    TOO_MANY_LOGINS = "too_many_logins"
    REVOKED = "revoked"
    DELETED = "deleted"


_MESSAGES: Final = {
    Reason.LOGGED_OUT: "this login has ended: you are logged out, so log in again",
    Reason.BANNED: "a moderator has banned this player",
    Reason.PASSWORD_CHANGED: "this login ended when the password was changed: log in again",
    Reason.TOO_MANY_LOGINS: "this login ended to make room for newer ones: log in again",
    Reason.REVOKED: "the bot's owner has revoked this token: ask them for a new one",
    Reason.DELETED: "this player has been deleted",
}
# A ban that came later matters more than the first reason, and one that has been lifted no longer matters.
_REASONS: Final = f"""
SELECT hash, CASE WHEN banned THEN '{Reason.BANNED}' WHEN reason = '{Reason.BANNED}' THEN '{Reason.LOGGED_OUT}'
                  ELSE reason END AS reason
FROM revocations LEFT JOIN players ON id = player_id
"""


def login_ended(reason: Reason) -> Refusal:
    return Refusal(Code.UNAUTHORIZED, _MESSAGES[reason], reason=reason.value)


async def why_revoked(database: Pool | Connection, token_hash: bytes) -> Reason | None:
    row = await database.fetchrow(f"{_REASONS} WHERE hash = $1", token_hash)
    return Reason(row["reason"]) if row else None


async def revoked_within(pool: Pool, period: timedelta) -> dict[bytes, Reason]:
    rows = await pool.fetch(f"{_REASONS} WHERE revoked_at > now() - $1::interval", period)
    return {digest: Reason(reason) for digest, reason in rows}


async def forget_old_revocations(pool: Pool) -> None:
    """A banned player's are kept for as long as the ban."""
    await pool.execute(
        """DELETE FROM revocations WHERE revoked_at < now() - $1::interval
           AND NOT EXISTS (SELECT FROM players WHERE id = player_id AND banned)""",
        REVOKED_TOKEN_MEMORY,
    )
