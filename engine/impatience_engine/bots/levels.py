"""What differs between the levels."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Final


class Level(StrEnum):
    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"


@dataclass(frozen=True, slots=True)
class Skill:
    depth: int
    """How many steps it looks ahead."""
    width: int
    """How many lines it keeps in mind."""
    haste: float
    """What any step is worth to it just for being possible. Turning up a card is worth about 10."""
    noise: float
    """By how much it may misjudge a step, either way."""
    oversight: float
    """How often it misses a play and draws a new card instead."""
    scouts: bool
    """Whether it looks through a draw-three stock before it plays from it."""
    beat_s: float
    """The unit of its pauses."""


SKILLS: Final = {
    Level.EASY: Skill(depth=1, width=1, haste=30, noise=30, oversight=0.25, scouts=False, beat_s=3.0),
    Level.MEDIUM: Skill(depth=4, width=4, haste=1.5, noise=2.5, oversight=0.15, scouts=True, beat_s=1.75),
    Level.HARD: Skill(depth=8, width=14, haste=0, noise=0.05, oversight=0, scouts=True, beat_s=1.2),
}
