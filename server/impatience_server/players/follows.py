"""Each player's list of those whom they want to see online."""

from datetime import datetime

from ..base.database import Connection, Pool
from ..base.errors import Code, Refusal
from ..base.limits import MAX_FOLLOWS
from .accounts import lock_player
from .reach import is_blocked, require_approachable
from .steps import Joining


async def add_follow(connection: Connection, player_id: str, followed_id: str, now: datetime) -> None:
    # With both locked, a block or a deletion comes wholly before this, or sees it.
    for each in sorted((player_id, followed_id)):
        await lock_player(connection, each)
    await require_approachable(connection, player_id, followed_id)
    others = "SELECT count(*) FROM follows WHERE player_id = $1 AND followed_id <> $2"
    if await connection.fetchval(others, player_id, followed_id) >= MAX_FOLLOWS:
        raise Refusal(Code.TOO_MANY, f"you can follow {MAX_FOLLOWS} players: unfollow someone", limit=MAX_FOLLOWS)
    await connection.execute(
        "INSERT INTO follows VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", player_id, followed_id, now
    )


async def remove_follow(pool: Pool, player_id: str, followed_id: str) -> None:
    await pool.execute("DELETE FROM follows WHERE player_id = $1 AND followed_id = $2", player_id, followed_id)


async def follows_anyone(pool: Pool, player_id: str) -> bool:
    return bool(await pool.fetchval("SELECT EXISTS (SELECT FROM follows WHERE player_id = $1)", player_id))


async def copy_follows(connection: Connection, joining: Joining) -> None:
    """The account that a guest logs in to follows those whom the guest did, as far as its list has room.

    The guest's followers follow the account.
    """
    await connection.execute(
        f"""INSERT INTO follows SELECT player_id, $2, since FROM follows
            WHERE followed_id = $1 AND player_id <> $2 AND NOT {is_blocked("$2", "follows.player_id")}
            ON CONFLICT DO NOTHING""",
        joining.guest_id,
        joining.account_id,
    )
    await connection.execute(
        f"""INSERT INTO follows SELECT $2, followed_id, since FROM follows
            WHERE player_id = $1 AND followed_id <> $2 AND NOT {is_blocked("$2", "follows.followed_id")}
              AND followed_id NOT IN (SELECT followed_id FROM follows WHERE player_id = $2)
            ORDER BY since LIMIT (SELECT greatest({MAX_FOLLOWS} - count(*), 0) FROM follows WHERE player_id = $2)""",
        joining.guest_id,
        joining.account_id,
    )


async def forget_followers(connection: Connection, player_ids: list[str]) -> None:
    await connection.execute("DELETE FROM follows WHERE followed_id = ANY($1)", player_ids)


async def forget_follows(connection: Connection, player_ids: list[str]) -> None:
    await connection.execute("DELETE FROM follows WHERE player_id = ANY($1) OR followed_id = ANY($1)", player_ids)
