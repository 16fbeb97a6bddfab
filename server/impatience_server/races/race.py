"""A race's life as a state machine, with no I/O. `store.py` loads one, changes it and saves it."""

from collections.abc import Container, Iterable
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Final

from msgspec import Struct

from impatience_engine import SeatStatus
from impatience_engine.variants import VARIANTS
from impatience_protocol.documents import Billing, HeatFacts, Player, RaceStatus

from ..base.errors import Code, Refusal
from ..base.limits import AWAY_HOST_SEAT_LIFE, AWAY_SEAT_LIFE, DEAL_WAIT, EMPTY_ROOM_LIFE, OCCUPIED_ROOM_LIFE
from ..cluster.outages import Outage, ServiceRecord, fell_in_a_long_outage, put_off
from ..deals.secrecy import is_seed_public
from .faults import SeatFaults
from .invitations import Invitation
from .running import LONGEST_WAIT_FOR_A_NODE, LOOK_AGAIN_AFTER, RunningRace
from .seat import Ghost, SeatRecord

_LONGEST_PUT_OFF_FOR_A_NODE: Final = timedelta(minutes=2)
"""While other nodes work, one that stays broken mustn't hold up every match that has a no-show."""


class Origin(StrEnum):
    ROOM = "room"
    QUEUE = "queue"
    CHALLENGE = "challenge"
    GHOST = "ghost"
    TOURNAMENT = "tournament"
    DAILY = "daily"
    DUEL = "duel"


class RaceRecord(Struct, kw_only=True):
    """A row of `races` with its seats, as of `now`. It holds the seed: clients get `public.describe` of it."""

    now: datetime
    id: str
    origin: Origin
    host_id: str | None = None
    """Who made it."""
    is_host_seat_held: bool = False
    """The maker has asked for their seat to be kept, since they must leave the page to send its link."""
    is_maker_gone: bool = False
    """The maker has given up their seat, or has yet to come to their rematch."""
    invitations: dict[str, Invitation] = {}
    """In a rematch, until its start: one for each player of the race before."""
    variant: str
    seed: str
    custom_seed: bool = False
    deal: str = "any"
    wants_deal: bool = False
    """The seed is a stand-in, until the pool has a deal."""
    grade: str | None = None
    sealed_until: datetime | None = None
    awaits_answer: bool = False
    """It is a duel's run that someone may yet race against, so its seed and its figures are secret."""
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
    removed: list[str] = []
    version: int = 0
    waits_until: datetime
    started_at: datetime | None = None
    ended_at: datetime | None = None
    tournament_id: str | None = None
    tournament_name: str | None = None
    billing: Billing | None = None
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
    def is_seed_public(self) -> bool:
        # The deal of a race that was called off before its start goes back to the pool.
        was_played = self.status.is_final and self.started_at is not None
        is_in_play = not was_played or self.is_heat_on or self.awaits_answer
        return is_seed_public(self.now, is_in_play=is_in_play, sealed_until=self.sealed_until)

    @property
    def is_solo(self) -> bool:
        return self.capacity == 1

    @property
    def people(self) -> list[SeatRecord]:
        """The seats that are neither ghosts nor the house's bots."""
        return [seat for seat in self.seats if not (seat.ghost or seat.player.level)]

    @property
    def stand_in_id(self) -> str | None:
        """While the maker is gone from a room that is yet to start, whoever has been there longest."""
        present = (seat.player.id for seat in self.people if seat.away_since is None)
        return next(present, None) if self.is_maker_gone and self.status.is_before_start else None

    @property
    def host_kept_until(self) -> datetime | None:
        """When a maker who is away from their waiting room loses their seat."""
        seat = self._held_seat
        if not (seat and seat.away_since and self.status is RaceStatus.WAITING):
            return None
        return self._after_absence(seat.away_since, AWAY_HOST_SEAT_LIFE if len(self.people) > 1 else EMPTY_ROOM_LIFE)

    @property
    def _held_seat(self) -> SeatRecord | None:
        return self.seat_of(self.host_id) if self.is_host_seat_held and self.host_id else None

    @property
    def has_rated_result(self) -> bool:
        """A rated duel's run has none: the duel is rated once, by the race that answers it."""
        return self.rated and self.status is RaceStatus.OVER and not self.is_solo

    @property
    def is_heat_on(self) -> bool:
        """Whether others may still be racing this deal, in the same round."""
        return self.heat is not None and self.heat.is_sealed

    @property
    def is_dealing_overdue(self) -> bool:
        return self.status is RaceStatus.COUNTDOWN and self.now >= self._deals_at

    @property
    def _deals_at(self) -> datetime:
        """When the cards are dealt: at the countdown's end, or a little later if a proved deal is still awaited."""
        extra = DEAL_WAIT - timedelta(seconds=self.countdown_s) if self.wants_deal else timedelta()
        return self.waits_until + max(extra, timedelta())

    @property
    def is_open(self) -> bool:
        """Whether every spectator sees the cards."""
        return self.spectate == "open"

    @property
    def is_sealed(self) -> bool:
        """Whether no spectator sees the cards, not even with a key."""
        return self.spectate == "sealed"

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
            is_duel=self.origin is Origin.DUEL,
            done_elsewhere_ms=self.heat.first_done_ms if self.heat else None,
        )

    @property
    def ready_by(self) -> datetime:
        """When a waiting race is called off. Time that our faults took from those who aren't ready is given back."""
        late = [] if self.origin is Origin.ROOM else self._not_ready()
        latest = put_off(self.waits_until + _LONGEST_PUT_OFF_FOR_A_NODE, self._outages)
        own = [min(self._faults(seat).put_off(self.waits_until), latest) for seat in late]
        return max([put_off(self.waits_until, self._outages), *own])

    @property
    def _outages(self) -> list[Outage]:
        return self.service.outages_by(self.now)

    def seat_of(self, player_id: str) -> SeatRecord | None:
        return next((seat for seat in self.seats if seat.player.id == player_id and not seat.ghost), None)

    def result_of(self, player_id: str) -> SeatRecord | None:
        """The seat that stands for this player. Their ghost in a duel does, once the duel is decided."""
        ghosts = (seat for seat in self.seats if seat.ghost and seat.ghost.is_rival and seat.place)
        return self.seat_of(player_id) or next((seat for seat in ghosts if seat.player.id == player_id), None)

    def has_room_for(self, player_id: str) -> bool:
        has_room = self.status.is_before_start and len(self.seats) < self.capacity and player_id not in self.removed
        return has_room or (self.seat_of(player_id) is not None and not self.status.is_final)

    def add_seat(self, player: Player) -> SeatRecord:
        self.seats.append(SeatRecord(player=player, score=VARIANTS[self.variant].scoring.start))
        return self.seats[-1]

    def add_ghost(self, player: Player, ghost: Ghost) -> SeatRecord:
        seat = self.add_seat(player)
        seat.status, seat.ghost = SeatStatus.READY, ghost
        return seat

    def connect(self, player: Player, node_id: str) -> SeatRecord:
        """Take a free seat, or take one's own from any earlier connection."""
        seat = self.seat_of(player.id) or self._admit(player)
        if not self.status.is_final:
            seat.epoch += 1
            seat.away_since = None
            seat.move_to_node(node_id, self.now)
        if self.status is RaceStatus.RUNNING:
            seat.end_silence(self.running.ms_at(self.now) - seat.credit_ms)
        return seat

    def disconnect(self, seat_id: int, epoch: int, last_heard: datetime, ends_readiness: bool = False) -> None:
        """Note that one of a seat's connections has closed, through no fault of ours."""
        seat = next((seat for seat in self.seats if (seat.id, seat.epoch) == (seat_id, epoch)), None)
        if seat and not self.status.is_final:
            seat.move_to_node(None, self.now)
            self.note_silence(seat, last_heard, None)
            if ends_readiness and self.origin is Origin.ROOM and self.status is RaceStatus.WAITING:
                seat.status = SeatStatus.WAITING

    def note_silence(self, seat: SeatRecord, began: datetime, ended: datetime | None) -> None:
        if self.status is RaceStatus.RUNNING:
            seat.begin_silence(self.running.ms_at(began) - seat.credit_ms)
            if ended:
                seat.end_silence(self.running.ms_at(ended) - seat.credit_ms)

    def _admit(self, player: Player) -> SeatRecord:
        if self.origin is not Origin.ROOM:
            raise Refusal(Code.NOT_YOUR_RACE, "this race's seats are reserved for the players who were matched")
        if player.id in self.removed or player.level:
            raise Refusal(Code.REMOVED, "the room's maker has removed you")
        if len(self.seats) >= self.capacity and not self.status.is_final:
            raise Refusal(Code.FULL, "every seat in this race is taken", limit=self.capacity)
        self.require_before_start()
        self.waits_until = self.now + OCCUPIED_ROOM_LIFE
        if player.id == self.host_id:
            self.is_maker_gone = False
        elif (held := self._held_seat) and held.away_since and len(self.people) == 1:
            # The wait for the host begins with the first to wait.
            held.away_since = self.now
        return self.add_seat(player)

    def ready(self, seat: SeatRecord) -> None:
        self.require_before_start()
        seat.status, seat.away_since = SeatStatus.READY, None

    def hold(self, seat: SeatRecord) -> None:
        """Only a room's maker has a link to send, and not in a rematch."""
        if seat.player.id == self.host_id and self.origin is Origin.ROOM and not self.invitations:
            self.is_host_seat_held = True

    def step_out(self, seat: SeatRecord) -> None:
        """The maker is still connected, but isn't looking. Others must stay, since their seats are soon given up."""
        self.hold(seat)
        if seat is self._held_seat and self.status is RaceStatus.WAITING:
            seat.status, seat.away_since = SeatStatus.WAITING, seat.away_since or self.now

    def leave(self, seat: SeatRecord) -> None:
        self.require_before_start()
        if self.origin is not Origin.ROOM:
            self.abort([seat])
            return
        self.seats.remove(seat)
        self.note_gone(seat.player.id)
        self.status = RaceStatus.WAITING
        self.waits_until = self.now + (OCCUPIED_ROOM_LIFE if self.seats else EMPTY_ROOM_LIFE)

    def note_gone(self, player_id: str) -> None:
        """Nobody in the room should wait for this player any longer."""
        if player_id == self.host_id:
            self.is_maker_gone, self.is_host_seat_held = True, False
        if invitation := self.invitations.get(player_id):
            invitation.is_declined = True

    def give_up(self, seat: SeatRecord) -> None:
        """Ends a seat's play from outside the race. With no rival to resign to, it stops, and its result stands."""
        if seat.status is SeatStatus.PLAYING:
            self._end_play(seat, SeatStatus.STOPPED if self.is_solo else SeatStatus.RESIGNED)

    def set_aside(self, withdrawn: Container[str]) -> None:
        """Aborts a race whose tournament no longer wants its result.

        A rated race that has begun goes on instead, with the withdrawn players resigning, or a loss could be dodged.
        So does a race with a barred seat, which resigns in any race.
        """
        if self.status is RaceStatus.RUNNING and (self.rated or self._barred()):
            for seat in self.seats:
                if seat.player.id in withdrawn and seat.done_ms is None:
                    self._end_play(seat, SeatStatus.RESIGNED)
        elif not self.status.is_final:
            self.abort()

    def abort(self, absent: Iterable[SeatRecord] = ()) -> None:
        self.absent, self.awaits_answer = [seat.player.id for seat in absent], False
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
        if self.status.is_before_start:
            for seat in self.seats:
                is_away = seat.node_id not in self.service.stored_until and not (seat.ghost or seat.player.level)
                if is_away and seat.away_since is None:
                    seat.away_since = self.now
            for invitation in self.invitations.values():
                invitation.keep_listeners_on(self.service.stored_until)
        if self.status is RaceStatus.WAITING:
            self._advance_waiting()
        if self.is_dealing_overdue and self._is_too_late_to_deal():
            self.abort()
        if self.is_dealing_overdue:
            self.status, self.started_at, self.wants_deal = RaceStatus.RUNNING, self.now, False
            self.invitations = {}
            for seat in self.seats:
                seat.status, seat.away_since = SeatStatus.PLAYING, None
        if self.status is RaceStatus.RUNNING and (verdict := self.running.advance()):
            if verdict.is_aborted:
                self.abort(verdict.absent)
            else:
                self._end(RaceStatus.OVER)

    def next_deadline(self) -> datetime | None:
        """When `advance` next has something to do, if nobody acts first."""
        if self.status is RaceStatus.RUNNING:
            return self.running.next_deadline()
        if self.status is RaceStatus.WAITING and self._awaits_its_heat():
            # Nothing is due, but the unfinished races are found by their deadlines.
            return self.now + OCCUPIED_ROOM_LIFE
        if self.status is RaceStatus.WAITING:
            return max(min([self.ready_by, *(when for when, _ in self._lapses())]), self.now + LOOK_AGAIN_AFTER)
        return self._deals_at if self.status is RaceStatus.COUNTDOWN else None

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

        That is so if a daily seed would be public before the race's end, or if something is at stake and the players
        may have left during a long outage.
        """
        would_end = self.now + timedelta(seconds=self.time_limit_s)
        if self.origin is Origin.DAILY and self.sealed_until and would_end > self.sealed_until:
            return True
        is_at_stake = self.rated or self.origin in (Origin.TOURNAMENT, Origin.DAILY, Origin.DUEL)
        return is_at_stake and fell_in_a_long_outage(self._deals_at, self._outages)

    def _lapses(self) -> list[tuple[datetime, SeatRecord]]:
        """When each absence next costs its seat something. The held seat loses its readiness first."""
        seats = self.seats if self.origin is Origin.ROOM else []
        held, kept_until = self._held_seat, self.host_kept_until
        return [
            (kept_until, seat)
            if kept_until and seat is held and seat.status is not SeatStatus.READY
            else (self._after_absence(seat.away_since, AWAY_SEAT_LIFE), seat)
            for seat in seats
            if seat.away_since
        ]

    def _after_absence(self, since: datetime, allowed: timedelta) -> datetime:
        return put_off(since + allowed, self._outages, since)

    def _awaits_its_heat(self) -> bool:
        return self.heat is not None and not self._not_ready()

    def _advance_waiting(self) -> None:
        if self._awaits_its_heat():
            return
        while lapsed := [seat for when, seat in self._lapses() if when <= self.now]:
            if lapsed[0] is self._held_seat and lapsed[0].status is SeatStatus.READY:
                lapsed[0].status = SeatStatus.WAITING
            else:
                self.leave(lapsed[0])
        if len(self.seats) == self.capacity and not self._not_ready():
            self.status, self.waits_until = RaceStatus.COUNTDOWN, self.now + timedelta(seconds=self.countdown_s)
        elif self._is_too_late_to_get_ready():
            self.abort(self._not_ready())

    def _is_too_late_to_get_ready(self) -> bool:
        """Whether the time to get ready has run out.

        A node that has only just failed isn't yet known to be at fault, so for a matched race each node must first
        confirm that it was storing until then.
        """
        due = self.ready_by
        if self.origin is Origin.ROOM or self.now >= due + LONGEST_WAIT_FOR_A_NODE:
            return self.now >= due
        return self.now >= due and all(self._faults(seat).has_all_stored(due) for seat in self._not_ready())

    def _not_ready(self) -> list[SeatRecord]:
        return [seat for seat in self.seats if seat.status is not SeatStatus.READY]

    def _faults(self, seat: SeatRecord) -> SeatFaults:
        return SeatFaults(seat, self.service, self.now)

    def _end(self, status: RaceStatus) -> None:
        self.status, self.ended_at, self.wants_deal = status, self.now, False
        self.invitations = {}
        for seat in self.seats:
            seat.node_id = seat.away_since = None
