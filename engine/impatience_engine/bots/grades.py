"""How hard a winnable deal is for someone who can't see the hidden cards, nor far ahead."""

from enum import StrEnum
from typing import Final

from ..seeds import clean_seed
from ..table import Table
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
    deal = Table.deal(rules, clean_seed(seed))
    ends = [play_out(deal, level, seeded_chance(f"grade:{seat}")) for seat, level in enumerate(_PANEL)]
    wins = sum(end.is_cleared for end in ends)
    mean_peak = sum(end.on_foundations for end in ends) / len(ends)
    for earned, bar in ((Grade.EASY, rules.easy_bar), (Grade.MEDIUM, rules.medium_bar)):
        if wins >= bar.wins and mean_peak >= bar.mean_peak:
            return earned
    return Grade.HARD
