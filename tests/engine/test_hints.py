import random

import pytest
from hypothesis import given

from impatience_engine import Game
from impatience_engine.game import table_of
from impatience_engine.hints import hint
from impatience_engine.moves import STOCK

from .tables import seeds, table, variants, wander


def hint_for(*args, **piles):
    move = hint(table(*args, **piles))
    return move and move.text


@given(variants, seeds)
def test_following_hints_is_legal_never_repeats_a_position_and_ends(variant, seed):
    *_, game = wander(variant, seed, int(seed) % 40)
    seen, draws_in_a_row = set(), 0
    while move := game.hint():
        piles = table_of(game).piles
        # Only a pass through a stock that still holds unseen cards may come round to the same piles.
        assert (piles, move) not in seen or move == "draw"
        seen.add((piles, move))
        draws_in_a_row = draws_in_a_row + 1 if move == "draw" else 0
        assert draws_in_a_row <= 2 * 74
        game.play(move)
        assert game.moves < 2000


@given(variants, seeds)
def test_a_hint_does_not_depend_on_cards_that_were_never_seen(variant, seed):
    game, twin = Game(variant, seed), Game(variant, seed)
    dealt = table_of(game)
    hidden = [(pile, index) for pile, count in enumerate(dealt.face_down) for index in range(count)]
    hidden += [(STOCK, index) for index in range(len(dealt.piles[STOCK]))]
    piles = [bytearray(pile) for pile in dealt.piles]
    for pile, index in hidden:
        other_pile, other_index = random.Random(f"{seed}{pile}{index}").choice(hidden)
        piles[pile][index], piles[other_pile][other_index] = piles[other_pile][other_index], piles[pile][index]
    twin._table = dealt._replace(piles=tuple(map(bytes, piles)))
    assert twin.hint() == game.hint()


def test_a_card_is_not_shuttled_between_equal_homes():
    assert hint_for("klondike-1", t1="2D | 9S 8H", t2="3D | 9C", t3="KD") is None
    assert hint_for("backbone", t1="9S 8S", t2="9S") == "auto"


def test_part_of_a_run_moves_when_that_frees_a_card():
    assert hint_for("klondike-1", foundations=[0, 0, 0, 8], t1="2D | 9S 8H", t2="3D | 9C") == "t1>t2"


def test_turning_a_card_comes_before_the_waste():
    assert hint_for("klondike-1", t1="2D | 8H", t2="9C", w="8D") == "t1>t2"


@pytest.mark.parametrize(("stock", "expected"), [("5C 8H 6C", "draw"), ("5C 7H 6C", None)])
def test_a_known_stock_is_drawn_only_if_a_card_in_it_plays(stock, expected):
    assert hint_for("klondike-1", t1="2D | 9S", s=stock, w="4C") == expected


def test_draw_three_counts_only_the_cards_that_come_to_the_top():
    assert hint_for("klondike-3", t1="2D | 9S", s="5C 8H 6C") is None
    assert hint_for("klondike-3", t1="2D | 9S", s="8H 5C 6C") == "draw"


def test_a_stock_with_unseen_cards_is_worth_drawing_and_one_pass_settles_it():
    for seed in map(str, range(30)):
        game = Game("klondike-3", seed)
        while move := game.hint():
            game.play(move)
        stuck = table_of(game)
        assert game._never_drawn == 0 or stuck.is_cleared
