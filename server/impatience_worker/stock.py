"""Keeping the pool of proved deals full."""

import random
from collections import Counter
from functools import partial
from typing import Final

from impatience_engine.bots import Grade, grade
from impatience_engine.solver import Verdict, solve
from impatience_engine.table import Table
from impatience_engine.variants import VARIANTS
from impatience_server.base.chores import Chore
from impatience_server.base.database import Connection
from impatience_server.daily.attempts import set_daily_deal
from impatience_server.deals.pool import add_deal, secret_seed, take_deal
from impatience_server.races.dealing import wake_race_waiting_for
from impatience_server.tournaments.running.demand import deals_wanted

from .job import Job, cpu_timer

_SEARCH_S: Final = 0.2
"""The search is short, since trying a new deal finds a win sooner than searching longer in a hard one."""
_MOST_FOR_TOURNAMENTS: Final = 2000

_WAITING: Final = """
SELECT variant, deal, count(*) FROM races WHERE wants_deal GROUP BY 1, 2
ORDER BY bool_or(status = 'countdown') DESC, deal <> 'winnable'
"""
_DAILIES_TO_DRAW: Final = """
SELECT DISTINCT (service_now() AT TIME ZONE 'UTC')::date + ahead, variant FROM deals, generate_series(0, 1) AS ahead
WHERE NOT EXISTS (SELECT FROM races WHERE wants_deal AND variant = deals.variant)
EXCEPT SELECT day, variant FROM dailies WHERE day >= service_now()::date - 1 ORDER BY 1
"""


class _Needs:
    """Counts are by variant and kind, where the kind `winnable` takes in every grade."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.stock: Counter[tuple[str, str]] = Counter()
        self.booked: Counter[tuple[str, str]] = Counter()
        self.waiting: dict[tuple[str, str], int] = {}

    async def read(self, database: Connection) -> "_Needs":
        for variant, kind, count in await database.fetch("SELECT variant, grade, count(*) FROM deals GROUP BY 1, 2"):
            self.stock.update({(variant, kind): count, (variant, "winnable"): count})
        for (variant, kind), count in (await deals_wanted(database)).items():
            self.booked[variant, kind] = min(count, _MOST_FOR_TOURNAMENTS)
        self.waiting = {(variant, kind): count for variant, kind, count in await database.fetch(_WAITING)}
        return self

    def lacks(self, variant: str, kind: str) -> bool:
        usual = self.size * (len(Grade) if kind == "winnable" and self.booked[variant, kind] else kind != "winnable")
        return self.stock[variant, kind] < usual + self.booked[variant, kind] + self.waiting.get((variant, kind), 0)

    def grades_wanted(self, variant: str) -> set[Grade]:
        return {each for each in Grade if self.lacks(variant, each) or self.lacks(variant, "winnable")}

    def next_variant(self) -> str | None:
        """Picks a variant that a race is waiting for, or else one that is running out, or else any that is short."""
        urgent = (variant for (variant, kind), count in self.waiting.items() if self.stock[variant, kind] < count)
        short = [name for name, variant in VARIANTS.items() if not variant.why_unsolvable and self.grades_wanted(name)]
        # Variants that have some stock take turns.
        random.shuffle(short)
        return next(urgent, None) or min(
            short, key=lambda variant: min(self.stock[variant, "winnable"], self.size), default=None
        )


async def stock_deals(database_url: str, size: int) -> None:
    job = await Job.open(database_url, Chore.DEALS)
    while True:
        await _draw_dailies(job.database, size)
        needs = await _Needs(size).read(job.database)
        if (variant := needs.next_variant()) is None:
            await job.sleep()
            continue
        seed = secret_seed()
        if proved := await job.compute(partial(_prove, variant, seed, needs.grades_wanted(variant))):
            async with job.database.transaction():
                await add_deal(job.database, variant, proved, seed)
                await wake_race_waiting_for(job.database, variant, proved)


async def _draw_dailies(database: Connection, size: int) -> None:
    """Draws today's and tomorrow's deals ahead, since the pool may be empty when the first player asks for one."""
    for day, variant in await database.fetch(_DAILIES_TO_DRAW) if size else ():
        async with database.transaction():
            seed, graded, _ = await take_deal(database, variant, "winnable")
            if seed:
                await set_daily_deal(database, day, variant, seed, graded)


def _prove(variant: str, seed: str, wanted: set[Grade]) -> Grade | None:
    if solve(Table.deal(VARIANTS[variant], seed), cpu_timer(_SEARCH_S)).verdict is not Verdict.WINNABLE:
        return None
    return graded if (graded := grade(variant, seed)) in wanted else None
