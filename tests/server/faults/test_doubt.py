"""Which orders of faults and moves leave a result in doubt, and how long a decision waits. Times are in seconds."""

from datetime import UTC, datetime, timedelta

import pytest

from impatience_engine import SeatStatus
from impatience_protocol.documents import Player, RaceStatus
from impatience_server.cluster.outages import Fault, ServiceRecord
from impatience_server.races.kinds import Origin
from impatience_server.races.race import RaceRecord
from impatience_server.races.seat import Ghost, GhostStep

LIMIT = 100


def at(seconds):
    return datetime(2030, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)


def called(*nodes):
    """A match with a seat on each of these nodes, which must be ready by 30."""
    race = RaceRecord(
        now=at(0),
        id="race",
        origin=Origin.TOURNAMENT,
        variant="klondike-1",
        seed="secret",
        time_limit_s=LIMIT,
        capacity=len(nodes),
        waits_until=at(30),
    )
    for number, node in enumerate(nodes):
        race.add_seat(Player(f"p{number}", f"Player {number}", False)).node_id = node
    return race, *race.seats


def dealt(*nodes):
    """Every seat is one move from clearing."""
    race, *seats = called(*nodes)
    race.status, race.started_at = RaceStatus.RUNNING, at(0)
    for seat in seats:
        seat.status, seat.n, seat.percent = SeatStatus.PLAYING, 1, 100
    return race, *seats


def clear(seat, seconds):
    seat.status, seat.peak = SeatStatus.CLEARED, 52
    seat.time_ms = seat.done_ms = seat.last_move_ms = round(seconds * 1000)


def outcome(race, now, faults=(), outages=(), **stored_until):
    """The places, or else the status. The node `sound` has stored everything, unless it is named."""
    race.now = at(now)
    race.service = ServiceRecord(
        race.now,
        [(at(began), at(ended)) for began, ended in outages],
        {node: [Fault(at(began), at(ended), is_lossy)] for node, began, ended, is_lossy in faults},
        {node: at(seconds) for node, seconds in ({"sound": now} | stored_until).items()},
    )
    race.advance()
    return [seat.place for seat in race.seats] if race.status is RaceStatus.OVER else race.status


@pytest.mark.parametrize("outages", [[], [(48.5, 58)]])
def test_clears_that_were_stored_just_before_a_crash_stand(outages):
    race, first, second, third = dealt("killed", "killed", "killed")
    clear(first, 50.05)
    clear(second, 50.1)
    third.move_to_node("sound", at(59))
    third.end_play(SeatStatus.RESIGNED, 61_000)
    assert outcome(race, 62, [("killed", 50, 63, True)], outages) == [1, 2, 3]


def test_a_clear_stands_if_the_rivals_node_had_stored_past_it_before_an_outage():
    race, winner, _ = dealt("killed", "killed")
    clear(winner, 49.9)
    assert outcome(race, 64, [("killed", 50, 63, True)], [(48.5, 58)]) == [1, 2]


@pytest.mark.parametrize("back_at", [50.3, 53, 54.95])
def test_a_clear_that_is_sent_again_leaves_a_doubt_whenever_its_racer_comes_back(back_at):
    race, rival, victim = dealt("sound", "killed")
    clear(rival, 50.2)
    victim.move_to_node("sound", at(back_at))
    clear(victim, back_at + 0.1)
    assert outcome(race, 56, [("killed", 50, 55, True)]) is RaceStatus.ABORTED


@pytest.mark.parametrize("back_at", [57.3, 64.8])
def test_of_two_clears_that_were_lost_the_first_to_be_sent_again_does_not_win(back_at):
    race, quick, slow = dealt("killed", "killed")
    quick.move_to_node("sound", at(57))
    clear(quick, 57.1)
    assert outcome(race, back_at, [("killed", 50, 65, True)]) is RaceStatus.RUNNING
    slow.move_to_node("sound", at(back_at))
    clear(slow, back_at + 0.1)
    assert outcome(race, 66, [("killed", 50, 65, True)]) is RaceStatus.ABORTED


@pytest.mark.parametrize(("fault_ends", "decided_at"), [(65, 65), (LIMIT, 70)], ids=["killed", "still broken"])
def test_a_close_rival_whose_node_stays_down_is_waited_for_and_then_loses(fault_ends, decided_at):
    race, rival, _ = dealt("sound", "killed")
    clear(rival, 51)
    faults = [("killed", 50, fault_ends, True)]
    assert outcome(race, decided_at - 0.1, faults) is RaceStatus.RUNNING
    assert race.next_deadline() < at(decided_at + 0.5)
    assert outcome(race, decided_at + 0.1, faults) == [1, 2]


@pytest.mark.parametrize(
    ("now", "faults", "stored_until", "expected"),
    [
        (51.5, [("stalled", 50, 51.6, False)], 51.4, [1, 2]),
        (51.5, [("stalled", 50, 52.5, True)], 51.4, RaceStatus.ABORTED),
        (58, [], 50, RaceStatus.ABORTED),
    ],
    ids=["it kept every time", "it was paused", "it stays silent"],
)
def test_a_late_clear_from_a_silent_node_waits_for_that_nodes_word(now, faults, stored_until, expected):
    race, first, second = dealt("sound", "stalled")
    clear(first, 50.1)
    clear(second, 51.1)
    assert outcome(race, 51.3, stalled=50) is RaceStatus.RUNNING
    assert race.next_deadline() < at(51.5)
    assert outcome(race, now, faults, stalled=stored_until) == expected


def trailing(cards, to):
    race, leader, trailer = dealt("sound", "killed")
    for seat, peak in ((leader, to), (trailer, cards)):
        seat.peak, seat.percent, seat.time_ms = peak, peak * 100 // 52, 5000
    return race, trailer


@pytest.mark.parametrize("back_at", [None, 30, LIMIT - 0.5, LIMIT + 0.5])
@pytest.mark.parametrize("fault_ends", [15, LIMIT + 10], ids=["restarted", "still broken"])
@pytest.mark.parametrize("cards", [1, 34])
def test_staying_away_does_not_make_our_fault_last(cards, fault_ends, back_at):
    race, trailer = trailing(cards, to=35)
    if back_at:
        trailer.move_to_node("sound", at(back_at))
    assert outcome(race, LIMIT + 2, [("killed", 10, fault_ends, True)]) == [1, 2]


@pytest.mark.parametrize(("cards", "expected"), [(1, [1, 2]), (22, [1, 2]), (23, RaceStatus.ABORTED)])
def test_a_fault_at_the_time_limit_calls_off_only_a_race_that_it_may_have_decided(cards, expected):
    race, _ = trailing(cards, to=35)
    assert outcome(race, LIMIT + 2, [("killed", LIMIT - 4, LIMIT + 1, True)]) == expected


def test_our_fault_lasts_for_as_long_as_there_is_no_node_to_go_to():
    race, _ = trailing(1, to=35)
    assert outcome(race, LIMIT + 4, [("killed", 10, LIMIT + 3, True)], [(9, LIMIT - 2)]) is RaceStatus.ABORTED


def test_a_close_rival_who_could_have_been_back_to_send_a_clear_again_loses():
    race, rival, _ = dealt("sound", "killed")
    clear(rival, 51)
    assert outcome(race, 54, [("killed", 50, 55, True)]) is RaceStatus.RUNNING
    assert outcome(race, 55.5, [("killed", 50, 55, True)]) == [1, 2]


def test_a_clear_that_comes_after_its_racer_could_have_been_back_was_not_held_up():
    race, rival, late = dealt("sound", "killed")
    late.move_to_node("sound", at(80))
    clear(rival, 80.1)
    clear(late, 80.2)
    assert outcome(race, 82, [("killed", 50, 55, True)]) == [1, 2]


@pytest.mark.parametrize(
    ("n", "percent", "peak", "expected"),
    [
        (0, None, 0, RaceStatus.ABORTED),
        (1, 0, 0, RaceStatus.ABORTED),
        (1, 3, 0, RaceStatus.RUNNING),
        (1, 0, 1, RaceStatus.RUNNING),
        (40, 0, 0, RaceStatus.RUNNING),
    ],
)
def test_a_missed_first_move_aborts_only_while_nothing_can_have_shown_who_leads(n, percent, peak, expected):
    race, rival, watcher = dealt("sound", "sound")
    race.rated, watcher.n, watcher.percent = True, 0, None
    rival.n, rival.percent, rival.peak = n, percent, peak
    assert outcome(race, 16) is expected


@pytest.mark.parametrize("is_lossy", [True, False])
def test_a_second_fault_that_holds_up_the_resending_leaves_the_doubt(is_lossy):
    race, rival, victim = dealt("sound", "killed")
    clear(rival, 50.5)
    victim.move_to_node("next", at(52))
    faults = [("killed", 50, 55, True), ("next", 52.01, 54.5, is_lossy)]
    assert outcome(race, 54.4, faults, next=54.4) is RaceStatus.RUNNING
    clear(victim, 54.45)
    assert outcome(race, 56, faults, next=56) is RaceStatus.ABORTED


@pytest.mark.parametrize("is_buried", [False, True])
def test_a_racer_whom_another_broken_node_keeps_turning_away_could_not_have_been_back(is_buried):
    race, rival, victim = dealt("sound", "killed")
    clear(rival, 53.5)
    faults = [("killed", 50, 58, True), *[("broken", 50.2, 70.2, True)] * is_buried]
    silent = {} if is_buried else {"broken": 50.2}
    assert outcome(race, 59, faults, **silent) is RaceStatus.RUNNING
    victim.move_to_node("sound", at(62))
    clear(victim, 62.1)
    assert outcome(race, 63.5, faults, **silent) is RaceStatus.ABORTED


def test_other_nodes_faults_keep_a_clear_waiting_for_only_so_long():
    race, rival, _ = dealt("sound", "killed")
    clear(rival, 51)
    faults = [("killed", 50, 55, True), ("second", 54, 62, True), ("third", 61, LIMIT, True)]
    assert outcome(race, 69.9, faults) is RaceStatus.RUNNING
    assert outcome(race, 70.1, faults) == [1, 2]


@pytest.mark.parametrize("own", ["killed", "paused"])
def test_another_nodes_fault_is_no_excuse_for_a_racer_who_had_no_need_of_it(own):
    race, rival, late = dealt("sound", own)
    if own == "killed":
        late.move_to_node("sound", at(51))
    clear(rival, 56)
    clear(late, 56.5)
    assert outcome(race, 57, [(own, 50, 52, True), ("broken", 51, 71, True)], paused=57) == [1, 2]


def test_a_clear_that_is_sent_again_after_a_long_wait_is_awaited_until_its_node_has_stored_it():
    race, rival, victim = dealt("sound", "killed")
    clear(rival, 50.5)
    victim.move_to_node("slow", at(60))
    assert outcome(race, 61.1, [("killed", 50, 65, True)], slow=60.3) is RaceStatus.RUNNING
    clear(victim, 60.4)
    assert outcome(race, 61.3, [("killed", 50, 65, True)], slow=61.2) is RaceStatus.ABORTED


def test_a_racer_who_is_back_just_in_time_does_not_lose_while_being_seated():
    race, rival, victim = dealt("sound", "killed")
    clear(rival, 51)
    victim.move_to_node("sound", at(54.9 + 5))
    assert outcome(race, 55.2, [("killed", 50, 55, True)]) is RaceStatus.RUNNING
    victim.former_nodes = {"killed": at(55.4)}
    clear(victim, 55.5)
    assert outcome(race, 57, [("killed", 50, 55, True)]) is RaceStatus.ABORTED


def test_a_racer_who_stayed_away_long_after_a_fault_loses_to_a_clear():
    race, rival, _ = dealt("sound", "killed")
    clear(rival, 60)
    assert outcome(race, 61, [("killed", 50, 55, True)]) == [1, 2]


def test_a_racer_who_leaves_a_stalled_node_loses_its_moves_though_the_node_recovers():
    race, rival, victim = dealt("sound", "stalled")
    clear(rival, 51)
    victim.move_to_node("sound", at(52))
    clear(victim, 52.1)
    assert outcome(race, 53, [("stalled", 50, 52.3, False)], stalled=53) is RaceStatus.ABORTED


def test_a_racer_who_is_back_only_after_the_time_limit_cannot_send_a_lost_clear_again():
    race, rival, victim = dealt("sound", "killed")
    clear(rival, LIMIT - 1)
    victim.move_to_node("sound", at(LIMIT + 1))
    assert outcome(race, LIMIT + 7, [("killed", LIMIT - 2, LIMIT + 5, True)]) is RaceStatus.ABORTED


def test_an_ending_waits_until_what_a_paused_node_read_late_is_stored():
    race, rival, victim = dealt("sound", "paused")
    clear(rival, 51)
    pause = [("paused", 50, 52.2, True)]
    assert outcome(race, 52.4, pause, paused=52.01) is RaceStatus.RUNNING
    clear(victim, 52.01)
    assert outcome(race, 52.5, pause, paused=52.45) is RaceStatus.ABORTED


def test_an_ending_does_not_wait_for_the_burial_of_a_node_that_its_racer_has_left():
    race, winner, other = dealt("sound", "killed")
    other.move_to_node("sound", at(50.5))
    clear(winner, 53)
    assert outcome(race, 53.6, killed=50) == [1, 2]


def test_an_ending_waits_to_see_whether_the_node_that_a_racer_has_just_left_has_failed():
    race, rival, victim = dealt("sound", "killed")
    clear(rival, 50.1)
    victim.move_to_node("sound", at(50.2))
    clear(victim, 50.3)
    assert outcome(race, 50.35, killed=50) is RaceStatus.RUNNING
    assert race.next_deadline() < at(51)
    assert outcome(race, 51.3, killed=50) is RaceStatus.ABORTED


def test_a_node_that_stays_broken_does_not_put_off_every_no_show_for_ever():
    race, present, absent = called("sound", None)
    present.status = SeatStatus.READY
    assert outcome(race, 140, [("broken", 0, 145, True)]) is RaceStatus.WAITING
    assert outcome(race, 160, [("broken", 0, 165, True)]) is RaceStatus.ABORTED
    assert race.absent == [absent.player.id]


@pytest.mark.parametrize(
    ("is_unproved", "credit_ms", "expected"), [(True, 13_100, True), (True, 4000, False), (False, 13_100, False)]
)
def test_only_credit_that_is_unproved_and_decided_the_race_is_doubted(is_unproved, credit_ms, expected):
    race, winner, loser = dealt("sound", "sound")
    clear(winner, 50.5)
    clear(loser, 55.3)
    winner.is_distance_unproved, winner.credit_ms = is_unproved, credit_ms
    assert race.running.rests_on_unproved_credit(winner) is expected


def duel(ghost_clears_at=None):
    """An answer if there is a ghost, and otherwise a run."""
    race, seat = dealt("sound")
    race.origin = Origin.DUEL
    if ghost_clears_at:
        ms = ghost_clears_at * 1000
        ghost = Ghost(1, SeatStatus.CLEARED, ms, [GhostStep(ms, 52, 100)], is_rival=True)
        race.add_ghost(Player("first", "First", False), ghost).status = SeatStatus.PLAYING
    return race, seat


@pytest.mark.parametrize(("percent", "expected"), [(50, [2, 1]), (70, RaceStatus.ABORTED)])
def test_a_ghost_does_not_beat_one_who_might_have_cleared_in_the_time_that_a_fault_took(percent, expected):
    race, seat = duel(ghost_clears_at=60)
    seat.percent = percent
    assert outcome(race, 61, [("sound", 10, 18, True)], [(12, 20)]) == expected


@pytest.mark.parametrize(("cleared_at", "expected"), [(59, [1, 2]), (69, RaceStatus.ABORTED), (71, [2, 1])])
def test_an_answer_that_loses_by_less_than_a_fault_took_is_in_doubt(cleared_at, expected):
    race, seat = duel(ghost_clears_at=60)
    clear(seat, cleared_at)
    assert outcome(race, 72, outages=[(10, 20)]) == expected


def test_a_run_keeps_the_time_that_a_fault_took_and_is_void_if_that_may_have_cost_it_the_clear():
    race, seat = duel()
    clear(seat, 60)
    assert outcome(race, 61, outages=[(10, 20)]) == [1]
    assert race.running.peak_held_up_since_ms(seat) == 50_000
    race, seat = duel()
    seat.percent = 10
    assert outcome(race, LIMIT + 1, outages=[(10, 40)]) is RaceStatus.ABORTED
