"""What a bot's author does with the engine's public names."""

import copy

import pytest

from impatience_client import compare
from impatience_engine import BadSeed, Game, UnknownVariant, UnreadableMove, Verdict, solve
from impatience_engine.game import table_of
from impatience_engine.variants import VARIANTS

from .tables import winning_game

SEED, WIN = winning_game("klondike-1")


def played(moves):
    game = Game("klondike-1", SEED)
    for ms, move in enumerate(moves):
        game.play(move, ms)
    return game


def facts(game):
    return game.view(), game.seen, game.legal_moves(), game.moves, game.undos, game.peak, game.peak_ms


@pytest.mark.parametrize("copy_of", [Game.copy, copy.copy, copy.deepcopy])
def test_a_copy_and_its_original_go_their_own_ways(copy_of):
    original = played(WIN[:20])
    twin = copy_of(original)
    assert table_of(twin).variant is table_of(original).variant
    onward = [*WIN[20:60], "undo", "restart", *WIN[:3]]
    for ms, move in enumerate(onward, 20):
        twin.play(move, ms)
    assert facts(twin) == facts(played(WIN[:20] + onward))
    for undos in range(1, 21):
        original.play("undo")
        assert facts(original) == facts(played(WIN[:20] + ["undo"] * undos))


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_solution_clears_the_game_from_where_it_stands(variant):
    seed, moves = winning_game(variant)
    game = Game(variant, seed)
    for move in moves[: len(moves) // 2]:
        game.play(move)
    before = facts(game)
    solution = solve(game)
    assert (solution.verdict, facts(game)) == (Verdict.WINNABLE, before)
    for move in solution.moves:
        game.play(move)
    assert game.is_cleared


def test_solving_stops_at_whichever_limit_comes_first():
    game = Game("freecell", "ms:11982")
    for limits in ({"positions": 1}, {"is_time_up": lambda: True}, {"positions": 1, "is_time_up": lambda: False}):
        assert solve(game, **limits) == ("unknown", [])
    assert solve(game, positions=10**9, is_time_up=lambda: True) == ("unknown", [])
    assert solve(game) == ("unwinnable", [])
    with pytest.raises(ValueError, match="positions"):
        solve(game, positions=0)
    with pytest.raises(TypeError, match="expected a Game, but got View"):
        solve(game.view())


@pytest.mark.parametrize("wrong", [42, 4.2, None, b"apple", ["apple"]])
def test_what_is_not_text_is_refused_by_name(wrong):
    got = f"to be text.*but got {type(wrong).__name__}$"
    with pytest.raises(BadSeed, match=f"seed {got}"):
        Game("vegas", wrong)
    with pytest.raises(BadSeed, match=f"seed {got}"):
        compare(lambda turn: None, "vegas", [wrong], progress=False)
    with pytest.raises(UnknownVariant, match=f"variant {got}"):
        Game(wrong, "apple")
    with pytest.raises(UnreadableMove, match=f"move {got}"):
        Game("vegas", "apple").play(wrong)


def test_a_seed_is_measured_after_its_accents_are_joined():
    assert Game("vegas", "α\u0314\u0342\u0345" * 64).view() == Game("vegas", "\u1f87" * 64).view()
