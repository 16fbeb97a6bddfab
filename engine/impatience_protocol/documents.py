"""The bodies of HTTP requests and answers, some of which also travel inside messages."""

from datetime import date, datetime
from enum import StrEnum
from typing import Annotated, Final

from msgspec import Meta, Raw, Struct

from impatience_engine.race import MAX_SEATS, MAX_TIME_LIMIT_S, SeatStatus
from impatience_engine.replay import ReplaySeat

DEFAULT_DEAL: Final = "fair"
"""The kind of deal wherever none is chosen."""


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


class InvitationStatus(StrEnum):
    ASKED = "asked"
    AWAY = "away"
    DECLINED = "declined"


class Player(Struct, frozen=True, omit_defaults=True):
    id: str
    name: str
    bot: bool
    level: str | None = None
    """Set for the house's bots, whose names are always in English."""
    account: bool = False
    """Tells an account from a guest of the same name."""
    is_deleted: bool = False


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
    percent: int = 0
    """How near the table is to a certain win: 100 exactly when `auto` is legal or it is cleared. It decides nothing."""
    credit_ms: int = 0
    """The lag credit, which the seat's times already have taken off."""
    done_ms: int | None = None
    """When its play ended."""
    away: bool = False
    """Its player has no connection, before the start."""
    ghost: bool = False
    place: int | None = None
    time_ms: int | None = None
    moves: int | None = None
    score: int | None = None
    hints: int | None = None
    undos: int | None = None
    rating: int | None = None
    rating_change: int | None = None


class HeatFacts(Struct, frozen=True):
    """Of a race that is one of many on the same deal, in a round of a tournament."""

    round: int
    rounds: int
    field: int
    is_sealed: bool = False
    """From the countdown until the whole round is over."""
    first_done_ms: int | None = None
    """When the first in the round was done. Idleness counts from then."""
    place: int | None = None
    """In the round, once it is over. A round that was cancelled or is played again gives none."""
    points: int = 0


class MatchFacts(Struct, frozen=True):
    """A race's place in its tournament."""

    match: str
    stage: str | None
    """`round`, `quarter_finals`, `semi_finals`, `final`, `third_place`, `winners`, `losers`, `grand_final` or
    `second_final`. None where there are no rounds.
    """
    round: int
    best_of: int
    wins: list[int]
    """The series' score before this race, by seat."""
    may_sit_out: bool = False
    """Whether a player who isn't ready yet can drop the pairing at no cost."""
    deal: int | None = None
    """In a league, the number of the match's deal, from 1."""
    result: str | None = None
    """For a league's run, the race that places it against the rival's, once both are done."""


class Race(Struct, frozen=True, kw_only=True):
    """A race as everyone may see it."""

    id: str
    variant: str
    status: RaceStatus
    rated: bool
    custom_seed: bool
    """The maker chose the seed, or a restore may have exposed it."""
    time_limit_s: int
    spectate: str
    delay_s: int
    commitment: str | None
    """None before the start."""
    seed: str | None
    """None while anyone may still race this deal."""
    winnable: bool | None
    grade: str | None
    """`easy`, `medium` or `hard` for a deal that is proved `winnable`. A duel hides both until the deal."""
    fair: bool = False
    """Whether sound play clears the deal without guessing. Its grade is then `easy`. A duel hides this too."""
    awaits_deal: bool = False
    """The deal that it asked for is still being chosen. The countdown waits for it."""
    counts_for_average: bool = False
    """Once dealt, it is one of its player's five in a row, cleared or not."""
    seats: list[Seat]
    """The taken seats, out of `capacity`. A seat's number is its index."""
    capacity: int
    countdown_s: int
    origin: str
    """`room`, `ghost`, `queue`, `challenge`, `daily`, `duel`, `tournament` or `league`."""
    tournament: str | None
    absent: list[str]
    """The players who caused it to be aborted."""
    host: str | None
    started_at: str | None
    """RFC 3339 text, since a datetime would travel in msgpack as an extension type."""
    heat: HeatFacts | None = None
    ready_by: str | None = None
    """RFC 3339: when a matched race that is still waiting is called off. A fault of the server's puts it off."""
    tournament_name: str | None = None
    billing: MatchFacts | None = None
    stand_in: str | None = None
    """Who has the host's powers too, while the host is gone from a room that is yet to start."""
    host_kept_until: str | None = None
    """RFC 3339: when the maker, who is away, loses their seat."""
    invited: dict[str, InvitationStatus] = {}
    """Before a rematch, the last race's players who have no seat. `asked` means still connected to that race."""


class DailyAttempt(Race, frozen=True, kw_only=True):
    """The caller's race on a daily deal."""

    unranked: str | None = None
    """As in `Daily`. Leave before the deal, and the attempt isn't used up."""


class UnderWay(Struct, frozen=True):
    races: list[Race]


class Showcase(Struct, frozen=True):
    live: list[Race]
    recent: list[Race]
    held: list[str] = []
    """The races whose delayed spectators have yet to see the end."""


class Programme(Struct, frozen=True):
    """What is worth watching, the best first."""

    live: list[Race]
    """It includes races that have ended, while their delayed spectators have yet to see that."""
    recordings: list[Race]


class DelayedClock(Struct, frozen=True):
    ms: int
    """The race's clock less its spectators' delay. It runs on after the end."""
    end_ms: int | None
    """When the race ended, on its clock."""


class History(Struct, frozen=True):
    races: list[Race]
    next: str | None
    """The `before` of the next page, if there is one."""
    held: list[str] = []
    """The races whose delayed spectators have yet to see the end."""


class PlayedGame(Struct, frozen=True):
    """One seat of a replay, with what it takes to play it again."""

    race: str
    started_at: datetime
    variant: str
    seed: str
    seat: ReplaySeat


class PlayedGames(Struct, frozen=True):
    games: list[PlayedGame]


class NewGhostRace(Struct, frozen=True):
    seat: Annotated[int, Meta(ge=0, lt=MAX_SEATS)] | None = None


class NewGuest(Struct, frozen=True):
    name: str | None = None
    bot: bool = False


class NewName(Struct, frozen=True):
    name: str


class NameLanguage(Struct, frozen=True):
    language: str


class NewRace(Struct, frozen=True):
    variant: str
    seats: Annotated[int, Meta(ge=1, le=MAX_SEATS)] = 2
    time_limit_s: Annotated[int, Meta(ge=1, le=MAX_TIME_LIMIT_S)] | None = None
    countdown_s: Annotated[int, Meta(ge=0, le=30)] = 3
    seed: Raw = Raw(b"null")
    """Text, or a number, whose digits are kept as they were written."""
    spectate: str = "sealed"
    delay_s: Annotated[int, Meta(ge=0, le=MAX_TIME_LIMIT_S)] = 0
    deal: str = DEFAULT_DEAL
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
    fair: bool = False
    attempt: str | None
    """The reader's race."""
    ranked: int
    board: list[DailyEntry]
    """The best 100, and the reader."""
    held: bool = False
    """Whether the reader's result waits for a moderator."""
    place: int | None = None
    """The reader's place, or for one who isn't ranked, the place that they would have."""
    streak: int = 0
    """The reader's days in a row with a daily deal played."""
    beat_percent: int | None = None
    """The share of all the others on the board whom the reader beat, if there are any."""
    unranked: str | None = None
    """Why the reader's attempt isn't ranked, or won't be: `hinted`, or `seen` first by a guest or a new account at
    their address.
    """


class RaceAnalysis(Struct, frozen=True):
    status: str
    """`none`, `queued` or `done`, or `off` where no worker runs."""
    seats: Raw


class Problem(Struct, frozen=True, omit_defaults=True):
    error: str
    message: str
    limit: int | None = None
    """The bound that the request ran into."""
    retry_after_s: int | None = None
    """A wait after which the same request may be granted."""
    match: str | None = None
    """The tournament's match that stands in the way."""
    line: int | None = None
    """The line of a pasted text that is at fault."""
    tournament: str | None = None
    """The tournament of `match`, if it is another one."""
    reason: str | None = None
    """Why the login ended: `banned`, `logged_out`, `password_changed`, `too_many_logins`, `revoked` or `deleted`. It is
    told for 30 days, or while a ban lasts.
    """
