from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from impatience_engine import Game, IllegalMove, UnreadableMove
from impatience_engine.cards import NAMES, UNKNOWN, names
from impatience_engine.game import table_of
from impatience_engine.games.notation import AUTO, DRAW, FOUNDATION, RESTART, STOCK, UNDO
from impatience_engine.moves import MOVES, parse_move
from impatience_engine.packing import pack_move, unpack_moves
from impatience_engine.variants import VARIANTS
from impatience_engine.view import follow, table_from_view, view_of

from .tables import VECTORS, cards_shown, seeds, variants, wander


def hidden_cards(table):
    return names(b"".join(table.piles[pile][:count] for pile, count in enumerate(table.face_down)) + table.piles[STOCK])


@given(variants, seeds)
def test_each_card_is_either_shown_or_hidden_and_none_is_lost_or_doubled(variant, seed):
    for game in wander(variant, seed, 150):
        view, hidden = game.view(), hidden_cards(table_of(game))
        assert Counter(cards_shown(view) + hidden) == Counter(NAMES * VARIANTS[variant].decks)
        assert sum(pile.count(None) for pile in view.piles.values()) == len(hidden)


@settings(max_examples=20)
@given(variants, seeds)
def test_a_move_that_is_not_listed_is_refused_changes_nothing_and_names_no_hidden_card(variant, seed):
    for game in wander(variant, seed, 60):
        before = (table_of(game), game.moves, game.undos, game.peak, game.legal_moves())
        secret = set(NAMES) - set(cards_shown(game.view()))
        # The forms with a count are never listed, and have tests of their own.
        for move in {move.text for move in MOVES if not move.count} - set(game.legal_moves()):
            with pytest.raises(IllegalMove) as refusal:
                game.play(move)
            assert not secret & set(str(refusal.value).replace(":", "").split())
        assert (table_of(game), game.moves, game.undos, game.peak, game.legal_moves()) == before


@given(variants.filter(lambda name: VARIANTS[name].allows_undo), seeds, st.randoms(use_true_random=True))
def test_undo_goes_back_through_every_position_with_its_score_and_recycles(variant, seed, chance):
    game, history = Game(variant, seed), []
    for _ in range(200):
        forward = [move for move in game.legal_moves() if move not in ("undo", "restart", "auto")]
        if history and (not forward or chance.random() < 0.2):
            game.play("undo")
            assert table_of(game) == history.pop()
        else:
            history.append(table_of(game))
            game.play(chance.choice(forward))
    while history:
        game.play("undo")
        assert table_of(game) == history.pop()
    assert "undo" not in game.legal_moves()


def win_by_hand(table):
    for _ in range(2000):
        if table.is_cleared:
            break
        table = table.play(next((move for move in table.plays() if move.target == FOUNDATION), DRAW))[0]
    return table


def positions_with_auto():
    for vector in VECTORS:
        game = Game(vector["variant"], vector["seed"])
        for move in vector["moves"].split():
            if "auto" in game.legal_moves():
                yield table_of(game)
            game.play(move)
    for variant in VARIANTS:
        for seed in range(12):
            yield from (table_of(game) for game in wander(variant, str(seed), 400) if "auto" in game.legal_moves())


def test_auto_is_legal_only_where_playing_on_by_hand_wins():
    tables = list(positions_with_auto())
    assert {table.variant.name for table in tables} == set(VARIANTS)
    for table in tables:
        by_hand, at_once = win_by_hand(table), table.play(AUTO)[0]
        assert by_hand.is_cleared
        assert at_once.foundations == by_hand.foundations
        assert by_hand.recycles > table.recycles or at_once.score == by_hand.score


@given(variants, seeds, st.randoms(use_true_random=True))
def test_the_turned_cards_are_enough_to_keep_a_view(variant, seed, chance):
    game = Game(variant, seed)
    known = table_from_view(VARIANTS[variant], game.view())
    assert UNKNOWN in known.piles[STOCK] or not known.variant.cards_a_draw
    while game.moves < 200 and (legal := game.legal_moves()):
        move = parse_move(chance.choice(legal))
        up = game.play(move.text)
        known = table_from_view(known.variant, game.view()) if move in (UNDO, RESTART) else follow(known, move, up)
        assert view_of(known) == game.view()


@given(st.lists(st.tuples(st.sampled_from(MOVES), st.integers(0, 3_600_000) | st.integers(0xFFF0, 0x1000F))))
def test_packed_moves_unpack_to_the_same_moves_and_times(timed):
    packed = b"".join(pack_move(move, gap) for move, gap in timed)
    times = [sum(gap for _, gap in timed[: index + 1]) for index in range(len(timed))]
    assert list(unpack_moves(packed)) == [(ms, move.text) for ms, (move, _) in zip(times, timed, strict=True)]
    assert len(packed) <= sum(4 if move.code < 127 else 6 for move, _ in timed)


def test_stored_move_codes_never_change():
    codes = {"draw": 0, "undo": 1, "restart": 2, "auto": 3, "t1>t1": 4, "t1>f": 12, "b1>t1": 76, "w>f": 111}
    codes |= {"t1>e1": 112, "t8>e4": 143, "e1>t1": 144, "e4>f": 179, "t1>t1:1": 180, "t8>t8:13": 1011, "e4>t8:1": 1043}
    assert {text: parse_move(text).code for text in codes} == codes


@settings(max_examples=1000)
@given(st.text(st.characters(exclude_categories=())) | st.text("tbcewsfT01289>: \n\0", max_size=8))
def test_any_text_is_a_move_or_is_refused_briefly(text):
    try:
        outcome = parse_move(text)
    except (UnreadableMove, IllegalMove) as refusal:
        outcome = str(refusal).encode()
    assert outcome in MOVES or len(outcome) < 600
