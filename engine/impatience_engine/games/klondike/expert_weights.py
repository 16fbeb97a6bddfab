"""What each feature of a draw-three position adds to the log-odds of a win.

The weights were fitted by logistic regression to TD(λ) returns, with λ = 0.6, over rounds of 1,200 games in which the
bot played its best line by the value alone.

A card *could* move if it does in a game where a place, once open, never closes. A *covering* card is the lowest face-up
one over face-down cards. A *buried* one is covering or face down. A *host* is a card that another builds on.
"""

from typing import Final

WEIGHTS: Final = {
    "constant": (0.18, -0.88),
    "face_down": (0.89, 1.96),
    "depths_squared": (-1.93, -0.98),
    "covering": (-0.86, -1.23),
    "covering_that_can_move": (0.49, 0.1),
    "covering_that_could_move": (0.42, 0.22),
    "no_covering_could_move": (-0.26, 0.1),
    "covering_kings": (0.49, 0.55),
    "floor_bases": (0.38, -0.21),
    "home": (0.54, 0.09),
    "could_go_home": (0.18, 0.1),
    "talon": (0.22, -0.48),
    "talon_in_reach": (-0.15, -0.07),
    "talon_that_can_move": (0.23, 0.11),
    "talon_that_could_move": (-0.14, 0.05),
    "talon_never_in_reach": (-0.47, -0.41),
    "low_talon_stuck": (-0.09, -0.04),
    "lower_half_talon_stuck": (0.07, 0.16),
    "talon_with_no_host": (-0.21, -0.07),
    "unseen_share_that_can_move": (0.26, 0.16),
    "unseen_share_that_could_move": (0.42, -0.01),
    "low_unseen": (-0.03, 0.1),
    "lower_half_unseen": (0.29, 0.18),
    "unseen_kings_with_no_gap": (0.24, 0.16),
    "buried_with_no_host": (-0.27, 0.17),
    "buried_with_a_contested_host": (-0.2, -0.07),
    "buried_whose_host_is_unseen": (-0.16, 0.04),
    "buried_whose_host_is_in_talon": (-0.2, 0.03),
    "buried_with_host_in_talon": (-0.05, 0.04),
    "twins_covering": (-0.29, 0.04),
    "gaps": (-0.08, -0.08),
}
"""In the order of `features`: the weight with 11 cards face down, and its change for each 10 fewer."""
