"""Making and withdrawing tokens. Only their hashes are stored."""

import secrets
from hashlib import sha256
from typing import Final

from impatience_protocol.ladder import TokenSummary

from ..base.database import Connection, Pool
from ..base.limits import MAX_LOGINS
from .revocations import Reason

_REVOKE: Final = """
WITH gone AS (DELETE FROM tokens WHERE {} RETURNING hash, player_id)
INSERT INTO revocations (hash, player_id, reason) SELECT hash, player_id, $1 FROM gone
"""
_LOGIN_OF: Final = "(SELECT login_id FROM tokens WHERE hash = $3)"
_UNKNOWN_LOGIN: Final = 0
"""A first-release token that may have been a guest's. Logging out of any of the account's logins ends it."""


def new_token() -> str:
    return secrets.token_hex(24)


def hashed(token: str) -> bytes:
    """A token is 192 random bits, so a fast hash is enough."""
    return sha256(token.encode(errors="replace")).digest()


async def issue_token(database: Pool | Connection, player_id: str) -> str:
    token = new_token()
    await database.execute("INSERT INTO tokens (hash, player_id) VALUES ($1, $2)", hashed(token), player_id)
    return token


async def issue_ended_token(pool: Pool, player_id: str) -> str:
    """For a banned player who has given their password. It is like one that the ban ended."""
    token = new_token()
    await pool.execute(
        f"""WITH crowded_out AS (DELETE FROM revocations WHERE row_id IN (
                SELECT row_id FROM revocations WHERE player_id = $2 AND reason = $3
                ORDER BY row_id DESC OFFSET {2 * MAX_LOGINS}))
            INSERT INTO revocations (hash, player_id, reason) VALUES ($1, $2, $3)""",
        hashed(token),
        player_id,
        Reason.BANNED,
    )
    return token


async def issue_twin(connection: Connection, player_id: str) -> str:
    """Gives a guest who signs up a new token. Their old one still works, and logging out ends both."""
    token = new_token()
    await connection.execute(
        "INSERT INTO tokens (hash, player_id, login_id) SELECT $1, $2, min(login_id) FROM tokens WHERE player_id = $2",
        hashed(token),
        player_id,
    )
    return token


async def set_tokens_aside(connection: Connection, guest_ids: list[str]) -> None:
    """A browser that logs in forgets its guest's token. That still works, and using it brings the guest back."""
    await connection.execute("UPDATE tokens SET is_set_aside = true WHERE player_id = ANY($1)", guest_ids)


async def list_tokens(database: Pool | Connection, player_id: str) -> list[TokenSummary]:
    """Lists a player's tokens without revealing them: each one's id is the start of its hash."""
    rows = await database.fetch(
        "SELECT hash, created_at FROM tokens WHERE player_id = $1 ORDER BY created_at", player_id
    )
    return [TokenSummary(digest.hex()[:8], created_at) for digest, created_at in rows]


async def end_login(database: Pool | Connection, player_id: str, token_hash: bytes) -> None:
    same_login = f"player_id = $2 AND login_id IN ({_LOGIN_OF}, {_UNKNOWN_LOGIN})"
    await database.execute(_REVOKE.format(same_login), Reason.LOGGED_OUT, player_id, token_hash)


async def revoke_token(database: Pool | Connection, player_id: str, token_id: str) -> None:
    statement = _REVOKE.format("player_id = $2 AND starts_with(encode(hash, 'hex'), $3)")
    await database.execute(statement, Reason.REVOKED, player_id, token_id)


async def revoke_tokens(
    connection: Connection, player_ids: list[str], reason: Reason, spared: bytes | None = None
) -> None:
    statement = _REVOKE.format("player_id = ANY($2) AND hash IS DISTINCT FROM $3")
    await connection.execute(statement, reason, player_ids, spared)


async def revoke_oldest(connection: Connection, player_id: str, keep: int) -> None:
    oldest = """player_id = $2 AND login_id IN (
        SELECT login_id FROM tokens WHERE player_id = $2 GROUP BY login_id ORDER BY max(used_at) DESC OFFSET $3)"""
    await connection.execute(_REVOKE.format(oldest), Reason.TOO_MANY_LOGINS, player_id, keep)


async def restore_guests_token(connection: Connection, player_id: str) -> None:
    """A guest has no password to come back with, so lifting their ban revives the token that it ended."""
    await connection.execute(
        """WITH revived AS (
               DELETE FROM revocations USING players
               WHERE player_id = $1 AND id = $1 AND reason = $2 AND NOT account AND NOT erased RETURNING hash
           )
           INSERT INTO tokens (hash, player_id) SELECT hash, $1 FROM revived""",
        player_id,
        Reason.BANNED,
    )
