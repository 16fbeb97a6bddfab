"""A race's life as a state machine, with no I/O. `store.py` loads one, changes it and saves it."""

import math
from collections.abc import Container, Iterable
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Final

from msgspec import Struct

from impatience_engine import SeatStatus
from impatience_engine.race import IDLE_MS, Standing, ends_at, idle_at, is_unfinished, places
from impatience_engine.variants import VARIANTS
from impatience_protocol.documents import Player, RaceStatus

from ..errors import Code, Refusal
from ..limits import AWAY_SEAT_LIFE, DEAL_WAIT, EMPTY_ROOM_LIFE, OCCUPIED_ROOM_LIFE
from ..outages import Outage, fell_in_a_long_one, put_off
from .seat import SeatRecord

GRACE_MS: Final = 250
"""An ending waits this long for a move that reached another node in time."""

_FIRST_MOVE_WITHIN_MS: Final = 15_000
"""Or a rated race is aborted."""
_GHOSTS_AT_MOST_EVERY: Final = timedelta(milliseconds=100)


class Origin(StrEnum):
    ROOM = "room"
    QUEUE = "queue"
    GHOST = "ghost"
    TOURNAMENT = "tournament"
    DAILY = "daily"


class RaceRecord(Struct, kw_only=True):
    """A row of `races` with its seats, as of `now`. It holds the seed: clients get `public.describe` of it."""

    now: datetime
    id: str
    origin: Origin
    host_id: str | None = None
    variant: str
    seed: str
    custom_seed: bool = False
    deal: str = "any"
    wants_deal: bool = False
    """The seed is a stand-in, until the pool has a deal."""
    grade: str | None = None
    sealed_until: datetime | None = None
    rated: bool = False
    listed: bool = False
    time_limit_s: int
    countdown_s: int = 3
    spectate: str = "sealed"
    delay_s: int = 0
    capacity: int
    status: RaceStatus = RaceStatus.WAITING
    removed: list[str] = []
    version: int = 0
    waits_until: datetime
    started_at: datetime | None = None
    ended_at: datetime | None = None
    tournament_id: str | None = None
    absent: list[str] = []
    """Whose fault it is that the race was aborted."""
    rematch_id: str | None = None
    rematch_by: str | None = None
    outages: list[Outage] = []
    """Since the race was made."""
    seats: list[SeatRecord] = []

    def __repr__(self) -> str:
        return f"RaceRecord({self.id}, {self.status})"

    @property
    def is_seed_public(self) -> bool:
        return self.status.is_final and self.started_at is not None and self.now >= (self.sealed_until or self.now)

    @property
    def is_dealing_overdue(self) -> bool:
        return self.status is RaceStatus.COUNTDOWN and self.now >= self._deals_at

    @property
    def _deals_at(self) -> datetime:
        """The countdown is part of the wait for a proved deal."""
        extra = DEAL_WAIT - timedelta(seconds=self.countdown_s) if self.wants_deal else timedelta()
        return self.waits_until + max(extra, timedelta())

    @property
    def is_open(self) -> bool:
        """Whether spectators see the cards."""
        return self.spectate == "open"

    def seat_of(self, player_id: str) -> SeatRecord | None:
        return next((seat for seat in self.seats if seat.player.id == player_id and not seat.ghost), None)

    def has_room_for(self, player_id: str) -> bool:
        has_room = self.status.is_before_start and len(self.seats) < self.capacity and player_id not in self.removed
        return has_room or (self.seat_of(player_id) is not None and not self.status.is_final)

    def add_seat(self, player: Player) -> SeatRecord:
        self.seats.append(SeatRecord(player=player, score=VARIANTS[self.variant].scoring.start))
        return self.seats[-1]

    def connect(self, player: Player, node_id: str) -> SeatRecord:
        """Take a free seat, or take one's own from any earlier connection."""
        seat = self.seat_of(player.id) or self._admit(player)
        if not self.status.is_final:
            seat.epoch += 1
        if self.status.is_before_start:
            seat.node_id, seat.away_since = node_id, None
        return seat

    def _admit(self, player: Player) -> SeatRecord:
        if self.origin is not Origin.ROOM:
            raise Refusal(Code.NOT_YOUR_RACE, "this race's seats are reserved for the players who were matched")
        if player.id in self.removed or player.level:
            raise Refusal(Code.REMOVED, "the room's maker has removed you")
        if len(self.seats) >= self.capacity and not self.status.is_final:
            raise Refusal(Code.FULL, "every seat in this race is taken")
        self.require_before_start()
        self.waits_until = self.now + OCCUPIED_ROOM_LIFE
        return self.add_seat(player)

    def ready(self, seat: SeatRecord) -> None:
        self.require_before_start()
        seat.status = SeatStatus.READY

    def leave(self, seat: SeatRecord) -> None:
        self.require_before_start()
        if self.origin is not Origin.ROOM:
            self.abort([seat])
            return
        self.seats.remove(seat)
        self.status = RaceStatus.WAITING
        self.waits_until = self.now + (OCCUPIED_ROOM_LIFE if self.seats else EMPTY_ROOM_LIFE)

    def set_aside(self, withdrawn: Container[str]) -> None:
        """Its tournament no longer wants the result. A rated race that has begun goes on, or a loss could be dodged."""
        if self.rated and self.status is RaceStatus.RUNNING:
            for seat in self.seats:
                if seat.player.id in withdrawn and seat.done_ms is None:
                    now_ms = min(int((self.now - self._at(0)).total_seconds() * 1000), self.time_limit_s * 1000)
                    seat.status, seat.done_ms = SeatStatus.RESIGNED, max(now_ms, seat.last_move_ms)
        elif not self.status.is_final:
            self.abort()

    def abort(self, absent: Iterable[SeatRecord] = ()) -> None:
        self.absent = [seat.player.id for seat in absent]
        for seat in self.seats:
            if seat.status is SeatStatus.PLAYING:
                seat.status, seat.done_ms = SeatStatus.UNFINISHED, seat.last_move_ms
        self._end(RaceStatus.ABORTED)

    def require_before_start(self) -> None:
        if self.status is RaceStatus.ABORTED:
            raise Refusal(Code.ABORTED, "this race was called off")
        if not self.status.is_before_start:
            raise Refusal(Code.ALREADY_STARTED, f"this race has already {'ended' if self.ended_at else 'started'}")

    def advance(self) -> None:
        """Do all that is due by `now`."""
        if self.status.is_before_start:
            for seat in self.seats:
                if seat.node_id is None and seat.away_since is None and not (seat.ghost or seat.player.level):
                    seat.away_since = self.now
        if self.status is RaceStatus.WAITING:
            self._advance_waiting()
        if self.is_dealing_overdue and self._is_too_late_to_deal():
            self.abort()
        if self.is_dealing_overdue:
            self.status, self.started_at, self.wants_deal = RaceStatus.RUNNING, self.now, False
            for seat in self.seats:
                seat.status, seat.node_id, seat.away_since = SeatStatus.PLAYING, None, None
        if self.status is RaceStatus.RUNNING:
            self._advance_running()

    def next_deadline(self) -> datetime | None:
        """When `advance` next has something to do, if nobody acts first."""
        if self.status is RaceStatus.RUNNING:
            hauntings = [ms for seat in self.seats if (ms := seat.next_haunting_ms()) is not None]
            soonest = self.now + _GHOSTS_AT_MOST_EVERY
            next_ms = min(
                self._next_event()[0], self.after_uptime(0, _FIRST_MOVE_WITHIN_MS) if self._dodgers() else math.inf
            )
            return min([self._at(next_ms + GRACE_MS), *(max(self._at(ms), soonest) for ms in hauntings)])
        if self.status is RaceStatus.WAITING:
            return min([put_off(self.waits_until, self.outages), *(when for when, _ in self._lapses())])
        return self._deals_at if self.status is RaceStatus.COUNTDOWN else None

    def _is_too_late_to_deal(self) -> bool:
        """After an outage the players may have gone, or a daily seed may be public before the race would end."""
        would_end = self.now + timedelta(seconds=self.time_limit_s)
        if self.origin is Origin.DAILY and self.sealed_until and would_end > self.sealed_until:
            return True
        is_at_stake = self.rated or self.origin in (Origin.TOURNAMENT, Origin.DAILY)
        return is_at_stake and fell_in_a_long_one(self._deals_at, self.outages)

    def _lapses(self) -> list[tuple[datetime, SeatRecord]]:
        seats = self.seats if self.origin is Origin.ROOM else []
        return [
            (put_off(seat.away_since + AWAY_SEAT_LIFE, self.outages, seat.away_since), seat)
            for seat in seats
            if seat.away_since
        ]

    def _advance_waiting(self) -> None:
        for when, seat in self._lapses():
            if when <= self.now:
                self.leave(seat)
        if self.now >= put_off(self.waits_until, self.outages):
            self.abort(seat for seat in self.seats if seat.status is not SeatStatus.READY)
        elif len(self.seats) == self.capacity and all(seat.status is SeatStatus.READY for seat in self.seats):
            self.status, self.waits_until = RaceStatus.COUNTDOWN, self.now + timedelta(seconds=self.countdown_s)

    def _dodgers(self) -> list[SeatRecord]:
        has_resigned = any(seat.status is SeatStatus.RESIGNED for seat in self.seats)
        return [seat for seat in self.seats if seat.n == 0] if self.rated and not has_resigned else []

    def _at(self, ms: float) -> datetime:
        assert self.started_at
        return self.started_at + timedelta(milliseconds=ms)

    def after_uptime(self, since_ms: int, ms: int) -> int:
        """When, on the race's clock, the service has been up for so long since then."""
        if not self.outages:
            return since_ms + ms
        due = put_off(self._at(since_ms + ms), self.outages, self._at(since_ms))
        return round((due - self._at(0)).total_seconds() * 1000)

    def _next_event(self) -> tuple[int, SeatRecord | None]:
        """The time of the next seat to go idle, or with no seat, of the end."""
        events: list[tuple[int, SeatRecord | None]] = [(ends_at(self.seats, self.time_limit_s * 1000), None)]
        idling = [(ms - IDLE_MS, seat) for seat in self.seats if (ms := idle_at(seat, self.seats)) is not None]
        events += [(self.after_uptime(since_ms, IDLE_MS), seat) for since_ms, seat in idling]
        return min(events, key=lambda event: event[0])

    def _advance_running(self) -> None:
        while self.status is RaceStatus.RUNNING:
            ms, idle_seat = self._next_event()
            # Nobody is kept waiting for a ghost.
            is_live = any(seat.done_ms is None and not seat.ghost for seat in self.seats)
            now_ms = (self.now - self._at(0)).total_seconds() * 1000 if is_live else math.inf
            first_move_by_ms = self.after_uptime(0, _FIRST_MOVE_WITHIN_MS)
            if ms > first_move_by_ms and now_ms >= first_move_by_ms + GRACE_MS and self._dodgers():
                self.abort(self._dodgers())
                return
            if any(seat.haunt_until(min(ms, now_ms)) for seat in self.seats):
                continue
            if now_ms < ms + GRACE_MS:
                return
            if idle_seat:
                idle_seat.status, idle_seat.done_ms = SeatStatus.STOPPED, ms
            elif self._ran_out_in_an_outage(ms):
                self.abort()
            else:
                self._finish(ms)

    def _ran_out_in_an_outage(self, end_ms: int) -> bool:
        has_cleared = any(seat.status is SeatStatus.CLEARED for seat in self.seats)
        return (
            end_ms == self.time_limit_s * 1000
            and not has_cleared
            and fell_in_a_long_one(self._at(end_ms), self.outages)
        )

    def _finish(self, end_ms: int) -> None:
        for seat in self.seats:
            if is_unfinished(seat, end_ms):
                seat.status, seat.done_ms = SeatStatus.UNFINISHED, max(end_ms, seat.last_move_ms)
        standings = [Standing(seat.status, seat.peak, seat.time_ms) for seat in self.seats]
        for seat, place in zip(self.seats, places(standings), strict=True):
            seat.place = place
        self._end(RaceStatus.OVER)

    def _end(self, status: RaceStatus) -> None:
        self.status, self.ended_at, self.wants_deal = status, self.now, False
        for seat in self.seats:
            seat.node_id = seat.away_since = None
