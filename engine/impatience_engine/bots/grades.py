"""How hard a winnable deal is for someone who can't see the hidden cards."""

from enum import StrEnum
from typing import Final, NamedTuple

from ..variants import BACKBONE, KLONDIKE_1, KLONDIKE_3, VEGAS, find_variant
from .chance import seeded_chance
from .games import play_out
from .levels import Level


class Grade(StrEnum):
    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"


class _Bar(NamedTuple):
    """What the panel must reach for a grade."""

    wins: int = 0
    mean_peak: float = 0


_PANEL: Final = (Level.EASY, Level.MEDIUM) * 6
"""A hard bot plays a deal almost the same way every time, so its plays would say less, and cost more."""

_BARS: Final = {
    KLONDIKE_1: {Grade.EASY: _Bar(wins=8), Grade.MEDIUM: _Bar(wins=3)},
    KLONDIKE_3: {Grade.EASY: _Bar(wins=3), Grade.MEDIUM: _Bar(wins=1)},
    VEGAS: {Grade.EASY: _Bar(wins=1), Grade.MEDIUM: _Bar(mean_peak=8)},
    BACKBONE: {Grade.EASY: _Bar(wins=9), Grade.MEDIUM: _Bar(wins=7)},
}
"""Set so that no grade is rare. After changing how bots play, check that with `python -m bench bots`."""


def grade(variant: str, seed: str) -> Grade:
    """The grade of a deal that is known to be winnable, among its variant's deals. It is the same every time."""
    games = [play_out(variant, seed, level, seeded_chance(f"grade:{seat}")) for seat, level in enumerate(_PANEL)]
    wins = sum(game.is_cleared for game in games)
    mean_peak = sum(game.peak for game in games) / len(games)
    for earned, bar in _BARS[find_variant(variant)].items():
        if wins >= bar.wins and mean_peak >= bar.mean_peak:
            return earned
    return Grade.HARD
