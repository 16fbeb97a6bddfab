"""How long a search runs between pauses, and how much it may remember."""

from collections.abc import Generator
from typing import Final, TypeAlias

from ..games.searches import State

MAX_STATES: Final = 300_000
"""For each search in hand. A state costs up to about 500 bytes, with its place in a queue."""

STATES_A_POLL: Final = 100

Searching: TypeAlias = Generator[None, None, list[State] | None]
"""A search that pauses between polls. It returns the path to a won state, or None once every state has been tried."""
