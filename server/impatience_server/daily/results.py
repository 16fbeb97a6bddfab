"""Keeping each attempt's copy of its result, which the board is read from."""

from typing import Final

from ..base.database import Connection
from ..races.ending import PackedMoves
from ..races.kinds import Board
from ..races.race import RaceRecord
from .addresses import judge_attempt

_COPY: Final = """
UPDATE daily_attempts attempt SET (result_peak, result_ms, is_ranked) = (
    SELECT peak, time_ms, ranked FROM daily_results
    WHERE (day, variant, player_id) = (attempt.day, attempt.variant, attempt.player_id))
"""


async def end_attempt(connection: Connection, race: RaceRecord, _: PackedMoves) -> None:
    if race.kind.board is Board.DAILY and race.started_at:
        # This waits for a ban in progress, which would otherwise miss the result and leave it ranked.
        await connection.execute("SELECT FROM players WHERE id = $1 FOR SHARE", race.seats[0].player.id)
        await judge_attempt(connection, race)
        await copy_result(connection, race)


async def copy_result(connection: Connection, race: RaceRecord) -> None:
    await connection.execute(f"{_COPY} WHERE race_id = $1", race.id)


async def copy_results_of(connection: Connection, player_ids: list[str]) -> None:
    await connection.execute(f"{_COPY} WHERE player_id = ANY($1)", player_ids)
