"""The documents about finding rivals: the lobby, follows and challenges."""

from datetime import date
from enum import StrEnum

from msgspec import Struct, field

from .documents import Player


class Lobby(Struct, frozen=True):
    online: int
    waiting: dict[str, int]
    """By variant, the players in the queue."""
    duels: dict[str, int]
    """By variant, the runs that wait for an answer."""


class OpenSeek(Struct, frozen=True):
    id: str
    player: Player
    variant: str
    rating: int | None
    """None if the seek is unrated."""
    mixed: bool


class OpenSeeks(Struct, frozen=True):
    online: int
    seeks: list[OpenSeek]


class SeekAnswer(Struct, frozen=True):
    rated: bool = False


class Followed(Struct, frozen=True):
    player: Player
    online: bool
    racing: str | None
    """The variant that they are playing now, unless it is in a duel's or a league's secret run."""
    race: str | None
    """That race, if it is listed."""


class Follows(Struct, frozen=True):
    follows: list[Followed]


class Today(Struct, frozen=True):
    day: date
    """In UTC."""


class Stamp(Struct, frozen=True):
    value: str
    """It means nothing, except that it changes when what it stands for does."""


class NewChallenge(Struct, frozen=True):
    player: str
    variant: str
    rated: bool = False
    rematch_of: str | None = None
    """A finished race between the two."""


class ChallengeStatus(StrEnum):
    OPEN = "open"
    ACCEPTED = "accepted"
    DECLINED = "declined"
    WITHDRAWN = "withdrawn"
    EXPIRED = "expired"


class Challenge(Struct, frozen=True, kw_only=True):
    id: str
    sender: Player = field(name="from")
    recipient: Player = field(name="to")
    variant: str
    rated: bool
    rematch_of: str | None
    status: ChallengeStatus
    ends_at: str
    """RFC 3339: when it ended, or while it is open, when it expires."""
    race: str | None
    """Set once it is accepted."""
    away: list[str]
    """While it is open, the ids of those of the two who aren't online."""


class Challenges(Struct, frozen=True):
    challenges: list[Challenge]
