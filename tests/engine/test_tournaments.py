from random import Random

import msgspec
import pytest

from impatience_engine import tournaments as t
from impatience_engine.tournaments.formats import arena
from tests.rig.brackets import favourite, pairs

from .events import begin, column, live, play_out, players, step, win


@pytest.mark.parametrize(
    ("format_", "entrants"), [("single", ["a"]), ("round_robin", players(33)), ("swiss", ["a"] * 2)]
)
def test_a_field_that_does_not_fit_is_refused(format_, entrants):
    with pytest.raises(t.BadField):
        t.start(t.Rules(format_), entrants)


def test_standard_seeding_gives_the_byes_to_the_top_seeds():
    event = begin("single", 6, third_place=True)
    assert pairs(event.matches[:4]) == ["p1 -", "p4 p5", "p2 -", "p3 p6"]
    play_out(event, favourite)
    assert column(event, "place") == {"p1": 1, "p2": 2, "p3": 3, "p4": 4, "p5": 5, "p6": 5}


@pytest.mark.parametrize(("size", "first_rematch_round"), [(8, 3), (16, 4), (32, 6), (64, 7), (128, 8)])
def test_the_losers_bracket_puts_rematches_off(size, first_rematch_round):
    for seed in range(20):
        random = Random(seed)
        event = begin("double", size)
        play_out(event, lambda match, random=random: random.choice(match.players))
        early = [
            m for m in event.matches if m.section == "main" or (m.section == "losers" and m.round < first_rematch_round)
        ]
        assert len({frozenset(match.players) for match in early}) == len(early)


def test_a_second_grand_final_is_played_only_if_the_unbeaten_player_loses():
    event = begin("double", 2)
    win(event, "p1", "p1")
    assert event.is_over
    assert event.matches[2].is_hidden
    t.award(event, 1, "p2")
    assert step(event) == [event.matches[2]]
    win(event, "p2")
    assert column(event, "place") == {"p2": 1, "p1": 2}


def test_a_knock_out_tie_is_played_again_until_the_higher_seed_goes_on():
    event = begin("single", 2)
    play_out(event, lambda match: None)
    (match,) = event.matches
    assert (match.winner, match.outcome, len(match.races)) == ("p1", "seed", 1 + t.MAX_TIE_REPLAYS)


def test_a_final_that_nobody_comes_to_still_has_a_champion():
    event = begin("single", 2)
    t.no_show(event, 0, ["p1", "p2"])
    step(event)
    assert event.is_over
    assert column(event, "place") == {"p1": 1, "p2": 2}


def test_a_level_series_in_a_table_is_a_tie():
    event = begin("round_robin", 2, best_of=3)
    results = iter(["p1", None, "p2"])
    play_out(event, lambda match: next(results))
    assert column(event, "points") == {"p1": 0.5, "p2": 0.5}
    assert column(event, "place") == {"p1": 1, "p2": 1}


def test_a_round_robin_match_waits_only_for_its_own_players():
    event = begin("round_robin", 6)
    win(event, "p1", "p2")
    assert pairs(live(event)) == ["p3 p4", "p1 p5"]
    t.replay(event, 0)
    assert pairs(step(event)) == ["p3 p4", "p1 p5"]
    win(event, "p1")
    assert "p1 p6" in pairs(live(event))


def test_sonneborn_berger_favours_wins_over_the_strong():
    event = begin("round_robin", 4)
    play_out(event, lambda match: "p4" if set(match.players) == {"p1", "p4"} else favourite(match))
    assert column(event, "tie_break") == {"p1": 3, "p2": 2, "p3": 1, "p4": 2}
    assert list(column(event, "place")) == ["p1", "p2", "p4", "p3"]


def test_buchholz_adds_up_the_opponents_points():
    event = begin("swiss", 5, rounds=2)
    assert pairs(event.matches) == ["p1 p3", "p2 p4", "p5 -"]
    play_out(event, favourite)
    assert pairs(event.matches[3:]) == ["p1 p2", "p5 p3", "p4 -"]
    assert column(event, "points") == {"p1": 2, "p2": 1, "p3": 1, "p4": 1, "p5": 1}
    assert column(event, "tie_break") == {"p1": 2, "p2": 3, "p3": 3, "p4": 1, "p5": 1}
    with pytest.raises(t.Dependent):
        t.replay(event, 0)


def test_a_swiss_field_survives_the_trip_to_another_process():
    event = begin("swiss", 3)
    t.race_ended(event, 0, "p1")
    t.advance(event)
    field = t.pairing_wanted(event)
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(field), type=t.PairingField) == field


def test_a_correction_is_refused_until_the_match_that_depends_on_it_is_taken_back():
    event = begin("single", 4)
    win(event, "p1", "p2")
    t.race_dealt(event, 2)
    with pytest.raises(t.Dependent) as refusal:
        t.award(event, 0, "p4")
    assert refusal.value.match_id == 2
    t.replay(event, 2)
    t.award(event, 0, "p4")
    assert pairs(step(event)) == ["p4 p2"]


def test_an_arena_doubles_results_after_two_wins_in_a_row():
    event = begin("arena", 2)
    win(event, "p1", "p1")
    assert column(event, "on_streak") == {"p1": True, "p2": False}
    win(event, "p1")
    t.race_ended(event, 3, None)
    assert column(event, "points") == {"p1": 2 + 2 + 4 + 2, "p2": 1}
    assert not column(event, "on_streak")["p1"]


def test_an_arena_pairs_whoever_waited_in_place_of_a_rematch():
    event = begin("arena", 3)
    win(event, "p1")
    assert pairs(live(event)) == ["p1 p3"]


def test_closing_an_arena_drops_the_matches_that_have_not_begun():
    event = t.start(t.Rules("arena"), players(2))
    (match,) = t.advance(event)
    assert t.advance(event) == [match]
    t.close(event)
    assert match.is_hidden
    assert event.is_over


def test_an_arena_closes_at_its_limit_of_matches(monkeypatch):
    monkeypatch.setattr(arena, "MAX_ARENA_MATCHES", 5)
    event = begin("arena", 4)
    play_out(event, favourite)
    assert len(event.matches) == 5
