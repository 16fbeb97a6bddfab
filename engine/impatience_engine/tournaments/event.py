"""The whole state of a tournament, as plain data that can be stored."""

from enum import StrEnum
from typing import Final

from msgspec import Struct, field

from ..errors import EngineError


class BadField(EngineError):
    """The format can't be played by these entrants."""


class Format(StrEnum):
    SINGLE = "single"
    DOUBLE = "double"
    ROUND_ROBIN = "round_robin"
    SWISS = "swiss"
    ARENA = "arena"


MAX_FIELD: Final[dict[Format, int]] = dict.fromkeys(Format, 1024) | {Format.ROUND_ROBIN: 32}


class MatchStatus(StrEnum):
    PENDING = "pending"
    RUNNING = "running"
    OVER = "over"


class Section(StrEnum):
    MAIN = "main"
    LOSERS = "losers"
    FINAL = "final"
    THIRD = "third"


class Outcome(StrEnum):
    PLAYED = "played"
    TIE = "tie"
    BYE = "bye"
    FORFEIT = "forfeit"
    NO_SHOW = "no_show"  # both were absent
    AWARDED = "awarded"
    SEED = "seed"  # ties ran out, and the higher seed went on


class Rules(Struct, omit_defaults=True):
    format: Format
    best_of: int = 1
    third_place: bool = False
    rounds: int | None = None  # Swiss; None means enough to find a winner

    @property
    def is_knock_out(self) -> bool:
        return self.format in (Format.SINGLE, Format.DOUBLE)


class Match(Struct, omit_defaults=True):
    id: int  # its index in Event.matches
    section: Section = Section.MAIN
    round: int = 1
    players: list[str | None] = field(default_factory=lambda: [None, None])
    status: MatchStatus = MatchStatus.PENDING
    winner: str | None = None
    outcome: Outcome | None = None
    wins: list[int] = field(default_factory=lambda: [0, 0])
    races: list[str] = []
    live_race: str | None = None
    winner_to: int | None = None
    is_hidden: bool = False
    tied_races: int = 0
    winner_slot: int = 0
    loser_to: int | None = None
    loser_slot: int = 0
    feeders_left: int = 0  # earlier matches that must end before the players are known
    is_walkover: bool = False  # settled before it began, so a correction may take it back

    def opponent(self, player: str | None) -> str | None:
        return self.players[self.players[0] == player]


class Tally(Struct, array_like=True):
    """One player's results so far, kept so that the standings needn't go through every match."""

    points: float = 0.0
    wins: int = 0
    ties: int = 0
    losses: int = 0
    streak: int = 0
    last_match: int = -1


class Event(Struct, omit_defaults=True):
    rules: Rules
    entrants: list[str]  # in seed order, best first
    withdrawn: list[str] = []
    paused: list[str] = []
    matches: list[Match] = []
    rounds: int | None = None  # Swiss: how many will really be played
    is_over: bool = False
    is_closed: bool = False  # an arena that pairs no more
    tallies: dict[str, Tally] = {}

    def add_match(
        self, round_number: int, first: str | None = None, second: str | None = None, section: Section = Section.MAIN
    ) -> Match:
        match = Match(len(self.matches), section, round_number, [first, second])
        self.matches.append(match)
        return match

    def unfinished(self) -> list[Match]:
        over = MatchStatus.OVER  # looking a member up costs more than the rest of the loop
        return [match for match in self.matches if match.status is not over]

    def higher_seed(self, match: Match) -> str:
        return min(filter(None, match.players), key=self.entrants.index)
