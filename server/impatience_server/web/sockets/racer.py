"""A racer's conversation on `/ws/race/{id}`."""

import asyncio
import time
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from typing import Final, TypeAlias

from impatience_engine import Game, SeatStatus
from impatience_engine.view import Line
from impatience_protocol.codec import Reader
from impatience_protocol.documents import Race
from impatience_protocol.messages import (
    AskHint,
    Away,
    Done,
    End,
    FromRacer,
    Hold,
    Leave,
    Move,
    Ping,
    Pong,
    Ready,
    Rematch,
    Start,
    State,
    Stop,
)

from ...base.background import logging_failure
from ...base.errors import Code, Refusal, unavailable
from ...net.conversation import Channel
from ...node import Node
from ...races.feeds import Figures
from ...races.journal import Entry, Outcome
from ...races.public import clock_of, describe, progress_of
from ...races.race import RaceRecord
from ...races.referee import Referee, play_again
from ...races.seat import SeatRecord

_READER: Final[Reader[FromRacer]] = Reader(FromRacer)
_RETRY_S: Final = 2

_Progress: TypeAlias = tuple[int, int, int | None, SeatStatus]
"""What rivals are told of a seat: its cards at home, its peak, its percent and its status."""


class Racer:
    __slots__ = (
        "_announced", "_announces_every_move", "_channel", "_epoch", "_feed", "_is_holding_news", "_is_leaving",
        "_node", "_node_id", "_player_id", "_race_id", "_referee", "_request", "_seat_id",
        "_taken_seat_id", "_told_end", "_told_figures", "_told_rematch", "_told_room",
    )  # fmt: skip

    def __init__(self, node: Node, channel: Channel, race_id: str) -> None:
        self._node = node
        self._channel = channel
        self._race_id = race_id
        self._feed = node.feeds.follow(race_id, self)
        self._player_id = self._node_id = ""
        self._seat_id = self._epoch = 0
        self._taken_seat_id = 0
        """Unlike `_seat_id`, this is kept when the connection loses its seat."""
        self._referee: Referee | None = None
        self._request: FromRacer | None = None
        """The one being handled, so that its refusal can name it."""
        self._is_leaving = False
        self._told_room: Race | None = None
        self._told_figures: list[_Progress] = []
        self._told_end = False
        self._told_rematch: str | None = None
        self._announced: _Progress = (0, 0, 0, SeatStatus.PLAYING)
        self._announces_every_move = False
        self._is_holding_news = False
        """Whether news of the race's end is being held back until the racer's moves have been answered."""

    async def open(self, headers: Mapping[str, str]) -> None:
        player = await self._node.identity.admit(self._channel, headers)
        self._player_id = player.id
        self._node.throttle.admit_work(player.id)
        # A try that its client gave up on, while this node was stalled, must not take the seat from a later one.
        if self._channel.is_gone:
            self._channel.close()
            return
        self._channel.pulse.start_measuring()
        self._node_id = self._node.heartbeat.node_id
        is_distance_proved = self._channel.pulse.tcp_distance() is not None
        seat, packed = await self._node.races.connect(self._race_id, player, self._node_id, is_distance_proved)
        self._taken_seat_id, self._epoch, game, line = seat.id, seat.epoch, None, None
        # Until `_seat_id` is set, `catch_up` deals no table of its own.
        if packed and self._feed.race:
            async with self._node.throttle.working(player.id):
                game, line = await play_again(self._feed.race, packed)
        if (race := self._feed.race) is None:
            raise unavailable()
        self._seat_id = seat.id
        if (number := self._seat_number(race)) is None:
            return
        self._told_end = race.status.is_final
        with self._node.throttle.charging(player.id):
            if race.started_at:
                self._deal(race, race.seats[number], game)
            self._send_state(race, number, line)
        self._node.background.start(self._node.races.note_seated(seat))
        self._offer_rematch(race)

    def received(self, data: bytes, at_ms: int) -> Awaitable[None] | None:
        request = _READER.read(data, self._channel.encoding)
        if isinstance(request, Move) and (referee := self._referee):
            self._request = request
            referee.move(request, at_ms)
            self._request = None
            return referee.backpressure()
        if isinstance(request, Ping):
            self._channel.send(Pong())
            return None
        self._request, referee = request, self._referee
        if isinstance(request, Ready | Hold | Away | Leave):
            return self._change_room(request)
        if referee is None:
            reason = "was called off" if self._told_end else "hasn't started: wait for start"
            raise Refusal(Code.NOT_PLAYING, f"the race {reason}")
        if isinstance(request, AskHint):
            if self._feed.race and self._feed.race.rated:
                raise Refusal(Code.NO_HINTS, "a rated race has no hints")
            self._node.throttle.admit_work(self._player_id)
            with self._node.throttle.charging(self._player_id):
                referee.hint(at_ms)
        else:
            referee.give_up(SeatStatus.STOPPED if isinstance(request, Stop) else SeatStatus.RESIGNED, at_ms)
        self._request = None
        return referee.backpressure()

    def refuse(self, refusal: Refusal) -> None:
        request = str(self._request.__struct_config__.tag) if self._request else None
        self._request = None
        if self._referee:
            self._referee.refuse(refusal, request)
        else:
            self._channel.send(refusal.as_seat_error(0, None, request))

    async def closed(self) -> None:
        self._node.identity.release(self._channel)
        self._node.feeds.unfollow(self._race_id, self)
        self._count_as_listener(-1)
        if self._taken_seat_id:
            await self._note_disconnection()
        # The referee refers back to this object. Breaking the cycle frees the race without a full garbage collection.
        self._seat_id, self._referee = 0, None

    def catch_up(self, race: RaceRecord) -> None:
        self._offer_rematch(race)
        if not self._seat_id or self._told_end or (number := self._seat_number(race)) is None:
            return
        if race.status.is_before_start:
            if describe(race) != self._told_room:
                self._send_state(race, number)
            return
        if race.started_at and self._referee is None:
            referee = self._deal(race, race.seats[number])
            self._channel.send(Start(describe(race, self._player_id), referee.game.view()))
        if self._referee:
            self._send_progress(race, number)
            self._is_holding_news = self._referee.owes_answers
            if self._is_holding_news:
                return
            has_given_up = race.seats[number].status in (SeatStatus.STOPPED, SeatStatus.RESIGNED)
            if has_given_up and self._referee.status is SeatStatus.PLAYING:
                self._channel.send(Done(race.seats[number].status))
            if race.seats[number].status is not SeatStatus.PLAYING:
                self._referee.status = race.seats[number].status
        if race.status.is_final:
            self._told_end, self._channel.pulse.on_silence = True, None
            self._channel.send(End(describe(race, self._player_id)))
            self._offer_rematch(race)

    def _offer_rematch(self, race: RaceRecord) -> None:
        if not (self._told_end and race.rematch_id and race.rematch_by) or race.rematch_id == self._told_rematch:
            return
        if (seat := race.seat_of(self._player_id)) and not seat.is_shut_out:
            self._count_as_listener(-1)
            self._told_rematch = race.rematch_id
            self._channel.send(Rematch(race.rematch_id, race.rematch_by))
            self._count_as_listener(1)

    def _count_as_listener(self, change: int) -> None:
        """So the rematch's room can tell a player who is thinking it over from one who has gone."""

        async def save(room_id: str) -> None:
            with logging_failure("invitation", race=room_id), suppress(Refusal):
                await self._node.races.count_listener(room_id, self._player_id, self._node_id, change)

        if self._told_rematch:
            self._node.background.start(save(self._told_rematch))

    async def _change_room(self, request: Ready | Hold | Away | Leave) -> None:
        if self._referee:
            advice = ": stop or resign instead" if isinstance(request, Leave) else ""
            raise Refusal(Code.ALREADY_STARTED, f"this race has already started{advice}")

        def act(race: RaceRecord) -> None:
            self._is_leaving = False
            if seat := self._own_seat(race):
                acts = {
                    Ready: RaceRecord.ready,
                    Hold: race.room.hold,
                    Away: race.room.step_out,
                    Leave: RaceRecord.leave,
                }
                acts[type(request)](race, seat)
                self._is_leaving = isinstance(request, Leave)

        await self._node.races.change(self._race_id, act)
        self._request = None
        if self._is_leaving:
            self._channel.close()

    async def _note_disconnection(self) -> None:
        """Records in the race that this connection has closed, unless a fault of this node closed it.

        In that case the seat stays listed on this node, which is how the race knows that the fault touched it.
        """
        node, last_heard = self._node, self._node.clock.at(self._channel.pulse.heard_at)
        while self._referee and self._referee.owes_answers:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        while node.heartbeat.is_still(self._node_id) and self._has_more_to_do():
            with logging_failure("disconnect", race=self._race_id):
                with suppress(Refusal):
                    async with node.races.changing(self._race_id) as race:
                        race.disconnect(self._taken_seat_id, self._epoch, last_heard)
                return
            await asyncio.sleep(_RETRY_S)

    def _has_more_to_do(self) -> bool:
        is_done = self._referee is not None and self._referee.status is not SeatStatus.PLAYING
        return not (self._told_end or self._is_leaving or is_done)

    def _note_silence(self, began: float, ended: float | None) -> None:
        """Stores a silence as soon as it is noticed, since the moves that follow it may end the race at once."""

        async def save() -> None:
            clock = self._node.clock
            with logging_failure("silence", race=self._race_id), suppress(Refusal):
                async with self._node.races.changing(self._race_id) as race:
                    is_stale = ended is None and self._channel.pulse.heard_at != began
                    if not is_stale and (seat := self._own_seat(race)):
                        race.note_silence(seat, clock.at(began), None if ended is None else clock.at(ended))

        if self._has_more_to_do():
            self._node.background.start(save())

    def _own_seat(self, race: RaceRecord) -> SeatRecord | None:
        return next((seat for seat in race.seats if (seat.id, seat.epoch) == (self._seat_id, self._epoch)), None)

    def _seat_number(self, race: RaceRecord) -> int | None:
        """Returns the seat's index. If this connection has lost its seat, closes it and returns None."""
        reason = None if self._is_leaving else _NO_SEAT
        for number, seat in enumerate(race.seats):
            if seat.id == self._seat_id:
                if seat.epoch == self._epoch:
                    return number
                reason = _REPLACED
        self._seat_id = 0
        self._channel.close(reason)
        return None

    def _deal(self, race: RaceRecord, seat: SeatRecord, played: Game | None = None) -> Referee:
        game = played or Game(race.variant, race.seed)
        self._referee = Referee(race, seat, game, self._channel, self._node.journal, self)
        self._told_room = None
        self._told_figures = [_progress(each) for each in race.seats]
        self._announced, self._announces_every_move = _progress(seat), race.shows_cards
        if seat.status is SeatStatus.PLAYING:
            self._channel.pulse.report_silences(self._note_silence, time.monotonic())
        return self._referee

    def _send_state(self, race: RaceRecord, number: int, line: Line | None = None) -> None:
        room, clock_ms = describe(race, self._player_id), clock_of(race, self._node.clock.now_ms(), self._player_id)
        if referee := self._referee:
            game, idle_at_ms = referee.game, race.running.idle_at_ms(race.seats[number])
            self._channel.send(State(room, number, game.moves, game.view(), clock_ms, line, idle_at_ms))
        else:
            self._told_room = room
            self._channel.send(State(room, number, 0, None, clock_ms))

    def _send_progress(self, race: RaceRecord, own_number: int) -> None:
        for number, seat in enumerate(race.seats):
            if number != own_number and (figures := _progress(seat)) != self._told_figures[number]:
                self._told_figures[number] = figures
                can_wait = self._node.load.is_busy and seat.status is SeatStatus.PLAYING
                (self._channel.send_soon if can_wait else self._channel.send)(progress_of(race, number))

    def has_gone_idle(self, race_ms: int) -> bool:
        """Whether the seat has been stopped for idleness.

        If this node has had a fault since it read the race, the answer is False, and the race's own deadline decides.
        """
        race = self._feed.race
        if not (race and self._referee and self._node.heartbeat.was_steady_since(race.now)):
            return False
        seat = self._own_seat(race)
        idle_at_ms = race.running.idle_at_ms(self._referee.bring_up_to_date(seat)) if seat else None
        return idle_at_ms is not None and race_ms > idle_at_ms

    def settled(self, entry: Entry, outcome: Outcome) -> None:
        standing, is_stored = (entry.foundation, entry.peak, entry.percent, entry.status), outcome is Outcome.STORED
        if not is_stored:
            if outcome is Outcome.FENCED:
                self._node.feeds.reread(self._race_id)
        elif standing != self._announced or self._announces_every_move:
            self._announced = standing
            figures = Figures(
                entry.id,
                entry.n,
                entry.foundation,
                entry.peak,
                entry.status,
                entry.done_ms,
                entry.percent,
                entry.credit_ms,
            )
            self._node.feeds.announce_figures(self._race_id, figures)
        if (self._is_holding_news or not is_stored) and self._feed.race:
            self.catch_up(self._feed.race)


def _progress(seat: SeatRecord) -> _Progress:
    return seat.foundation, seat.peak, seat.percent, seat.status


_NO_SEAT: Final = Refusal(Code.REMOVED, "you no longer have a seat in this room")
_REPLACED: Final = Refusal(Code.REPLACED, "a newer connection has taken your seat")
