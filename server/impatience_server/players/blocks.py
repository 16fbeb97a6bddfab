"""Each player's list of those whom they don't want to meet, or be challenged or followed by."""

from ..base.database import Connection
from ..base.errors import Code, Refusal
from ..base.limits import MAX_BLOCKS
from .accounts import lock_player
from .steps import Joining

_BLOCK_THE_ACCOUNT_TOO = f"""
WITH blockers AS (
    SELECT player_id FROM blocks own WHERE blocked_id = $1 AND player_id <> $2
      AND (SELECT count(*) FROM blocks WHERE player_id = own.player_id) < {MAX_BLOCKS}
), unfollowed AS (
    DELETE FROM follows WHERE player_id = $2 AND followed_id IN (TABLE blockers)
                           OR followed_id = $2 AND player_id IN (TABLE blockers)
)
INSERT INTO blocks SELECT player_id, $2 FROM blockers ON CONFLICT DO NOTHING
"""


async def add_block(connection: Connection, player_id: str, blocked_id: str) -> None:
    # Removing it first takes the player's lock, and keeps a repeated block from counting against the limit.
    await remove_block(connection, player_id, blocked_id)
    if await connection.fetchval("SELECT count(*) FROM blocks WHERE player_id = $1", player_id) >= MAX_BLOCKS:
        raise Refusal(Code.TOO_MANY, f"a block list holds {MAX_BLOCKS} players: unblock someone", limit=MAX_BLOCKS)
    await connection.execute("INSERT INTO blocks VALUES ($1, $2)", player_id, blocked_id)
    await connection.execute(
        """DELETE FROM follows WHERE (player_id, followed_id) = ($1, $2)
           OR followed_id = $1 AND player_id IN (SELECT id FROM players WHERE $2 IN (id, owner_id))""",
        player_id,
        blocked_id,
    )


async def copy_blocks(connection: Connection, joining: Joining) -> None:
    """The account that a guest logs in to blocks those whom the guest did, unless it follows them or has no room."""
    rows = await connection.fetch(
        f"""SELECT blocked_id FROM blocks WHERE player_id = $1 AND blocked_id <> $2
            EXCEPT SELECT blocked_id FROM blocks WHERE player_id = $2
            EXCEPT SELECT followed_id FROM follows WHERE player_id = $2
            LIMIT (SELECT greatest({MAX_BLOCKS} - count(*), 0) FROM blocks WHERE player_id = $2)""",
        joining.guest_id,
        joining.account_id,
    )
    for (blocked_id,) in rows:
        await add_block(connection, joining.account_id, blocked_id)
    # Logging in is no way round a block.
    await connection.execute(_BLOCK_THE_ACCOUNT_TOO, joining.guest_id, joining.account_id)


async def forget_blocks(connection: Connection, player_ids: list[str]) -> None:
    await connection.execute("DELETE FROM blocks WHERE player_id = ANY($1) OR blocked_id = ANY($1)", player_ids)


async def remove_block(connection: Connection, player_id: str, blocked_id: str) -> None:
    await lock_player(connection, player_id)
    await connection.execute("DELETE FROM blocks WHERE player_id = $1 AND blocked_id = $2", player_id, blocked_id)
