from statistics import median

import pytest
from hypothesis import given

from impatience_engine import Game
from impatience_engine.bots import Bot, Level
from impatience_engine.bots.chance import seeded_chance
from impatience_engine.bots.games import turns
from impatience_engine.game import table_of
from impatience_engine.variants import VARIANTS
from impatience_engine.view import table_from_view

from .tables import VECTORS, seeds, variants, wander


def check(game):
    assert 0 <= game.percent <= 100
    assert (game.percent == 100) == (game.is_cleared or "auto" in game.legal_moves())
    assert table_from_view(table_of(game).variant, game.view()).percent == game.percent


@given(variants, seeds)
def test_percent_starts_at_0_follows_from_the_view_and_is_100_only_at_a_certain_win(variant, seed):
    assert Game(variant, seed).percent == 0
    for game in wander(variant, seed, 150):
        check(game)


def test_percent_reaches_100_in_every_known_win():
    for vector in VECTORS:
        game = Game(vector["variant"], vector["seed"])
        for move in vector["moves"].split():
            game.play(move)
            check(game)
        assert game.percent == 100 or vector["kind"] != "win"


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_bots_win_looks_about_half_done_after_half_of_its_moves(variant):
    halfway = []
    for number in range(600):
        game, bot = (
            Game(variant, f"halfway {number}"),
            Bot((Level.MEDIUM, Level.HARD)[number % 2], seeded_chance("luck")),
        )
        percents = [game.percent for _ in turns(game, bot)]
        if game.is_cleared:
            halfway.append(percents[len(percents) // 2])
        if len(halfway) == 9:
            break
    assert len(halfway) == 9
    assert 35 <= median(halfway) <= 65
