"""Giving a race a proved deal from the pool, and returning one that was never dealt."""

from typing import Final

from ..base.database import Connection
from ..cluster.deadlines import AT_ONCE
from ..deals.pool import add_deal, grades_of, kinds_of, secret_seed, take_or_make_do
from .race import RaceRecord

IS_GATHERED: Final = "capacity = (SELECT count(*) FROM seats WHERE race_id = races.id AND seats.status = 'ready')"
"""SQL for whether everyone in a row of `races` is there and ready."""

DEALS_AWAITED: Final = "count(DISTINCT CASE WHEN heat IS NULL THEN id ELSE tournament_id END)"
"""SQL for how many deals some rows of `races` need. The races of a heat share one."""

_IS_IN_TURN: Final = f"""
WITH gathered AS (SELECT * FROM races WHERE wants_deal AND variant = $1 AND deal = $2 AND {IS_GATHERED})
SELECT ahead = 0 OR EXISTS (SELECT FROM deals WHERE variant = $1 AND grade = ANY($3) OFFSET ahead) FROM (
    SELECT {DEALS_AWAITED} AS ahead FROM gathered
    WHERE created_at < coalesce((SELECT created_at FROM gathered WHERE id = $4), 'infinity')
) queue
"""
_SHARED: Final = """
SELECT seed, grade, time_limit_s, wants_deal FROM races
WHERE id = $1 AND status <> 'aborted' AND NOT is_void FOR NO KEY UPDATE
"""
_WAKE: Final = f"""
INSERT INTO deadlines SELECT id, {AT_ONCE} FROM races
WHERE wants_deal AND heat IS NULL AND variant = $1 AND deal = ANY($3) ORDER BY {IS_GATHERED} DESC, created_at
LIMIT (SELECT count(*) FROM deals WHERE variant = $1 AND grade = $2)
"""


async def supply_deal(connection: Connection, race: RaceRecord) -> None:
    """Takes a deal for a race that wants one, if one is left over from the gathered races that have waited longer.

    A heat's tournament takes one for all its races.
    """
    if race.wants_deal:
        await share_deal(connection, race)
    if not race.wants_deal or race.heat or race.deal_of:
        return
    is_in_turn = await connection.fetchval(_IS_IN_TURN, race.variant, race.deal, grades_of(race.deal), race.id)
    if deal := await take_or_make_do(connection, race.variant, race.deal, is_in_turn):
        (race.seed, race.grade), race.wants_deal = deal, False


async def share_deal(connection: Connection, race: RaceRecord) -> None:
    """Gives a race the deal of its `deal_of` once that has one. If that is called off first, the race finds its own.

    A shared deal is no longer the pool's, and so doesn't go back there if either race is called off.
    """
    if race.deal_of is None:
        return
    run = await connection.fetchrow(_SHARED, race.deal_of)
    if run and run["wants_deal"]:
        return
    if run:
        await connection.execute("UPDATE races SET deal = 'any' WHERE id = $1 AND started_at IS NULL", race.deal_of)
        race.seed, race.grade, race.time_limit_s = run["seed"], run["grade"], run["time_limit_s"]
        race.deal, race.wants_deal = "any", False
    race.deal_of = None


async def return_undealt(connection: Connection, race: RaceRecord) -> None:
    """Puts the deal of a race that was called off before its start back in the pool, since nobody has seen it."""
    if race.grade and race.started_at is None and race.deal != "any" and race.heat is None:
        await add_deal(connection, race.variant, race.grade, race.seed)
        await connection.execute("UPDATE races SET seed = $2, grade = NULL WHERE id = $1", race.id, secret_seed())
        race.grade = None


async def wake_races_waiting_for(connection: Connection, variant: str, grade: str) -> None:
    """Has nodes look at as many races as the pool can now serve: first those that are gathered, and the oldest."""
    await connection.execute(_WAKE, variant, grade, kinds_of(grade))
