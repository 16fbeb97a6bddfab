"""A node's broadcasts, which last while someone is watching."""

from typing import Final

from ..background import Background
from ..clock import Clock
from ..conversation import Line
from ..database import Pool
from ..heartbeat import Heartbeat
from ..races.feeds import Feeds
from ..races.rows import read_race
from ..throttle import Throttle
from .broadcast import Broadcast

# What a new broadcast costs is estimated, as it plays the moves so far in turns with other work.
_MS_A_MOVE: Final = 0.01

_COUNT: Final = """
WITH here AS (
    SELECT * FROM unnest($2::text[], $3::int[]) AS here (race_id, size)
), gone AS (
    DELETE FROM audiences WHERE node_id = $1 AND race_id <> ALL($2)
), noted AS (
    INSERT INTO audiences SELECT id, race_id, size FROM here, nodes WHERE id = $1
    ON CONFLICT (node_id, race_id) DO UPDATE SET size = excluded.size WHERE audiences.size <> excluded.size
)
SELECT race_id, size + (SELECT coalesce(sum(size), 0) FROM audiences WHERE race_id = here.race_id AND node_id <> $1)
FROM here
"""


class Broadcasts:
    def __init__(
        self, pool: Pool, feeds: Feeds, clock: Clock, heartbeat: Heartbeat, throttle: Throttle, background: Background
    ) -> None:
        self._pool = pool
        self._feeds = feeds
        self._clock = clock
        self._heartbeat = heartbeat
        self._throttle = throttle
        self._background = background
        self._by_race: dict[str, Broadcast] = {}
        self._has_counts_stored = False

    async def enter(self, race_id: str, address: str) -> Broadcast:
        if race_id not in self._by_race:
            race = await read_race(self._pool, race_id)
            if race_id not in self._by_race:
                if race.is_open and (moves := sum(seat.n for seat in race.seats)):
                    self._throttle.admit_work(address)
                    self._throttle.charge(address, moves * _MS_A_MOVE)
                self._by_race[race_id] = Broadcast(race, self._pool, self._clock, self._background)
                self._feeds.follow(race_id, self._by_race[race_id]).take_race(race)
                # It may have changed between the read and the following.
                self._feeds.reread(race_id)
        self._by_race[race_id].visitors += 1
        return self._by_race[race_id]

    def exit(self, race_id: str, line: Line) -> None:
        broadcast = self._by_race[race_id]
        broadcast.audience.leave(line)
        broadcast.visitors -= 1
        if not broadcast.visitors:
            del self._by_race[race_id]
            self._feeds.unfollow(race_id, broadcast)
            broadcast.close()

    async def count(self) -> None:
        """Share this node's numbers with the others."""
        sizes = {race_id: len(broadcast.audience) for race_id, broadcast in self._by_race.items()}
        if sizes or self._has_counts_stored:
            totals = await self._pool.fetch(_COUNT, self._heartbeat.node_id, list(sizes), list(sizes.values()))
            self._has_counts_stored = bool(sizes)
            for race_id, total in totals:
                if broadcast := self._by_race.get(race_id):
                    broadcast.count_watching(total)
