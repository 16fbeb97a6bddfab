"""How hard a winnable deal is for someone who can't see the hidden cards, nor far ahead."""

from enum import StrEnum
from typing import Final

from ..variants import find_variant
from .chance import seeded_chance
from .games import play_out
from .levels import Level


class Grade(StrEnum):
    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"


_PANEL: Final = (Level.EASY, Level.MEDIUM) * 6
"""A hard bot plays a deal almost the same way every time, so its plays would say less, and cost more."""


def grade(variant: str, seed: str) -> Grade:
    """The grade of a deal that is known to be winnable, among its variant's deals. It is the same every time.

    A variant's bars are set so that no grade is rare. After changing how bots play, check with `python -m bench bots`.
    """
    rules = find_variant(variant)
    games = [play_out(variant, seed, level, seeded_chance(f"grade:{seat}")) for seat, level in enumerate(_PANEL)]
    wins = sum(game.is_cleared for game in games)
    mean_peak = sum(game.peak for game in games) / len(games)
    for earned, bar in ((Grade.EASY, rules.easy_bar), (Grade.MEDIUM, rules.medium_bar)):
        if wins >= bar.wins and mean_peak >= bar.mean_peak:
            return earned
    return Grade.HARD
