"""One seat's play, from the deal on: moves are checked at once, and answered in order once they are stored."""

import asyncio
import time
from collections.abc import Callable
from typing import Final

from impatience_engine import IllegalMove, SeatStatus, UnreadableMove
from impatience_engine.game import table_of
from impatience_engine.moves import parse_move, shows_a_view
from impatience_engine.packing import pack_move, unpack_game
from impatience_engine.race import IDLE_MS
from impatience_engine.view import view_of
from impatience_protocol.messages import Done, Hint, Message, Move, Ok, SeatError

from ..conversation import Line
from ..errors import Code, Refusal, unavailable
from ..heartbeat import Heartbeat
from ..limits import MAX_MOVES_A_SEAT
from .journal import Entry, Journal, Outcome
from .race import RaceRecord
from .seat import SeatRecord

_MAX_UNANSWERED: Final = 512
_ENDED: Final = "your play in this race has ended"


class Referee:
    __slots__ = (
        "_answers", "_answers_in_batch", "_done_ms", "_drained", "_epoch", "_first_done_ms", "_heartbeat", "_hints",
        "_is_fenced", "_journal", "_last_move_ms", "_line", "_made_at", "_on_settled", "_race", "_seat_id",
        "_stored_moves", "_stored_table", "_table_being_stored", "_time_limit_ms", "_unsaved", "game", "started_ms",
        "status",
    )  # fmt: skip

    def __init__(
        self,
        race: RaceRecord,
        seat: SeatRecord,
        packed: bytes,
        line: Line,
        journal: Journal,
        heartbeat: Heartbeat,
        on_settled: Callable[[Entry, Outcome], None],
    ) -> None:
        assert race.started_at
        self.started_ms = int(race.started_at.timestamp() * 1000)
        self.game = unpack_game(race.variant, race.seed, packed)
        self.status = seat.status
        self._heartbeat, self._made_at = heartbeat, time.monotonic()
        self._time_limit_ms = race.time_limit_s * 1000
        self._seat_id, self._epoch = seat.id, seat.epoch
        self._last_move_ms, self._hints, self._done_ms = seat.last_move_ms, seat.hints, seat.done_ms
        self._line, self._journal, self._on_settled = line, journal, on_settled
        self._unsaved: bytes | None = None
        """The moves for the next batch; None if nothing waits for one."""
        self._answers: list[Message] = []
        self._answers_in_batch = 0
        self._stored_moves = self.game.moves
        self._stored_table = self._table_being_stored = table_of(self.game)
        self._is_fenced = False
        self._drained: asyncio.Future[None] | None = None
        self.note_done_seats(race)

    @property
    def owes_answers(self) -> bool:
        return bool(self._answers)

    @property
    def idle_at_ms(self) -> int | None:
        """When the seat is stopped unless it moves."""
        return (
            None
            if self._first_done_ms is None
            else self._race.after_uptime(max(self._first_done_ms, self._last_move_ms), IDLE_MS)
        )

    def note_done_seats(self, race: RaceRecord) -> None:
        """Idleness counts from the first of them."""
        self._race = race
        done_ms = [seat.done_ms for seat in race.seats if seat.done_ms is not None]
        self._first_done_ms = min(done_ms) if done_ms else None

    def move(self, request: Move, at_ms: int) -> None:
        game, ms = self.game, self._race_ms(at_ms)
        if request.n != game.moves + 1:
            raise Refusal(Code.OUT_OF_ORDER, f"expected move number {game.moves + 1}")
        if game.moves >= MAX_MOVES_A_SEAT:
            raise Refusal(Code.TOO_MANY_MOVES, f"a seat has at most {MAX_MOVES_A_SEAT} moves: stop or resign")
        try:
            move = parse_move(request.m)
            up = game.play(move.text, ms)
        except UnreadableMove as error:
            raise Refusal(Code.MALFORMED, str(error)) from None
        except IllegalMove as error:
            raise Refusal(Code.ILLEGAL_MOVE, str(error)) from None
        view = game.view() if shows_a_view(move.text) else None
        self._answer_once_stored(Ok(request.n, ms, up, view), pack_move(move, ms - self._last_move_ms))
        self._last_move_ms = ms
        if game.is_cleared:
            self.status, self._done_ms = SeatStatus.CLEARED, ms

    def hint(self, at_ms: int) -> None:
        self._race_ms(at_ms)
        self._hints += 1
        self._answer_once_stored(Hint(self.game.hint()))

    def give_up(self, status: SeatStatus, at_ms: int) -> None:
        self._done_ms, self.status = self._race_ms(at_ms), status
        self._answer_once_stored(Done(status))

    def refuse(self, refusal: Refusal, request: str | None) -> None:
        n, table = (
            (self._stored_moves, self._stored_table) if self._is_fenced else (self.game.moves, table_of(self.game))
        )
        error = SeatError(refusal.code.text, refusal.message, n, view_of(table), request)
        if self._answers:
            self._answers.append(error)
        else:
            self._line.send(error)

    def backpressure(self) -> asyncio.Future[None] | None:
        """What to wait for before reading on, if too many answers are owed."""
        if len(self._answers) >= _MAX_UNANSWERED:
            self._drained = asyncio.get_running_loop().create_future()
        return self._drained

    def take_entry(self) -> Entry:
        game, moves, self._unsaved = self.game, self._unsaved or b"", None
        self._answers_in_batch = len(self._answers)
        self._table_being_stored = table_of(game)
        return Entry(
            # After a failed batch, a later one would leave a gap in the moves: no seat has this epoch.
            self._seat_id,
            -1 if self._is_fenced else self._epoch,
            moves,
            game.moves,
            self._last_move_ms,
            game.foundation,
            game.peak,
            game.peak_ms,
            game.score,
            self._hints,
            game.undos,
            self.status,
            self._done_ms,
        )

    def settle(self, entry: Entry, outcome: Outcome) -> int:
        stored_before, is_stored = self._stored_moves, outcome is Outcome.STORED
        count = self._answers_in_batch if is_stored and self._unsaved is not None else None
        answers = self._answers[:count]
        del self._answers[:count]
        if is_stored:
            self._stored_moves, self._stored_table = entry.n, self._table_being_stored
            self._line.send(*answers)
        else:
            self._is_fenced = True
            if outcome is Outcome.UNKNOWN:
                self._line.close(unavailable())
            for answer in answers:
                self.refuse(Refusal(Code.NOT_PLAYING, _ENDED), _request_behind(answer))
        if self._drained:
            if not self._drained.done():
                self._drained.set_result(None)
            self._drained = None
        self._on_settled(entry, outcome)
        return self._stored_moves - stored_before

    def _race_ms(self, at_ms: int) -> int:
        """A request's time on the race's clock, if the seat may still act."""
        ms = max(at_ms - self.started_ms, self._last_move_ms)
        if self.status is not SeatStatus.PLAYING or self._is_fenced:
            raise Refusal(Code.NOT_PLAYING, _ENDED)
        if ms > self._time_limit_ms:
            raise Refusal(Code.NOT_PLAYING, "the race's time is up")
        # After an outage that this copy of the race knows nothing of, the seat's deadline decides alone.
        if (
            self._first_done_ms is not None
            and ms > (self.idle_at_ms or ms)
            and self._heartbeat.was_steady_since(self._made_at)
        ):
            raise Refusal(Code.NOT_PLAYING, f"your seat has stopped: it went {IDLE_MS // 1000} s without a move")
        return ms

    def _answer_once_stored(self, answer: Message, packed: bytes = b"") -> None:
        self._answers.append(answer)
        if self._unsaved is None:
            self._unsaved = packed
            self._journal.enlist(self)
        else:
            self._unsaved += packed


def _request_behind(answer: Message) -> str | None:
    match answer:
        case SeatError():
            return answer.request
        case Done():
            return "stop" if answer.status is SeatStatus.STOPPED else "resign"
    return "hint" if isinstance(answer, Hint) else "move"
