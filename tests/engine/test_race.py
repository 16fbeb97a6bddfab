from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from impatience_engine import SeatStatus
from impatience_engine.race import SeatResult, credit_for_wait, ends_at, idle_at, places

LIMIT = 900_000


def seat(status="playing", done_ms=None, last_move_ms=0, credit_ms=0):
    return SimpleNamespace(status=SeatStatus(status), done_ms=done_ms, last_move_ms=last_move_ms, credit_ms=credit_ms)


@pytest.mark.parametrize(
    ("seats", "end"),
    [
        ([seat()], LIMIT),
        ([seat("stopped", 5)], 5),
        ([seat(), seat()], LIMIT),
        ([seat("cleared", 7), seat()], 7),
        ([seat("resigned", 7), seat()], 7),
        ([seat("stopped", 7), seat()], LIMIT),
        ([seat("stopped", 7), seat("stopped", 9)], 9),
        ([seat("cleared", 9), seat("cleared", 7)], 7),
        ([seat("cleared", 7), seat(), seat()], LIMIT),
        ([seat("cleared", 7), seat("resigned", 8), seat()], 8),
        ([seat("cleared", 7), seat("stopped", 8), seat()], LIMIT),
        ([seat("cleared", 70), seat(credit_ms=9)], 79),
        ([seat("cleared", 70, credit_ms=9), seat()], 79),
        ([seat("cleared", 70), seat("stopped", 65, credit_ms=9)], 74),
        ([seat("cleared", 70), seat("cleared", 69, credit_ms=9)], 78),
        ([seat("resigned", 70, credit_ms=2), seat(credit_ms=9)], 72),
        ([seat("cleared", LIMIT - 1), seat(credit_ms=9)], LIMIT),
    ],
)
def test_when_a_race_ends(seats, end):
    assert ends_at(seats, LIMIT) == end


@pytest.mark.parametrize(
    ("round_trip_ms", "since_wait_ms", "credit_ms"),
    [(200, 900, 200), (450, 900, 300), (200, 250, 100), (200, 150, 0), (200, 20, 0), (0, 900, 0)],
)
def test_what_the_move_after_a_wait_earns(round_trip_ms, since_wait_ms, credit_ms):
    assert credit_for_wait(round_trip_ms, since_wait_ms) == credit_ms


def test_idleness_goes_by_the_races_clock():
    mover, done = seat(last_move_ms=8000, credit_ms=700), seat("stopped", 5000, credit_ms=4000)
    assert idle_at(mover, [mover, done]) == 99_000
    done.credit_ms = 0
    assert idle_at(mover, [mover, done]) == 98_700


def test_idleness_counts_from_the_first_done_seat_or_a_later_move():
    quiet, busy = seat(last_move_ms=1000), seat(last_move_ms=8000)
    assert idle_at(quiet, [quiet, busy]) is None
    seats = [quiet, busy, seat("stopped", 5000), seat("stopped", 6000)]
    assert [idle_at(each, seats) for each in seats] == [95_000, 98_000, None, None]


@pytest.mark.parametrize(
    ("standings", "expected"),
    [
        ([("stopped", 5, 10), ("stopped", 5, 10), ("stopped", 4, 1)], [1, 1, 3]),
        ([("cleared", 52, 99), ("unfinished", 0, 0), ("resigned", 40, 5), ("resigned", 1, 5)], [1, 2, 3, 3]),
        ([("cleared", 52, 11), ("cleared", 52, 10)], [2, 1]),
    ],
)
def test_places(standings, expected):
    assert places([SeatResult(SeatStatus(status), *rest) for status, *rest in standings]) == expected


@given(st.lists(st.builds(SeatResult, st.sampled_from(SeatStatus), st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_a_place_is_one_more_than_the_seats_ahead_whatever_their_order(standings):
    result = places(standings)
    assert all(place == 1 + sum(other < place for other in result) for place in result)
    assert places(standings[::-1]) == result[::-1]
