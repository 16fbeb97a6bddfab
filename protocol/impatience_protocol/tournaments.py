"""The documents about tournaments."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from msgspec import Meta, Struct

from impatience_engine.race import MAX_TIME_LIMIT_S

from .documents import Player


class TournamentStatus(StrEnum):
    OPEN = "open"
    RUNNING = "running"
    OVER = "over"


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
    deal: str = "winnable"
    spectate: str = "sealed"
    delay_s: Annotated[int, Meta(ge=0, le=MAX_TIME_LIMIT_S)] = 0


class Summary(Terms, frozen=True, kw_only=True):
    id: str
    status: TournamentStatus
    organiser: str
    paused: bool
    cancelled: bool
    started_at: datetime | None
    entrant_count: int


class Entrant(Struct, frozen=True):
    player: str
    checked_in: bool
    withdrawn: bool
    paused: bool


class Standing(Struct, frozen=True):
    player: str
    place: int
    points: float = 0
    tie_break: float = 0
    wins: int = 0
    ties: int = 0
    losses: int = 0
    on_streak: bool = False
    is_out: bool = False


class Match(Struct, frozen=True, kw_only=True):
    id: str
    section: str
    round: int
    players: list[str | None]
    status: str
    winner: str | None
    outcome: str | None
    wins: list[int]
    races: list[str]
    live_race: str | None
    winner_to: str | None


class LogEntry(Struct, frozen=True, omit_defaults=True):
    at: datetime
    act: str
    player: str | None = None
    match: str | None = None
    count: int | None = None


class Tournament(Summary, frozen=True, kw_only=True):
    version: int
    planned_rounds: int | None
    check_in_from: datetime | None
    players: dict[str, Player]
    entrants: list[Entrant]
    standings: list[Standing]
    matches: list[Match]
    log: list[LogEntry]


class Tournaments(Struct, frozen=True):
    mine: list[Summary]
    open: list[Summary]
    running: list[Summary]
    over: list[Summary]


class Seeds(Struct, frozen=True):
    players: list[str]


class Award(Struct, frozen=True):
    winner: str


class Pause(Struct, frozen=True):
    paused: bool = True
