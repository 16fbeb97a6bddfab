"""A seat as the client knows it, kept right across lost connections."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Final

from msgspec.structs import asdict, replace
from websockets.exceptions import ConnectionClosed

from impatience_engine import SeatStatus, View
from impatience_engine.moves import parse_move
from impatience_engine.table import Table
from impatience_engine.variants import find_variant
from impatience_engine.view import follow, table_from_view
from impatience_protocol.codec import Reader
from impatience_protocol.documents import Race
from impatience_protocol.messages import (
    AskHint,
    Done,
    End,
    FromRacer,
    Hint,
    Leave,
    Move,
    Ok,
    Progress,
    Ready,
    Resign,
    SeatError,
    Start,
    State,
    Stop,
    ToRacer,
)

from .errors import ClientError, Refused, refused
from .server import Conversation, Server

_READER: Final[Reader[ToRacer]] = Reader(ToRacer)


@dataclass(slots=True)
class _Request:
    message: Move | AskHint | Stop | Resign
    answer: asyncio.Future[Any]
    is_void: bool = False
    """It was sent behind a refused move, so the server will refuse it too."""

    def resolve(self, value: object) -> None:
        if not self.answer.done():
            self.answer.set_result(value)

    def resolve_as_not_made(self) -> None:
        self.resolve(False if isinstance(self.message, Move) else None)

    def fail(self, error: Exception) -> None:
        if not self.answer.done():
            self.answer.set_exception(error)
            # A caller who pipelines needn't await every move.
            self.answer.exception()


class Seating:
    race: Race
    number: int

    def __init__(self) -> None:
        self.is_seated = False
        self.has_left = False
        self.table: Table | None = None
        self.n = 0
        self._next_n = 1
        self._wish: Ready | Leave | None = None
        self._requests: deque[_Request] = deque()
        self._refused_as_not_playing: list[_Request] = []
        """Refused with `not_playing`, until it is known whether play has ended or this connection lost the seat."""
        self._outbox: asyncio.Queue[FromRacer] = asyncio.Queue()
        self._failure: Exception | None = None
        self._changed = asyncio.Event()

    @property
    def is_playing(self) -> bool:
        return not self.race.status.is_final and self.race.seats[self.number].status is SeatStatus.PLAYING

    def wish(self, wish: Ready | Leave) -> None:
        self._wish = wish
        if self.race.status.is_before_start:
            self._outbox.put_nowait(wish)

    def move(self, text: str, house_pause_ms: int = 0) -> asyncio.Future[Any]:
        self._next_n += self.is_playing
        return self.ask(Move(self._next_n - 1, text, house_pause_ms))

    def ask(self, message: Move | AskHint | Stop | Resign) -> asyncio.Future[Any]:
        request = _Request(message, asyncio.get_running_loop().create_future())
        if self._failure:
            request.fail(self._failure)
        elif self.race.status.is_before_start:
            request.fail(Refused("not_playing", "the race hasn't started: await ready() first"))
        elif not self.is_playing:
            request.resolve_as_not_made()
        else:
            self._requests.append(request)
            self._outbox.put_nowait(message)
        return request.answer

    async def wait_until(self, condition: Callable[[], object]) -> None:
        while not condition():
            if self._failure:
                raise self._failure
            await self._changed.wait()

    async def run(self, server: Server, path: str) -> None:
        failure: Exception = ClientError("the connection to this race is closed")
        try:
            await server.converse(path, self._talk)
        except Exception as error:
            failure = error
        finally:
            if not (self.is_seated and self.race.status.is_final):
                self._failure = failure
            for request in self._take_unanswered():
                request.fail(failure)
            self._notify()

    async def _talk(self, conversation: Conversation) -> None:
        self._resume(await conversation.receive(_READER))
        sending = asyncio.create_task(_keep_sending(self._outbox, conversation))
        try:
            while not self.race.status.is_final:
                self._take(await conversation.receive(_READER))
        except ConnectionClosed as closed:
            self.has_left = isinstance(self._wish, Leave) and closed.rcvd is not None and closed.rcvd.code == 1000
            if not self.has_left:
                raise
        finally:
            sending.cancel()

    def _resume(self, state: ToRacer) -> None:
        """Settle what the server turns out to have stored, and send the rest again."""
        assert isinstance(state, State)
        self._outbox = asyncio.Queue()
        if self.table and (state.n < self.n or state.race.commitment != self.race.commitment):
            self._go_back(state.race)
        for request in self._take_unanswered():
            if isinstance(request.message, Move) and request.message.n <= state.n:
                request.resolve(True)
            elif not request.is_void:
                self._requests.append(request)
                self._outbox.put_nowait(request.message)
        self.n, self._next_n = state.n, max(self._next_n, state.n + 1)
        self._take(state)
        self.is_seated = True
        if self._wish:
            self.wish(self._wish)

    def _go_back(self, race: Race) -> None:
        """Fails the moves that were sent on top of ones, or of a deal, that the server's database has lost."""
        for request in self._take_unanswered():
            if isinstance(request.message, Move):
                request.fail(Refused("out_of_order", "the server has lost earlier moves: play on from the view"))
            elif race.commitment == self.race.commitment:
                self._requests.append(request)
            else:
                request.resolve_as_not_made()
        self.table, self._next_n = None, 1

    def _take_unanswered(self) -> list[_Request]:
        unanswered, self._refused_as_not_playing, self._requests = (
            [*self._refused_as_not_playing, *self._requests],
            [],
            deque(),
        )
        return unanswered

    def _take(self, message: ToRacer) -> None:
        match message:
            case Ok():
                self._take_ok(message)
            case Progress():
                figures = asdict(message)
                self._update_seat(figures.pop("seat"), **figures)
            case State(race, seat, _, view):
                self.race, self.number = race, seat
                self._see(view)
            case Start(race, view):
                self._reseat(race)
                self._see(view)
            case End(race):
                self._reseat(race)
            case Hint(move):
                self._requests.popleft().resolve(move)
            case Done(status):
                self._update_seat(self.number, status=status)
                if self._requests and isinstance(self._requests[0].message, Stop | Resign):
                    self._requests.popleft().resolve(None)
            case SeatError(request="move" | "hint" | "stop" | "resign"):
                self._take_refusal(message)
        while self._refused_as_not_playing and not self.is_playing:
            self._refused_as_not_playing.pop(0).resolve_as_not_made()
        while self._requests and self.race.status.is_final:
            self._requests.popleft().resolve_as_not_made()
        self._notify()

    def _take_ok(self, ok: Ok) -> None:
        request = self._requests.popleft()
        assert self.table
        assert isinstance(request.message, Move)
        self.n = ok.n
        self.table = follow(self.table, parse_move(request.message.m), ok.up) if ok.view is None else self.table
        self._see(ok.view)
        count, seat = self.table.on_foundations, self.race.seats[self.number]
        figures = {"foundation": count, "percent": self.table.percent, "credit_ms": ok.credit_ms}
        if any(getattr(seat, name) != value for name, value in figures.items()):
            status = SeatStatus.CLEARED if self.table.is_cleared else seat.status
            self._update_seat(self.number, peak=max(count, seat.peak), status=status, **figures)
        request.resolve(True)

    def _take_refusal(self, error: SeatError) -> None:
        request = self._requests.popleft()
        if request.is_void:
            return
        if error.code == "not_playing":
            self._refused_as_not_playing.append(request)
            return
        request.fail(refused(error))
        if isinstance(request.message, Move):
            self._next_n = error.n + 1
            for later in self._requests:
                if isinstance(later.message, Move):
                    later.is_void = True
                    later.fail(Refused("out_of_order", f"an earlier move was refused: {error.message}"))

    def _reseat(self, race: Race) -> None:
        """Takes a new race, and finds one's seat in it again, since the seats are renumbered when someone leaves."""
        player = self.race.seats[self.number].player.id
        self.race, self.number = race, [seat.player.id for seat in race.seats].index(player)

    def _see(self, view: View | None) -> None:
        if view:
            self.table = table_from_view(find_variant(self.race.variant), view)

    def _update_seat(self, number: int, **changes: object) -> None:
        seats = list(self.race.seats)
        seats[number] = replace(seats[number], **changes)
        self.race = replace(self.race, seats=seats)

    def _notify(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()


async def _keep_sending(outbox: asyncio.Queue[FromRacer], conversation: Conversation) -> None:
    with suppress(ConnectionClosed):
        while True:
            await conversation.send(await outbox.get())
