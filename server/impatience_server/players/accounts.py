"""Accounts in Postgres. Each function runs in its caller's transaction."""

from typing import Final

import asyncpg

from impatience_protocol.documents import Credentials

from ..base.database import Connection, Pool
from ..base.errors import Code, Refusal
from ..base.ids import new_id, no_such
from ..base.limits import MAX_BOTS_AN_ACCOUNT, MAX_LOGINS
from ..base.steps import Steps
from .lookalikes import login_key, reserve_name
from .names import name_imposed
from .revocations import Reason, login_ended, why_revoked
from .steps import SIGN_UP
from .tokens import issue_token, issue_twin, revoke_oldest, revoke_tokens

ANONYMOUS: Final = "Anonymous"


async def sign_up(
    connection: Connection, guest_id: str | None, name: str, password_hash: str, steps: Steps
) -> Credentials:
    """Makes an account. A guest who signs up keeps their id, and so their races."""
    if guest_id:
        await _refuse_to_drop_an_imposed_name(connection, guest_id, name)
    player_id = await connection.fetchval(
        """INSERT INTO players AS p (id, name, bot, account, password_hash, signed_up_at)
           VALUES ($1, $2, false, true, $3, now())
           ON CONFLICT (id) DO UPDATE SET name = $2, account = true, password_hash = $3, signed_up_at = now()
           WHERE NOT p.account RETURNING id""",
        guest_id or new_id(14),
        name,
        password_hash,
    )
    if player_id is None:
        raise Refusal(Code.HAS_ACCOUNT, "you have an account already: log out to make another")
    await reserve_name(connection, player_id, name)
    await steps.run(SIGN_UP, connection, [player_id])
    return Credentials(player_id, name, await (issue_twin if guest_id else issue_token)(connection, player_id))


async def _refuse_to_drop_an_imposed_name(connection: Connection, guest_id: str, name: str) -> None:
    statement = "SELECT true FROM players WHERE id = $1 AND is_name_imposed AND NOT account AND name <> $2"
    if await connection.fetchval(statement, guest_id, name):
        raise name_imposed()


async def find_account(database: Pool | Connection, typed_name: str) -> asyncpg.Record | None:
    key = login_key(typed_name)
    if "\0" in key:
        return None
    return await database.fetchrow(
        """SELECT id, name, banned, password_hash, recovery_hash FROM name_keys JOIN players ON id = player_id
           WHERE key = $1""",
        key,
    )


async def log_in(connection: Connection, player_id: str, password_hash: str) -> str:
    """Returns a new token. It refuses if the password changed, or a ban came, while the password was being checked."""
    row = await connection.fetchrow("SELECT password_hash, banned FROM players WHERE id = $1 FOR SHARE", player_id)
    if row is None or row["password_hash"] != password_hash:
        raise wrong_password()
    if row["banned"]:
        raise banned_account()
    await revoke_oldest(connection, player_id, keep=MAX_LOGINS - 1)
    return await issue_token(connection, player_id)


async def read_password_hash(pool: Pool, player_id: str) -> str | None:
    stored: str | None = await pool.fetchval("SELECT password_hash FROM players WHERE id = $1", player_id)
    return stored


async def set_password(connection: Connection, player_id: str, password_hash: str, spared: bytes | None) -> None:
    """Also ends every login, except the one whose token has the hash `spared`."""
    await connection.execute("UPDATE players SET password_hash = $2 WHERE id = $1", player_id, password_hash)
    await revoke_tokens(connection, [player_id], Reason.PASSWORD_CHANGED, spared)


async def add_bot(connection: Connection, owner_id: str, name: str) -> Credentials:
    if len(await lock_with_bots(connection, owner_id)) > MAX_BOTS_AN_ACCOUNT:
        raise Refusal(Code.TOO_MANY, f"an account has at most {MAX_BOTS_AN_ACCOUNT} bots", limit=MAX_BOTS_AN_ACCOUNT)
    bot_id = new_id(14)
    await connection.execute(
        "INSERT INTO players (id, name, bot, account, owner_id) VALUES ($1, $2, true, true, $3)", bot_id, name, owner_id
    )
    await reserve_name(connection, bot_id, name)
    return Credentials(bot_id, name, await issue_token(connection, bot_id))


async def lock_own_bot(connection: Connection, owner_id: str, bot_id: str) -> str:
    """Returns the bot's name. It refuses a bot that is someone else's, or banned."""
    row = await connection.fetchrow(
        "SELECT name, banned FROM players WHERE id = $1 AND owner_id = $2 FOR NO KEY UPDATE", bot_id, owner_id
    )
    if row is None:
        raise no_such("bot of yours", bot_id)
    if row["banned"]:
        raise Refusal(Code.BANNED, "a moderator has banned this bot")
    return str(row["name"])


async def revoke_bots_tokens(connection: Connection, owner_id: str) -> None:
    _, *bot_ids = await lock_with_bots(connection, owner_id)
    await revoke_tokens(connection, bot_ids, Reason.REVOKED)


async def lock_player(connection: Connection, player_id: str) -> None:
    await connection.execute("SELECT FROM players WHERE id = $1 FOR NO KEY UPDATE", player_id)


async def lock_login(connection: Connection, player_id: str, token_hash: bytes) -> None:
    """Refuses a login that has ended since the request began, and keeps it from ending until the transaction does."""
    await lock_player(connection, player_id)
    if not await connection.fetchval("SELECT true FROM tokens WHERE hash = $1", token_hash):
        raise login_ended(await why_revoked(connection, token_hash) or Reason.LOGGED_OUT)


async def lock_with_bots(connection: Connection, player_id: str) -> list[str]:
    """Locks the player and then their bots, and returns all their ids in that order."""
    await lock_player(connection, player_id)
    bots = await connection.fetch("SELECT id FROM players WHERE owner_id = $1 ORDER BY id FOR NO KEY UPDATE", player_id)
    return [player_id, *(row[0] for row in bots)]


async def erase(connection: Connection, player_id: str, steps: Steps) -> None:
    """Erases the player and their bots. Their rows stay, without names, for the races that others had with them."""
    everyone = await lock_with_bots(connection, player_id)
    await connection.execute(
        """UPDATE players SET name = $2, erased = true, account = false, password_hash = NULL, recovery_hash = NULL,
                              owner_id = NULL, moderator = false
           WHERE id = ANY($1)""",
        everyone,
        ANONYMOUS,
    )
    for holding in steps.holdings:
        if callable(holding.erase):
            await holding.erase(connection, everyone)


async def release_names(connection: Connection, player_ids: list[str]) -> None:
    """Frees the names of those who are erased, unless a case about them is open or they are banned."""
    await connection.execute(
        """DELETE FROM name_keys USING players WHERE id = player_id AND id = ANY($1) AND erased AND NOT banned
           AND NOT EXISTS (SELECT FROM cases WHERE cases.player_id = players.id AND is_open)""",
        player_ids,
    )


def banned_account() -> Refusal:
    return Refusal(Code.BANNED, "a moderator has banned this account")


def wrong_password() -> Refusal:
    return Refusal(Code.WRONG_PASSWORD, "the name or the password is wrong")
