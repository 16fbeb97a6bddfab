import random
from functools import cache

import pytest

from impatience_engine import Game, IllegalMove
from impatience_engine.bots import Bot, Level
from impatience_engine.bots.chance import seeded_chance
from impatience_engine.bots.games import turns
from impatience_engine.game import table_of
from impatience_engine.games.notation import STOCK
from impatience_engine.solver import Analysis, Verdict, analyse, solve

from .endgames import clears, polls
from .tables import winning_game


def ample():
    return polls(200)


def after(variant, seed, moves):
    game = Game(variant, seed)
    for move in moves:
        game.play(move)
    return game


@cache
def blunder(variant):
    """A seed, and moves of which the last turns a winnable position into a lost one."""
    for seed in map(str, range(100)):
        line = solve(table_of(Game(variant, seed)), polls(5)).moves
        for count in range(10, len(line), 3):
            for move in after(variant, seed, line[:count]).legal_moves():
                moves = [*line[:count], move]
                if solve(table_of(after(variant, seed, moves)), polls(2)).verdict is Verdict.UNWINNABLE:
                    return seed, moves
    raise AssertionError


def lost_by_the_easy_bot(variant, number):
    game = Game(variant, seed := f"tune-{number}")
    return seed, [move.text for _, move in turns(game, Bot(Level.EASY, seeded_chance(str(number))))]


def played_on(variant, seed, moves, count):
    game, chance, moves = after(variant, seed, moves), random.Random(1), list(moves)
    for _ in range(count):
        if choices := [move for move in game.legal_moves() if move not in ("undo", "restart")]:
            moves.append(chance.choice(choices))
            game.play(moves[-1])
    return moves


@pytest.mark.parametrize("variant", ["klondike-1", "klondike-3", "vegas"])
def test_the_losing_move_is_found_with_a_win_from_just_before_it(variant):
    seed, losing = blunder(variant)
    moves = played_on(variant, seed, losing, 60)
    analysis = analyse(variant, seed, moves, ample)
    assert (analysis.verdict, analysis.lost_by, analysis.winnable_after) == ("lost", len(losing), len(losing) - 1)
    assert clears(table_of(after(variant, seed, losing[:-1])), analysis.line)


@pytest.mark.parametrize("number", [13, 23])
def test_a_backbone_game_lost_with_much_of_its_last_pass_to_go_has_its_losing_move_found(number):
    seed, moves = lost_by_the_easy_bot("backbone", number)
    analysis = analyse("backbone", seed, moves, ample)
    assert (analysis.verdict, analysis.lost_by) == ("lost", analysis.winnable_after + 1)
    position = table_of(after("backbone", seed, moves[: analysis.winnable_after]))
    assert len(position.piles[STOCK]) >= 10
    assert clears(position, analysis.line)


def test_moves_that_were_taken_back_are_counted_but_not_judged():
    seed, losing = blunder("klondike-3")
    mended = [*losing, "undo"]
    analysis = analyse("klondike-3", seed, mended, ample)
    assert (analysis.verdict, analysis.lost_by, analysis.winnable_after) == ("winnable", None, len(mended))

    again = [*losing, "restart", *mended, losing[-1]]
    analysis = analyse("klondike-3", seed, [*again, "draw", "undo", "draw"], ample)
    assert (analysis.verdict, analysis.lost_by, analysis.winnable_after) == ("lost", len(again), len(again) - 1)
    assert clears(table_of(after("klondike-3", seed, again[:-1])), analysis.line)


def test_a_cleared_table_needs_no_search():
    seed, moves = winning_game("backbone")
    assert analyse("backbone", seed, moves, pytest.fail) == Analysis("cleared", None, len(moves), [])


@pytest.mark.parametrize("moves", [[], ["draw"] * 20])
def test_an_unwinnable_deal_is_no_move_s_fault(moves):
    seeds = map(str, range(50))
    seed = next(seed for seed in seeds if solve(table_of(Game("vegas", seed)), polls(1)).verdict is Verdict.UNWINNABLE)
    assert analyse("vegas", seed, moves, ample) == Analysis("unwinnable")


def test_without_time_nothing_is_claimed_and_the_calls_are_few():
    timers = []

    def new_timer():
        timers.append(polls(0))
        return timers[-1]

    assert analyse("backbone", "0", played_on("backbone", "0", [], 2000), new_timer) == Analysis("unknown")
    assert len(timers) <= 10


def test_an_undecided_analysis_keeps_what_it_did_prove():
    seed, losing = blunder("vegas")
    moves = played_on("vegas", seed, losing, 10)
    timers = iter([polls(1)])
    analysis = analyse("vegas", seed, moves, lambda: next(timers, polls(0)))
    assert analysis == Analysis("unknown", lost_by=len(moves))


def test_an_undecided_analysis_wins_from_the_last_position_that_it_knows_to_be_winnable():
    seed, moves = lost_by_the_easy_bot("backbone", 13)
    timers = []

    def new_timer():
        timers.append(polls(2))
        return timers[-1]

    analysis = analyse("backbone", seed, moves, new_timer)
    assert (analysis.verdict, len(timers)) == ("unknown", 10)
    assert 0 < analysis.winnable_after < analysis.lost_by - 1
    assert clears(table_of(after("backbone", seed, moves[: analysis.winnable_after])), analysis.line)


def test_an_illegal_move_is_refused():
    with pytest.raises(IllegalMove):
        analyse("vegas", "0", ["undo"], ample)
