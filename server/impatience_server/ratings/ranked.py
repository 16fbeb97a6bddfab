"""The boards keep a copy of `players.ranked`, so that each board is read from one index."""

from ..base.database import Connection


async def refresh_ranked(connection: Connection, player_ids: list[str]) -> None:
    copy = "SET ranked = (SELECT ranked FROM players WHERE id = player_id) WHERE player_id = ANY($1)"
    await connection.execute(f"UPDATE ratings {copy}", player_ids)
    await connection.execute(f"UPDATE best_times {copy}", player_ids)
    await connection.execute(f"UPDATE best_averages {copy}", player_ids)
