"""How hard a winnable deal is for someone who can't see the hidden cards."""

from enum import StrEnum
from typing import Final

from .chance import seeded_chance
from .games import play_out
from .levels import Level


class Grade(StrEnum):
    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"


_PANEL: Final = (Level.EASY, Level.EASY, Level.MEDIUM, Level.MEDIUM, Level.MEDIUM)


def grade(variant: str, seed: str) -> Grade:
    """The grade of a deal that is known to be winnable. It is the same every time."""
    games = [play_out(variant, seed, level, seeded_chance(f"grade:{n}")) for n, level in enumerate(_PANEL)]
    wins = sum(game.is_cleared for game in games)
    return Grade.EASY if wins >= 3 else Grade.MEDIUM if wins else Grade.HARD
