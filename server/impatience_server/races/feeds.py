"""The latest known state of each race that someone on this node follows.

Followers are not handed events. They are told to look, and say whatever their client hasn't heard: so news that
comes twice, late or out of order does no harm. News can't outrank a later reading of the database, though, since that
may have gone back in time.
"""

import asyncio
from contextlib import suppress
from typing import Final, Protocol

import msgspec
from msgspec import Struct

from impatience_engine import SeatStatus
from impatience_protocol.documents import RaceStatus

from ..base import metrics
from ..base.background import Background, logging_failure
from ..base.database import Pool, as_columns
from ..base.errors import Refusal
from ..cluster.bus import Bus
from ..cluster.heartbeat import Heartbeat
from ..cluster.outages import POLL_S
from .race import RaceRecord
from .rows import read_race


class Follower(Protocol):
    def catch_up(self, race: RaceRecord) -> None: ...


class Figures(Struct, frozen=True, array_like=True):
    """A seat's committed progress."""

    seat_id: int
    n: int
    foundation: int
    peak: int
    status: SeatStatus
    done_ms: int | None = None
    percent: int | None = None
    credit_ms: int = 0


_FIGURES: Final = msgspec.msgpack.Decoder(Figures)

DEAL_POLL_S: Final = 0.1
"""How late a deal can be. The race's clock is running by then."""
_REREAD_AT_ONCE: Final = 3
"""An event can change a thousand races together, and reading them must leave connections for other work."""
_POLLED_AT_ONCE: Final = 200
_BETWEEN_POLLS_S: Final = 0.05
_STALE: Final = """
SELECT known.id FROM unnest(
    $1::text::text[], $2::text::int[], $3::text::bigint[], $4::text::int[]
) AS known (id, version, digest, moves)
WHERE known.version <> (SELECT version FROM races WHERE id = known.id)
   OR known.digest IS NOT NULL AND known.digest <> (
        SELECT sum(foundation + 1000 * peak + 1000000 * coalesce(percent, 0) + 1000000000 * (done_ms IS NOT NULL)::int)
        FROM seats WHERE race_id = known.id)
   OR known.moves IS NOT NULL AND known.moves <> (SELECT sum(n) FROM seats WHERE race_id = known.id)
"""


def _as_known(race: RaceRecord, node_id: str) -> tuple[str, int, int | None, int | None]:
    """Returns what `_STALE` compares with the database.

    Moves don't change a race's version, so a digest of its seats is added, unless they all play on this node.
    """
    if all(seat.node_id == node_id for seat in race.seats):
        return race.id, race.version, None, None
    digest = sum(
        seat.foundation + 10**3 * seat.peak + 10**6 * (seat.percent or 0) + 10**9 * (seat.done_ms is not None)
        for seat in race.seats
    )
    # Only spectators who see the cards are told of every move, so only for them is the count of moves compared.
    return race.id, race.version, digest, sum(seat.n for seat in race.seats) if race.shows_cards else None


def _is_about_to_be_dealt(race: RaceRecord) -> bool:
    if race.status is RaceStatus.WAITING:
        # A short countdown can come and go between two ordinary polls.
        return race.countdown_s <= POLL_S and any(seat.status is SeatStatus.READY for seat in race.seats)
    return race.status is RaceStatus.COUNTDOWN


class Feed:
    __slots__ = ("followers", "is_rereading", "is_stale", "news_count", "race")

    def __init__(self) -> None:
        self.race: RaceRecord | None = None
        self.followers: list[Follower] = []
        self.is_stale = False
        self.is_rereading = False
        self.news_count = 0

    def take_race(self, race: RaceRecord) -> None:
        known = self.race
        self.news_count += 1
        if known is None or race.version >= known.version:
            self.race = race
            for seat in known.seats if known else ():
                self._merge(
                    Figures(
                        seat.id,
                        seat.n,
                        seat.foundation,
                        seat.peak,
                        seat.status,
                        seat.done_ms,
                        seat.percent,
                        seat.credit_ms,
                    )
                )
            self._tell_followers()

    def take_figures(self, figures: Figures) -> bool:
        """Merges a seat's progress. Returns False if this node doesn't yet know that the race has started."""
        self.news_count += 1
        self._merge(figures)
        self._tell_followers()
        return self.race is not None and not self.race.status.is_before_start

    def _merge(self, figures: Figures) -> None:
        if figures.status in (SeatStatus.WAITING, SeatStatus.READY):
            return
        for seat in self.race.seats if self.race else ():
            if seat.id == figures.seat_id and seat.status is SeatStatus.PLAYING and figures.n >= seat.n:
                seat.n, seat.status, seat.done_ms = figures.n, figures.status, figures.done_ms
                seat.foundation, seat.peak = figures.foundation, figures.peak
                seat.percent, seat.credit_ms = figures.percent, figures.credit_ms

    def _tell_followers(self) -> None:
        if self.race:
            for follower in self.followers:
                follower.catch_up(self.race)


class Feeds:
    def __init__(self, pool: Pool, bus: Bus, heartbeat: Heartbeat, background: Background) -> None:
        self._pool = pool
        self._bus = bus
        self._heartbeat = heartbeat
        self._background = background
        self._feeds: dict[str, Feed] = {}
        self._rereading = asyncio.Semaphore(_REREAD_AT_ONCE)
        self._undealt: set[str] = set()
        metrics.RACES.set_function(self._feeds.__len__)

    def follow(self, race_id: str, follower: Follower) -> Feed:
        if race_id not in self._feeds:
            self._feeds[race_id] = Feed()
            self._undealt.add(race_id)
            self._bus.subscribe(f"race:{race_id}", lambda message: self._hear(race_id, message))
        self._feeds[race_id].followers.append(follower)
        return self._feeds[race_id]

    def unfollow(self, race_id: str, follower: Follower) -> None:
        followers = self._feeds[race_id].followers
        followers.remove(follower)
        if not followers:
            del self._feeds[race_id]
            self._bus.unsubscribe(f"race:{race_id}")

    def has_racers(self) -> bool:
        """Whether a result may depend on this node. Sitting in a room that hasn't begun to count down decides none."""
        return any(
            (race := feed.race)
            and not (race.kind.is_room and race.status is RaceStatus.WAITING)
            and any(seat.node_id == self._heartbeat.node_id for seat in race.seats)
            for feed in self._feeds.values()
        )

    def forget(self) -> None:
        for feed in self._feeds.values():
            feed.race = None

    def announce(self, race: RaceRecord, is_news: bool) -> None:
        """Pass on a committed race. The bus says only that it changed, and so never carries a seed."""
        if is_news:
            self._bus.publish(f"race:{race.id}")
        if feed := self._feeds.get(race.id):
            feed.take_race(race)

    def announce_change(self, race_id: str) -> None:
        """For a race that was changed without being read."""
        self._bus.publish(f"race:{race_id}")
        self.reread(race_id)

    def announce_figures(self, race_id: str, figures: Figures) -> None:
        self._bus.publish(f"race:{race_id}", msgspec.msgpack.encode(figures))
        if feed := self._feeds.get(race_id):
            feed.take_figures(figures)

    def reread(self, race_id: str) -> None:
        if feed := self._feeds.get(race_id):
            feed.is_stale = True
            if not feed.is_rereading:
                feed.is_rereading = True
                self._background.start(self._reread(race_id, feed))

    async def poll(self) -> None:
        """Rereads each race that has changed without this node hearing of it on the bus."""
        await self._poll(list(self._feeds.values()))

    async def poll_for_deals(self) -> None:
        feeds = {race_id: feed for race_id in self._undealt if (feed := self._feeds.get(race_id))}
        self._undealt = {
            race_id for race_id, feed in feeds.items() if not feed.race or feed.race.status.is_before_start
        }
        await self._poll([feed for feed in feeds.values() if feed.race and _is_about_to_be_dealt(feed.race)])

    async def _poll(self, feeds: list[Feed]) -> None:
        # A few at a time, so that neither this node nor Postgres keeps a commit waiting.
        for start in range(0, len(feeds), _POLLED_AT_ONCE):
            await asyncio.sleep(_BETWEEN_POLLS_S if start else 0)
            races = [feed.race for feed in feeds[start : start + _POLLED_AT_ONCE] if feed.race]
            if known := [_as_known(race, self._heartbeat.node_id) for race in races]:
                for (race_id,) in await self._pool.fetch(_STALE, *as_columns(known)):
                    self.reread(race_id)

    def _hear(self, race_id: str, message: bytes) -> None:
        if not (message and self._feeds[race_id].take_figures(_FIGURES.decode(message))):
            self.reread(race_id)

    async def _reread(self, race_id: str, feed: Feed) -> None:
        with logging_failure("reread", race=race_id), suppress(Refusal):
            while feed.is_stale:
                async with self._rereading:
                    feed.is_stale, news_count = False, feed.news_count
                    race = await read_race(self._pool, race_id)
                if feed.news_count == news_count:
                    feed.race = None
                feed.take_race(race)
        feed.is_rereading = False
