"""The interface of a tournament format."""

from abc import ABC, abstractmethod
from typing import ClassVar, TypeAlias

from msgspec import Struct

from ..event import Event, Match, Tally
from ..pairing import PairingField

Merit: TypeAlias = tuple[float, ...]
"""What a player is ranked by. The greater is placed higher, and equals share a place."""


class Traits(Struct, frozen=True, kw_only=True):
    """The facts about a format. A client that goes by these, and not by the format's name, can show later formats."""

    min_entrants: int = 2
    max_entrants: int = 1024
    max_rounds: int = 1023
    # The optional terms that an organiser may set. The server drops those that the format doesn't take.
    takes_rounds: bool = False
    """The term `rounds` applies; likewise `takes_duration` and `takes_third_place`."""
    takes_duration: bool = False
    takes_third_place: bool = False
    # In a bracket every match needs a winner, and the standings show no points.
    is_bracket: bool = False
    """Every match needs a winner, and players rank by the round reached."""
    has_losers_bracket: bool = False
    # Without rounds, a match is made only when its players are free, and it starts at once.
    has_rounds: bool = True
    """If false, a match is made when its players are free."""
    # Each round is a heat: everyone races one deal at once, in a match of one player. It has no series and no ratings.
    has_heats: bool = False
    """In each round everyone races one deal."""
    takes_window: bool = True
    """With the term `window_s`, it is a league."""
    uses_seeding: bool = True
    allows_late_entry: bool = False
    # A player may ask not to be paired for a while. One who misses a match is sat out automatically.
    allows_sitting_out: bool = False
    # The name of the tie-break that the standings show, if there is one.
    tie_break: str | None = None
    """What the standings' `tie_break` holds: `buchholz`, `sonneborn_berger`, `time` (in seconds) or None."""


class Format(ABC):
    """Decides who meets whom, and how the players are ranked. Races, forfeits and corrections are common to all.

    A format keeps no state: all that it knows is in the `Event`. The defaults describe a league that is drawn in full
    at the start and ranked by points, so a format overrides only what differs.
    """

    name: ClassVar[str]
    """The `format` term. It is stored with each event, so it can never change."""
    traits: ClassVar[Traits]
    default_duration_s: ClassVar[int | None] = None
    """A format that takes a duration must set this."""

    @property
    def noun(self) -> str:
        """What a refusal calls such an event."""
        return f"a {self.name} tournament"

    @abstractmethod
    def expected_matches(self, entrants: int) -> float:
        """Roughly how many matches this field will play, so that enough deals are proved beforehand."""

    # Who meets whom

    def draw(self, event: Event) -> None:
        """Add the matches that are known at the start."""
        return

    def update(self, event: Event, is_paused: bool) -> None:
        """React to any change in the event. This may add matches, unless the organiser has paused it."""
        return

    def pairing_wanted(self, event: Event) -> PairingField | None:
        """The field of a round that waits to be paired by points. That is slow, so the caller does it."""
        return None

    def will_pair_more(self, event: Event) -> bool:
        """Whether the event goes on although all its matches so far are over."""
        return False

    def dependent_match(self, event: Event, match: Match) -> Match | None:
        """A later match that rests on this one's result and has been dealt, and so forbids correcting it."""
        return None

    def unpair_after(self, event: Event, match: Match) -> list[Match]:
        """Remove and return the matches that were paired from this one's result, which is being corrected."""
        return []

    # How players are ranked

    def points_for_win(self, tally: Tally) -> float:
        """What this player's next win is worth. A tie is worth half of it."""
        return 1

    def scores_tie(self, match: Match) -> bool:
        return True

    def count_run(self, tally: Tally, match: Match) -> None:
        """In a format with heats, add a finished match to its player's tally."""
        return

    def tallies(self, event: Event) -> dict[str, Tally]:
        """Each entrant's results, as they count in the standings."""
        return event.tallies

    def is_on_streak(self, tally: Tally) -> bool:
        return False

    def tie_breaks(self, event: Event) -> dict[str, float]:
        """Each entrant's figure for the tie-break that the traits name."""
        return dict.fromkeys(event.entrants, 0.0)

    def merits(self, event: Event, tie_breaks: dict[str, float]) -> dict[str, Merit]:
        return {player: (tally.points, tie_breaks[player]) for player, tally in self.tallies(event).items()}

    def eliminated(self, event: Event) -> set[str]:
        """The players whose defeats have left them no match to play."""
        return set()
