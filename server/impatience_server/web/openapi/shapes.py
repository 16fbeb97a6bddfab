"""The types that OpenAPI shows in place of a route's own. Each subclass inherits the fields that it doesn't name."""

from types import NoneType
from typing import Final

from msgspec import Struct

from impatience_engine.solver.analysis import Analysis
from impatience_protocol import documents


class Done(Struct):
    """An empty object."""


# The server keeps these two fields as raw JSON, which has no schema.
class NewRace(documents.NewRace, frozen=True):
    seed: str | float | None = None  # type: ignore[assignment]


class RaceAnalysis(documents.RaceAnalysis, frozen=True):
    seats: list[Analysis] | None  # type: ignore[assignment]


DESCRIBED_AS: Final[dict[object, type[Struct]]] = {
    NoneType: Done,
    documents.NewRace: NewRace,
    documents.RaceAnalysis: RaceAnalysis,
}
