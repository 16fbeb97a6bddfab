"""Websocket messages. Each is a map whose `t` is the class's name in lower case."""

from enum import IntEnum
from typing import Final, TypeAlias

from msgspec import Struct

from impatience_engine import SeatStatus, View
from impatience_engine.view import Line

from .documents import Race

MAX_FRAME_BYTES: Final = 4096


class CloseCode(IntEnum):
    NORMAL = 1000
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
    pass


class Leave(Message, frozen=True):
    pass


class Move(Message, frozen=True):
    n: int
    m: str


class AskHint(Message, frozen=True, tag="hint"):
    pass


class Stop(Message, frozen=True):
    pass


class Resign(Message, frozen=True):
    pass


FromRacer: TypeAlias = Ready | Leave | Move | AskHint | Stop | Resign | Ping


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
    view: View | None = None


class Error(Message, frozen=True):
    code: str
    message: str
    race: str | None = None
    """The race that is in the way, if one is."""


class SeatError(Message, frozen=True, tag="error"):
    """An error for a seated racer, with what it takes to put the table right."""

    code: str
    message: str
    n: int
    view: View | None
    request: str | None = None
    """The `t` of the message that was refused, if it could be read."""


class Progress(Message, frozen=True):
    seat: int
    foundation: int
    peak: int
    status: SeatStatus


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


class Cancel(Message, frozen=True):
    pass


FromSeeker: TypeAlias = Seek | Cancel | Ping


class Seeking(Message, frozen=True):
    variant: str


class Matched(Message, frozen=True):
    race: str
    tournament: str | None = None
    ready_within_ms: int | None = None


ToSeeker: TypeAlias = Seeking | Matched | Error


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


class Changed(Message, frozen=True):
    """A tournament has reached this version."""

    version: int
