"""Keeping the pool of proved deals full."""

import asyncio
import random
from collections import Counter
from typing import Final

from impatience_engine.bots import Grade, grade
from impatience_engine.solver import Verdict, solve
from impatience_engine.table import Table
from impatience_engine.variants import VARIANTS
from impatience_server.chores import Chore
from impatience_server.database import Connection
from impatience_server.deals.pool import secret_seed, take_deal

from .desk import Desk, timer

_SEARCH_S: Final = 0.2
"""A new deal is likelier to give way than a stubborn one."""
_MOST_FOR_TOURNAMENTS: Final = 2000

_WAITING: Final = """
SELECT variant, deal, count(*) FROM races WHERE wants_deal GROUP BY 1, 2
ORDER BY bool_or(status = 'countdown') DESC, deal <> 'winnable'
"""
_FOR_TOURNAMENTS: Final = """
SELECT terms->>'variant', terms->>'deal', sum(
    entrants * (terms->>'best_of')::int * CASE WHEN status = 'running' THEN 0.5 ELSE CASE terms->>'format'
        WHEN 'single' THEN 1 WHEN 'double' THEN 2 WHEN 'round_robin' THEN entrants / 2.0 ELSE 4 END END
)::int
FROM tournaments, LATERAL (SELECT count(*) AS entrants FROM entrants WHERE tournament_id = tournaments.id) field
WHERE status <> 'over' AND terms->>'deal' <> 'any' GROUP BY 1, 2
"""
_DAILIES_TO_DRAW: Final = """
SELECT DISTINCT (now() AT TIME ZONE 'UTC')::date + ahead, variant FROM deals, generate_series(0, 1) AS ahead
WHERE NOT EXISTS (SELECT FROM races WHERE wants_deal AND variant = deals.variant)
EXCEPT SELECT day, variant FROM dailies WHERE day >= current_date - 1 ORDER BY 1
"""
_ADD: Final = """
WITH added AS (INSERT INTO deals (variant, grade, seed) VALUES ($1, $2, $3))
INSERT INTO deadlines
SELECT id, now() FROM races WHERE wants_deal AND variant = $1 AND deal IN ($2, 'winnable')
ORDER BY status <> 'countdown', waits_until LIMIT 1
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
        for variant, kind, count in await database.fetch(_FOR_TOURNAMENTS):
            self.booked[variant, kind] = min(count, _MOST_FOR_TOURNAMENTS)
        self.waiting = {(variant, kind): count for variant, kind, count in await database.fetch(_WAITING)}
        return self

    def lacks(self, variant: str, kind: str) -> bool:
        usual = self.size * (len(Grade) if kind == "winnable" and self.booked[variant, kind] else kind != "winnable")
        return self.stock[variant, kind] < usual + self.booked[variant, kind] + self.waiting.get((variant, kind), 0)

    def grades_wanted(self, variant: str) -> set[Grade]:
        return {each for each in Grade if self.lacks(variant, each) or self.lacks(variant, "winnable")}

    def next_variant(self) -> str | None:
        """One that a race is waiting for, or else one that is running out, or else any that lacks something."""
        urgent = (variant for (variant, kind), count in self.waiting.items() if self.stock[variant, kind] < count)
        short = [variant for variant in VARIANTS if self.grades_wanted(variant)]
        # Variants that have some stock take turns.
        random.shuffle(short)
        return next(urgent, None) or min(
            short, key=lambda variant: min(self.stock[variant, "winnable"], self.size), default=None
        )


async def stock_deals(database_url: str, size: int) -> None:
    desk = await Desk.open(database_url, Chore.DEALS)
    while True:
        await _draw_dailies(desk.database, size)
        needs = await _Needs(size).read(desk.database)
        if (variant := needs.next_variant()) is None:
            await desk.sleep()
            continue
        seed = secret_seed()
        if proved := await asyncio.to_thread(_prove, variant, seed, needs.grades_wanted(variant)):
            await desk.database.execute(_ADD, variant, proved, seed)


async def _draw_dailies(database: Connection, size: int) -> None:
    """Ahead of time, so that a pool that is drained when someone first asks doesn't leave a whole day unproved."""
    for day, variant in await database.fetch(_DAILIES_TO_DRAW) if size else ():
        async with database.transaction():
            seed, graded, _ = await take_deal(database, variant, "winnable")
            if seed:
                await database.execute(
                    "INSERT INTO dailies VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING", day, variant, seed, graded
                )


def _prove(variant: str, seed: str, wanted: set[Grade]) -> Grade | None:
    if solve(Table.deal(VARIANTS[variant], seed), timer(_SEARCH_S)).verdict is not Verdict.WINNABLE:
        return None
    return graded if (graded := grade(variant, seed)) in wanted else None
