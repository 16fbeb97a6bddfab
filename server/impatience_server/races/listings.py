"""Finding races."""

from impatience_protocol.documents import History, Showcase, UnderWay

from ..base.database import Pool
from ..base.limits import MAX_UNDER_WAY_LISTED
from ..cluster.roster import LIVE_NODES
from .public import describe
from .race import RaceRecord
from .rows import read_races
from .seat import IS_OWN_SEAT

# OFFSET keeps the planner to this race's seats. It may think that the index of all who are playing is empty.
IS_WATCHABLE = f"""EXISTS (
    SELECT FROM (SELECT * FROM seats WHERE race_id = race.id OFFSET 0) seats JOIN players ON players.id = player_id
    WHERE level IS NULL AND seats.status = 'playing' AND (node_id IN {LIVE_NODES} OR EXISTS (
        SELECT FROM jsonb_each_text(former_nodes)
        WHERE value::timestamptz > service_now() - make_interval(secs => 5 + race.delay_s))))"""
"""SQL for whether someone is at a table of `race`, or has only just left, as for a reload.

A race that everyone has walked away from runs on until its time limit, and is no show.
"""

_SHOWCASED = 10
# A room that its maker has left is theirs to close for as long as it holds some of their share of the house's bots.
_UNDER_WAY = """
SELECT id FROM races WHERE ended_at IS NULL AND id IN (
    SELECT race_id FROM seats WHERE player_id = $1 AND status IN ('waiting', 'ready', 'playing') AND ghost IS NULL
    UNION ALL
    SELECT id FROM races room WHERE host_id = $1 AND ended_at IS NULL AND started_at IS NULL AND (
        NOT is_maker_gone OR EXISTS (
            SELECT FROM seats JOIN players ON players.id = player_id WHERE race_id = room.id AND level IS NOT NULL))
) ORDER BY heat IS NOT NULL OR EXISTS (
    SELECT FROM seats JOIN players ON players.id = player_id
    WHERE race_id = races.id AND player_id <> $1 AND ghost IS NULL AND level IS NULL
) DESC, started_at IS NULL DESC, capacity = 1, created_at DESC LIMIT $2
"""
RACE_STAMPS = "SELECT id, version FROM races WHERE id = ANY($1)"
UNDER_WAY_STAMPS = """
SELECT player_id, sum(hashtext(id || version)) FROM (
    SELECT player_id, races.id, version FROM seats JOIN races ON races.id = race_id
    WHERE player_id = ANY($1) AND seats.status IN ('waiting', 'ready', 'playing') AND ended_at IS NULL
    UNION ALL SELECT host_id, id, version FROM races WHERE host_id = ANY($1) AND ended_at IS NULL
) own GROUP BY player_id
"""


async def ids_under_way(pool: Pool, player_id: str, limit: int) -> list[str]:
    """Returns the races in which the player still has something to do. Those with other people in them come first."""
    return [race_id for (race_id,) in await pool.fetch(_UNDER_WAY, player_id, limit)]


async def races_under_way(pool: Pool, player_id: str) -> UnderWay:
    race_ids = await ids_under_way(pool, player_id, MAX_UNDER_WAY_LISTED)
    return UnderWay([describe(race, player_id) for race in await read_races(pool, race_ids)] if race_ids else [])


async def has_raced(pool: Pool, player_id: str) -> bool:
    statement = "SELECT EXISTS (SELECT FROM seats WHERE player_id = $1 AND place IS NOT NULL)"
    return bool(await pool.fetchval(statement, player_id))


async def showcase(pool: Pool) -> Showcase:
    """Returns the newest running and finished races that are listed. A race by invitation is never listed."""
    race_ids = await pool.fetchval(
        f"""SELECT array(SELECT id FROM races race WHERE listed AND status = 'running' AND {IS_WATCHABLE}
                         ORDER BY started_at DESC LIMIT $1)
               || array(SELECT id FROM races WHERE listed AND status = 'over' ORDER BY ended_at DESC LIMIT $1)""",
        _SHOWCASED,
    )
    live, finished = live_and_finished(await read_races(pool, race_ids))
    held = [race.id for race in live if race.status.is_final]
    return Showcase([*map(describe, live[:_SHOWCASED])], [*map(describe, finished)], held)


def live_and_finished(races: list[RaceRecord]) -> tuple[list[RaceRecord], list[RaceRecord]]:
    """As the public sees them: a race whose result is held is still on, and comes first, since it is at its finish."""
    held = [race for race in races if race.is_held_from(None)]
    finished = [race for race in races if race.status.is_final and not race.is_held_from(None)]
    return held + [race for race in races if not race.status.is_final], finished


async def history(pool: Pool, player_id: str, before: int, limit: int, with_unlisted: bool) -> History:
    """Returns a page of a player's finished races, newest first. `before` is the id of one of their seats.

    A duel that has been decided is listed once, as the race that answered its run.
    """
    visible = "true" if with_unlisted else "listed"
    rows = await pool.fetch(
        f"""SELECT id, race_id FROM seats
            WHERE player_id = $1 AND id < $2 AND place IS NOT NULL AND {IS_OWN_SEAT} AND {visible}
              AND NOT EXISTS (SELECT FROM duels WHERE run_id = race_id AND duels.status = 'over')
            ORDER BY id DESC LIMIT $3""",
        player_id,
        before,
        limit + 1,
    )
    races = await read_races(pool, [row["race_id"] for row in rows[:limit]])
    return History(
        [describe(race, player_id if with_unlisted else None) for race in races],
        next=str(rows[limit - 1]["id"]) if len(rows) > limit else None,
        held=[race.id for race in races if race.is_held_from(None)],
    )


async def house_bots_of(pool: Pool, host_id: str) -> int:
    count: int = await pool.fetchval(
        """SELECT count(*) FROM races JOIN seats ON race_id = races.id JOIN players ON players.id = player_id
           WHERE host_id = $1 AND ended_at IS NULL AND level IS NOT NULL""",
        host_id,
    )
    return count
