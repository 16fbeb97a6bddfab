from itertools import pairwise

import pytest

from impatience_engine import Game
from impatience_engine.game import table_of
from impatience_engine.solver import Verdict, search, solve
from impatience_engine.table import Table
from impatience_engine.variants import KLONDIKE_3, VARIANTS, VEGAS

from .endgames import clears, polls
from .tables import SOLVABLE, table, wander, winning_game


@pytest.mark.parametrize(("variant", "least"), [("klondike-1", 16), ("klondike-3", 13), ("vegas", 2), ("backbone", 16)])
def test_deals_are_won_with_little_work_by_lines_that_a_game_accepts(variant, least):
    wins = 0
    for seed in map(str, range(20)):
        verdict, moves = solve(Table.deal(VARIANTS[variant], seed), polls(30))
        game = Game(variant, seed)
        for move in moves:
            assert move == "auto" or "auto" not in game.legal_moves()
            game.play(move)
        assert game.is_cleared == (verdict is Verdict.WINNABLE) == bool(moves)
        wins += game.is_cleared
    assert wins >= least


@pytest.mark.parametrize("variant", SOLVABLE)
def test_any_position_of_a_game_can_be_the_start(variant):
    for number, game in enumerate(wander(variant, "wandering", 250)):
        if number % 13 == 0:
            verdict, moves = solve(table_of(game), polls(10))
            assert clears(table_of(game), moves) == (verdict is Verdict.WINNABLE)


@pytest.mark.parametrize("variant", SOLVABLE)
def test_a_line_never_moves_cards_straight_back(variant):
    for seed in map(str, range(5)):
        game = Game(variant, seed)
        moves = solve(table_of(game), polls(20)).moves
        positions = [(table_of(game).piles, table_of(game).face_down)]
        for move in moves:
            game.play(move)
            positions.append((table_of(game).piles, table_of(game).face_down))
        assert all(
            before != after or move == "draw"
            for before, after, (move, _) in zip(positions, positions[2:], pairwise(moves), strict=False)
        )


def test_a_cleared_table_needs_no_move_and_a_certain_one_only_auto():
    seed, moves = winning_game("klondike-1")
    game = Game("klondike-1", seed)
    for move in moves:
        game.play(move)
    assert solve(table_of(game), polls(0)) == (Verdict.WINNABLE, [])
    assert solve(table("klondike-1", [13, 13, 13, 11], t1="KS", s="QS"), polls(0)) == (Verdict.WINNABLE, ["auto"])


def test_a_card_over_both_its_hosts_and_a_lower_card_of_its_suit_is_lost_at_once():
    position = table("klondike-1", [13, 11, 11, 9], t1="QD QH TS | JS", t2="KD", t3="KH", s="QS KS")
    assert solve(position, polls(1)) == (Verdict.UNWINNABLE, [])


def test_the_search_stops_when_first_told_to():
    answers = iter([False, True])
    assert solve(Table.deal(VARIANTS["backbone"], "0"), lambda: next(answers)) == (Verdict.UNKNOWN, [])


def test_the_same_work_gives_the_same_line():
    deal = Table.deal(KLONDIKE_3, "0")
    assert solve(deal, polls(50)) == solve(deal, polls(50))


def test_a_sweep_that_runs_out_of_room_starts_again_and_proves_nothing(monkeypatch):
    monkeypatch.setattr(search, "dives", search._sweeps)
    deals = (Table.deal(VEGAS, str(seed)) for seed in range(50))
    deal = next(
        deal
        for deal in deals
        if (solve(deal, polls(5)).verdict, solve(deal, polls(30)).verdict) == (Verdict.UNKNOWN, Verdict.UNWINNABLE)
    )
    monkeypatch.setattr(search, "MAX_STATES", 100)
    assert solve(deal, polls(100)).verdict is Verdict.UNKNOWN
