"""The bodies of HTTP requests and answers, some of which also travel inside messages."""

from datetime import date, datetime
from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Raw, Struct

from impatience_engine.race import MAX_SEATS, MAX_TIME_LIMIT_S, SeatStatus


class RaceStatus(StrEnum):
    WAITING = "waiting"
    COUNTDOWN = "countdown"
    RUNNING = "running"
    OVER = "over"
    ABORTED = "aborted"

    @property
    def is_before_start(self) -> bool:
        return self is RaceStatus.WAITING or self is RaceStatus.COUNTDOWN

    @property
    def is_final(self) -> bool:
        return self is RaceStatus.OVER or self is RaceStatus.ABORTED


class Player(Struct, frozen=True, omit_defaults=True):
    id: str
    name: str
    bot: bool
    level: str | None = None
    """Set for the house's bots."""
    account: bool = False


class Credentials(Struct, frozen=True):
    id: str
    name: str
    token: str

    def __repr__(self) -> str:
        return f"Credentials(id={self.id!r}, name={self.name!r})"


class Seat(Struct, frozen=True, kw_only=True):
    """A seat as everyone may see it. The figures from `place` on are None until the race is over."""

    player: Player
    status: SeatStatus
    foundation: int
    peak: int
    away: bool = False
    ghost: bool = False
    place: int | None = None
    time_ms: int | None = None
    moves: int | None = None
    score: int | None = None
    hints: int | None = None
    undos: int | None = None
    rating: int | None = None
    rating_change: int | None = None


class Race(Struct, frozen=True, kw_only=True):
    """A race as everyone may see it."""

    id: str
    variant: str
    status: RaceStatus
    rated: bool
    custom_seed: bool
    time_limit_s: int
    spectate: str
    delay_s: int
    commitment: str | None
    seed: str | None
    winnable: bool | None
    grade: str | None
    seats: list[Seat]
    capacity: int
    countdown_s: int
    origin: str
    tournament: str | None
    absent: list[str]
    host: str | None
    started_at: str | None
    """RFC 3339. A datetime would travel in msgpack as an extension type."""


class Showcase(Struct, frozen=True):
    live: list[Race]
    recent: list[Race]


class History(Struct, frozen=True):
    races: list[Race]
    next: str | None
    """The `before` of the next page, if there is one."""


class NewGhostRace(Struct, frozen=True):
    seat: Annotated[int, Meta(ge=0, lt=MAX_SEATS)] | None = None


class NewGuest(Struct, frozen=True):
    name: str | None = None
    bot: bool = False


class NewName(Struct, frozen=True):
    name: str


class NewRace(Struct, frozen=True):
    variant: str
    seats: Annotated[int, Meta(ge=1, le=MAX_SEATS)] = 2
    time_limit_s: Annotated[int, Meta(ge=1, le=MAX_TIME_LIMIT_S)] | None = None
    countdown_s: Annotated[int, Meta(ge=0, le=30)] = 3
    seed: Raw = Raw(b"null")
    """Left as JSON, so that a number keeps its digits."""
    spectate: str = "sealed"
    delay_s: Annotated[int, Meta(ge=0, le=MAX_TIME_LIMIT_S)] = 0
    deal: str = "winnable"
    bots: Annotated[list[str], Meta(max_length=MAX_SEATS)] = []


class NewBot(Struct, frozen=True):
    level: str = "medium"


class DailyEntry(Struct, frozen=True):
    place: int
    player: Player
    race: str
    peak: int
    time_ms: int


class Daily(Struct, frozen=True, kw_only=True):
    day: date
    variant: str
    ends_at: datetime
    seed: str | None
    winnable: bool | None
    attempt: str | None
    """The reader's race."""
    ranked: int
    board: list[DailyEntry]


class RaceAnalysis(Struct, frozen=True):
    status: str
    seats: Raw


class Problem(Struct, frozen=True):
    error: str
    message: str
