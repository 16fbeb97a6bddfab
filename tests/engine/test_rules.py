"""The rules that solitaire programs most often get wrong."""

import pytest

from impatience_engine import BadSeed, Game, IllegalMove, UnknownVariant, UnreadableMove
from impatience_engine.cards import names
from impatience_engine.moves import parse_move
from impatience_engine.seeds import clean_seed
from impatience_engine.variants import VARIANTS
from impatience_engine.view import view_of

from .tables import table, winning_game


def after(position, *moves):
    for move in moves:
        position = position.play(parse_move(move))[0]
    return view_of(position)


def assert_refused(position, move, reason):
    with pytest.raises(IllegalMove, match=reason):
        after(position, move)


def test_a_draw_of_three_turns_what_is_left_with_the_last_on_top():
    position, turned = table("klondike-3", s="2C 3C", w="9H").play(parse_move("draw"))
    assert names(turned) == ["3C", "2C"]
    assert view_of(position).piles["w"] == ["9H", "3C", "2C"]


@pytest.mark.parametrize(("variant", "draws"), [("klondike-1", 24), ("klondike-3", 8), ("backbone", 73)])
def test_a_recycle_draws_nothing_and_keeps_the_order(variant, draws):
    game = Game(variant, "order")
    first_pass = [game.play("draw") for _ in range(draws)]
    assert game.play("draw") == []
    assert (game.view().piles["w"], game.view().recycles) == ([], 1)
    assert [game.play("draw") for _ in range(draws)] == first_pass


def test_recycles_are_limited_and_cost_points_down_to_zero():
    assert_refused(table("vegas", w="2C"), "draw", "no more passes")
    assert_refused(table("backbone", w="2C", recycles=1), "draw", "no more passes")
    assert_refused(table("klondike-1", t1="2C"), "draw", "both empty")
    assert after(table("klondike-1", w="2C", score=130), "draw").score == 30
    assert after(table("klondike-1", w="2C", score=30), "draw").score == 0
    assert after(table("klondike-3", w="2C", score=30), "draw").score == 10


def test_undo_takes_back_a_flip_and_a_recycle_with_their_points():
    game = next(game for seed in range(99) if "t7>f" in (game := Game("klondike-3", str(seed))).legal_moves())
    dealt = game.view()
    assert len(game.play("t7>f")) == 1
    for _ in range(8):
        game.play("draw")
    before_recycle = game.view()
    game.play("draw")
    assert (before_recycle.score, game.score) == (15, 0)
    game.play("undo")
    assert game.view() == before_recycle
    for _ in range(9):
        game.play("undo")
    assert game.view() == dealt
    assert (game.peak, game.foundation, game.undos, game.moves) == (1, 0, 10, 20)


def test_restart_forgets_the_history_and_keeps_the_peak_and_its_time():
    seed, moves = winning_game("klondike-1")
    game = Game("klondike-1", seed)
    while not game.peak:
        game.play(moves[game.moves], ms=500)
    game.play("restart", ms=600)
    assert game.view() == Game("klondike-1", seed).view()
    assert not {"undo", "restart"} & set(game.legal_moves())
    for move in moves:
        game.play(move, ms=700)
        if game.foundation:
            break
    assert (game.peak, game.peak_ms) == (1, 500)


def test_a_pile_never_moves_onto_itself():
    assert_refused(table("klondike-1", t1="KS"), "t1>t1", "onto itself")
    assert_refused(table("backbone", t1="5S 4S"), "t1>t1", "onto itself")


def test_aces_and_kings_go_only_where_they_belong():
    assert_refused(table("klondike-1", w="AS"), "w>t1", "only a king")
    assert_refused(table("klondike-1", w="KS", t1="AH"), "w>t1", "goes on AH")
    assert_refused(table("klondike-1", w="KS"), "w>f", "no foundation takes")
    assert_refused(table("backbone", w="KD", t1="AH"), "w>t1", "goes on AH")
    assert_refused(table("klondike-1", foundations=[13, 0, 0, 0], w="2D"), "w>f", "no foundation takes")
    assert after(table("klondike-1", w="AS", t1="2H"), "w>t1").piles["t1"] == ["2H", "AS"]
    assert after(table("klondike-1", t1="4C | KS QH"), "t1>t2").piles["t2"] == ["KS", "QH"]


def test_a_face_down_card_is_no_part_of_a_run():
    assert_refused(table("klondike-1", t1="9S | 8H", t2="TH"), "t1>t2", "goes on TH")


def test_repeating_a_move_earns_nothing():
    position = table("klondike-1", t1="9S 8H", t2="9C", t3="KD", foundations=[1, 0, 0, 0])
    assert after(position, *["t1>t2", "t2>t1", "t3>t4", "t4>t3"] * 5).score == 0
    assert after(table("backbone", c="5S"), "c>t1", *["t1>t2", "t2>t1"] * 5).score == 5
    assert_refused(position, "f1>t5", "nothing leaves a foundation")


def test_backbone_blocks_the_spines_moves_single_cards_and_fills_the_lowest_foundation():
    position = table("backbone", b1="AC", c="AC", t1="6S 5S", t2="7S")
    assert_refused(position, "b1>f", "blocked")
    assert_refused(position, "t1>t2", "goes on 7S")
    assert_refused(position, "t1>c", "only to a tableau pile")
    assert after(position, "c>f").piles["f1"] == ["AC"]
    assert after(position, "c>f", "b1>f").piles["f5"] == ["AC"]
    assert after(position, "c>f", "b1>f").score == 30


def test_vegas_has_no_going_back():
    game = Game("vegas", "x")
    game.play("draw")
    assert game.score == -52
    for move in ("undo", "restart"):
        with pytest.raises(IllegalMove, match=f"vegas has no {move}"):
            game.play(move)


def test_a_cleared_table_takes_no_move():
    seed, moves = winning_game("klondike-1")
    game = Game("klondike-1", seed)
    for move in moves:
        game.play(move)
    assert game.legal_moves() == []
    with pytest.raises(IllegalMove, match="cleared"):
        game.play("undo")


def test_case_and_spaces_are_forgiven():
    assert clean_seed("\ufeff Pizza\u00a0\r\n") == "pizza"
    assert clean_seed("И\u0306") == "й"
    assert parse_move(" T2 > F\n") is parse_move("t2>f")
    assert Game(" Vegas ", "x").view() == Game("vegas", "x").view()


@pytest.mark.parametrize("seed", ["", " \ufeff", "x" * 65, "a\0b", "a\nb", "\x1cab", "\ud800"])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(BadSeed):
        clean_seed(seed)


def test_unknown_names_are_told_apart_from_illegal_moves():
    with pytest.raises(UnreadableMove):
        parse_move("t9>t1")
    with pytest.raises(UnknownVariant, match=", ".join(VARIANTS)):
        Game("spider", "x")
