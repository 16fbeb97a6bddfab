"""Recovery codes, with which a player who has forgotten their password sets a new one. Only hashes are stored."""

from typing import Final

from impatience_engine.seeds import PADDING
from impatience_protocol.ladder import NewAccount

from ..base.database import Connection
from ..base.errors import Code, Refusal
from ..base.ids import new_id
from .accounts import banned_account, set_password
from .memos import withdraw_memo
from .tokens import hashed, issue_token

_GROUPS: Final = 5
"""Of four characters each, which makes 98 random bits, so a fast hash is enough."""
_IGNORED: Final = dict.fromkeys(map(ord, PADDING + "\u200b-\u2010\u2011\u2012\u2013\u2014"))


def code_hash(typed: str) -> bytes:
    """Letter case, spaces and dashes don't matter."""
    return hashed(typed.lower().translate(_IGNORED))


async def renew_recovery_code(connection: Connection, player_id: str) -> str:
    """Returns a new code. The old one no longer works."""
    code = "-".join(new_id(4) for _ in range(_GROUPS))
    await connection.execute("UPDATE players SET recovery_hash = $2 WHERE id = $1", player_id, code_hash(code))
    await withdraw_memo(connection, player_id, "no_recovery_code")
    return code


async def void_recovery_code(connection: Connection, player_id: str) -> None:
    await connection.execute("UPDATE players SET recovery_hash = NULL WHERE id = $1", player_id)


async def recover(connection: Connection, player_id: str, typed_code: str, password_hash: str) -> NewAccount:
    """Uses the code up, sets the password, and ends every login. Of two who send one code at once, one is refused."""
    row = await connection.fetchrow(
        "SELECT name, banned FROM players WHERE id = $1 AND recovery_hash = $2 FOR NO KEY UPDATE",
        player_id,
        code_hash(typed_code),
    )
    if row is None:
        raise wrong_recovery_code()
    if row["banned"]:
        raise banned_account()
    await set_password(connection, player_id, password_hash, spared=None)
    code = await renew_recovery_code(connection, player_id)
    return NewAccount(player_id, row["name"], await issue_token(connection, player_id), code)


def wrong_recovery_code() -> Refusal:
    return Refusal(Code.WRONG_RECOVERY_CODE, "the name or the recovery code is wrong")
