"""Each player's list of those whom they don't want to meet, or be challenged or followed by."""

from ..base.database import Connection, Pool
from ..base.errors import Code, Refusal
from ..base.limits import MAX_BLOCKS
from .accounts import lock_player
from .steps import Joining


def is_blocked(one: str, other: str) -> str:
    """SQL for whether either of two players has blocked the other, or the account that made the other as a bot."""
    one_way = (
        "EXISTS (SELECT FROM blocks WHERE blocks.player_id = {0} "
        "AND blocked_id IN ({1}, (SELECT owner_id FROM players owned WHERE owned.id = {1})))"
    )
    return f"({one_way.format(one, other)} OR {one_way.format(other, one)})"


async def blocked_among(pool: Pool, player_id: str, other_ids: list[str]) -> set[str]:
    statement = f"SELECT other FROM unnest($2::text[]) other WHERE {is_blocked('$1', 'other')}"
    return {other_id for (other_id,) in await pool.fetch(statement, player_id, other_ids)}


async def require_approachable(connection: Connection, player_id: str, other_id: str) -> None:
    """Refuses someone whom the player can't challenge or follow. It doesn't say whether a block is the cause."""
    if player_id == other_id:
        raise Refusal(Code.MALFORMED, "expected another player, but that is you")
    # A guest with no token was deleted, or can never come back.
    if not await connection.fetchval(
        f"""SELECT level IS NULL AND NOT banned AND NOT {is_blocked("$1", "$2")}
                   AND (account OR EXISTS (SELECT FROM tokens WHERE player_id = $2))
            FROM players WHERE id = $2""",
        player_id,
        other_id,
    ):
        raise Refusal(Code.UNAPPROACHABLE, "you can't race or follow that player: choose another")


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


async def remove_block(connection: Connection, player_id: str, blocked_id: str) -> None:
    await lock_player(connection, player_id)
    await connection.execute("DELETE FROM blocks WHERE player_id = $1 AND blocked_id = $2", player_id, blocked_id)
