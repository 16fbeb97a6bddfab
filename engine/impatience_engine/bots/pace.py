"""How long a person would take over a move."""

from typing import Final

from ..moves import DRAW, FOUNDATION, Move
from .chance import Chance

_DRAW_BEATS: Final = 0.4
_FOUNDATION_BEATS: Final = 0.8
_TABLEAU_BEATS: Final = 1.1
_LOOK_BEATS: Final = 0.5
_THINK_BEATS: Final = 4.0
_THINKS_AT_A_NEW_CARD: Final = 0.08
_THINKS_OTHERWISE: Final = 0.01


def pause_beats(move: Move, after_new_card: bool, chance: Chance) -> float:
    """The pause before a move, in a level's beats. It is under 13, far from the time after which a seat is idle."""
    beats = _DRAW_BEATS if move is DRAW else _FOUNDATION_BEATS if move.target == FOUNDATION else _TABLEAU_BEATS
    if after_new_card:
        beats += _LOOK_BEATS
    if chance() < (_THINKS_AT_A_NEW_CARD if after_new_card else _THINKS_OTHERWISE):
        beats += _THINK_BEATS
    # Skewed as reaction times are: mostly a little under the mean of 1, and now and then twice it.
    return beats * (0.6 + 1.6 * chance() * chance())
