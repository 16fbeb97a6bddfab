"""Where a bot's luck comes from."""

from collections.abc import Callable, Iterator
from hashlib import sha256
from typing import TypeAlias

Chance: TypeAlias = Callable[[], float]
"""Gives numbers that are uniform in [0, 1)."""


def seeded_chance(text: str) -> Chance:
    """The same numbers for the same text, in any Python release: Knuth's 64-bit linear congruential generator."""
    return _numbers(int.from_bytes(sha256(text.encode()).digest()[:8])).__next__


def _numbers(state: int) -> Iterator[float]:
    while True:
        state = (state * 6364136223846793005 + 1442695040888963407) & 0xFFFF_FFFF_FFFF_FFFF
        yield (state >> 11) * 2.0**-53
