"""Finding races."""

from msgspec import Struct

from impatience_protocol.documents import History, Showcase

from ..database import Pool
from .public import describe
from .rows import read_races

_SHOWCASED = 10


class UnderWay(Struct, frozen=True):
    id: str
    variant: str


async def races_under_way(pool: Pool, player_id: str) -> list[UnderWay]:
    """The newest few in which the player still has something to do, races before practice."""
    rows = await pool.fetch(
        """SELECT races.id, variant FROM seats JOIN races ON races.id = race_id
           WHERE player_id = $1 AND seats.status IN ('waiting', 'ready', 'playing') AND ended_at IS NULL
             AND ghost IS NULL
           ORDER BY capacity = 1, seats.id DESC LIMIT 3""",
        player_id,
    )
    return [UnderWay(*row) for row in rows]


async def showcase(pool: Pool) -> Showcase:
    """The newest listed races. Those by invitation never are."""
    race_ids = await pool.fetchval(
        """SELECT array(SELECT id FROM races WHERE listed AND status = 'running' ORDER BY started_at DESC LIMIT $1)
               || array(SELECT id FROM races WHERE listed AND status = 'over' ORDER BY ended_at DESC LIMIT $1)""",
        _SHOWCASED,
    )
    races = [describe(race) for race in await read_races(pool, race_ids)]
    return Showcase(
        live=[race for race in races if not race.status.is_final],
        recent=[race for race in races if race.status.is_final],
    )


async def history(pool: Pool, player_id: str, before: int, limit: int, with_unlisted: bool) -> History:
    """Finished races, newest first. The key is the id of the player's seat."""
    visible = "true" if with_unlisted else "listed"
    rows = await pool.fetch(
        f"""SELECT id, race_id FROM seats
            WHERE player_id = $1 AND id < $2 AND place IS NOT NULL AND ghost IS NULL AND {visible}
            ORDER BY id DESC LIMIT $3""",
        *(player_id, before, limit + 1),
    )
    races = await read_races(pool, [row["race_id"] for row in rows[:limit]])
    return History([describe(race) for race in races], next=str(rows[limit - 1]["id"]) if len(rows) > limit else None)


async def house_bots_of(pool: Pool, host_id: str) -> int:
    count: int = await pool.fetchval(
        """SELECT count(*) FROM races JOIN seats ON race_id = races.id JOIN players ON players.id = player_id
           WHERE host_id = $1 AND ended_at IS NULL AND level IS NOT NULL""",
        host_id,
    )
    return count
