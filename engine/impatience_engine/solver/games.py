"""Solving a game from where it stands."""

from collections.abc import Callable
from itertools import count

from ..game import Game, table_of
from . import solving
from .limits import STATES_A_POLL
from .solving import Solution


def solve(game: Game, *, positions: int | None = None, is_time_up: Callable[[], bool] | None = None) -> Solution:
    """Find a win from here with every card known, or prove that there is none. The game is left as it is.

    The verdict is `unknown` once about so many `positions` have been tried, or `is_time_up` has returned true. With
    neither, the limit is 100,000 positions. A limit of positions gives the same answer on a slow machine as on a fast
    one. `undo` and `restart` aren't tried.
    """
    if not isinstance(game, Game):
        raise TypeError(f"expected a Game, but got {type(game).__name__}")
    if positions is None:
        return solving.solve(table_of(game), is_time_up) if is_time_up else solve(game, positions=100_000)
    if positions < 1:
        raise ValueError(f"expected positions to be at least 1, but got {positions}")
    tried = count(step=STATES_A_POLL)
    return solving.solve(table_of(game), lambda: next(tried) >= positions or bool(is_time_up and is_time_up()))
