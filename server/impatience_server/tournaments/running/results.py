"""Getting a race's result to its tournament."""

from ...base.database import Connection
from ...cluster.deadlines import AT_ONCE
from ...races.ending import PackedMoves
from ...races.race import RaceRecord


async def queue_result(connection: Connection, race: RaceRecord, _: PackedMoves) -> None:
    """Leave a deadline that names the race, so that ending a race never needs the tournament's lock."""
    if race.tournament_id:
        await connection.execute(
            f"INSERT INTO tournament_deadlines VALUES ($1, {AT_ONCE}, $2)", race.tournament_id, race.id
        )
