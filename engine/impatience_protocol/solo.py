"""The documents about games that are played in a browser alone."""

from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

_Count: TypeAlias = Annotated[int, Meta(ge=0, lt=2**31)]


class SoloResult(Struct, frozen=True):
    """A game that was won, or left for another. Nobody checks it, and only its player sees it."""

    id: Annotated[str, Meta(pattern=r"^[\w-]{1,64}$")]
    """Chosen by the sender. A game counts once, however often it is sent."""
    variant: str
    won: bool
    time_ms: _Count
    moves: _Count
    score: Annotated[int, Meta(gt=-(2**31), lt=2**31)]
    hints: _Count
    undos: _Count


class SoloResults(Struct, frozen=True):
    games: list[SoloResult]
    """In the order in which they ended."""


class SoloTally(Struct, frozen=True):
    played: int
    won: int
    streak: int
    """Wins in a row up to now, in the order in which games reached the server."""
    best_streak: int
    best_time_ms: int | None
    best_score: int


class SoloStatistics(Struct, frozen=True):
    variants: dict[str, SoloTally]
    """Only those that have been played."""


class SoloPosition(Struct, frozen=True):
    variant: str
    seed: str
    moves: list[str]
    """From the deal."""


class SoloHint(Struct, frozen=True):
    move: str | None
    """None if no move helps."""


class Outlook(Struct, frozen=True):
    """Whether a position can still be won."""

    id: str
    verdict: str
    """`queued`, `winnable`, `lost`, `unwinnable` (the deal itself), `unknown`, or `off` where no worker runs."""
    winnable_after: int | None = None
    """The most moves after which the game is proved winnable."""
