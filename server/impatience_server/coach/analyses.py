"""The queue of races that wait for the coach, and its answers. The worker does the analysing."""

from collections.abc import Callable

import msgspec

from impatience_engine.solver import Analysis
from impatience_protocol.documents import RaceAnalysis

from ..base.chores import Chore, wake_workers
from ..base.database import Connection, Pool, transaction
from ..base.errors import Code, Refusal
from ..base.limits import MAX_QUEUED_ANALYSES


async def read_analysis(database: Pool | Connection, race_id: str) -> RaceAnalysis:
    row = await database.fetchrow("SELECT seats FROM analyses WHERE race_id = $1", race_id)
    if row and row["seats"]:
        return RaceAnalysis("done", msgspec.Raw(row["seats"]))
    has_worker = await database.fetchval("SELECT EXISTS (SELECT FROM nodes WHERE has_worker)")
    return RaceAnalysis("off" if not has_worker else "queued" if row else "none", msgspec.Raw(b"null"))


async def request_analysis(pool: Pool, race_id: str, admit: Callable[[], None]) -> RaceAnalysis:
    """Queues the race unless it is queued or done. `admit` is called only if this makes new work, and may refuse."""
    async with transaction(pool) as connection:
        await connection.execute("SELECT pg_advisory_xact_lock(hashtext('analyses'))")
        if (await read_analysis(connection, race_id)).status == "none":
            if len(await queued_races(connection)) >= MAX_QUEUED_ANALYSES:
                message = f"{MAX_QUEUED_ANALYSES} races are waiting for the coach: ask again later"
                raise Refusal(Code.COACH_BUSY, message, limit=MAX_QUEUED_ANALYSES)
            admit()
            await connection.execute("INSERT INTO analyses (race_id) VALUES ($1)", race_id)
            await wake_workers(connection, Chore.ANALYSES)
        return await read_analysis(connection, race_id)


async def queued_races(connection: Connection) -> list[str]:
    """Returns their ids, starting with the one that has waited longest."""
    rows = await connection.fetch("SELECT race_id FROM analyses WHERE seats IS NULL ORDER BY asked_at")
    return [row["race_id"] for row in rows]


async def store_analysis(connection: Connection, race_id: str, seats: list[Analysis]) -> None:
    encoded = msgspec.json.encode(seats).decode()
    await connection.execute("UPDATE analyses SET seats = $2 WHERE race_id = $1", race_id, encoded)
