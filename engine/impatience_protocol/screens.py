"""What an event's overlay and its projector view are drawn from."""

from msgspec import Struct

from impatience_engine.tournaments import Standing, Traits

from .documents import Player
from .tournaments import TournamentStatus


class ShownMatch(Struct, frozen=True, kw_only=True):
    id: str
    section: str
    stage: str | None
    round: int
    """As the players count it."""
    players: list[str | None]
    status: str
    winner: str | None
    outcome: str | None
    wins: list[int]
    live_race: str | None
    winner_to: str | None


class Snapshot(Struct, frozen=True, kw_only=True):
    """As much of an event as fits on a screen."""

    status: TournamentStatus
    paused: bool = False
    cancelled: bool = False
    next: str | None = None
    field: int
    standings: list[Standing]
    """The leaders, or before the start the first entrants."""
    bracket: list[ShownMatch] = []
    """The rounds around the present one. It is empty if the event is no bracket, or those rounds don't fit."""
    live: list[ShownMatch] = []
    """The matches that have a race called or running, the most important first."""


class Screen(Snapshot, frozen=True, kw_only=True):
    """The snapshot at the spectators' time."""

    id: str
    """After a cut, that of the bracket."""
    previous: str | None
    name: str
    format: str
    traits: Traits
    variant: str
    best_of: int
    delay_s: int
    featured: str | None
    racing: list[str]
    """Those races of `live` that are being played at that time, in the same order."""
    players: dict[str, Player]
    ratings: dict[str, int]


class Feature(Struct, frozen=True):
    match: str | None = None
