"""The queue of solo positions that wait for the coach, and its answers. The worker does the analysing."""

from collections.abc import Callable
from typing import Final

import msgspec

from impatience_engine.solver import Analysis
from impatience_protocol.solo import Outlook, SoloPosition

from ..base.chores import Chore, wake_workers
from ..base.database import Connection, Pool, transaction
from ..base.errors import Code, Refusal
from ..base.ids import new_id, no_such
from ..base.limits import MAX_QUEUED_ANALYSES, POSITION_LIFE

_READ: Final = "SELECT answer::text, EXISTS (SELECT FROM nodes WHERE has_worker) FROM positions WHERE id = $1"


async def read_outlook(database: Pool | Connection, position_id: str) -> Outlook:
    if (row := await database.fetchrow(_READ, position_id)) is None:
        raise no_such("position", position_id)
    answer, has_worker = row
    if answer is None:
        return Outlook(position_id, "queued" if has_worker else "off")
    return msgspec.json.decode(answer, type=Outlook)


async def request_outlook(pool: Pool, position: SoloPosition, admit: Callable[[], None]) -> Outlook:
    """Queues the position unless it is queued or done. `admit` is called only for new work, and may refuse."""
    asked = (position.variant, position.seed, " ".join(position.moves))
    async with transaction(pool) as connection:
        await connection.execute("SELECT pg_advisory_xact_lock(hashtext('positions'))")
        await connection.execute("DELETE FROM positions WHERE asked_at < now() - $1::interval", POSITION_LIFE)
        known = "SELECT id FROM positions WHERE (variant, seed, moves) = ($1, $2, $3)"
        if (position_id := await connection.fetchval(known, *asked)) is None:
            if len(await queued_positions(connection)) >= MAX_QUEUED_ANALYSES:
                message = f"{MAX_QUEUED_ANALYSES} positions are waiting for the coach: ask again later"
                raise Refusal(Code.COACH_BUSY, message, limit=MAX_QUEUED_ANALYSES)
            admit()
            position_id = new_id()
            await connection.execute("INSERT INTO positions VALUES ($1, $2, $3, $4)", position_id, *asked)
            await wake_workers(connection, Chore.ANALYSES)
        return await read_outlook(connection, position_id)


async def queued_positions(connection: Connection) -> list[str]:
    """Returns their ids, starting with the one that has waited longest."""
    return [row[0] for row in await connection.fetch("SELECT id FROM positions WHERE answer IS NULL ORDER BY asked_at")]


async def unanswered_position(connection: Connection, position_id: str) -> SoloPosition | None:
    row = await connection.fetchrow("SELECT * FROM positions WHERE id = $1 AND answer IS NULL", position_id)
    return SoloPosition(row["variant"], row["seed"], row["moves"].split()) if row else None


async def store_outlook(connection: Connection, position_id: str, analysis: Analysis) -> None:
    # A game may be proved lost although the move that lost it isn't found.
    verdict = "lost" if analysis.lost_by else "winnable" if analysis.verdict == "cleared" else analysis.verdict
    encoded = msgspec.json.encode(Outlook(position_id, verdict, analysis.winnable_after)).decode()
    await connection.execute("UPDATE positions SET answer = $2 WHERE id = $1", position_id, encoded)
