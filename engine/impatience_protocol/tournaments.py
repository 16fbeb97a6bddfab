"""The documents about tournaments."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Final, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from impatience_engine.race import MAX_TIME_LIMIT_S, SeatStatus
from impatience_engine.tournaments import Standing, Traits

from .documents import DEFAULT_DEAL, Player

MAX_WINDOW_S: Final = 31 * 24 * 3600


class TournamentStatus(StrEnum):
    OPEN = "open"
    RUNNING = "running"
    OVER = "over"


class Cut(Struct, frozen=True):
    """The bracket that the best go into at the end."""

    format: str
    top: Annotated[int, Meta(ge=2, le=1024)]
    best_of: Literal[1, 3, 5, 7] | None = None


class Terms(Struct, frozen=True, kw_only=True):
    """What an organiser asks for. In answers and in storage, the defaults are filled in."""

    name: str
    format: str
    variant: str
    best_of: Literal[1, 3, 5, 7] = 1
    time_limit_s: Annotated[int, Meta(ge=1, le=MAX_TIME_LIMIT_S)] | None = None
    countdown_s: Annotated[int, Meta(ge=0, le=30)] | None = None
    no_show_s: Annotated[int, Meta(ge=1, le=3600)] = 60
    rounds: Annotated[int, Meta(ge=1, le=1023)] | None = None
    duration_s: Annotated[int, Meta(ge=1, le=24 * 3600)] | None = None
    third_place: bool = False
    max_entrants: Annotated[int, Meta(ge=2, le=1024)] | None = None
    rated: bool = False
    private: bool = False
    check_in: bool = False
    starts_at: Annotated[datetime, Meta(tz=True)] | None = None
    seeding: str = "random"
    deal: str = DEFAULT_DEAL
    spectate: str = "sealed"
    delay_s: Annotated[int, Meta(ge=0, le=MAX_TIME_LIMIT_S)] = 0
    description: Annotated[str, Meta(max_length=4000)] = ""
    break_s: Annotated[int, Meta(ge=0, le=24 * 3600)] = 0
    then: Cut | None = None
    repeat: str | None = None
    time_zone: str = "UTC"
    window_s: Annotated[int, Meta(ge=1, le=MAX_WINDOW_S)] | None = None
    """Makes it a league: each match stays open this long, and each of its players races it alone."""


class Summary(Terms, frozen=True, kw_only=True):
    """A tournament in a list, with only 200 characters of its description. A cancelled one is `over`."""

    id: str
    status: TournamentStatus
    organiser: str
    paused: bool
    cancelled: bool
    started_at: datetime | None
    entrant_count: int
    traits: Traits
    organisers: list[str]
    """The maker, and then the co-organisers."""
    head_organiser: str
    """The one who chooses the co-organisers. That is the maker, and in a series the maker of its first event."""
    needs_code: bool
    series: str | None
    previous: str | None
    """For the bracket of a cut, the event's first stage."""
    next: str | None
    """The bracket of its cut, once there is one."""


class Announcement(Struct, frozen=True):
    at: datetime
    text: str


class Break(Struct, frozen=True):
    until: datetime
    matches: list[str]


class Entrant(Struct, frozen=True):
    player: str
    checked_in: bool
    withdrawn: bool
    paused: bool
    removed: bool = False
    """By the organiser, or because their account was banned or deleted. They are also withdrawn."""
    rests_until: datetime | None = None
    """After dropping a pairing, they aren't paired before this."""


class Run(Struct, frozen=True):
    """One player's race in a heat. Its place and points come when the whole round is over."""

    status: SeatStatus
    peak: int
    time_ms: int
    place: int | None
    points: int


class HeatRow(Struct, frozen=True):
    player: str
    name: str
    place: int
    status: SeatStatus
    peak: int
    percent: int
    time_ms: int | None
    """Of a cleared table."""


class HeatBoard(Struct, frozen=True):
    """A heat as it stands."""

    round: int
    is_dealt: bool
    field: int
    ready: int
    done: int
    first_done_ms: int | None
    peaks: list[int]
    """How many have each peak, from 0 up, not counting those who resigned."""
    rows: list[HeatRow]
    """The first 32."""


class Match(Struct, frozen=True, kw_only=True):
    id: str
    section: str
    """`main`, `losers`, `final` or `third`."""
    round: int
    players: list[str | None]
    status: str
    winner: str | None
    outcome: str | None
    """`played`, `tie`, `bye`, `forfeit`, `no_show`, `awarded` or `seed`."""
    wins: list[int]
    races: list[str]
    live_race: str | None
    winner_to: str | None
    run: Run | None = None
    due_at: datetime | None = None
    """In a league, when its window closes. An outage or a pause puts that off."""
    played: list[str] = []
    """In a league, those who have played their side."""


class OpenMatch(Struct, frozen=True, kw_only=True):
    """A league's match, as one of its players sees it."""

    tournament: str
    name: str
    variant: str
    paused: bool
    match: str
    rival: Player
    due_at: datetime
    best_of: int
    deal: int | None
    """The number of the deal that they are to race next, from 1. None once they have played their side."""
    race: str | None
    """Their race on that deal, if they have asked for it."""


class OpenMatches(Struct, frozen=True):
    matches: list[OpenMatch]


class LogEntry(Struct, frozen=True, omit_defaults=True):
    at: datetime
    act: str
    player: str | None = None
    match: str | None = None
    count: int | None = None
    players: list[str | None] | None = None
    """Who was in the match at the time."""


class Tournament(Summary, frozen=True, kw_only=True):
    version: int
    """Grows with each public change, but can go down if the database is restored."""
    planned_rounds: int | None
    check_in_from: datetime | None
    players: dict[str, Player]
    entrants: list[Entrant]
    """In seed order."""
    removed: list[str]
    """Everyone who can't enter again, including those who were removed before the start."""
    standings: list[Standing]
    """The best first. The absent and the removed come last."""
    matches: list[Match]
    log: list[LogEntry]
    board: HeatBoard | None = None
    featured: str | None = None
    """The match that the organiser has picked for the overlay."""
    announcements: list[Announcement]
    breaks: list[Break]
    booked: list[str] = []
    """The players of the matches that are due, and wait because one of them is in another race."""
    webhook_url: str | UnsetType = UNSET
    """Only if there is one, and an organiser is getting, making or editing the tournament."""


class Tournaments(Struct, frozen=True):
    mine: list[Summary]
    open: list[Summary]
    running: list[Summary]
    over: list[Summary]


class Seeds(Struct, frozen=True):
    players: list[str]


class Award(Struct, frozen=True):
    winner: str


class Extension(Struct, frozen=True):
    due_at: Annotated[datetime, Meta(tz=True)]


class Pause(Struct, frozen=True):
    paused: bool = True
