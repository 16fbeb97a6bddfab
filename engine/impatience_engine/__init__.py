"""The rules of Impatience, with no I/O and no clock. The names listed here are public; submodules are not."""

from .errors import BadReplay, BadSeed, EngineError, IllegalMove, NoSolver, UnknownVariant, UnreadableMove
from .game import Game
from .race import SeatStatus
from .replay import Replay, ReplaySeat, read_replay
from .solver import Solution, Verdict
from .solver.games import solve
from .verification import verify_replay
from .version import __version__ as __version__
from .view import View

__all__ = [
    "BadReplay",
    "BadSeed",
    "EngineError",
    "Game",
    "IllegalMove",
    "NoSolver",
    "Replay",
    "ReplaySeat",
    "SeatStatus",
    "Solution",
    "UnknownVariant",
    "UnreadableMove",
    "Verdict",
    "View",
    "read_replay",
    "solve",
    "verify_replay",
]
