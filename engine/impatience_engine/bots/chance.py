"""Where a bot's luck comes from."""

from collections.abc import Callable
from hashlib import sha256
from typing import TypeAlias

Chance: TypeAlias = Callable[[], float]
"""Gives numbers that are uniform in [0, 1)."""


def seeded_chance(text: str) -> Chance:
    """The same numbers for the same text, in any Python release: Knuth's 64-bit linear congruential generator."""
    state = int.from_bytes(sha256(text.encode()).digest()[:8])

    def chance() -> float:
        nonlocal state
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        return (state >> 11) / 2**53

    return chance
