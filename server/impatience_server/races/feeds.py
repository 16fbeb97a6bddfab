"""The latest known state of each race that someone on this node follows.

Followers are not handed events. They are told to look, and say whatever their client hasn't heard: so news that
comes twice, late or out of order does no harm.
"""

import asyncio
from contextlib import suppress
from typing import Final, Protocol

import msgspec
from msgspec import Struct

from impatience_engine import SeatStatus

from .. import metrics
from ..background import Background, logging_failure
from ..bus import Bus
from ..database import Pool, as_columns
from ..errors import Refusal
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


_FIGURES: Final = msgspec.msgpack.Decoder(Figures)

_POLLED_AT_ONCE: Final = 200
_BETWEEN_POLLS_S: Final = 0.05
_STALE: Final = """
SELECT known.id
FROM unnest($1::text::text[], $2::text::int[], $3::text::int[], $4::text::int[]) AS known (id, version, digest, moves)
WHERE known.version < (SELECT version FROM races WHERE id = known.id)
   OR known.digest <> (SELECT sum(foundation + 1000 * peak + 1000000 * (done_ms IS NOT NULL)::int)
                       FROM seats WHERE race_id = known.id)
   OR (known.moves IS NOT NULL AND known.moves < (SELECT sum(n) FROM seats WHERE race_id = known.id))
"""


def _digest(race: RaceRecord) -> int:
    """What `_STALE` compares: moves change a race without changing its version."""
    playing = (SeatStatus.WAITING, SeatStatus.READY, SeatStatus.PLAYING)
    return sum(seat.foundation + 1000 * seat.peak + 1_000_000 * (seat.status not in playing) for seat in race.seats)


def _moves_if_open(race: RaceRecord) -> int | None:
    """Only an open race's every move is news."""
    return sum(seat.n for seat in race.seats) if race.is_open else None


class Feed:
    __slots__ = ("followers", "is_rereading", "is_stale", "race")

    def __init__(self) -> None:
        self.race: RaceRecord | None = None
        self.followers: list[Follower] = []
        self.is_stale = False
        self.is_rereading = False

    def take_race(self, race: RaceRecord) -> None:
        known = self.race
        if known is None or race.version >= known.version:
            self.race = race
            for seat in known.seats if known else ():
                self._merge(Figures(seat.id, seat.n, seat.foundation, seat.peak, seat.status, seat.done_ms))
            self._tell_followers()

    def take_figures(self, figures: Figures) -> bool:
        """False if this node doesn't yet know that the race has started."""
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

    def _tell_followers(self) -> None:
        if self.race:
            for follower in self.followers:
                follower.catch_up(self.race)


class Feeds:
    def __init__(self, pool: Pool, bus: Bus, background: Background) -> None:
        self._pool = pool
        self._bus = bus
        self._background = background
        self._feeds: dict[str, Feed] = {}
        metrics.RACES.set_function(self._feeds.__len__)

    def follow(self, race_id: str, follower: Follower) -> Feed:
        if race_id not in self._feeds:
            self._feeds[race_id] = Feed()
            self._bus.subscribe(f"race:{race_id}", lambda message: self._hear(race_id, message))
        self._feeds[race_id].followers.append(follower)
        return self._feeds[race_id]

    def unfollow(self, race_id: str, follower: Follower) -> None:
        followers = self._feeds[race_id].followers
        followers.remove(follower)
        if not followers:
            del self._feeds[race_id]
            self._bus.unsubscribe(f"race:{race_id}")

    def announce(self, race: RaceRecord, is_news: bool) -> None:
        """Pass on a committed race. The bus says only that it changed, and so never carries a seed."""
        if is_news:
            self._bus.publish(f"race:{race.id}")
        if feed := self._feeds.get(race.id):
            feed.take_race(race)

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
        """Find what the bus has lost."""
        feeds = list(self._feeds.values())
        # A few at a time, so that neither this node nor Postgres keeps a commit waiting.
        for start in range(0, len(feeds), _POLLED_AT_ONCE):
            await asyncio.sleep(_BETWEEN_POLLS_S if start else 0)
            races = [feed.race for feed in feeds[start : start + _POLLED_AT_ONCE] if feed.race]
            if known := [(race.id, race.version, _digest(race), _moves_if_open(race)) for race in races]:
                for (race_id,) in await self._pool.fetch(_STALE, *as_columns(known)):
                    self.reread(race_id)

    def _hear(self, race_id: str, message: bytes) -> None:
        if not (message and self._feeds[race_id].take_figures(_FIGURES.decode(message))):
            self.reread(race_id)

    async def _reread(self, race_id: str, feed: Feed) -> None:
        with logging_failure("reread", race=race_id), suppress(Refusal):
            while feed.is_stale:
                feed.is_stale = False
                feed.take_race(await read_race(self._pool, race_id))
        feed.is_rereading = False
