"""Every shortcut that the solver takes, against a search that takes none."""

import os
import random
from collections import Counter
from itertools import count, islice

import pytest

from impatience_engine import Game
from impatience_engine.bots import Bot, Level
from impatience_engine.bots.chance import seeded_chance
from impatience_engine.bots.games import turns
from impatience_engine.game import table_of
from impatience_engine.games.backbone.solver_deadlock import can_be_emptied
from impatience_engine.solver import Verdict, solve
from impatience_engine.solver.search import refutation
from impatience_engine.variants import VARIANTS

from .endgames import can_be_won, clears, endgame, polls
from .tables import SOLVABLE, VECTORS

POSITIONS = int(os.environ.get("SOLVER_POSITIONS", 200))
WITH_EASIER_GAMES = ["klondike-1", "klondike-3", "backbone"]


@pytest.mark.parametrize("variant", SOLVABLE)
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


@pytest.mark.parametrize("variant", sorted({vector["variant"] for vector in VECTORS}.intersection(SOLVABLE)))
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


def easier_games_lost(table):
    return sum(any(islice(refutation([puzzle]), 30)) for puzzle in table.variant.easier_puzzles(table))


@pytest.mark.parametrize("variant", WITH_EASIER_GAMES)
def test_an_easier_game_is_lost_only_if_the_table_is(variant):
    proofs = 0
    for seed in range(POSITIONS):
        table = endgame(VARIANTS[variant], seed)
        if easier_games_lost(table):
            assert not can_be_won(table, most_positions=1500), seed
            proofs += 1
    assert proofs > POSITIONS / 20


@pytest.mark.parametrize("variant", WITH_EASIER_GAMES)
def test_nothing_is_proved_lost_on_the_way_to_a_clumsy_win(variant):
    """The easy bot's wins pass through full-sized positions with little to spare."""
    checked, seeds = 0, map(str, count())
    while checked < POSITIONS / 5:
        game = Game(variant, seed := next(seeds))
        tables = [table_of(game) for _ in turns(game, Bot(Level.EASY, seeded_chance(seed)))]
        for table in tables[len(tables) // 3 :: 11] if game.is_cleared else ():
            assert not easier_games_lost(table), seed
            assert solve(table, polls(5)).verdict is not Verdict.UNWINNABLE, seed
            checked += 1


def fewest_piles(buried, spare):
    """For one suit of Backbone, by trying every number of each rank at home, and every number on the tableau."""
    piles_by_counts = {(2, 0): 0}
    for card in range(13):
        free, below, piles_by_counts = 2 - buried.count(card), piles_by_counts, {}
        for (home_below, laid_below), piles in below.items():
            for home in range(min(home_below, free) + 1):
                for laid in range(max(free - home - spare.count(card), 0), free - home + 1):
                    needed = piles + max(laid - laid_below, 0)
                    piles_by_counts[home, laid] = min(needed, piles_by_counts.get((home, laid), needed))
    return min(piles_by_counts.values())


def test_backbone_s_deadlock_test_asks_for_just_the_piles_that_a_suit_needs():
    for seed in range(POSITIONS):
        chance = random.Random(seed)
        cards = bytes(chance.sample([*range(13)] * 2, chance.randint(4, 20)))
        waste, stock = cards[: len(cards) // 2], cards[len(cards) // 2 :]
        needed = max(fewest_piles(waste[:left], stock) for left in range(len(waste) + 1))
        assert can_be_emptied(waste, b"", b"", stock, needed), seed
        assert not can_be_emptied(waste, b"", b"", stock, needed - 1), seed


def test_a_timer_that_fails_is_no_proof():
    with pytest.raises(StopIteration):
        solve(table_of(Game("klondike-1", "0")), iter([]).__next__)
