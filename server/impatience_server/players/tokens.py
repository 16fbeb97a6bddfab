"""Making and withdrawing tokens. Only their hashes are stored."""

import secrets
from hashlib import sha256
from typing import Final

from impatience_protocol.ladder import TokenSummary

from ..database import Connection, Pool

_REVOKE: Final = (
    "WITH gone AS (DELETE FROM tokens WHERE {} RETURNING hash) INSERT INTO revocations SELECT hash FROM gone"
)


def new_token() -> str:
    return secrets.token_hex(24)


def hashed(token: str) -> bytes:
    """A token is 192 random bits, so a fast hash is enough."""
    return sha256(token.encode(errors="replace")).digest()


async def issue_token(database: Pool | Connection, player_id: str) -> str:
    token = new_token()
    await database.execute("INSERT INTO tokens (hash, player_id) VALUES ($1, $2)", hashed(token), player_id)
    return token


async def list_tokens(database: Pool | Connection, player_id: str) -> list[TokenSummary]:
    """A token's id is the start of its hash."""
    rows = await database.fetch(
        "SELECT hash, created_at FROM tokens WHERE player_id = $1 ORDER BY created_at", player_id
    )
    return [TokenSummary(digest.hex()[:8], created_at) for digest, created_at in rows]


async def revoke_token(database: Pool | Connection, player_id: str, token_id: str) -> None:
    await database.execute(
        _REVOKE.format("player_id = $1 AND starts_with(encode(hash, 'hex'), $2)"), player_id, token_id
    )


async def revoke_tokens(connection: Connection, player_ids: list[str], spared: bytes | None = None) -> None:
    await connection.execute(_REVOKE.format("player_id = ANY($1) AND hash IS DISTINCT FROM $2"), player_ids, spared)


async def revoke_oldest(connection: Connection, player_id: str, keep: int) -> None:
    oldest = "hash IN (SELECT hash FROM tokens WHERE player_id = $1 ORDER BY used_at DESC OFFSET $2)"
    await connection.execute(_REVOKE.format(oldest), player_id, keep)
