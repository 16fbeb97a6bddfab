"""Accounts in Postgres. Each function runs in its caller's transaction."""

from typing import Final

import asyncpg

from impatience_protocol.documents import Credentials

from ..database import Connection, Pool
from ..errors import Code, Refusal
from ..ids import new_id
from ..limits import MAX_BOTS_AN_ACCOUNT, MAX_LOGINS
from ..players.tokens import issue_token, revoke_oldest, revoke_tokens
from .names import login_key, reserve_name

ANONYMOUS: Final = "Anonymous"


async def sign_up(connection: Connection, guest_id: str | None, name: str, password_hash: str) -> Credentials:
    player_id = await connection.fetchval(
        """INSERT INTO players AS p (id, name, bot, account, password_hash) VALUES ($1, $2, false, true, $3)
           ON CONFLICT (id) DO UPDATE SET name = $2, account = true, password_hash = $3 WHERE NOT p.account
           RETURNING id""",
        *(guest_id or new_id(14), name, password_hash),
    )
    if player_id is None:
        raise Refusal(Code.HAS_ACCOUNT, "you have an account already: log out to make another")
    await reserve_name(connection, player_id, name)
    await refresh_ranked(connection, player_id)
    return Credentials(player_id, name, await issue_token(connection, player_id))


async def find_account(database: Pool | Connection, typed_name: str) -> asyncpg.Record | None:
    key = login_key(typed_name)
    if "\0" in key:
        return None
    return await database.fetchrow(
        "SELECT id, name, password_hash FROM name_keys JOIN players ON id = player_id WHERE key = $1", key
    )


async def log_in(connection: Connection, player_id: str, password_hash: str) -> str:
    """Refused if the password changed, or a ban came, while it was being checked."""
    row = await connection.fetchrow("SELECT password_hash, banned FROM players WHERE id = $1 FOR SHARE", player_id)
    if row is None or row["password_hash"] != password_hash:
        raise wrong_password()
    if row["banned"]:
        raise Refusal(Code.BANNED, "a moderator has banned this account")
    await revoke_oldest(connection, player_id, keep=MAX_LOGINS - 1)
    return await issue_token(connection, player_id)


async def set_password(connection: Connection, player_id: str, password_hash: str, spared: bytes | None) -> None:
    await connection.execute("UPDATE players SET password_hash = $2 WHERE id = $1", player_id, password_hash)
    await revoke_tokens(connection, [player_id], spared)


async def add_bot(connection: Connection, owner_id: str, name: str) -> Credentials:
    if len(await with_their_bots(connection, owner_id)) > MAX_BOTS_AN_ACCOUNT:
        raise Refusal(Code.TOO_MANY, f"an account has at most {MAX_BOTS_AN_ACCOUNT} bots")
    bot_id = new_id(14)
    await connection.execute(
        "INSERT INTO players (id, name, bot, account, owner_id) VALUES ($1, $2, true, true, $3)", bot_id, name, owner_id
    )
    await reserve_name(connection, bot_id, name)
    return Credentials(bot_id, name, await issue_token(connection, bot_id))


async def with_their_bots(connection: Connection, player_id: str) -> list[str]:
    """Locks them all. Players are locked before their ratings and cases, here and at a race's end."""
    await connection.execute("SELECT FROM players WHERE id = $1 FOR NO KEY UPDATE", player_id)
    bots = await connection.fetch("SELECT id FROM players WHERE owner_id = $1 ORDER BY id FOR NO KEY UPDATE", player_id)
    return [player_id, *(row[0] for row in bots)]


async def erase(connection: Connection, player_id: str) -> None:
    """The row stays, without a name, for the races that others had with this player."""
    everyone = await with_their_bots(connection, player_id)
    await connection.execute(
        """WITH names AS (DELETE FROM name_keys WHERE player_id = ANY($1)),
                blocking AS (DELETE FROM blocks WHERE player_id = ANY($1) OR blocked_id = ANY($1)),
                reports AS (DELETE FROM cases WHERE reporter_id = ANY($1) OR player_id = ANY($1)),
                old_names AS (UPDATE moderation_log SET detail = '' WHERE player_id = ANY($1)),
                entries AS (DELETE FROM entrants USING tournaments
                            WHERE player_id = ANY($1) AND tournaments.id = tournament_id AND status = 'open')
           UPDATE players SET name = $2, account = false, password_hash = NULL, owner_id = NULL, moderator = false
           WHERE id = ANY($1)""",
        *(everyone, ANONYMOUS),
    )
    await revoke_tokens(connection, everyone)
    await refresh_ranked(connection, player_id)


async def refresh_ranked(connection: Connection, player_id: str) -> None:
    """The boards keep a copy, so that each is one index."""
    for table in ("ratings", "best_times"):
        await connection.execute(
            f"UPDATE {table} SET ranked = (SELECT ranked FROM players WHERE id = $1) WHERE player_id = $1", player_id
        )


def wrong_password() -> Refusal:
    return Refusal(Code.WRONG_PASSWORD, "the name or the password is wrong")
