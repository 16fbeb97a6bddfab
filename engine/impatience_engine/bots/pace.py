"""How long a person would take over a move."""

from typing import Final

from ..games.notation import DRAW, FOUNDATION, Move
from .chance import Chance

_DRAW_BEATS: Final = 0.4
_FOUNDATION_BEATS: Final = 0.8
_TABLEAU_BEATS: Final = 1.1
_LOOK_BEATS: Final = 0.5
_THINK_BEATS: Final = 4.0
_THINKS_AT_A_NEW_CARD: Final = 0.08
_THINKS_OTHERWISE: Final = 0.01
_BEATS_A_PLANNED_MOVE: Final = 0.5
_LONGEST_PLANNING_BEATS: Final = 5.8
_LOOK_AT_DEAL_S: Final = 6


def pause_beats(move: Move, after_new_card: bool, chance: Chance) -> float:
    """The pause before a move, in a level's beats. It is under 13, far from the time after which a seat is idle."""
    beats = _DRAW_BEATS if move is DRAW else _FOUNDATION_BEATS if move.target == FOUNDATION else _TABLEAU_BEATS
    if after_new_card:
        beats += _LOOK_BEATS
    if chance() < (_THINKS_AT_A_NEW_CARD if after_new_card else _THINKS_OTHERWISE):
        beats += _THINK_BEATS
    return beats * _unevenness(chance)


def planning_beats(moves: int, chance: Chance) -> float:
    """The pause before a plan of so many moves, where no card is hidden. It is under 13 too."""
    return min(_TABLEAU_BEATS + _BEATS_A_PLANNED_MOVE * moves, _LONGEST_PLANNING_BEATS) * _unevenness(chance)


def look_at_deal_s(chance: Chance) -> float:
    """The pause before the first move, where no card is hidden. It ends before a rated race's first move is due."""
    return _LOOK_AT_DEAL_S * _unevenness(chance)


def _unevenness(chance: Chance) -> float:
    """A factor that is skewed as reaction times are: mostly a little under its mean of 1, and now and then 2."""
    return 0.6 + 1.6 * chance() * chance()
