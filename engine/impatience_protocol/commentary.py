"""The documents about commentators' keys."""

from datetime import datetime

from msgspec import Struct

from .documents import Player


class NewKey(Struct, frozen=True):
    """The only time that the key itself is told."""

    id: str
    key: str

    def __repr__(self) -> str:
        return f"NewKey(id={self.id!r})"


class KeySummary(Struct, frozen=True):
    id: str
    maker: Player
    created_at: datetime


class Keys(Struct, frozen=True):
    keys: list[KeySummary]


class KeyMakers(Struct, frozen=True):
    """Those who may make keys, as long as they don't race themselves."""

    players: list[Player]
