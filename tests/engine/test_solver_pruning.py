"""Every shortcut that the solver takes, against a search that takes none."""

import os
from collections import Counter

import pytest

from impatience_engine import Game
from impatience_engine.game import table_of
from impatience_engine.solver import Verdict, solve
from impatience_engine.variants import VARIANTS

from .endgames import can_be_won, clears, endgame, polls
from .tables import VECTORS

POSITIONS = int(os.environ.get("SOLVER_POSITIONS", 200))


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_solver_agrees_with_a_plain_exhaustive_search(variant):
    compared = Counter()
    for seed in range(POSITIONS):
        table = endgame(VARIANTS[variant], seed)
        verdict, moves = solve(table, polls(1000))
        expected = can_be_won(table, most_positions=1500)
        assert verdict is not Verdict.UNKNOWN, seed
        assert clears(table, moves) == (verdict is Verdict.WINNABLE), seed
        assert expected in (None, verdict is Verdict.WINNABLE), seed
        compared[expected] += 1
    assert min(compared[True], compared[False]) > POSITIONS / 10


@pytest.mark.parametrize("variant", VARIANTS)
def test_no_position_on_the_way_to_a_known_win_is_called_unwinnable(variant):
    """Full-sized positions, with low cards and every column, from wins that the solver had no part in."""
    wins = [vector for vector in VECTORS if vector["variant"] == variant and vector["kind"] == "win"]
    assert wins
    for vector in wins:
        game = Game(variant, vector["seed"])
        for number, move in enumerate(vector["moves"].split()):
            if number % 8 == 0:
                assert solve(table_of(game), polls(5)).verdict is not Verdict.UNWINNABLE
            game.play(move)
