import copy
import random

import pytest
from hypothesis import given
from msgspec import structs

from impatience_engine import Game
from impatience_engine.game import table_of
from impatience_engine.games.notation import DRAW, STOCK
from impatience_engine.hints import hint
from impatience_engine.variants import VARIANTS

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


def with_unseen_cards_shuffled(position, never_drawn, chance):
    counts = [*enumerate(position.face_down), (STOCK, never_drawn)]
    unseen = [card for pile, count in counts for card in position.piles[pile][:count]]
    chance.shuffle(unseen)
    piles = list(position.piles)
    for pile, count in counts:
        piles[pile] = bytes(unseen.pop() for _ in range(count)) + piles[pile][count:]
    return structs.replace(position, piles=tuple(piles))


@given(variants.filter(lambda name: not VARIANTS[name].is_open), seeds)
def test_a_hint_does_not_depend_on_cards_that_were_never_seen(variant, seed):
    game, chance = Game(variant, seed), random.Random(seed)
    never_drawn = len(table_of(game).piles[STOCK])
    while move := game.hint():
        never_drawn = min(never_drawn, len(table_of(game).piles[STOCK]))
        twin = copy.copy(game)
        twin._table = with_unseen_cards_shuffled(table_of(game), never_drawn, chance)
        assert twin.hint() == move
        game.play(move)


@given(variants.filter(lambda name: not VARIANTS[name].own_hints), seeds)
def test_when_the_hint_is_null_no_way_of_playing_on_gains_anything(variant, seed):
    *_, game = wander(variant, seed, int(seed) % 40)
    while move := game.hint():
        game.play(move)

    def standing(position):
        on_tableau = sum(map(len, position.piles[: position.variant.columns]))
        return position.foundations, position.face_down, on_tableau

    stuck = table_of(game)
    seen, to_visit = {stuck.piles}, [stuck]
    while to_visit and len(seen) < 2000:
        position = to_visit.pop()
        for move in [*position.plays(), *[DRAW] * position.can_draw]:
            after = position.play(move)[0]
            assert standing(after) == standing(stuck), move.text
            if after.piles not in seen:
                seen.add(after.piles)
                to_visit.append(after)


def test_a_card_is_not_shuttled_between_equal_homes():
    assert hint_for("klondike-1", t1="2D | 9S 8H", t2="3D | 9C", t3="KD") is None
    no_gaps = {"t3": "KC", "t4": "KC", "t5": "KH", "t6": "KH", "t7": "KS", "t8": "KS"}
    assert hint_for("backbone", t1="9S 8S", t2="9S", c="KD", **no_gaps) is None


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
        assert ("s", 0) in game.seen or stuck.is_cleared
