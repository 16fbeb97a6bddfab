"""Types for the bodies that the server handles as plain or raw JSON. A subclass inherits every other field."""

from typing import Literal

from msgspec import Struct

from impatience_engine.solver.analysis import Analysis
from impatience_protocol import documents


class Done(Struct):
    """An empty object."""


class Health(Struct):
    status: Literal["ok"]
    unheard_nodes: int
    saturated: bool


class NewRace(documents.NewRace, frozen=True):
    seed: str | float | None = None  # type: ignore[assignment]


class RaceAnalysis(documents.RaceAnalysis, frozen=True):
    seats: list[Analysis] | None  # type: ignore[assignment]
