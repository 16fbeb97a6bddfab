"""The rules of Impatience, with no I/O and no clock. The names listed here are public; submodules are not."""

from .errors import BadReplay, BadSeed, EngineError, IllegalMove, UnknownVariant, UnreadableMove
from .game import Game
from .race import SeatStatus
from .replay import Replay, ReplaySeat, read_replay
from .verification import verify_replay
from .view import View

__all__ = [
    "BadReplay",
    "BadSeed",
    "EngineError",
    "Game",
    "IllegalMove",
    "Replay",
    "ReplaySeat",
    "SeatStatus",
    "UnknownVariant",
    "UnreadableMove",
    "View",
    "read_replay",
    "verify_replay",
]
