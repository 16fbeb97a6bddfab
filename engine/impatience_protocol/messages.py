"""Websocket messages. Each is a map whose `t` is the class's name in lower case."""

from datetime import datetime
from enum import IntEnum
from typing import Any, Final, TypeAlias

from msgspec import Struct, field

from impatience_engine import SeatStatus, View
from impatience_engine.view import Line

from .documents import Player, Race
from .ladder import OwnMemo
from .people import Challenge
from .tournaments import HeatBoard

MAX_FRAME_BYTES: Final = 4096


class CloseCode(IntEnum):
    NORMAL = 1000
    NOT_UTF8 = 1007
    TOO_BIG = 1009
    SERVER_FAULT = 1011
    RECONNECT = 1012
    UNAUTHORIZED = 4401
    FORBIDDEN = 4403
    NOT_FOUND = 4404
    FULL = 4409
    REPLACED = 4410
    TOO_FAST = 4429


class Message(Struct, frozen=True, tag_field="t", tag=str.lower, omit_defaults=True):
    pass


class Ping(Message, frozen=True):
    """For browsers, whose scripts can't send or see the websocket's own."""


class Pong(Message, frozen=True):
    pass


class Ready(Message, frozen=True):
    while_connected: bool = False
    """If so, a seat in a waiting room stops being ready when this connection closes."""


class Hold(Message, frozen=True):
    """A waiting room's maker asks for their seat to be kept for longer than others, should they be away."""


class Away(Message, frozen=True):
    """A waiting room's maker is away, and not ready, until they connect again or say that they are ready."""


class Leave(Message, frozen=True):
    pass


class Move(Message, frozen=True, gc=False):
    n: int
    m: str
    house_pause_ms: int = 0
    """How long after its last move one of the house's bots makes this one, if it hasn't waited. Ignored from others."""


class AskHint(Message, frozen=True, tag="hint"):
    once: bool = False
    """If so, it isn't counted when the seat has had a hint since its last move."""


class Stop(Message, frozen=True):
    pass


class Resign(Message, frozen=True):
    pass


FromRacer: TypeAlias = Ready | Hold | Away | Leave | Move | AskHint | Stop | Resign | Ping


class State(Message, frozen=True):
    race: Race
    seat: int
    n: int
    view: View | None
    clock_ms: int
    line: Line | None = None
    idle_at_ms: int | None = None


class Start(Message, frozen=True):
    race: Race
    view: View


class Ok(Message, frozen=True, gc=False):
    n: int
    ms: int
    up: list[str]
    credit_ms: int
    view: View | None = None


class Error(Message, frozen=True):
    code: str
    message: str
    race: str | None = None
    """The race that is in the way, if one is."""
    limit: int | None = None
    retry_after_s: int | None = None
    reason: str | None = None
    """Why the login has ended, if it has."""


class SeatError(Message, frozen=True, tag="error"):
    """An error for a seated racer, with what it takes to put the table right."""

    code: str
    message: str
    n: int
    view: View | None
    request: str | None = None
    """The `t` of the message that was refused, if it could be read."""
    limit: int | None = None
    retry_after_s: int | None = None


class Progress(Message, frozen=True):
    seat: int
    foundation: int
    peak: int
    status: SeatStatus
    percent: int
    credit_ms: int
    done_ms: int | None = None


class Hint(Message, frozen=True):
    m: str | None


class Done(Message, frozen=True):
    """The racer's own seat has stopped or resigned, on request or by idleness."""

    status: SeatStatus


class End(Message, frozen=True):
    race: Race


class Rematch(Message, frozen=True):
    race: str
    by: str


ToRacer: TypeAlias = State | Start | Ok | SeatError | Progress | Hint | Done | End | Rematch


class Seek(Message, frozen=True):
    variant: str
    rated: bool = False
    mixed: bool = False
    """A rated and an unrated seek may meet, unrated, if both say so."""


class Cancel(Message, frozen=True):
    pass


class Listen(Message, frozen=True):
    """Asks for the news of the player's tournaments, challenges and account, and for the operator's notice."""


FromSeeker: TypeAlias = Seek | Cancel | Ping | Listen


class Seeking(Message, frozen=True):
    variant: str


class Matched(Message, frozen=True):
    race: str
    tournament: str | None = None
    ready_within_ms: int | None = None


class Challenged(Message, frozen=True, tag="challenge"):
    id: str
    sender: Player = field(name="from")
    variant: str
    rated: bool


class ChallengeNews(Message, frozen=True, tag="challenge_news"):
    """A challenge from or to the player has changed."""

    challenge: Challenge


class Announced(Message, frozen=True):
    id: str
    tournament: str
    name: str
    at: datetime
    text: str


class Notice(Message, frozen=True):
    """What the operator says to everyone. One with no text takes the last one down."""

    id: str | None = None
    text: str | None = None


class Memo(Message, frozen=True):
    memo: OwnMemo


class Briefing(Message, frozen=True, kw_only=True):
    """What has just happened to the player in a tournament, and what follows for them."""

    id: int
    tournament: str
    name: str
    race: str | None = None
    reason: str | None = None
    """None after a race that was simply played."""
    rival: str | None = None
    next: str
    stage: str | None = None
    round: int | None = None
    break_s: int | None = None
    place: int | None = None


class DuelsEnded(Message, frozen=True, tag="duels_ended"):
    """So many of the player's runs have been answered or have expired, and they have yet to be shown that."""

    count: int


ToSeeker: TypeAlias = (
    Seeking | Matched | DuelsEnded | Challenged | ChallengeNews | Announced | Notice | Memo | Briefing | Error
)


class WatchState(Message, frozen=True, tag="state"):
    race: Race
    views: list[View] | None
    n: list[int] | None
    """How many moves each view is after."""
    clock_ms: int
    watching: int


class Room(Message, frozen=True):
    """For spectators: the waiting room has changed."""

    race: Race
    clock_ms: int


class WatchStart(Message, frozen=True, tag="start"):
    race: Race
    views: list[View] | None


class SeatMove(Message, frozen=True, tag="move"):
    seat: int
    n: int
    m: str
    ms: int
    up: list[str]
    view: View | None = None


class Watching(Message, frozen=True):
    count: int


ToWatcher: TypeAlias = WatchState | Room | WatchStart | SeatMove | Watching | Progress | End | Error


class Changed(Message, frozen=True):
    """A tournament has reached this version."""

    version: int


ToFollower: TypeAlias = Changed | Error


class Update(Message, frozen=True):
    """What turns the last document of a tournament into the next."""

    fields: dict[str, Any] = {}
    """New values."""
    merged: dict[str, dict[str, Any]] = {}
    """New items of fields that are maps."""
    spliced: dict[str, list[Any]] = {}
    """Fields that are lists, as rows and as runs of old rows: `[start, count, what to add to each one's place]`."""
    anew: bool = False
    """Start from an empty document."""
    more: bool = False
    """The document isn't whole until the next update."""


ToPage: TypeAlias = Update | Error


class Leaders(Message, frozen=True):
    """A heat's board with only its first rows, or none between rounds."""

    board: HeatBoard | None


ToRunner: TypeAlias = Leaders | Error
