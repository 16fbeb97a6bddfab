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
    """A bonus on every step, which makes the bot play whatever it can. Turning up a card is worth about 10."""
    noise: float
    """By how much it may misjudge a step, either way."""
    oversight: float
    """How often it misses a play and draws a new card instead."""
    scouts: bool
    """Whether it looks through a draw-three stock before it plays from it."""
    beat_s: float
    """Its pauses are multiples of this many seconds."""
    foresight: int
    """Where no card is hidden, how many positions it thinks through for one plan."""
    is_expert: bool = False
    """Whether it plays a variant's `expert_moves`."""


SKILLS: Final = {
    Level.EASY: Skill(depth=1, width=1, haste=30, noise=30, oversight=0.25, scouts=False, beat_s=3.0, foresight=4),
    Level.MEDIUM: Skill(depth=4, width=4, haste=1.5, noise=2.5, oversight=0.15, scouts=True, beat_s=1.75, foresight=12),
    Level.HARD: Skill(
        depth=8, width=14, haste=0, noise=0.05, oversight=0, scouts=True, beat_s=1.2, foresight=160, is_expert=True
    ),
}
