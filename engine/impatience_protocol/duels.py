"""The documents of duels."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from .documents import Player


class DuelStatus(StrEnum):
    WAITING = "waiting"
    OVER = "over"
    EXPIRED = "expired"


class NewDuel(Struct, frozen=True):
    variant: str
    rated: bool = False


class Duel(Struct, frozen=True, kw_only=True):
    """A duel as one of its two players sees it. The fields from `rival` on are None unless it is over."""

    race: str
    """The race that this player played: the run, or the answer to it."""
    status: DuelStatus
    result: str | None
    """The race that decided it, with the answer in seat 0 and the run's ghost in seat 1."""
    variant: str
    rated: bool
    asked_at: datetime
    expires_at: datetime | None = None
    """Set while the player's own run is waiting."""
    void: bool = False
    """It expired early, through a fault of the server's or because it was withdrawn."""
    withdrawn: bool = False
    """The player's run expired early because they were banned."""
    playing: bool = False
    """The player's own race has yet to end."""
    unseen: bool = False
    """The player's run has been answered or has expired, and they have yet to be shown that."""
    rival: Player | None = None
    outcome: str | None = None
    """`won`, `lost` or `tied`."""
    rating: int | None = None
    rating_change: int | None = None


class Duels(Struct, frozen=True):
    duels: list[Duel]
