"""Race from Python. The names listed here are public; submodules are not. See `docs/client.md`."""

from impatience_protocol.documents import Credentials, Player, Race, RaceStatus, Seat

from .client import Client
from .errors import ClientError, Refused, Unreachable
from .racer import Racer

__all__ = [
    "Client",
    "ClientError",
    "Credentials",
    "Player",
    "Race",
    "RaceStatus",
    "Racer",
    "Refused",
    "Seat",
    "Unreachable",
]
