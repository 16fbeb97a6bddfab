"""Websocket messages. Each is a map whose `t` is the class's name in lower case."""

from datetime import datetime
from enum import IntEnum
from typing import Any, Final, TypeAlias

from msgspec import Struct

from impatience_engine import SeatStatus, View
from impatience_engine.view import Line

from .documents import Race
from .duels import Duel
from .ladder import OwnMemo
from .people import Challenge
from .tournaments import HeatBoard, OpenMatch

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
    """Answered on any socket by `pong`, which may overtake other answers."""


class Pong(Message, frozen=True):
    pass


class Ready(Message, frozen=True):
    """Before the start. The answer is `state`, or `start`. In a waiting room, it holds until the socket closes."""


class Hold(Message, frozen=True):
    """A waiting room's maker asks for their seat to be kept for longer than others, should they be away."""


class Away(Message, frozen=True):
    """A waiting room's maker is away, and not ready, until they connect again or say that they are ready."""


class Leave(Message, frozen=True):
    """Gives up the seat before the start, and closes the socket with 1000. A matched race is aborted."""


class Move(Message, frozen=True, gc=False):
    """A move in play. `n` counts from 1, and the answer is `ok`."""

    n: int
    m: str
    house_pause_ms: int = 0
    """How long after its last move one of the house's bots makes this one, if it hasn't waited. Ignored from others."""


class AskHint(Message, frozen=True, tag="hint"):
    """Asks for a useful move. Asking again before the next move isn't counted as another hint."""


class Stop(Message, frozen=True):
    """Ends play, keeping the peak. The answer is `done`."""


class Resign(Message, frozen=True):
    """Gives the race up. The answer is `done`."""


FromRacer: TypeAlias = Ready | Hold | Away | Leave | Move | AskHint | Stop | Resign | Ping
"""What a racer sends on `/ws/race/{race}`."""


class State(Message, frozen=True):
    """Comes first, and after each change in the waiting room."""

    race: Race
    seat: int
    n: int
    """How many of the seat's moves are stored."""
    view: View | None
    clock_ms: int
    """The race's clock, which is negative in the countdown."""
    line: Line | None = None
    idle_at_ms: int | None = None
    """When the seat stops unless it moves, on the race's clock."""


class Start(Message, frozen=True):
    """The deal."""

    race: Race
    view: View


class Ok(Message, frozen=True, gc=False):
    """The move is stored, at `ms` on the seat's clock, which has the lag credit `credit_ms` taken off."""

    n: int
    ms: int
    up: list[str]
    """The cards that it turned up, in order. `undo`, `restart` and `auto` give a `view` instead."""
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
    topic: str | None = None
    """The topic that can't be followed, if that is what was refused."""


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
    """A seat's latest figures. Quick changes may come as one, up to 0.6 s late."""

    seat: int
    foundation: int
    peak: int
    status: SeatStatus
    percent: int
    credit_ms: int
    done_ms: int | None = None


class Hint(Message, frozen=True):
    """A useful move, or None."""

    m: str | None


class Done(Message, frozen=True):
    """The racer's own seat has stopped or resigned, on request or by idleness."""

    status: SeatStatus


class End(Message, frozen=True):
    """The race is over or aborted. It follows the last `ok`. A later connection finds the result in `state`."""

    race: Race


class Rematch(Message, frozen=True):
    """After the end: that player has made a room for a rematch."""

    race: str
    by: str


ToRacer: TypeAlias = State | Start | Ok | SeatError | Progress | Hint | Done | End | Rematch


class Seek(Message, frozen=True):
    """Joins the queue, in place of this socket's earlier seek. The answer is `seeking` or `matched`."""

    variant: str
    rated: bool = False
    mixed: bool = False
    """A rated and an unrated seek may meet, unrated, if both say so."""


class Cancel(Message, frozen=True):
    """Leaves the queue, as does closing the socket."""


class Dismiss(Message, frozen=True):
    """The player has read the messages of their inbox that have these ids."""

    ids: list[str]


class Visibility(Message, frozen=True):
    """Says whether the page is out of sight. Until it does, what comes on this socket isn't also pushed."""

    hidden: bool


class Follow(Message, frozen=True):
    """Asks for a topic's document and its changes, as updates. Asking again starts anew."""

    topic: str


class Unfollow(Message, frozen=True):
    topic: str


FromFollower: TypeAlias = Follow | Unfollow | Ping
"""What anyone sends on `/ws/topics`."""
FromSeeker: TypeAlias = Seek | Cancel | Dismiss | Visibility | Follow | Unfollow | Ping
"""What a player sends on `/ws/lobby`."""


class Seeking(Message, frozen=True):
    variant: str


class Matched(Message, frozen=True):
    """A seat is reserved, and the player's seeks have ended. Connect and be ready within 30 s, or a tournament's
    `ready_within_ms`. It is repeated on each new connection while the race needs them.
    """

    race: str
    tournament: str | None = None
    ready_within_ms: int | None = None


class ChallengeNews(Message, frozen=True, tag="challenge_news"):
    """A challenge from or to the player was made, or has changed."""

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
    """None after a race that was simply played. Otherwise `absent`, `missed_round`, `round_replayed`, `rival_absent`,
    `rival_withdrew`, `dropped` (the rival sat out), `void`, `awarded`, `awarded_to_rival`, `replayed`, `unpaired` or
    `reseeded` (an earlier result was corrected), `place_changed`, `reopened` (a finished event is running again),
    `removed`, `not_checked_in`, `paused`, `cancelled`, or before the start `rescheduled`, `edited`, `check_in` (it has
    opened) or `moved` (another player has claimed the entry by its personal code). In a league also `won`, `lost` or
    `tied` (the `race`), `missed_window`, and `spoiled` (a deal is replaced after a fault).
    """
    rival: str | None = None
    next: str
    """`race` (of the same match), `match`, `losers_bracket`, `second_final`, `round`, `pairing`, `sitting_out`,
    `awaiting_end`, `out`, `qualified` (for the cut's bracket), `over` or `start`.
    """
    stage: str | None = None
    round: int | None = None
    break_s: int | None = None
    place: int | None = None
    paused: bool = False
    """Nobody is called until the organiser resumes the event. Another briefing comes then."""
    starts_at: datetime | None = None
    must_check_in: bool = False


class DuelsEnded(Message, frozen=True, tag="duels_ended"):
    """A run of the player's has been answered or has expired."""

    count: int
    """How many such runs they have yet to be shown."""
    id: str
    duel: Duel


class RaceEnded(Message, frozen=True, tag="race_ended"):
    """A race that went on after the player was done has ended. It isn't sent to bots, or in a tournament."""

    id: str
    race: Race


class MatchNews(Message, frozen=True, tag="match_news"):
    """The player has a league's match to play."""

    id: str
    reason: str
    """`opened`, `nearly_due`, `extended`, or `new_deal` after a fault or a tie."""
    match: OpenMatch


class Dismissed(Message, frozen=True):
    """The messages of the inbox that have these ids were read, here or elsewhere, or have expired."""

    ids: list[str]


class Update(Message, frozen=True):
    """What turns the last document of a topic into the next."""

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
    topic: str | None = None
    """As it was named in `follow`."""


ToFollower: TypeAlias = Update | Error
"""What `/ws/topics` sends. `/ws/tournament/{tournament}/updates` sends the same, for that one tournament."""
ToSeeker: TypeAlias = (
    Seeking
    | Matched
    | DuelsEnded
    | RaceEnded
    | MatchNews
    | ChallengeNews
    | Announced
    | Memo
    | Briefing
    | Dismissed
    | Update
    | Notice
    | Error
)
"""What a player receives on `/ws/lobby`. Each connection begins with what is in their inbox."""


class WatchState(Message, frozen=True, tag="state"):
    """Comes first."""

    race: Race
    views: list[View] | None
    """Each seat's table, without the moves that a delay still holds. None unless the cards are shown."""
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
    """Each stored move after `views`, once and in order, and `delay_s` late. The end releases them all."""

    seat: int
    n: int
    m: str
    ms: int
    up: list[str]
    view: View | None = None


class Watching(Message, frozen=True):
    """The spectators on all nodes, up to 4 s late."""

    count: int


ToWatcher: TypeAlias = WatchState | Room | WatchStart | SeatMove | Watching | Progress | End | Error
"""What a spectator receives on `/ws/watch/{race}`. Add `?key=KEY` to see a commentated race's cards."""


class Leaders(Message, frozen=True):
    """The board of a round that all run at once, with only its first five rows, or None between rounds."""

    board: HeatBoard | None


ToRunner: TypeAlias = Leaders | Error
"""What `/ws/tournament/{tournament}/leaders` sends, about once a second."""
