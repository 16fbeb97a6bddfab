"""The documents about accounts, ratings and moderation."""

from datetime import date, datetime
from typing import Annotated

from msgspec import Meta, Raw, Struct

from .documents import Credentials, Player


class Login(Struct, frozen=True):
    name: str
    password: str

    def __repr__(self) -> str:
        return f"Login(name={self.name!r})"


class Entrance(Login, frozen=True):
    join_guest: bool = True
    """Whether the races and tournament entries of the guest who sends this join the account."""


class Recovery(Struct, frozen=True):
    name: str
    recovery_code: str
    password: str
    """The new one."""
    join_guest: bool = True

    def __repr__(self) -> str:
        return f"Recovery(name={self.name!r})"


class NewAccount(Credentials, frozen=True):
    recovery_code: str


class RecoveryCode(Struct, frozen=True):
    recovery_code: str


class OwnPassword(Struct, frozen=True):
    password: str


class NewPassword(Struct, frozen=True):
    old_password: str
    new_password: str


class Deletion(Struct, frozen=True):
    password: str = ""


class TokenSummary(Struct, frozen=True):
    id: str
    created_at: datetime


class OwnBot(Struct, frozen=True):
    player: Player
    tokens: list[TokenSummary]


class OwnMemo(Struct, frozen=True, omit_defaults=True):
    """Something that a player is told about their account, until they say that they have read it."""

    id: str
    kind: str
    """`renamed` (by a moderator, to `name`), `unbanned`, `refunded` (`points` lost to a cheat), `no_recovery_code`,
    `password_reset` (by the operator), or why the cookie's login ended: `password_changed` or `too_many_logins`.
    """
    name: str | None = None
    variant: str | None = None
    points: int | None = None


class SiteNotice(Struct, frozen=True):
    """What the operator says to everyone. Both fields are None while there is nothing."""

    id: str | None = None
    text: str | None = None


class Me(Struct, frozen=True):
    player: Player
    moderator: bool
    bots: list[OwnBot]
    blocked: list[Player]
    has_recovery_code: bool = False
    is_name_imposed: bool = False
    memos: list[OwnMemo] = []


class Preferences(Struct, frozen=True):
    chosen: dict[str, str]
    """The site's settings by name, without those that were never chosen."""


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


class LatestTimes(Struct, frozen=True):
    """A player's last five races against the clock, or as many as they have, oldest first."""

    times_ms: list[int | None]
    """None for one that counts as the slowest."""
    races: list[str]
    average_ms: int | None
    held_ms: dict[str, int] = {}
    """By race, the times that will count once a moderator has approved them."""


class Statistics(Struct, frozen=True):
    rating_history: dict[str, list[int]]
    """By variant, the rating after each rated race and each refund."""
    best_times: dict[str, BestTime]
    record: Record
    head_to_head: Record | None
    held_times: dict[str, int] = {}
    """By variant, a better time that waits for a moderator. Only the player is told."""
    best_averages: dict[str, int] = {}
    """By variant, the best average of five, in ms."""
    latest_times: dict[str, LatestTimes] = {}
    """By variant. Only the player is told."""


class RatedEntry(Rating, frozen=True):
    player: Player
    place: int = 0


class TimedEntry(BestTime, frozen=True):
    player: Player
    place: int = 0


class Places(Struct, frozen=True):
    """A player's place on each board, or None where they aren't on it."""

    by_rating: int | None
    by_time: int | None
    by_average: int | None


class OwnEntries(Struct, frozen=True):
    by_rating: RatedEntry | None
    by_time: TimedEntry | None
    by_average: TimedEntry | None


class Leaderboard(Struct, frozen=True):
    """Each board has its best 100. Equal entries share a place."""

    variant: str
    by_rating: list[RatedEntry]
    by_time: list[TimedEntry]
    by_average: list[TimedEntry] = []
    me: Places | None = None
    """The caller's places. None without a login."""
    mine: OwnEntries | None = None
    """The caller's entries, even those below the best 100."""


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
    """For a flag, `evidence.findings` has the figures."""
    times: int
    opened_at: datetime
    holds_result: bool = False
    """Whether the result stays off the boards, and a win unrated, until the case is dismissed."""
    name: str | None = None
    """The player's name when the case was opened, if they have another now."""
    is_deleted: bool = False
    """Whether the player has deleted themselves."""


class Ruling(Struct, frozen=True):
    act: str
    name: str | None = None
    reason: Annotated[str, Meta(max_length=500)] = ""
    """For a ban. Only moderators read it."""


class ModerationEntry(Struct, frozen=True):
    """Its players have the names that they had just after the act."""

    at: datetime
    moderator: Player | None
    act: str
    player: Player | None
    detail: str
    tournament: str | None = None


class Docket(Struct, frozen=True):
    cases: list[Case]
    log: list[ModerationEntry]
    next: str | None = None
    """Where the log goes on."""
    open_cases: int = 0
    """How many there are, listed or not."""


class ModerationLog(Struct, frozen=True):
    log: list[ModerationEntry]
    next: str | None


class Ban(Struct, frozen=True):
    player: Player
    at: datetime
    moderator: Player | None
    reason: str = ""


class Bans(Struct, frozen=True):
    bans: list[Ban]
    next: str | None


class Dossier(Struct, frozen=True):
    """What a moderator sees of one player."""

    player: Player
    is_banned: bool
    is_deleted: bool
    is_moderator: bool
    refundable_races: int
    """The rated races in which others lost points to the player, and haven't had them back."""
    refundable_points: int
    cases: list[Case]
    log: list[ModerationEntry]
    next: str | None
    ban_case: Case | None = None
    """The case that led to a ban which is in force."""


class DayOfActivity(Struct, frozen=True):
    day: date
    sign_ups: int
    races: int


class Activity(Struct, frozen=True):
    online: int
    days: list[DayOfActivity]
    """In UTC, from today back."""
