"""The whole state of a tournament, as plain data that can be stored."""

from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct, field

from ..errors import EngineError
from ..race import SeatResult


class BadField(EngineError):
    """The format can't be played by these entrants."""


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
    format: str  # a key of FORMATS
    best_of: int = 1
    third_place: bool = False
    rounds: int | None = None  # None leaves the number to the format
    time_limit_ms: int = 0


class Leg(Struct):
    """One deal of a league's match, and each player's run of it."""

    runs: list[str | None] = field(default_factory=lambda: [None, None])
    done: list[bool] = field(default_factory=lambda: [False, False])


class Window(Struct, omit_defaults=True):
    """The time in which a league's match can be played. Its times are on the event's clock."""

    due_s: float
    counted_until_s: float  # `due_s` allows for the pauses and outages before this
    is_paused: bool = False
    is_reminded: bool = False
    legs: list[Leg] = []  # the deals that are yet to be decided, in order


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
    is_walkover: bool = False  # settled before its players were called
    is_replay: bool = False  # the organiser had it played again
    is_dealt: bool = False  # a race was dealt that isn't among the wins and ties, such as the live one
    idle_races: int = 0  # those in which neither player got anywhere
    # In a heat a match has one player. Its place and points come when the whole heat is over.
    run: SeatResult | None = None
    place: int | None = None
    points: int = 0
    window: Window | None = None  # in a league, once the match has opened

    @property
    def legs(self) -> list[Leg]:
        return self.window.legs if self.window else []

    @property
    def runs_under_way(self) -> list[str]:
        return [
            run for leg in self.legs for run, is_done in zip(leg.runs, leg.done, strict=True) if run and not is_done
        ]

    @property
    def runner(self) -> str:
        assert self.players[0]
        return self.players[0]

    @property
    def races_counted(self) -> int:
        return sum(self.wins) + self.tied_races

    @property
    def has_begun(self) -> bool:
        return self.is_dealt or self.races_counted > 0 or any(any(leg.done) for leg in self.legs)

    @property
    def may_be_dropped(self) -> bool:
        """Whether it can vanish, in a format without rounds. A replay can't, or its loser could erase a defeat."""
        return not (self.has_begun or self.is_replay)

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
    recent_rivals: tuple[str | None, ...] = ()  # the latest first
    awards: int = 0
    byes: int = 0
    # The rest doesn't follow from the matches, so a recount keeps it.
    has_turned_up: bool = False
    pairings_dropped: int = 0
    rests_until_s: float = 0.0  # on the event's clock

    @property
    def has_played(self) -> bool:
        """A bye or a walkover isn't play. A match that the organiser awards stands for one that was played."""
        return self.has_turned_up or self.awards > 0


class Heat(Struct, omit_defaults=True):
    """A round in which everyone races one deal. The caller keeps its times, which are on the event's clock."""

    first_match: int
    called_at_s: float | None = None
    deals_at_s: float | None = None
    first_done_ms: int | None = None  # on the races' clock
    told_done_ms: int | None = None  # the `first_done_ms` that the races know

    @property
    def is_dealt(self) -> bool:
        return self.deals_at_s is not None


class Event(Struct, omit_defaults=True, dict=True):
    """One stage of a tournament. A match that is over may be changed only after `mark_changed`."""

    rules: Rules
    entrants: list[str]  # in seed order, best first
    withdrawn: list[str] = []
    paused: list[str] = []
    matches: list[Match] = []
    rounds: int | None = None  # how many will really be played, in a format that takes rounds
    is_over: bool = False
    is_closed: bool = False  # no more matches will be paired
    tallies: dict[str, Tally] = {}
    clock_s: float = 0.0  # the time since the start, which the caller keeps up to date
    busy: list[str] = []  # those of `free_players` who are racing elsewhere, which the caller also keeps up to date
    pool_since_s: float | None = None  # since when two or more have been waiting to be paired
    pairs_at_s: float | None = None  # when `advance` may pair more, although nothing else has happened
    heat: Heat | None = None  # the one that isn't over yet

    def __post_init__(self) -> None:
        # The ids of the matches that are unfinished, or have changed since the caller stored them. It isn't encoded.
        self.active = set(range(len(self.matches)))

    def mark_changed(self, match: Match) -> None:
        self.active.add(match.id)

    def mark_stored(self) -> None:
        self.active = {match.id for match in self.unfinished()}

    def add_match(
        self, round_number: int, first: str | None = None, second: str | None = None, section: Section = Section.MAIN
    ) -> Match:
        match = Match(len(self.matches), section, round_number, [first, second])
        self.matches.append(match)
        self.mark_changed(match)
        return match

    def remove_last_match(self) -> Match:
        self.active.discard(len(self.matches) - 1)
        return self.matches.pop()

    def unfinished(self) -> list[Match]:
        """In a stored event this costs nothing for the matches that are over, unlike a loop over `matches`."""
        over = MatchStatus.OVER  # Looking up an enum member costs more than the rest of the loop.
        return [match for match in map(self.matches.__getitem__, sorted(self.active)) if match.status is not over]

    @property
    def rounds_paired(self) -> int:
        return self.matches[-1].round if self.matches else 0

    def runs(self) -> list[Match]:
        """The matches of the present heat."""
        return self.matches[self.heat.first_match :] if self.heat else []

    def meetings(self) -> Iterator[tuple[Match, str, str]]:
        """Each finished match that was no bye, once from each side, as the match, a player and their opponent."""
        for match in self.matches:
            first, second = match.players
            if match.outcome is not None and first is not None and second is not None:
                yield match, first, second
                yield match, second, first

    def onward(self, match: Match) -> list[tuple[Match, int]]:
        """The match and slot that the winner goes to, then the loser's. No loser goes on unless the winner does."""
        places = (match.winner_to, match.winner_slot), (match.loser_to, match.loser_slot)
        return [(self.matches[match_id], slot) for match_id, slot in places if match_id is not None]

    def next_shown(self, match: Match) -> int | None:
        """The match that the winner goes to, past any that are hidden."""
        winner_to = match.winner_to
        while winner_to is not None and self.matches[winner_to].is_hidden:
            winner_to = self.matches[winner_to].winner_to
        return winner_to

    def free_players(self) -> list[str]:
        """Those who are taking part, and have no match to play."""
        unavailable = {player for match in self.unfinished() for player in match.players}
        unavailable.update(self.withdrawn, self.paused)
        return [player for player in self.entrants if player not in unavailable]

    def higher_seed(self, match: Match) -> str:
        return min(filter(None, match.players), key=self.entrants.index)
