"""Every timing here is simulated: no person's play was recorded."""

import random
from itertools import accumulate

import pytest

from impatience_engine.fair_play import suspicions
from impatience_engine.variants import VARIANTS

from .tables import winning_game

each_game = pytest.mark.parametrize("moves", [winning_game(variant)[1] for variant in VARIANTS], ids=VARIANTS)


def timed(moves, pause_ms):
    return list(zip((round(ms) for ms in accumulate(map(pause_ms, moves))), moves, strict=True))


def by_hand(chance, median_ms):
    """The stock is tapped at a steady 90 ms."""
    return lambda move: chance.gauss(90, 3) if move == "draw" else median_ms * chance.lognormvariate(0, 0.45)


@each_game
def test_a_script_is_flagged_for_its_speed_or_its_rhythm(moves):
    chance = random.Random(1)
    assert suspicions(timed(moves, lambda _: 2)).keys() == {"pace"}
    assert suspicions(timed(moves, lambda _: chance.uniform(0, 60))).keys() == {"pace"}
    assert suspicions(timed(moves, lambda _: chance.gauss(700, 15))).keys() == {"even"}


@each_game
@pytest.mark.parametrize("median_ms", [300, 700, 2500])
def test_a_hand_is_not_flagged_with_fast_tapping_or_a_burst_after_a_reconnect(moves, median_ms):
    for seed in range(40):
        chance = random.Random(seed)
        played = timed(moves, by_hand(chance, median_ms))
        start = chance.randrange(len(played) - 60)
        back_ms = played[start + 59][0]
        resent = [(back_ms if start <= index < start + 60 else ms, move) for index, (ms, move) in enumerate(played)]
        assert suspicions(played) == suspicions(resent) == {}


@each_game
@pytest.mark.parametrize("first_piece", [1, 10])
def test_a_burst_that_arrives_in_pieces_is_no_evidence(moves, first_piece):
    played = timed(moves, by_hand(random.Random(1), 700))
    back_ms = played[-1][0]
    resent = [(back_ms + (80 if index >= first_piece else 0), move) for index, (_, move) in enumerate(played)]
    assert suspicions(resent) == {}


def test_too_few_plays_are_no_evidence():
    assert suspicions([]) == suspicions([(ms, "draw") for ms in range(500)] + [(500, "auto")]) == {}
