"""Memos: what a player is told about their account, on whatever page they open next."""

from datetime import timedelta
from typing import Final

from impatience_protocol.ladder import OwnMemo

from ..base.database import Connection, Pool
from ..base.limits import MAX_MEMOS

_MEMO: Final = "id::text, kind, name, variant, points"


async def leave_memo(
    database: Pool | Connection,
    player_id: str,
    kind: str,
    *,
    name: str | None = None,
    variant: str | None = None,
    points: int | None = None,
) -> None:
    await database.execute(
        """WITH crowded_out AS (
               DELETE FROM memos WHERE id IN (SELECT id FROM memos WHERE player_id = $1 ORDER BY id DESC OFFSET $6)
           )
           INSERT INTO memos (player_id, kind, name, variant, points) VALUES ($1, $2, $3, $4, $5)""",
        player_id,
        kind,
        name,
        variant,
        points,
        MAX_MEMOS - 1,
    )


async def memos_of(pool: Pool, player_id: str) -> list[OwnMemo]:
    rows = await pool.fetch(f"SELECT {_MEMO} FROM memos WHERE player_id = $1 ORDER BY memos.id", player_id)
    return [OwnMemo(*row) for row in rows]


async def memos_left_within(pool: Pool, period: timedelta) -> list[tuple[str, OwnMemo]]:
    """Each comes with its player's id."""
    statement = f"SELECT player_id, {_MEMO} FROM memos WHERE at > now() - $1::interval ORDER BY memos.id"
    return [(player_id, OwnMemo(*memo)) for player_id, *memo in await pool.fetch(statement, period)]


async def forget_memo(pool: Pool, player_id: str, memo_id: int) -> None:
    await pool.execute("DELETE FROM memos WHERE player_id = $1 AND id = $2", player_id, memo_id)


async def forget_memos(connection: Connection, player_ids: list[str], kind: str | None = None) -> None:
    """Deletes those of one kind, or else all."""
    await connection.execute(
        "DELETE FROM memos WHERE player_id = ANY($1) AND kind = coalesce($2, kind)", player_ids, kind
    )
