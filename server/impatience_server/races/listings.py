"""Finding races."""

from msgspec import Struct

from ..database import Pool


class UnderWay(Struct, frozen=True):
    id: str
    variant: str


async def races_under_way(pool: Pool, player_id: str) -> list[UnderWay]:
    """The newest few in which the player still has something to do, races before practice."""
    rows = await pool.fetch(
        """SELECT races.id, variant FROM seats JOIN races ON races.id = race_id
           WHERE player_id = $1 AND seats.status IN ('waiting', 'ready', 'playing') AND ended_at IS NULL
           ORDER BY capacity = 1, seats.id DESC LIMIT 3""",
        player_id,
    )
    return [UnderWay(*row) for row in rows]
