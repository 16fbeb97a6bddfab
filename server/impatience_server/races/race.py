"""A race's life as a state machine, with no I/O. `store.py` loads one, changes it and saves it."""

from collections.abc import Container, Iterable
from datetime import datetime, timedelta
from typing import Final

from msgspec import Struct, field

from impatience_engine import SeatStatus
from impatience_engine.variants import VARIANTS
from impatience_protocol.documents import DEFAULT_DEAL, HeatFacts, MatchFacts, Player, RaceStatus

from ..base.errors import Code, Refusal
from ..base.limits import AWAY_SEAT_LIFE, OCCUPIED_ROOM_LIFE
from ..cluster.outages import Outage, ServiceRecord, fell_in_a_long_outage, put_off
from .faults import SeatFaults
from .kinds import KINDS, Kind, Origin
from .room import Room
from .running import LONGEST_WAIT_FOR_A_NODE, LOOK_AGAIN_AFTER, RunningRace
from .seat import Ghost, SeatRecord
from .secrecy import Seal

_LONGEST_PUT_OFF_FOR_A_NODE: Final = timedelta(minutes=2)
"""While other nodes work, one that stays broken mustn't hold up every match that has a no-show."""
_LOOK_FOR_A_DEAL_AFTER: Final = timedelta(seconds=5)
"""A worker wakes the race when it has a deal for it, but nothing says that the last worker has gone."""


class RaceRecord(Struct, kw_only=True):
    """A row of `races` with its seats, as of `now`. It holds the seed: clients get `public.describe` of it."""

    now: datetime
    id: str
    origin: Origin
    host_id: str | None = None
    """Who made it."""
    room: Room = field(default_factory=Room)
    variant: str
    seed: str
    custom_seed: bool = False
    deal: str = "any"
    wants_deal: bool = False
    """The seed is a stand-in, until the pool has a deal."""
    deal_of: str | None = None
    """The run whose deal it is to share, for as long as that run waits for one itself."""
    grade: str | None = None
    """Set if the deal is proved winnable. A fair deal's is `fair`."""
    seal: Seal | None = None
    sealed_until: datetime | None = None
    is_end_unseen: bool = False
    """It had ended when it was read, and those who see its cards had yet to see that."""
    is_void: bool = False
    """It must be aborted, since its deal may have been shown in time that the database has lost."""
    rated: bool = False
    listed: bool = False
    time_limit_s: int
    countdown_s: int = 3
    spectate: str = "sealed"
    delay_s: int = 0
    capacity: int
    status: RaceStatus = RaceStatus.WAITING
    version: int = 0
    waits_until: datetime
    started_at: datetime | None = None
    ended_at: datetime | None = None
    tournament_id: str | None = None
    tournament_name: str | None = None
    billing: MatchFacts | None = None
    heat: HeatFacts | None = None
    """Set if it shares its deal with the rest of a round. Its tournament then starts the countdown."""
    absent: list[str] = []
    """Whose fault it is that the race was aborted."""
    rematch_id: str | None = None
    rematch_by: str | None = None
    service: ServiceRecord = ServiceRecord()
    """How the service has fared since the race was made."""
    seats: list[SeatRecord] = []

    def __repr__(self) -> str:
        return f"RaceRecord({self.id}, {self.status})"

    @property
    def kind(self) -> Kind:
        return KINDS[self.origin]

    @property
    def seal_in_force(self) -> Seal | None:
        return None if self.sealed_until and self.now >= self.sealed_until else self.seal

    @property
    def is_seed_public(self) -> bool:
        # The deal of a race that was called off before its start goes back to the pool.
        return self.status.is_final and self.started_at is not None and not self.seal_in_force

    def hides_figures_from(self, reader_id: str | None) -> bool:
        seal = self.seal_in_force
        return bool(seal and seal.hides_figures and self.started_at) and not self.seat_of(reader_id)

    def is_held_from(self, reader_id: str | None) -> bool:
        """Whether a list or a preview must keep the result from this reader, as `secrecy.held_from` says in SQL."""
        return self.is_open and self.is_end_unseen and not self.seat_of(reader_id)

    @property
    def is_solo(self) -> bool:
        return self.capacity == 1

    @property
    def people(self) -> list[SeatRecord]:
        """The seats that are neither ghosts nor the house's bots."""
        return [seat for seat in self.seats if not (seat.ghost or seat.player.level)]

    @property
    def has_rated_result(self) -> bool:
        """A rated duel's run has none: the duel is rated once, by the race that answers it."""
        return self.rated and self.status is RaceStatus.OVER and not self.is_solo

    @property
    def counts_for_average(self) -> bool:
        """Whether it is against the clock, on a default deal that nobody can have seen."""
        is_unseen = not (self.shows_cards or self.custom_seed)
        return self.kind.is_room and self.is_solo and self.deal == DEFAULT_DEAL and is_unseen

    @property
    def is_dealing_overdue(self) -> bool:
        return self.status is RaceStatus.COUNTDOWN and self.now >= self.waits_until

    @property
    def lacks_only_its_deal(self) -> bool:
        """Whether the server alone holds it up. No deadline runs against its players meanwhile."""
        return self.wants_deal and self._is_gathered()

    @property
    def is_open(self) -> bool:
        """Whether every spectator sees the cards."""
        return self.spectate == "open"

    @property
    def shows_cards(self) -> bool:
        """Whether any spectator sees the cards, if only with a key."""
        return self.spectate != "sealed"

    @property
    def running(self) -> RunningRace:
        """The rules that apply from the deal on."""
        assert self.started_at
        return RunningRace(
            self.seats,
            self.service,
            started_at=self.started_at,
            now=self.now,
            time_limit_ms=self.time_limit_s * 1000,
            first_move_within_ms=VARIANTS[self.variant].first_move_within_s * 1000,
            is_rated=self.rated,
            is_played_apart=self.kind.is_played_apart,
            done_elsewhere_ms=self.heat.first_done_ms if self.heat else None,
        )

    @property
    def ready_by(self) -> datetime:
        """When a waiting race is called off. Time that our faults took from those who aren't ready is given back."""
        late = [] if self.kind.is_room else self._not_ready()
        latest = put_off(self.waits_until + _LONGEST_PUT_OFF_FOR_A_NODE, self.outages)
        own = [min(self._faults(seat).put_off(self.waits_until), latest) for seat in late]
        return max([put_off(self.waits_until, self.outages), *own])

    @property
    def outages(self) -> list[Outage]:
        return self.service.outages_by(self.now)

    def seat_of(self, player_id: str | None) -> SeatRecord | None:
        return next((seat for seat in self.seats if seat.player.id == player_id and not seat.ghost), None)

    def result_of(self, player_id: str) -> SeatRecord | None:
        """The seat that stands for this player. Their ghost in a duel does, once the duel is decided."""
        ghosts = (seat for seat in self.seats if seat.ghost and seat.ghost.is_rival and seat.place)
        return self.seat_of(player_id) or next((seat for seat in ghosts if seat.player.id == player_id), None)

    def add_seat(self, player: Player) -> SeatRecord:
        self.seats.append(SeatRecord(player=player, score=VARIANTS[self.variant].scoring.start))
        return self.seats[-1]

    def add_ghost(self, player: Player, ghost: Ghost) -> SeatRecord:
        seat = self.add_seat(player)
        seat.status, seat.ghost = SeatStatus.READY, ghost
        return seat

    def connect(self, player: Player, node_id: str) -> SeatRecord:
        """Take a free seat, or take one's own from any earlier connection."""
        seat = self.seat_of(player.id) or self.room.admit(self, player)
        if not self.status.is_final:
            seat.epoch += 1
            seat.away_since = None
            seat.move_to_node(node_id, self.now)
        if self.status is RaceStatus.RUNNING:
            seat.end_silence(self.running.ms_at(self.now) - seat.credit_ms)
        return seat

    def disconnect(self, seat_id: int, epoch: int, last_heard: datetime) -> None:
        """Note that one of a seat's connections has closed, through no fault of ours."""
        seat = next((seat for seat in self.seats if (seat.id, seat.epoch) == (seat_id, epoch)), None)
        if seat and not self.status.is_final:
            seat.move_to_node(None, self.now)
            self.note_silence(seat, last_heard, None)
            # A room mustn't start while one of its players is elsewhere.
            if self.kind.is_room and self.status is RaceStatus.WAITING:
                seat.status = SeatStatus.WAITING

    def note_silence(self, seat: SeatRecord, began: datetime, ended: datetime | None) -> None:
        if self.status is RaceStatus.RUNNING:
            seat.begin_silence(self.running.ms_at(began) - seat.credit_ms)
            if ended:
                seat.end_silence(self.running.ms_at(ended) - seat.credit_ms)

    def ready(self, seat: SeatRecord) -> None:
        self.require_before_start()
        seat.status, seat.away_since = SeatStatus.READY, None

    def leave(self, seat: SeatRecord) -> None:
        self.require_before_start()
        if self.kind.is_room:
            self.room.free(self, seat)
        else:
            # Nobody is blamed for giving up on the server. A tournament's match must still have a loser.
            self.abort([] if self.lacks_only_its_deal and not self.tournament_id else [seat])

    def give_up(self, seat: SeatRecord) -> None:
        """Ends a seat's play from outside the race. With no rival to resign to, it stops, and its result stands."""
        if seat.status is SeatStatus.PLAYING:
            self._end_play(seat, SeatStatus.STOPPED if self.is_solo else SeatStatus.RESIGNED)

    def set_aside(self, withdrawn: Container[str]) -> None:
        """Aborts a race whose tournament no longer wants its result.

        A rated race that has begun goes on instead, with the withdrawn players resigning, or a loss could be dodged.
        So does a race with a barred seat, which resigns in any race.
        """
        if self.status is RaceStatus.RUNNING and ((self.rated and not self.is_solo) or self._barred()):
            for seat in self.seats:
                if seat.player.id in withdrawn and seat.done_ms is None:
                    self._end_play(seat, SeatStatus.RESIGNED)
        elif not self.status.is_final:
            self.abort()

    def abort(self, absent: Iterable[SeatRecord] = ()) -> None:
        self.absent = [seat.player.id for seat in absent]
        if self.seal is Seal.DUEL:
            # Nobody will race this run.
            self.seal = None
        for seat in self.seats:
            if seat.status is SeatStatus.PLAYING:
                seat.status, seat.done_ms = SeatStatus.UNFINISHED, seat.last_move_ms
        self._end(RaceStatus.ABORTED)

    def require_before_start(self) -> None:
        if self.status is RaceStatus.ABORTED:
            raise Refusal(Code.ABORTED, "this race was called off")
        if not self.status.is_before_start:
            raise Refusal(Code.ALREADY_STARTED, f"this race has already {'ended' if self.ended_at else 'started'}")

    def advance(self) -> None:
        """Do all that is due by `now`."""
        if self.is_void and not self.status.is_final:
            self.abort()
        self._give_up_barred_seats()
        if self.status is RaceStatus.COUNTDOWN and self.wants_deal and not self.heat:
            # Its deal has been withdrawn.
            self.status, self.waits_until = RaceStatus.WAITING, self.now + self.kind.ready_within
        if self.status.is_before_start:
            for seat in self.seats:
                is_away = seat.node_id not in self.service.stored_until and not (seat.ghost or seat.player.level)
                if is_away and seat.away_since is None:
                    seat.away_since = self.now
            self.room.advance(self)
        if self.status is RaceStatus.WAITING:
            self._advance_waiting()
        if self.is_dealing_overdue and self._is_too_late_to_deal():
            self.abort()
        if self.is_dealing_overdue:
            self.status, self.started_at, self.wants_deal = RaceStatus.RUNNING, self.now, False
            self.room.invitations = {}
            for seat in self.seats:
                seat.status, seat.away_since = SeatStatus.PLAYING, None
        if self.status is RaceStatus.RUNNING and (verdict := self.running.advance()):
            if verdict.is_aborted:
                self.abort(verdict.absent)
            else:
                if self.kind.is_played_apart and self.is_solo:
                    self.seats[0].held_up_ms = self.running.peak_held_up_since_ms(self.seats[0])
                self._end(RaceStatus.OVER)

    def next_deadline(self) -> datetime | None:
        """When `advance` next has something to do, if nobody acts first."""
        if self.status is RaceStatus.RUNNING:
            return self.running.next_deadline()
        if self.status is RaceStatus.WAITING and self._awaits_its_heat():
            # Nothing is due, but the unfinished races are found by their deadlines.
            return self.now + OCCUPIED_ROOM_LIFE
        if self.status is RaceStatus.WAITING:
            lapses = (when for when, _ in self.room.lapses(self))
            due = self.now + _LOOK_FOR_A_DEAL_AFTER if self.lacks_only_its_deal else self.ready_by
            return max(min([due, *lapses]), self.now + LOOK_AGAIN_AFTER)
        return self.waits_until if self.status is RaceStatus.COUNTDOWN else None

    def _barred(self) -> list[SeatRecord]:
        return [seat for seat in self.seats if seat.is_barred and (not seat.ghost or seat.ghost.is_rival)]

    def _give_up_barred_seats(self) -> None:
        """Nobody waits for a player who can't come back. Before the deal, a tournament withdraws them itself."""
        for seat in self._barred():
            if self.status is RaceStatus.RUNNING and seat.status in (SeatStatus.PLAYING, SeatStatus.STOPPED):
                self._end_play(seat, SeatStatus.RESIGNED)
            elif self.status.is_before_start and seat.ghost:
                self.abort()
            elif self.status.is_before_start and not self.tournament_id:
                self.leave(seat)

    def _end_play(self, seat: SeatRecord, status: SeatStatus) -> None:
        seat.end_play(status, min(self.running.ms_at(self.now), self.time_limit_s * 1000))

    def _is_too_late_to_deal(self) -> bool:
        """Whether the race must be aborted instead of dealt.

        That is so if its seal would end before the race's end, or if something is at stake and the players
        may have left during a long outage.
        """
        would_end = self.now + timedelta(seconds=self.time_limit_s)
        if self.sealed_until and would_end > self.sealed_until:
            return True
        return (self.rated or self.kind.is_at_stake) and fell_in_a_long_outage(self.waits_until, self.outages)

    def _awaits_its_heat(self) -> bool:
        return self.heat is not None and not self._not_ready()

    def _advance_waiting(self) -> None:
        if self._awaits_its_heat():
            return
        if self.lacks_only_its_deal:
            if self._has_been_given_up_on():
                self.abort()
        elif self._is_gathered():
            self.status, self.waits_until = RaceStatus.COUNTDOWN, self.now + timedelta(seconds=self.countdown_s)
        elif self._is_too_late_to_get_ready():
            self.abort(self._not_ready())

    def _is_gathered(self) -> bool:
        return len(self.seats) == self.capacity and not self._not_ready()

    def _has_been_given_up_on(self) -> bool:
        """Whether a matched player has gone away, and so would lose by a deal that came now."""
        is_gone = any(seat.away_since and self.now >= seat.away_since + AWAY_SEAT_LIFE for seat in self.seats)
        return is_gone and (self.kind.is_played_apart or not (self.kind.is_room or self.tournament_id))

    def _is_too_late_to_get_ready(self) -> bool:
        """Whether the time to get ready has run out.

        A node that has only just failed isn't yet known to be at fault, so for a matched race each node must first
        confirm that it was storing until then.
        """
        due = self.ready_by
        if self.kind.is_room or self.now >= due + LONGEST_WAIT_FOR_A_NODE:
            return self.now >= due
        return self.now >= due and all(self._faults(seat).has_all_stored(due) for seat in self._not_ready())

    def _not_ready(self) -> list[SeatRecord]:
        return [seat for seat in self.seats if seat.status is not SeatStatus.READY]

    def _faults(self, seat: SeatRecord) -> SeatFaults:
        return SeatFaults(seat, self.service, self.now)

    def _end(self, status: RaceStatus) -> None:
        self.status, self.ended_at, self.wants_deal = status, self.now, False
        self.room.invitations = {}
        for seat in self.seats:
            seat.node_id = seat.away_since = None
