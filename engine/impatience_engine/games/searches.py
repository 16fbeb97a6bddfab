"""What a family hands to the solver's search, and to the bots' search."""

from collections.abc import Hashable, Iterable
from typing import Protocol, TypeAlias, TypeVar, runtime_checkable

from .notation import Move

State = TypeVar("State", bound=Hashable)
Step = TypeVar("Step")


class StateSpace(Protocol[State, Step]):
    """A game with every card known, reduced to what decides whether it can be won."""

    start: State
    stages: int
    """States compete only with others at the same stage of the game, and every stage is below this."""

    def is_won(self, state: State) -> bool: ...

    def children(self, state: State) -> list[tuple[int, int, State, Step]]:
        """For each step: the stages that it advances, its change to the cost (lower is better), and where it leads.

        Steps may be left out, so long as a state that can be won keeps a child that is nearer to a win.
        """


Choice: TypeAlias = tuple[int, int, State, Step]
"""A step's change to the cost, its claim, where it leads, and the step."""


@runtime_checkable
class ClaimingSpace(StateSpace[State, Step], Protocol[State, Step]):
    """A game in which no step can be reversed, and many can do no harm but to use up a place that a card may want."""

    first_dive_polls: int
    """How long to search by the costs alone, before starting again in other orders."""

    def choices(self, state: State) -> tuple[int, list[Choice[State, Step]]]:
        """The kinds of place that are missing here, as bits, and the steps.

        Spare places of any other kind must allow no further step that a win needs. A step's claim is a kind of place,
        if the child with one more of those can be won whenever the state can, and is otherwise 0. A step is made of
        numbers, since its hash orders a dive, and a string's hash differs from run to run.
        """


class Puzzle(StateSpace[State, Step], Protocol[State, Step]):
    """The states of a real table, so that a win can be played."""

    def moves_for(self, steps: list[Step]) -> list[Move]:
        """The engine's moves for these steps from the start."""


Option: TypeAlias = tuple[float, bool, tuple[Move, ...], State]
"""A step's worth, whether it turns up a card, its moves, and where they lead. It is a plain tuple for speed."""


class Strategy(Protocol[State]):
    """The steps that a bot considers from a table whose unseen cards are `UNKNOWN`."""

    start: State
    can_draw_instead: bool
    """Whether a draw could lead to anything that the options leave out."""

    def options(self, state: State, /) -> Iterable[Option[State]]:
        """No series of options may lead back to where it began, or a bot could loop."""
