"""Every timing here is simulated: no person's play was recorded."""

import random

import pytest

from bench.fair_play import HANDS, SCRIPTS, Win, hand, judged, scout
from impatience_engine import Game
from impatience_engine.fair_play import judge
from impatience_engine.fair_play.arrivals import arrivals
from impatience_engine.fair_play.timing import inhuman_clear
from impatience_engine.variants import VARIANTS

from .tables import winning_game

WINS = {variant: Win(variant, *winning_game(variant)) for variant in VARIANTS}
BACKBONE = WINS["backbone"]
LOOK = [(400 * n, move) for n, move in enumerate(["draw"] * 73 + ["restart"], start=1)]

each_win = pytest.mark.parametrize("win", WINS.values(), ids=WINS)


def fidgets(count):
    """Plays of a card that lies face up in the deal, each taken back."""
    play = next(move for move in Game("backbone", BACKBONE.seed).legal_moves() if ">" in move)
    return [play, "undo"] * count


def flags(moves, silences=()):
    return judge("backbone", BACKBONE.seed, moves, silences).flags


def at(ms, moves):
    return [(ms, move) for move in moves]


@each_win
def test_no_simulated_hand_is_flagged(win):
    assert [(name, n) for name in HANDS for n in range(20) if judged(win, HANDS[name], n).flags] == []


@each_win
def test_every_simulated_script_is_flagged(win):
    # With no hidden card, a real silence can hide a whole game.
    has_hidden_cards = len(Game(win.variant, win.seed).seen) < VARIANTS[win.variant].card_count
    names = [name for name in SCRIPTS if has_hidden_cards or "real silence" not in name]
    assert [(name, n) for name in names for n in range(3) if not judged(win, SCRIPTS[name], n).flags] == []


def test_a_burst_is_excused_by_a_silence_that_is_long_enough_and_just_before_it():
    burst = at(50_000, fidgets(40))
    assert flags(burst, [(30_000, 50_000)]) == []
    assert flags(burst, [(30_000, 44_000), (45_000, 49_000)]) == []
    assert flags(burst[:2] + at(50_600, fidgets(39)), [(30_000, 50_000)]) == []
    for silences in ([], [(45_000, 50_000)], [(10_000, 40_000)], [(51_000, 90_000)]):
        assert flags(burst, silences) == ["pace"]


def test_a_stall_that_nobody_recorded_excuses_four_seconds_and_several_do_not_add_up():
    assert flags(at(50_000, fidgets(25))) == []
    assert flags([(3000 * n, "draw") for n in range(1, 17)] + at(51_000, fidgets(30))) == ["pace"]


def test_a_silence_does_not_excuse_playing_cards_that_it_hid():
    judgement = judge("backbone", BACKBONE.seed, at(200_000, BACKBONE.moves), [(0, 200_000)])
    assert judgement.flags == ["pace", "unseen"]
    looked_afterwards = at(200_000, [move for _, move in LOOK]) + at(201_000, fidgets(1) + BACKBONE.moves)
    assert flags(looked_afterwards, [(0, 200_000)]) == ["pace"]


@pytest.mark.parametrize("paused_ms", [0, 3000, 4000, 60_000])
def test_a_clear_of_few_plays_cannot_hide_behind_a_pause(paused_ms):
    line = ["w>t1"] * 24 + ["draw"] * 15 + ["auto"]
    for decoys in ([], [(86_000, "draw"), (90_000, "draw")]):
        moves = list(arrivals([(80_000, "restart"), *decoys, *at(90_000 + paused_ms, line)], []))
        assert inhuman_clear(moves, 1, [])


def test_a_clear_cannot_hide_in_many_short_stalls():
    """A few moves at a time, each lot after a pause that would excuse it."""
    win = WINS["klondike-1"]
    needed = [0 if move == "draw" else 1 for move in win.moves]
    lots = [(2000 + 1100 * (sum(needed[:index]) // 5), move) for index, move in enumerate(win.moves)]
    known = hand(win._replace(moves=win.moves[:-1]), random.Random(1), 700).moves
    began_ms = known[-1][0] + 1000
    moves = [*known, (began_ms, "restart"), *((began_ms + ms, move) for ms, move in lots)]
    assert judge(win.variant, win.seed, moves).findings["pace"]["from_move"] >= len(known) + 2


@pytest.mark.parametrize("way_back", [["restart"], ["undo"] * 73])
def test_a_look_at_every_card_and_then_a_flawless_line_is_flagged_at_any_pace(way_back):
    chance = random.Random(1)
    line = ["draw"] * 73 + way_back + BACKBONE.moves
    judgement = judge("backbone", BACKBONE.seed, [(1000 * n + chance.randrange(600), m) for n, m in enumerate(line)])
    assert judgement.flags == ["restart"]
    assert judgement.findings["restart"] == {
        "at_move": 73 + len(way_back),
        "plays_before": 0,
        "cards_seen": 73,
        "hidden_cards": 73,
        "moves": len(BACKBONE.moves),
        "wasted": 0,
    }


def test_a_restart_with_cards_still_hidden_is_told_but_not_flagged():
    win = WINS["klondike-1"]
    judgement = judge(win.variant, win.seed, *scout(win, random.Random(1), 700))
    assert (judgement.flags, judgement.findings["restart"]["cards_seen"]) == ([], 24)


def test_the_pages_beat_excuses_only_safe_cards_and_no_burst_of_them():
    win = WINS["klondike-1"]
    for pause_ms in (120, 160, 400):
        assert "even" in judge(win.variant, win.seed, [(pause_ms * n, m) for n, m in enumerate(win.moves, 1)]).flags
    assert "pace" in flags([(110 * n + n % 3 * 20, move) for n, move in enumerate(BACKBONE.moves, 1)])


def test_with_no_hidden_card_a_flawless_clear_after_a_restart_is_told_but_not_flagged():
    win = WINS["freecell"]
    line = [(90_000 + ms, move) for ms, move in scout(win, random.Random(1), 300).moves]
    judgement = judge(win.variant, win.seed, [(5000, win.moves[0]), (6000, "restart"), *line])
    assert judgement.flags == []
    assert judgement.findings["restart"].items() >= {"hidden_cards": 0, "wasted": 0}.items()


def test_no_moves_and_a_held_undo_key_are_no_evidence():
    assert judge("backbone", BACKBONE.seed, []) == ([], {})
    assert flags(LOOK[:-1] + [(30_000 + 30 * n, "undo") for n in range(73)]) == []
