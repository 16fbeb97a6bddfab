"""Absentees, the arena's pool and corrections."""

from random import Random

import pytest

from impatience_engine import tournaments as t
from tests.rig.brackets import correct, favourite, pairs

from .events import begin, column, live, players, step, win

PAIRED_FORMATS = ["single", "double", "round_robin", "swiss", "arena"]


def play_without(event, absentees, pick_winner=favourite):
    while racing := step(event):
        for match in racing:
            if absent := [player for player in match.players if player in absentees]:
                t.turned_up(event, set(match.players) - set(absent))
                t.no_show(event, match.id, absent)
            else:
                t.race_ended(event, match.id, pick_winner(match))
        if event.rules.format == "arena" and len(event.matches) > 20:
            t.close(event)


def test_two_absent_seeds_come_after_both_who_played():
    event = begin("single", 4)
    play_without(event, {"p1", "p4"})
    assert column(event, "place") == {"p2": 1, "p3": 2, "p1": 3, "p4": 4}
    assert column(event, "is_absent") == {"p2": False, "p3": False, "p1": True, "p4": True}


def test_an_event_of_the_first_release_is_ranked_as_it_was():
    event = begin("single", 4)
    t.turned_up(event, event.entrants)  # as its migration does
    play_without(event, {"p1", "p4"})
    assert column(event, "place") == {"p2": 1, "p1": 2, "p3": 3, "p4": 3}


@pytest.mark.parametrize(("is_migrated", "points"), [(False, 0), (True, 1)])
def test_a_swiss_absentee_has_no_point_for_a_bye_except_in_an_event_of_the_first_release(is_migrated, points):
    event = begin("swiss", 5)
    t.turned_up(event, event.entrants if is_migrated else [])
    assert column(event, "points")["p5"] == 1
    play_without(event, {"p5"})
    scored = column(event, "points")
    assert scored["p5"] == column(event, "wins")["p5"] == points
    for player, buchholz in column(event, "tie_break").items():
        assert buchholz == sum(scored[rival] for _, each, rival in event.meetings() if each == player)


def test_a_latecomer_to_a_swiss_gets_the_point_of_their_bye_back():
    event = begin("swiss", 5)
    win(event, "p1", "p2")
    for match in live(event):
        t.no_show(event, match.id, ["p5"] if "p5" in match.players else match.players[:1])
    assert column(event, "points")["p5"] == 0
    step(event)
    win(event, "p5")
    assert column(event, "points")["p5"] == 2


def test_a_seed_who_is_waiting_out_a_bye_is_not_absent():
    event = begin("single", 3)
    win(event, "p2")
    assert list(column(event, "place"))[-1] == "p3"


@pytest.mark.parametrize("format_", ["single", "double"])
def test_a_seed_whose_rivals_all_withdraw_is_the_champion(format_):
    event = begin(format_, 3)
    win(event, "p2")
    for player in ("p2", "p3"):
        t.withdraw(event, player)
        step(event)
    assert event.is_over
    assert column(event, "place")["p1"] == 1
    assert not any(column(event, "is_absent").values())


def test_a_latecomer_whom_an_arena_never_called_is_not_absent():
    event = begin("arena", 2)
    t.join(event, "p3")
    t.race_ended(event, 0, "p1")
    t.close(event)
    assert event.is_over
    assert not column(event, "is_absent")["p3"]


@pytest.mark.parametrize("winner", ["p1", "p3"])
def test_nobody_is_out_who_has_played_the_final_or_for_third_place(winner):
    event = begin("single", 4, third_place=True)
    win(event, "p1", "p2", winner)
    [match] = [each for each in event.matches[2:] if each.winner]
    assert {t.Outlook(event).next_for(player, match) for player in match.players} == {t.Next.AWAITING_END}


@pytest.mark.parametrize("is_called", [False, True])
def test_sitting_out_is_no_escape_from_a_replay(is_called):
    event = begin("arena", 2)
    t.race_ended(event, 0, "p1")
    t.replay(event, 0)
    if is_called:
        step(event)
    t.drop_pairing(event, 0, "p2")
    t.close(event)
    assert step(event) == [event.matches[0]]
    t.award(event, 0, "p1")
    assert column(event, "points") == {"p1": 2, "p2": 0}


@pytest.mark.parametrize("size", [2, 3, 4, 5, 8, 13])
@pytest.mark.parametrize("format_", PAIRED_FORMATS)
def test_nobody_who_never_came_is_level_with_or_above_one_who_raced(format_, size):
    for seed in range(10):
        random = Random(seed)
        absentees, raced = set(random.sample(players(size), random.randint(1, size - 1))), set()

        def pick_winner(match, random=random, raced=raced):
            raced.update(match.players)
            if random.random() < 0.1:
                absentees.add(random.choice(match.players))  # noqa: B023
            return random.choice([None, *match.players])

        never_came = set(absentees)
        event = begin(format_, size, third_place=seed % 2 == 0)
        play_without(event, absentees, pick_winner)
        t.close(event)
        places, is_absent = column(event, "place"), column(event, "is_absent")
        assert all(is_absent[player] for player in never_came)
        assert all(places[one] > places[other] for one in never_came for other in raced)


@pytest.mark.parametrize("format_", PAIRED_FORMATS)
def test_no_run_of_corrections_books_a_player_twice(format_):
    for seed in range(20):
        random = Random(seed)
        event = begin(format_, random.randint(3, 8), best_of=random.choice([1, 3]))
        for _ in range(40):
            correct(event, random)
            # `step` checks that nobody has two races.
            if racing := step(event):
                match = random.choice(racing)
                t.race_ended(event, match.id, random.choice(match.players))


@pytest.mark.parametrize("gap_s", [0.5, 2, 10, 40])
def test_rivals_change_in_an_arena_whose_races_end_one_at_a_time(gap_s):
    event = begin("arena", 6)
    while len(event.matches) < 17:
        if racing := live(event):
            t.race_ended(event, racing[0].id, favourite(racing[0]))
        for _ in range(4):
            step(event, gap_s / 4)
    assert len({frozenset(match.players) for match in event.matches}) >= 7


def test_two_who_have_just_met_wait_longer_each_time_for_someone_else():
    event = begin("arena", 4)
    waits = []
    for _ in range(4):
        t.race_ended(event, live(event)[-1].id, None)
        assert len(step(event, 0)) == 1
        waits.append(event.pairs_at_s - event.clock_s)
        assert len(step(event, waits[-1])) == 2
    assert waits == [15, 60, 240, 240]


def test_an_arena_leaves_out_whoever_is_racing_elsewhere():
    event = t.start(t.Rules("arena"), players(3))
    event.busy = ["p1"]
    assert pairs(step(event)) == ["p2 p3"]


@pytest.mark.parametrize(("peaks", "points"), [([0], 0), ([4], 0), ([5], 1), ([0, 4, 0], 0), ([0, 5, 0], 1)])
def test_an_arena_tie_scores_only_if_someone_got_five_cards_home(peaks, points):
    event = begin("arena", 2, best_of=len(peaks))
    for peak in peaks:
        t.race_ended(event, 0, None, peak)
        step(event)
    assert column(event, "points") == {"p1": points, "p2": points}


def test_dropping_a_pairing_costs_no_points_but_a_growing_wait():
    event = begin("arena", 2)
    waits = []
    for leave in (lambda: t.set_paused(event, "p1", False), lambda: (t.withdraw(event, "p1"), t.join(event, "p1"))) * 2:
        t.drop_pairing(event, live(event)[0].id, "p1")
        leave()
        assert not step(event, 0)
        waits.append(event.pairs_at_s - event.clock_s)
        assert step(event, waits[-1])
    assert waits == [5, 15, 45, 120]
    assert column(event, "points") == column(event, "losses") == {"p1": 0, "p2": 0}


def test_sitting_out_is_no_escape_from_a_series():
    event = begin("arena", 2, best_of=3)
    win(event, "p2")
    t.drop_pairing(event, 0, "p1")
    assert step(event) == [event.matches[0]]


def test_a_swiss_round_is_paired_again_after_a_correction_until_it_is_dealt():
    wrong, right = begin("swiss", 5), begin("swiss", 5)
    win(wrong, "p1", "p2")
    win(right, "p1", "p4")
    t.award(wrong, 1, "p4")
    assert pairs(step(wrong)) == pairs(live(right))
    assert column(wrong, "points") == column(right, "points")
    t.race_dealt(wrong, 4)
    with pytest.raises(t.Dependent) as refusal:
        t.award(wrong, 1, "p2")
    assert refusal.value.match_id == 4


def test_a_semi_final_is_mended_after_its_wrong_winner_has_withdrawn():
    event = begin("single", 4)
    win(event, "p1", "p2")
    t.withdraw(event, "p1")
    assert not step(event)
    t.award(event, 0, "p4")
    assert pairs(step(event)) == ["p4 p2"]
    win(event, "p4")
    assert column(event, "place") == {"p4": 1, "p2": 2, "p1": 3, "p3": 3}


@pytest.mark.parametrize("size", range(3, 34))
def test_the_losers_rounds_that_are_played_are_counted_from_one(size):
    event = begin("double", size)
    rounds = {t.stage_of(event, match) for match in event.matches if match.section == "losers" and not match.is_hidden}
    assert rounds == {("losers", number + 1) for number in range(len(rounds))}
