"""Race from Python. The names listed here are public; submodules are not. See `docs/programming/python.md`."""

from impatience_protocol.documents import Credentials, Player, Race, RaceStatus, Seat
from impatience_protocol.duels import Duel
from impatience_protocol.people import Challenge, Followed, Lobby
from impatience_protocol.tournaments import Tournament

from .client import Client
from .comparison import Comparison, Rate, Turn, compare
from .errors import BotFailed, ClientError, Refused, Unreachable
from .racer import Racer
from .watching import Scene

__all__ = [
    "BotFailed",
    "Challenge",
    "Client",
    "ClientError",
    "Comparison",
    "Credentials",
    "Duel",
    "Followed",
    "Lobby",
    "Player",
    "Race",
    "RaceStatus",
    "Racer",
    "Rate",
    "Refused",
    "Scene",
    "Seat",
    "Tournament",
    "Turn",
    "Unreachable",
    "compare",
]
