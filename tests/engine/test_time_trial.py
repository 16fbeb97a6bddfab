"""The time trial's places, points and tie-break."""

from random import Random

import msgspec
import pytest

from impatience_engine import SeatStatus
from impatience_engine import tournaments as t
from impatience_engine.race import SeatResult
from impatience_engine.tournaments.scoring import recount

from .events import column, players

CLEARED, STOPPED, RESIGNED = SeatStatus.CLEARED, SeatStatus.STOPPED, SeatStatus.RESIGNED


def begin(size, rounds):
    return t.start(t.Rules("time_trial", rounds=rounds, time_limit_ms=600_000), players(size))


def call(event):
    due = t.advance(event)
    for match in due:
        t.race_started(event, match.id, f"race{match.id}")
    return due


def play_round(event, *runs):
    """None is an absence."""
    for match, run in zip(call(event), runs, strict=True):
        if run is None:
            t.run_missed(event, match.id)
        else:
            t.run_ended(event, match.id, SeatResult(*run))
    t.advance(event)


def test_a_point_for_being_placed_and_one_for_every_entrant_below():
    event = begin(8, rounds=1)
    tied = (STOPPED, 30, 50_000)
    cleared = (CLEARED, 52, 90_000), (CLEARED, 52, 80_000)
    play_round(event, *cleared, tied, tied, (STOPPED, 30, 50_001), (STOPPED, 0, 0), (RESIGNED, 51, 10), None)
    assert event.is_over
    assert [match.place for match in event.matches] == [2, 1, 3, 3, 5, 6, 7, None]
    assert [match.points for match in event.matches] == [7, 8, 5, 5, 4, 0, 0, 0]
    assert [(row.player, row.place) for row in t.standings(event)] == list(
        zip(["p2", "p1", "p3", "p4", "p5", "p6", "p7", "p8"], [1, 2, 3, 3, 5, 6, 6, 8], strict=True)
    )


def test_total_time_breaks_a_tie_and_counts_the_limit_for_a_table_not_cleared():
    event = begin(2, rounds=2)
    play_round(event, (CLEARED, 52, 200_000), (STOPPED, 51, 1000))
    play_round(event, (CLEARED, 52, 300_000), (CLEARED, 52, 100_500))
    assert column(event, "points") == {"p1": 3, "p2": 3}
    assert column(event, "tie_break") == {"p1": 500, "p2": 700.5}
    assert column(event, "place") == {"p1": 1, "p2": 2}


def test_a_round_scores_only_when_it_is_over_and_a_replayed_one_leaves_no_mark():
    event = begin(3, rounds=1)
    first, second, _ = call(event)
    t.run_ended(event, first.id, SeatResult(CLEARED, 52, 1000))
    t.run_missed(event, second.id)
    assert not call(event)
    assert set(column(event, "points").values()) == set(column(event, "tie_break").values()) == {0}
    t.replay_heat(event)
    play_round(event, (STOPPED, 1, 5), (STOPPED, 2, 5), (STOPPED, 3, 5))
    assert column(event, "points") == {"p3": 3, "p2": 2, "p1": 1}
    assert set(column(event, "losses").values()) == {0}


def test_a_run_cannot_be_awarded_or_replayed():
    event = begin(2, rounds=1)
    call(event)
    with pytest.raises(t.CannotCorrect, match="placed by its races"):
        t.award(event, 0, "p1")
    with pytest.raises(t.CannotCorrect, match="placed by its races"):
        t.replay(event, 0)


@pytest.mark.parametrize("size", [2, 3, 7, 40, 1024])
def test_rough_play_ends_with_tallies_that_follow_from_the_runs(size):
    random, event = Random(size), begin(size, rounds=4)
    while due := call(event):
        assert {match.runner for match in due}.isdisjoint(event.withdrawn)
        for match in due:
            roll = random.random() * (1 + size / 8)
            if roll < 0.1:
                t.replay_heat(event)
                break
            if roll < 0.2:
                t.withdraw(event, match.runner)
            elif roll < 0.4:
                t.run_missed(event, match.id)
            else:
                status = random.choice([STOPPED, RESIGNED])
                t.run_ended(event, match.id, SeatResult(status, random.randrange(4), random.randrange(3)))
    assert event.is_over
    assert event.rounds == 4 or len(event.withdrawn) == size
    stored = msgspec.json.decode(msgspec.json.encode(event), type=t.Event)
    for player in stored.entrants:
        recount(stored, player)
    assert t.standings(stored) == t.standings(event)
