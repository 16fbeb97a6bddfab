"""What moderators and the operator do to players. Each act is logged, in its transaction."""

import secrets

from ..accounts.names import clean_account_name, refuse_if_taken, reserve_name
from ..accounts.store import refresh_ranked, with_their_bots
from ..database import Connection
from ..errors import Code, Refusal
from ..players.tokens import revoke_tokens


async def log_act(
    connection: Connection,
    moderator_id: str | None,
    act: str,
    player_id: str,
    case_id: int | None = None,
    detail: str = "",
) -> None:
    await connection.execute(
        "INSERT INTO moderation_log (moderator_id, act, player_id, case_id, detail) VALUES ($1, $2, $3, $4, $5)",
        *(moderator_id, act, player_id, case_id, detail),
    )


async def rename(connection: Connection, player_id: str, typed: str | None) -> str:
    """Returns the old name. An account's stays reserved, and still logs in, as its owner may not know the new one."""
    [(old, is_account)] = await connection.fetch("SELECT name, account FROM players WHERE id = $1", player_id)
    name = clean_account_name(typed or f"Player {secrets.randbelow(10**8)}")
    await (reserve_name(connection, player_id, name) if is_account else refuse_if_taken(connection, name))
    await connection.execute("UPDATE players SET name = $2 WHERE id = $1", player_id, name)
    return str(old)


async def set_banned(connection: Connection, player_id: str, is_banned: bool) -> None:
    """Their bots go with them."""
    if await connection.fetchval("SELECT moderator OR level IS NOT NULL FROM players WHERE id = $1", player_id):
        raise Refusal(Code.NOT_MODERATOR, "a moderator or one of the house's bots can't be banned")
    everyone = await with_their_bots(connection, player_id)
    await connection.execute("UPDATE players SET banned = $2 WHERE id = ANY($1)", everyone, is_banned)
    await refresh_ranked(connection, player_id)
    if is_banned:
        await revoke_tokens(connection, everyone)
        await connection.execute("UPDATE cases SET is_open = false WHERE player_id = $1 AND is_open", player_id)
