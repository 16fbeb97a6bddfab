"""Whether the workers can play more of the house's bots."""

from typing import Final

from ..base.database import Connection, Pool
from ..base.errors import Code, Refusal
from ..base.limits import MAX_HOUSE_BOTS_A_WORKER

BOTS_SEATS: Final = """
players JOIN seats ON player_id = players.id JOIN races ON races.id = race_id
WHERE level IS NOT NULL AND seats.status IN ('waiting', 'ready', 'playing') AND ghost IS NULL AND ended_at IS NULL
"""
"""SQL for the seats that a worker is playing, or will have to."""

_COUNTS: Final = f"SELECT (SELECT count(*) FROM nodes WHERE has_worker), count(*) FROM {BOTS_SEATS}"


async def require_free_bots(database: Pool | Connection, wanted: int) -> None:
    """Requests that come together may all pass. The workers play those bots too."""
    [(workers, seated)] = await database.fetch(_COUNTS)
    if not workers:
        raise Refusal(Code.NO_WORKER, "this server runs no worker, and so has no bots")
    if seated + wanted > (most := workers * MAX_HOUSE_BOTS_A_WORKER):
        message = f"the house can play {most} bots at a time, and has too few free: try again in a minute"
        raise Refusal(Code.BOTS_BUSY, message, limit=most, retry_after_s=60)
