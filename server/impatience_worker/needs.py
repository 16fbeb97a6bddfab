"""Which deals the pool should hold, and which of them to look for next."""

import random
import time
from collections import Counter, defaultdict, deque
from typing import Final, TypeAlias

from impatience_engine.variants import VARIANTS
from impatience_server.base.database import Connection
from impatience_server.deals.pool import FAIR, GRADES, WINNABLE, kinds_of
from impatience_server.races.dealing import DEALS_AWAITED, IS_GATHERED
from impatience_server.tournaments.running.demand import deals_wanted

Shelf: TypeAlias = tuple[str, str]
"""A variant and a kind of deal. The kind `winnable` takes in the three grades."""

_MOST_EXTRA: Final = 2000
"""How far a shelf grows for tournaments, and how far for recent demand."""
_DEMAND_COUNTS_FOR_S: Final = 24 * 3600
_MISS_COUNTS_FOR_S: Final = 2

_WAITING: Final = f"""
SELECT variant, deal, {DEALS_AWAITED}
FROM (SELECT *, {IS_GATHERED} AS is_gathered FROM races WHERE wants_deal) waiting
GROUP BY 1, 2 ORDER BY min(created_at) FILTER (WHERE is_gathered), min(created_at)
"""


class Demand:
    """What the nodes have asked of the pool since this worker started. The stock that it led to outlasts a restart."""

    def __init__(self) -> None:
        self._taken_at: defaultdict[Shelf, deque[float]] = defaultdict(lambda: deque(maxlen=_MOST_EXTRA))
        self._missed_at: dict[Shelf, float] = {}

    def hear(self, notification: str) -> None:
        match notification.split():
            case [variant, kind, "1"]:
                self._taken_at[variant, kind].append(time.monotonic())
                self._missed_at.pop((variant, kind), None)
            case [variant, kind, "0"]:
                self._missed_at[variant, kind] = time.monotonic()

    def recent(self) -> Counter[Shelf]:
        for times in self._taken_at.values():
            while times and times[0] < time.monotonic() - _DEMAND_COUNTS_FOR_S:
                times.popleft()
        return Counter({shelf: len(times) for shelf, times in self._taken_at.items()})

    def missed(self) -> list[Shelf]:
        """The shelves that were just found empty. This is the only sign of a request that waits for a daily deal."""
        return [shelf for shelf, at in self._missed_at.items() if at > time.monotonic() - _MISS_COUNTS_FOR_S]


class Needs:
    def __init__(self, size: int) -> None:
        self.size = size
        self.stock: Counter[Shelf] = Counter()
        self.booked: Counter[Shelf] = Counter()
        self.recent: Counter[Shelf] = Counter()
        self.waiting: dict[Shelf, int] = {}
        """The most urgent comes first."""

    async def read(self, database: Connection, demand: Demand) -> "Needs":
        # A race that takes its deal between these reads then causes a spare deal, and not a missing one.
        self.waiting = {(variant, kind): count for variant, kind, count in await database.fetch(_WAITING)}
        for variant, grade, count in await database.fetch("SELECT variant, grade, count(*) FROM deals GROUP BY 1, 2"):
            self.stock.update({(variant, kind): count for kind in kinds_of(grade)})
        for shelf, count in (await deals_wanted(database)).items():
            self.booked[shelf] = min(count, _MOST_EXTRA)
        self.waiting = {shelf: 1 for shelf in demand.missed() if shelf not in self.waiting} | self.waiting
        if self.size:
            self.recent = demand.recent()
        return self

    def lacks(self, variant: str, kind: str) -> bool:
        shelf = variant, kind
        usual = max(self.size * (1 if kind in GRADES else len(GRADES)), self.recent[shelf])
        return self.stock[shelf] < usual + self.booked[shelf] + self.waiting.get(shelf, 0)

    def grades_wanted(self, variant: str) -> set[str]:
        return {grade for grade in GRADES if self.lacks(variant, grade) or self.lacks(variant, WINNABLE)}

    def next_shelf(self) -> Shelf | None:
        """Picks one that a race is waiting for, or else one that is running out, or else any that is short."""
        solvable = [name for name, variant in VARIANTS.items() if not variant.why_unsolvable]
        for shelf, count in self.waiting.items():
            if self.stock[shelf] < count and shelf[0] in solvable:
                return shelf
        short = [(variant, FAIR) for variant in solvable if self.lacks(variant, FAIR)]
        short += [(variant, WINNABLE) for variant in solvable if self.grades_wanted(variant)]
        # Shelves that have some stock take turns. Of those that are running out, the default kind comes first.
        random.shuffle(short)
        return min(short, key=self._plenty, default=None)

    def _plenty(self, shelf: Shelf) -> tuple[int, bool]:
        is_running_out = self.stock[shelf] < self.size
        return min(self.stock[shelf], self.size), is_running_out and shelf[1] != FAIR
