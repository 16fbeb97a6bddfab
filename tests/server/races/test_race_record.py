"""Whatever the order of joins, moves, faults and clock ticks, a race ends once, and its places follow the rules."""

import copy
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from impatience_engine import SeatStatus
from impatience_protocol.documents import Player, RaceStatus
from impatience_server.base.errors import Refusal
from impatience_server.cluster.outages import Fault, ServiceRecord
from impatience_server.races.kinds import Origin
from impatience_server.races.race import RaceRecord

START = datetime(2030, 1, 1, tzinfo=UTC)
LIMIT_MS = 200_000
NODES = ["a", "b"]
players = st.integers(0, 3).map(lambda number: Player(f"p{number}", f"Player {number}", False))
seat_numbers = st.integers(0, 2)


class Racing(RuleBasedStateMachine):
    """Plays the parts of the store, the referees and the heartbeats."""

    @initialize(capacity=st.integers(1, 3), is_matched=st.booleans(), is_rated=st.booleans(), hurry=st.booleans())
    def open_race(self, capacity, is_matched, is_rated, hurry):
        self.race = RaceRecord(
            now=START,
            id="race",
            origin=Origin.QUEUE if is_matched else Origin.ROOM,
            host_id=None if is_matched else "p0",
            variant="klondike-1",
            seed="secret",
            rated=is_rated and is_matched and capacity == 2,
            time_limit_s=LIMIT_MS // 1000,
            countdown_s=0 if hurry else 3,
            capacity=capacity,
            waits_until=START + timedelta(seconds=30),
            service=ServiceRecord(START, [], {}, dict.fromkeys(NODES, START)),
        )
        self.stalled_since, self.had_a_fault, self.ending = {}, False, None
        for number in range(capacity):
            player = Player(f"p{number}", f"Player {number}", False)
            if is_matched:
                self.race.add_seat(player)
            if hurry:
                self.join(player, NODES[number % 2])
                self.get_ready(number)

    def change(self, act=lambda: None):
        """As the store does: catch up, act, and catch up again. A refusal undoes it all."""
        before = copy.deepcopy(self.race)
        try:
            self.race.advance()
            act()
            self.race.advance()
        except Refusal:
            self.race = before
        if not before.status.is_final and self.race.status is RaceStatus.OVER:
            self.check_that_the_end_waited(before)
        for seat in self.race.seats:
            seat.id = seat.id or int(seat.player.id[1:]) + 1

    def check_that_the_end_waited(self, before):
        """Nobody is cut off ahead of time, or while a stalled node may yet store a move of theirs."""
        for was, seat in zip(before.seats, self.race.seats, strict=True):
            if was.done_ms is None and seat.status is SeatStatus.UNFINISHED:
                cut_at = self.race.started_at + timedelta(milliseconds=seat.done_ms + seat.credit_ms)
                is_unconfirmed = self.stalled_since.get(was.node_id, cut_at) < cut_at
                assert self.race.now >= cut_at + timedelta(seconds=7 if is_unconfirmed else 0)

    def teardown(self):
        """Runs the clock out, so that every race that was dealt has its ending checked."""
        while hasattr(self, "race") and self.race.status is RaceStatus.RUNNING:
            self.tick(4000)
            self.it_ends_soon_after_its_time_limit()
            self.nobody_keeps_the_others_waiting()
            self.only_a_fault_or_an_absence_aborts_it()
            self.its_places_follow_the_rules()
            self.nobody_is_cut_off_before_their_own_clock_reaches_a_clear()

    def with_seat(self, number, act):
        self.change(lambda: act(self.race.seats[number]) if number < len(self.race.seats) else None)

    @property
    def race_ms(self):
        return self.race.running.ms_at(self.race.now)

    def playing_seat(self, number):
        """The seat, if a referee would take its move now."""
        with suppress(IndexError):
            seat = self.race.seats[number]
            if seat.status is SeatStatus.PLAYING and self.race_ms <= LIMIT_MS and seat.node_id:
                return None if seat.node_id in self.stalled_since else seat
        return None

    @rule(player=players, node=st.sampled_from(NODES))
    def join(self, player, node):
        if node not in self.stalled_since:
            self.change(lambda: self.race.connect(player, node))

    @rule(number=seat_numbers)
    def get_ready(self, number):
        self.with_seat(number, lambda seat: self.race.ready(seat))

    @rule(number=seat_numbers)
    def step_out(self, number):
        self.with_seat(number, lambda seat: self.race.room.step_out(self.race, seat))

    @rule(number=seat_numbers)
    def leave(self, number):
        self.with_seat(number, lambda seat: self.race.leave(seat))

    @rule(number=seat_numbers)
    def disconnect(self, number):
        self.with_seat(number, lambda seat: self.race.disconnect(seat.id, seat.epoch, self.race.now))

    @precondition(lambda self: self.race.status is RaceStatus.RUNNING)
    @rule(number=seat_numbers, cards=st.sampled_from([0, 1, 5, 52]), credit_ms=st.sampled_from([0, 300]))
    def move(self, number, cards, credit_ms):
        if seat := self.playing_seat(number):
            seat.credit_ms += min(credit_ms, self.race_ms - seat.credit_ms - seat.last_move_ms)
            seat.n, seat.last_move_ms = seat.n + 1, self.race_ms - seat.credit_ms
            seat.foundation, seat.percent = cards, cards * 100 // 52
            if cards > seat.peak:
                seat.peak, seat.time_ms = cards, seat.last_move_ms
            if cards == 52:
                seat.status, seat.done_ms = SeatStatus.CLEARED, seat.last_move_ms
            self.change()

    @precondition(lambda self: self.race.status is RaceStatus.RUNNING)
    @rule(number=seat_numbers, status=st.sampled_from([SeatStatus.STOPPED, SeatStatus.RESIGNED]))
    def give_up(self, number, status):
        if seat := self.playing_seat(number):
            seat.end_play(status, self.race_ms)
            self.change()

    @rule(ms=st.sampled_from([1, 100, 400, 2000, 16_000, 95_000]))
    def tick(self, ms):
        race = self.race
        due, before = race.next_deadline(), (race.status, [seat.status for seat in race.seats])
        race.now += timedelta(milliseconds=ms)
        stored_until = {node: self.stalled_since.get(node, race.now) for node in NODES}
        race.service = ServiceRecord(race.now, race.service.outages, race.service.faults, stored_until)
        self.change()
        if due and race.now < due - timedelta(milliseconds=250) and not self.had_a_fault:
            assert (self.race.status, [seat.status for seat in self.race.seats]) == before, "it woke too late"

    @rule(seconds=st.sampled_from([5, 12, 300]))
    def suffer_an_outage(self, seconds):
        self.had_a_fault = True
        self.race.service.outages.append((self.race.now, self.race.now + timedelta(seconds=seconds)))
        self.tick(seconds * 1000)

    @rule(node=st.sampled_from(NODES), is_lossy=st.booleans())
    def stall_or_recover(self, node, is_lossy):
        self.had_a_fault = True
        if since := self.stalled_since.pop(node, None):
            self.race.service.faults.setdefault(node, []).append(Fault(since, self.race.now, is_lossy))
        else:
            self.stalled_since[node] = self.race.now
        self.tick(1)

    @invariant()
    def it_ends_once(self):
        race = self.race
        assert (race.next_deadline() is None) == race.status.is_final == (race.ended_at is not None)
        if race.status.is_final:
            self.ending = self.ending or copy.deepcopy((race.status, race.ended_at, race.absent, race.seats))
        assert self.ending in (None, (race.status, race.ended_at, race.absent, race.seats))

    @invariant()
    def it_ends_soon_after_its_time_limit(self):
        assert self.race.status is not RaceStatus.RUNNING or self.race_ms < LIMIT_MS + 7000

    @invariant()
    def nobody_keeps_the_others_waiting(self):
        if self.race.status is not RaceStatus.RUNNING or self.had_a_fault:
            return
        seats = self.race.seats
        done_at = [seat.done_ms + seat.credit_ms for seat in seats if seat.done_ms is not None]
        for seat in seats:
            if done_at and seat.done_ms is None:
                assert self.race_ms < max(min(done_at), seat.last_move_ms + seat.credit_ms) + 90_000
        if self.race.rated and not any(seat.status is SeatStatus.RESIGNED or seat.peak or seat.n > 1 for seat in seats):
            assert self.race_ms < 15_000 or all(seat.n for seat in seats)

    @invariant()
    def its_seed_is_secret_until_then(self):
        assert self.race.is_seed_public == (self.race.status.is_final and self.race.started_at is not None)

    @invariant()
    def only_a_fault_or_an_absence_aborts_it(self):
        race = self.race
        if race.status is RaceStatus.ABORTED and race.started_at:
            assert race.absent or self.had_a_fault
            assert all(race.rated and race.seat_of(player_id).n == 0 for player_id in race.absent)
            assert not (race.absent and any(seat.peak or seat.percent for seat in race.seats))

    @invariant()
    def its_places_follow_the_rules(self):
        seats = self.race.seats
        if self.race.status is not RaceStatus.OVER:
            assert all(seat.place is None for seat in seats)
            return

        def beats(one, other):
            if SeatStatus.RESIGNED in (one.status, other.status):
                return one.status is not SeatStatus.RESIGNED
            return one.peak > other.peak or (one.peak == other.peak and one.time_ms < other.time_ms)

        for seat in seats:
            assert seat.place == 1 + sum(beats(other, seat) for other in seats)
            assert seat.last_move_ms <= seat.done_ms <= LIMIT_MS

    @invariant()
    def nobody_is_cut_off_before_their_own_clock_reaches_a_clear(self):
        seats = self.race.seats if self.race.status is RaceStatus.OVER else []
        for seat in seats:
            if seat.status is SeatStatus.UNFINISHED and seat.done_ms + seat.credit_ms < LIMIT_MS:
                assert all(other.time_ms <= seat.done_ms for other in seats if other.status is SeatStatus.CLEARED)


class RacingFromTheDeal(Racing):
    """Few random runs get as far as a close finish, so these begin with a race in which the seats have moved."""

    @initialize(
        openings=st.lists(st.tuples(st.sampled_from([1, 5, 52]), st.sampled_from([0, 300])), min_size=2, max_size=3),
        is_rated=st.booleans(),
    )
    def open_race(self, openings, is_rated):
        super().open_race(len(openings), is_matched=True, is_rated=is_rated, hurry=True)
        for number, (cards, credit_ms) in enumerate(openings):
            self.tick(400)
            self.move(number, cards, credit_ms)


TestRacing = Racing.TestCase
TestRacing.settings = settings(max_examples=200, stateful_step_count=40)
TestRacingFromTheDeal = RacingFromTheDeal.TestCase
TestRacingFromTheDeal.settings = settings(max_examples=100, stateful_step_count=15)
