"""Keeping the results that browsers report, and adding them up."""

from typing import Final

from msgspec.structs import astuple

from impatience_protocol.solo import SoloResult, SoloStatistics, SoloTally

from ..base.database import Connection, Pool, transaction
from ..base.limits import MAX_SOLO_GAMES_KEPT
from ..players.steps import Joining

_FIELDS: Final = "id, variant, won, time_ms, moves, score, hints, undos"

# A run is a loss and the wins that follow it.
_TALLIES: Final = """
WITH numbered AS (
    SELECT *, count(*) FILTER (WHERE NOT won) OVER (PARTITION BY variant ORDER BY number) AS run
    FROM solo_games WHERE player_id = $1
), runs AS (
    SELECT variant, run, count(*) AS played, count(*) FILTER (WHERE won) AS won,
           min(time_ms) FILTER (WHERE won) AS time_ms, max(score) AS score
    FROM numbered GROUP BY variant, run
)
SELECT variant, sum(played)::int, sum(won)::int, (array_agg(won ORDER BY run DESC))[1],
       max(won), min(time_ms), max(score)
FROM runs GROUP BY variant
"""
_DROP_OLDEST: Final = f"""
DELETE FROM solo_games WHERE player_id = $1 AND number <= (
    SELECT number FROM solo_games WHERE player_id = $1 ORDER BY number DESC OFFSET {MAX_SOLO_GAMES_KEPT} LIMIT 1)
"""
_MOVE: Final = f"""
WITH taken AS (DELETE FROM solo_games WHERE player_id = $1 RETURNING *)
INSERT INTO solo_games (player_id, number, {_FIELDS}) SELECT $2, number, {_FIELDS} FROM taken ON CONFLICT DO NOTHING
"""
EXPORT: Final = f"SELECT {_FIELDS} FROM solo_games WHERE player_id = $1 ORDER BY number"


async def solo_statistics(pool: Pool, player_id: str) -> SoloStatistics:
    return SoloStatistics({variant: SoloTally(*tally) for variant, *tally in await pool.fetch(_TALLIES, player_id)})


async def add_results(pool: Pool, player_id: str, games: list[SoloResult]) -> None:
    async with transaction(pool) as connection:
        # The player's row is held, so that neither their erasure nor their login can pass these by.
        if await connection.fetchval("SELECT NOT erased FROM players WHERE id = $1 FOR NO KEY UPDATE", player_id):
            await connection.executemany(
                f"""INSERT INTO solo_games (player_id, {_FIELDS}) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
                    ON CONFLICT DO NOTHING""",
                [(player_id, *astuple(game)) for game in games],
            )
            await connection.execute(_DROP_OLDEST, player_id)


async def move_results(connection: Connection, joining: Joining) -> None:
    await connection.execute(_MOVE, joining.guest_id, joining.account_id)
    await connection.execute(_DROP_OLDEST, joining.account_id)


async def forget_results(connection: Connection, player_ids: list[str]) -> None:
    await connection.execute("DELETE FROM solo_games WHERE player_id = ANY($1)", player_ids)
