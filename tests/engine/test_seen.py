from collections import Counter

import pytest
from hypothesis import given

from impatience_engine import Game, IllegalMove

from .tables import cards_shown, seeds, variants, wander


@given(variants, seeds)
def test_a_card_is_new_exactly_when_no_earlier_view_showed_it(variant, seed):
    ever_shown, most_drawn = Counter(), 0
    for game in wander(variant, seed, 250):
        if game.is_cleared:
            assert not game.showed_new_card
            break
        view = game.view()
        shown = Counter(cards_shown(view))
        if variant == "backbone":
            # A view can't tell the two decks apart, but only the stock hides cards, and it is drawn in order.
            drawn = 73 if view.recycles else 73 - len(view.piles["s"])
            assert game.showed_new_card == (game.moves == 0 or drawn > most_drawn)
            most_drawn = max(most_drawn, drawn)
        else:
            assert game.showed_new_card == bool(shown - ever_shown)
        ever_shown |= shown
        assert Counter(game.seen.values()) == ever_shown


def test_undo_restart_and_a_second_pass_show_nothing_new():
    game = Game("klondike-3", "pizza")
    assert game.showed_new_card
    assert set(game.seen) == {(f"t{column + 1}", column) for column in range(7)}
    moves = ["draw", "undo", "draw", "draw", "restart", *["draw"] * 11]
    news = []
    for move in moves:
        game.play(move)
        news.append(game.showed_new_card)
    assert news == [True, False, False, True, False, False, False, *[True] * 6, False, False, False]
    assert len(game.seen) == 7 + 24


def test_a_refused_move_is_not_the_last_move():
    game = Game("klondike-3", "pizza")
    drawn = game.play("draw")
    with pytest.raises(IllegalMove):
        game.play("t1>t1")
    assert game.showed_new_card
    assert [game.seen["s", index] for index in (23, 22, 21)] == drawn
