"""A room gathers people for a race: who hosts it, whom it waits for, and who may sit down. There is no I/O here."""

from collections.abc import Container
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from msgspec import Struct

from impatience_engine import SeatStatus
from impatience_protocol.documents import InvitationStatus, Player, RaceStatus

from ..base.errors import Code, Refusal
from ..base.limits import AWAY_HOST_SEAT_LIFE, AWAY_SEAT_LIFE, EMPTY_ROOM_LIFE, OCCUPIED_ROOM_LIFE
from ..cluster.outages import put_off
from .seat import SeatRecord

if TYPE_CHECKING:
    from .race import RaceRecord


class Invitation(Struct):
    """What a rematch's room knows of a player whom it is waiting for."""

    listeners: dict[str, int] = {}
    """The player's open connections that have had the offer, by node. A reload's news comes in any order."""
    is_declined: bool = False

    def count_listener(self, node_id: str, change: int) -> None:
        self.listeners[node_id] = self.listeners.get(node_id, 0) + change

    def keep_listeners_on(self, living_nodes: Container[str]) -> None:
        """A node that has died can't say that its connections have closed."""
        self.listeners = {node: count for node, count in self.listeners.items() if count and node in living_nodes}

    @property
    def status(self) -> InvitationStatus:
        if self.is_declined:
            return InvitationStatus.DECLINED
        return InvitationStatus.ASKED if any(count > 0 for count in self.listeners.values()) else InvitationStatus.AWAY


class Room(Struct):
    """Its fields are columns of `races`. A race whose seats are reserved has one that stays empty."""

    is_host_seat_held: bool = False
    """The maker has asked for their seat to be kept, since they must leave the page to send its link."""
    is_maker_gone: bool = False
    """The maker has given up their seat, or has yet to come to their rematch."""
    invitations: dict[str, Invitation] = {}
    """In a rematch, until its start: one for each player of the race before."""
    removed: list[str] = []

    def stand_in_id(self, race: "RaceRecord") -> str | None:
        """While the maker is gone from a room that is yet to start, whoever has been there longest."""
        present = (seat.player.id for seat in race.people if seat.away_since is None)
        return next(present, None) if self.is_maker_gone and race.status.is_before_start else None

    def host_kept_until(self, race: "RaceRecord") -> datetime | None:
        """When a maker who is away from their waiting room loses their seat."""
        seat = self._held_seat(race)
        if not (seat and seat.away_since and race.status is RaceStatus.WAITING):
            return None
        return _after_absence(race, seat.away_since, AWAY_HOST_SEAT_LIFE if len(race.people) > 1 else EMPTY_ROOM_LIFE)

    def has_seat_for(self, race: "RaceRecord", player_id: str) -> bool:
        is_free = race.status.is_before_start and len(race.seats) < race.capacity and player_id not in self.removed
        return is_free or (race.seat_of(player_id) is not None and not race.status.is_final)

    def admit(self, race: "RaceRecord", player: Player) -> SeatRecord:
        if not race.kind.is_room:
            raise Refusal(Code.NOT_YOUR_RACE, "this race's seats are reserved for the players who were matched")
        if player.id in self.removed or player.level:
            raise Refusal(Code.REMOVED, "the room's maker has removed you")
        if len(race.seats) >= race.capacity and not race.status.is_final:
            raise Refusal(Code.FULL, "every seat in this race is taken", limit=race.capacity)
        race.require_before_start()
        race.waits_until = race.now + OCCUPIED_ROOM_LIFE
        if player.id == race.host_id:
            self.is_maker_gone = False
        elif (held := self._held_seat(race)) and held.away_since and len(race.people) == 1:
            # The wait for the host begins with the first to wait.
            held.away_since = race.now
        return race.add_seat(player)

    def hold(self, race: "RaceRecord", seat: SeatRecord) -> None:
        """Only a room's maker has a link to send, and not in a rematch."""
        if seat.player.id == race.host_id and race.kind.is_room and not self.invitations:
            self.is_host_seat_held = True

    def step_out(self, race: "RaceRecord", seat: SeatRecord) -> None:
        """The maker is still connected, but isn't looking. Others must stay, since their seats are soon given up."""
        self.hold(race, seat)
        if seat is self._held_seat(race) and race.status is RaceStatus.WAITING:
            seat.status, seat.away_since = SeatStatus.WAITING, seat.away_since or race.now

    def free(self, race: "RaceRecord", seat: SeatRecord) -> None:
        race.seats.remove(seat)
        self.note_gone(race, seat.player.id)
        race.status = RaceStatus.WAITING
        race.waits_until = race.now + (OCCUPIED_ROOM_LIFE if race.seats else EMPTY_ROOM_LIFE)

    def note_gone(self, race: "RaceRecord", player_id: str) -> None:
        """Nobody in the room should wait for this player any longer."""
        if player_id == race.host_id:
            self.is_maker_gone, self.is_host_seat_held = True, False
        if invitation := self.invitations.get(player_id):
            invitation.is_declined = True

    def lapses(self, race: "RaceRecord") -> list[tuple[datetime, SeatRecord]]:
        """When each absence next costs its seat something. The held seat loses its readiness first."""
        held, kept_until = self._held_seat(race), self.host_kept_until(race)
        return [
            (kept_until, seat)
            if kept_until and seat is held and seat.status is not SeatStatus.READY
            else (_after_absence(race, seat.away_since, AWAY_SEAT_LIFE), seat)
            for seat in race.seats
            if seat.away_since and race.kind.is_room
        ]

    def advance(self, race: "RaceRecord") -> None:
        for invitation in self.invitations.values():
            invitation.keep_listeners_on(race.service.stored_until)
        for seat in [seat for seat in race.seats if seat.is_shut_out]:
            self.free(race, seat)
        while race.status is RaceStatus.WAITING and (due := [seat for at, seat in self.lapses(race) if at <= race.now]):
            if due[0] is self._held_seat(race) and due[0].status is SeatStatus.READY:
                due[0].status = SeatStatus.WAITING
            else:
                self.free(race, due[0])
                # Someone who has only gone back to the result is offered the rematch again there.
                if (player_id := due[0].player.id) in self.invitations and player_id != race.host_id:
                    self.invitations[player_id].is_declined = False

    def _held_seat(self, race: "RaceRecord") -> SeatRecord | None:
        return race.seat_of(race.host_id) if self.is_host_seat_held and race.host_id else None


def _after_absence(race: "RaceRecord", since: datetime, allowed: timedelta) -> datetime:
    return put_off(since + allowed, race.outages, since)
