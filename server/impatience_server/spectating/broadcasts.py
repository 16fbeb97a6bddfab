"""A node's broadcasts, which last while someone is watching."""

from collections import Counter
from typing import Final

from ..base.background import Background
from ..base.database import Pool
from ..cluster.clock import Clock
from ..cluster.heartbeat import Heartbeat
from ..net.conversation import Channel
from ..net.throttle import Throttle
from ..races.feeds import Feeds
from ..races.rows import read_race
from .broadcast import Broadcast

# A new broadcast replays the moves so far in between other work, so its cost is estimated rather than timed.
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
        self._running: dict[tuple[str, bool], Broadcast] = {}
        """By race, and by whether it is for the holders of keys, who never share one with the public."""
        self._has_counts_stored = False

    async def enter(self, race_id: str, has_key: bool, address: str) -> Broadcast:
        which = race_id, has_key
        if which not in self._running:
            race = await read_race(self._pool, race_id)
            if which not in self._running:
                shows_cards = race.is_open or (has_key and race.shows_cards)
                if shows_cards and (moves := sum(seat.n for seat in race.seats)):
                    self._throttle.admit_work(address)
                    self._throttle.charge(address, moves * _MS_A_MOVE)
                self._running[which] = Broadcast(race, shows_cards, self._pool, self._clock, self._background)
                self._feeds.follow(race_id, self._running[which]).take_race(race)
                # The race may have changed after it was read, and before this node began to follow it.
                self._feeds.reread(race_id)
        self._running[which].visitors += 1
        return self._running[which]

    def exit(self, race_id: str, has_key: bool, channel: Channel) -> None:
        broadcast = self._running[race_id, has_key]
        broadcast.dismiss(channel)
        broadcast.visitors -= 1
        if not broadcast.visitors:
            del self._running[race_id, has_key]
            self._feeds.unfollow(race_id, broadcast)
            broadcast.close()

    async def count(self) -> None:
        """Stores the sizes of this node's audiences, and tells each of them its race's total on all nodes."""
        sizes: Counter[str] = Counter()
        for (race_id, _), broadcast in self._running.items():
            sizes[race_id] += broadcast.size
        if sizes or self._has_counts_stored:
            rows = await self._pool.fetch(_COUNT, self._heartbeat.node_id, list(sizes), list(sizes.values()))
            self._has_counts_stored = bool(sizes)
            totals = {row[0]: row[1] for row in rows}
            for (race_id, _), broadcast in self._running.items():
                if race_id in totals:
                    broadcast.count_watching(totals[race_id])
