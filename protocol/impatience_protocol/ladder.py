"""The documents about accounts, ratings and moderation."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Raw, Struct

from .documents import Player


class Login(Struct, frozen=True):
    name: str
    password: str

    def __repr__(self) -> str:
        return f"Login(name={self.name!r})"


class NewPassword(Struct, frozen=True):
    old_password: str
    new_password: str


class Farewell(Struct, frozen=True):
    password: str = ""


class TokenSummary(Struct, frozen=True):
    id: str
    created_at: datetime


class OwnBot(Struct, frozen=True):
    player: Player
    tokens: list[TokenSummary]


class Me(Struct, frozen=True):
    player: Player
    moderator: bool
    bots: list[OwnBot]
    blocked: list[Player]


class Rating(Struct, frozen=True):
    rating: int
    races: int
    provisional: bool


class Profile(Player, frozen=True, kw_only=True):
    ratings: dict[str, Rating]


class Record(Struct, frozen=True):
    wins: int
    ties: int
    losses: int


class BestTime(Struct, frozen=True):
    time_ms: int
    race: str | None
    """None if it is unlisted."""


class Statistics(Struct, frozen=True):
    rating_history: dict[str, list[int]]
    best_times: dict[str, BestTime]
    record: Record
    head_to_head: Record | None


class RatedEntry(Rating, frozen=True):
    player: Player


class TimedEntry(BestTime, frozen=True):
    player: Player


class Leaderboard(Struct, frozen=True):
    variant: str
    by_rating: list[RatedEntry]
    by_time: list[TimedEntry]


class Report(Struct, frozen=True):
    """Of the player's play in a race, or with no race, of their name."""

    player: str
    race: str | None = None
    note: Annotated[str, Meta(max_length=500)] = ""


class Case(Struct, frozen=True):
    id: str
    kind: str
    player: Player
    race: str | None
    reporter: Player | None
    note: str
    evidence: Raw
    times: int
    opened_at: datetime


class Ruling(Struct, frozen=True):
    act: str
    name: str | None = None


class ModerationEntry(Struct, frozen=True):
    at: datetime
    moderator: Player | None
    act: str
    player: Player | None
    detail: str


class Docket(Struct, frozen=True):
    cases: list[Case]
    log: list[ModerationEntry]
