"""A racer's conversation on `/ws/race/{id}`."""

import asyncio
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from typing import Final

from impatience_engine import SeatStatus
from impatience_engine.game import line_of
from impatience_protocol.codec import Reader
from impatience_protocol.documents import Race
from impatience_protocol.messages import (
    AskHint,
    Done,
    End,
    FromRacer,
    Leave,
    Move,
    Ping,
    Pong,
    Progress,
    Ready,
    Rematch,
    SeatError,
    Start,
    State,
    Stop,
)

from ..background import logging_failure
from ..conversation import Line
from ..errors import Code, Refusal
from ..node import Node
from .feeds import Figures
from .journal import Entry, Outcome
from .public import clock_of, describe
from .race import RaceRecord
from .referee import Referee
from .seat import SeatRecord

_READER: Final[Reader[FromRacer]] = Reader(FromRacer)
_RETRY_S: Final = 2


class Racer:
    __slots__ = (
        "_announced", "_announces_every_move", "_epoch", "_feed", "_is_holding_news", "_is_leaving", "_line", "_node",
        "_player_id", "_race_id", "_referee", "_request", "_seat_id", "_told_end", "_told_figures", "_told_rematch",
        "_told_room",
    )  # fmt: skip

    def __init__(self, node: Node, line: Line, race_id: str) -> None:
        self._node = node
        self._line = line
        self._race_id = race_id
        self._feed = node.feeds.follow(race_id, self)
        self._player_id = ""
        self._seat_id = self._epoch = 0
        self._referee: Referee | None = None
        self._request: FromRacer | None = None
        """The one being handled, so that its refusal can name it."""
        self._is_leaving = False
        self._told_room: Race | None = None
        self._told_figures: list[tuple[int, int, SeatStatus]] = []
        self._told_end = False
        self._told_rematch: str | None = None
        self._announced = (0, 0, SeatStatus.PLAYING)
        self._announces_every_move = False
        self._is_holding_news = False
        """The race's end must not overtake the answers that are owed."""

    async def open(self, headers: Mapping[str, str]) -> None:
        player = await self._node.identity.admit(self._line, headers)
        self._player_id = player.id
        self._node.throttle.admit_work(player.id)
        # A try that its client gave up on, while this node was stalled, must not take the seat from a later one.
        if self._line.is_gone:
            self._line.close()
            return
        seat, packed = await self._node.races.connect(self._race_id, player, self._node.heartbeat.node_id)
        race = self._feed.race
        assert race
        self._seat_id, self._epoch = seat.id, seat.epoch
        if (number := self._seat_number(race)) is None:
            return
        self._told_end = race.status.is_final
        with self._node.throttle.charging(player.id):
            if race.started_at:
                self._deal(race, race.seats[number], packed)
            self._send_state(race, number)
        self._offer_rematch(race)

    def received(self, data: bytes, at_ms: int) -> Awaitable[None] | None:
        request = _READER.read(data, self._line.encoding)
        if isinstance(request, Move) and (referee := self._referee):
            self._request = request
            referee.move(request, at_ms)
            self._request = None
            return referee.backpressure()
        if isinstance(request, Ping):
            self._line.send(Pong())
            return None
        self._request, referee = request, self._referee
        if isinstance(request, Ready | Leave):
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
            self._line.send(SeatError(refusal.code.text, refusal.message, 0, None, request))

    async def closed(self) -> None:
        self._node.identity.release(self._line)
        self._node.feeds.unfollow(self._race_id, self)
        # Nothing else would tell that the seat is away, so this outlasts an outage.
        while self._seat_id and self._feed.race and self._feed.race.status.is_before_start:
            with logging_failure("disconnect", race=self._race_id):
                with suppress(Refusal):
                    async with self._node.races.changing(self._race_id) as race:
                        if seat := self._own_seat(race):
                            seat.node_id = None
                break
            await asyncio.sleep(_RETRY_S)
        # The referee refers back to this. Left so, the whole race would wait for a full collection.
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
            referee = self._deal(race, race.seats[number], b"")
            self._line.send(Start(describe(race), referee.game.view()))
        if self._referee:
            self._referee.note_done_seats(race)
            self._send_progress(race, number)
            self._is_holding_news = self._referee.owes_answers
            if self._is_holding_news:
                return
            if race.seats[number].status is SeatStatus.STOPPED and self._referee.status is SeatStatus.PLAYING:
                self._line.send(Done(SeatStatus.STOPPED))
            if race.seats[number].status is not SeatStatus.PLAYING:
                self._referee.status = race.seats[number].status
        if race.status.is_final:
            self._told_end = True
            self._line.send(End(describe(race)))
            self._offer_rematch(race)

    def _offer_rematch(self, race: RaceRecord) -> None:
        if self._told_end and race.rematch_id and race.rematch_by and race.rematch_id != self._told_rematch:
            self._told_rematch = race.rematch_id
            self._line.send(Rematch(race.rematch_id, race.rematch_by))

    async def _change_room(self, request: Ready | Leave) -> None:
        if self._referee:
            advice = ": stop or resign instead" if isinstance(request, Leave) else ""
            raise Refusal(Code.ALREADY_STARTED, f"this race has already started{advice}")
        async with self._node.races.changing(self._race_id) as race:
            if seat := self._own_seat(race):
                (race.ready if isinstance(request, Ready) else race.leave)(seat)
                self._is_leaving = isinstance(request, Leave)
        self._request = None
        if self._is_leaving:
            self._line.close()

    def _own_seat(self, race: RaceRecord) -> SeatRecord | None:
        return next((seat for seat in race.seats if (seat.id, seat.epoch) == (self._seat_id, self._epoch)), None)

    def _seat_number(self, race: RaceRecord) -> int | None:
        """If this connection has lost its seat, it is closed."""
        reason = None if self._is_leaving else _NO_SEAT
        for number, seat in enumerate(race.seats):
            if seat.id == self._seat_id:
                if seat.epoch == self._epoch:
                    return number
                reason = _REPLACED
        self._seat_id = 0
        self._line.close(reason)
        return None

    def _deal(self, race: RaceRecord, seat: SeatRecord, packed: bytes) -> Referee:
        self._referee = Referee(race, seat, packed, self._line, self._node.journal, self._node.heartbeat, self._settled)
        self._told_room = None
        self._told_figures = [(each.foundation, each.peak, each.status) for each in race.seats]
        self._announced, self._announces_every_move = (seat.foundation, seat.peak, seat.status), race.is_open
        return self._referee

    def _send_state(self, race: RaceRecord, number: int) -> None:
        room, clock_ms = describe(race), clock_of(race, self._node.clock.now_ms())
        if referee := self._referee:
            game = referee.game
            self._line.send(State(room, number, game.moves, game.view(), clock_ms, line_of(game), referee.idle_at_ms))
        else:
            self._told_room = room
            self._line.send(State(room, number, 0, None, clock_ms))

    def _send_progress(self, race: RaceRecord, own_number: int) -> None:
        for number, seat in enumerate(race.seats):
            figures = (seat.foundation, seat.peak, seat.status)
            if number != own_number and figures != self._told_figures[number]:
                self._told_figures[number] = figures
                self._line.send(Progress(number, *figures))

    def _settled(self, entry: Entry, outcome: Outcome) -> None:
        standing, is_stored = (entry.foundation, entry.peak, entry.status), outcome is Outcome.STORED
        if not is_stored:
            if outcome is Outcome.FENCED:
                self._node.feeds.reread(self._race_id)
        elif standing != self._announced or self._announces_every_move:
            self._announced = standing
            figures = Figures(entry.seat_id, entry.n, *self._announced, done_ms=entry.done_ms)
            self._node.feeds.announce_figures(self._race_id, figures)
        if (self._is_holding_news or not is_stored) and self._feed.race:
            self.catch_up(self._feed.race)


_NO_SEAT: Final = Refusal(Code.REMOVED, "you no longer have a seat in this room")
_REPLACED: Final = Refusal(Code.REPLACED, "a newer connection has taken your seat")
