import msgspec
import pytest

from impatience_engine import Game
from impatience_engine.cards import names
from impatience_engine.seeds import clean_seed, commitment, shuffle
from impatience_engine.variants import VARIANTS

from .tables import VECTORS

each_vector = pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: f"{vector['variant']}-{vector['kind']}")


@each_vector
def test_the_seed_gives_the_order_and_the_commitment(vector):
    seed, variant = clean_seed(vector["seed"]), VARIANTS[vector["variant"]]
    assert names(variant.numbered_order(seed) or shuffle(seed, variant.decks)) == vector["order"].split()
    assert commitment(vector["variant"], seed) == vector["commitment"]


@each_vector
def test_the_moves_give_the_legal_moves_and_the_view(vector):
    game, moves = Game(vector["variant"], vector["seed"]), vector["moves"].split()
    for count, legal in sorted((int(count), legal) for count, legal in vector["legal_after"].items()):
        for move in moves[game.moves : count]:
            game.play(move)
        assert sorted(game.legal_moves()) == sorted(legal.split())
    for move in moves[game.moves :]:
        game.play(move)
    assert msgspec.to_builtins(game.view()) == vector["view"]
    assert game.is_cleared == (vector["kind"] == "win")
