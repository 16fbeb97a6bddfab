"""Keeping the pool of deals full."""

from functools import partial
from typing import Final

from impatience_engine.bots import grade, is_fair
from impatience_engine.solver import Verdict, solve
from impatience_engine.table import Table
from impatience_engine.variants import VARIANTS
from impatience_server.base.chores import Chore
from impatience_server.base.database import Connection
from impatience_server.daily.attempts import set_daily_deal
from impatience_server.deals.pool import FAIR, add_deal, secret_seed, take_deal
from impatience_server.races.dealing import wake_races_waiting_for

from .job import Job, cpu_timer
from .needs import Demand, Needs

_SEARCH_S: Final = 0.2
"""The search is short, since trying a new deal finds a win sooner than searching longer in a hard one."""

_DAILIES_TO_DRAW: Final = f"""
SELECT DISTINCT (service_now() AT TIME ZONE 'UTC')::date + ahead, variant
FROM (SELECT DISTINCT variant FROM deals WHERE grade = '{FAIR}') stocked, generate_series(0, 1) AS ahead
WHERE NOT EXISTS (SELECT FROM races WHERE wants_deal AND variant = stocked.variant)
EXCEPT SELECT day, variant FROM dailies WHERE day >= service_now()::date - 1 ORDER BY 1
"""


async def stock_deals(database_url: str, size: int) -> None:
    job, demand = await Job.open(database_url, Chore.DEALS), Demand()
    await job.database.add_listener(Chore.DEALS, lambda *notification: demand.hear(str(notification[-1])))
    while True:
        await _draw_dailies(job.database, size)
        needs = await Needs(size).read(job.database, demand)
        if (shelf := needs.next_shelf()) is None:
            await job.sleep()
            continue
        variant, kind = shelf
        search = (
            partial(_find_fair, variant) if kind == FAIR else partial(_prove, variant, needs.grades_wanted(variant))
        )
        if found := await job.compute(search):
            graded, seed = found
            async with job.database.transaction():
                await add_deal(job.database, variant, graded, seed)
                await wake_races_waiting_for(job.database, variant, graded)


async def _draw_dailies(database: Connection, size: int) -> None:
    """Draws today's and tomorrow's deals ahead, since the pool may be empty when the first player asks for one."""
    for day, variant in await database.fetch(_DAILIES_TO_DRAW) if size else ():
        async with database.transaction():
            seed, graded, _ = await take_deal(database, variant, FAIR)
            if seed:
                await set_daily_deal(database, day, variant, seed, graded)


def _find_fair(variant: str) -> tuple[str, str] | None:
    """Tries seeds for a short while, since most fail sooner than the pool's needs can be read again."""
    is_time_up = cpu_timer(_SEARCH_S)
    while not is_time_up():
        if is_fair(variant, seed := secret_seed()):
            return FAIR, seed
    return None


def _prove(variant: str, wanted: set[str]) -> tuple[str, str] | None:
    seed = secret_seed()
    if solve(Table.deal(VARIANTS[variant], seed), cpu_timer(_SEARCH_S)).verdict is not Verdict.WINNABLE:
        return None
    return (graded, seed) if (graded := grade(variant, seed)) in wanted else None
