"""What moderators and the operator can change about a player. Each change runs in its caller's transaction."""

from typing import NamedTuple

from ..base.database import Connection, Pool
from ..base.errors import Code, Refusal
from ..base.ids import no_such
from ..base.steps import Steps
from .accounts import lock_with_bots
from .lookalikes import refuse_if_taken, reserve_name
from .memos import leave_memo, withdraw_memo
from .revocations import Reason
from .steps import BAN, UNBAN
from .tokens import restore_guests_token, revoke_tokens


class PlayerStatus(NamedTuple):
    is_banned: bool
    is_erased: bool
    is_moderator: bool


async def is_moderator(pool: Pool, player_id: str) -> bool:
    return bool(await pool.fetchval("SELECT moderator FROM players WHERE id = $1", player_id))


async def set_moderator(connection: Connection, player_id: str, is_appointed: bool) -> None:
    await connection.execute("UPDATE players SET moderator = $2 WHERE id = $1", player_id, is_appointed)


async def lock_standing(connection: Connection, player_id: str) -> PlayerStatus:
    return await read_standing(connection, player_id, lock="FOR NO KEY UPDATE")


async def read_standing(database: Pool | Connection, player_id: str, lock: str = "") -> PlayerStatus:
    row = await database.fetchrow(f"SELECT banned, erased, moderator FROM players WHERE id = $1 {lock}", player_id)
    if row is None:
        raise no_such("player", player_id)
    return PlayerStatus(*row)


async def impose_name(connection: Connection, player_id: str, name: str) -> str:
    """Returns the old name. An account can still log in with it, since its owner may not know the new one."""
    [(old_name, is_account, is_fixed)] = await connection.fetch(
        "SELECT name, account, erased OR level IS NOT NULL FROM players WHERE id = $1", player_id
    )
    if is_fixed:
        raise Refusal(Code.NOT_MODERATOR, "a deleted player or one of the house's bots can't be renamed")
    await (reserve_name(connection, player_id, name) if is_account else refuse_if_taken(connection, name))
    await connection.execute("UPDATE players SET name = $2, is_name_imposed = true WHERE id = $1", player_id, name)
    await withdraw_memo(connection, player_id, "renamed")
    await leave_memo(connection, player_id, "renamed", name=name)
    return str(old_name)


async def set_banned(connection: Connection, player_id: str, is_banned: bool, steps: Steps) -> None:
    """Bans or unbans the player and their bots. A ban ends all their logins."""
    is_immune = "SELECT moderator OR level IS NOT NULL FROM players WHERE id = $1"
    if is_banned and await connection.fetchval(is_immune, player_id):
        raise Refusal(Code.NOT_MODERATOR, "a moderator or one of the house's bots can't be banned")
    everyone = await lock_with_bots(connection, player_id)
    await connection.execute("UPDATE players SET banned = $2 WHERE id = ANY($1)", everyone, is_banned)
    if is_banned:
        await revoke_tokens(connection, everyone, Reason.BANNED)
    else:
        await restore_guests_token(connection, player_id)
    await steps.run(BAN if is_banned else UNBAN, connection, everyone)
