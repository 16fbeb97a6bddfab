"""One seat's play, from the deal on: moves are checked at once, and answered in order once they are stored."""

import asyncio
import math
import time
from typing import Final, Protocol

from msgspec.structs import replace

from impatience_engine import Game, IllegalMove, SeatStatus, UnreadableMove
from impatience_engine.game import table_of
from impatience_engine.games.notation import DRAW, WASTE
from impatience_engine.moves import parse_move, shows_a_view
from impatience_engine.packing import pack_move, unpack_moves
from impatience_engine.race import IDLE_MS, credit_for_wait
from impatience_engine.view import Line, view_of
from impatience_protocol.messages import Done, Hint, Message, Move, Ok, SeatError

from ..base.errors import Code, Refusal, unavailable
from ..base.limits import MAX_MOVES_A_SEAT
from ..base.slices import paced
from ..net.conversation import Channel
from .journal import Entry, Journal, Outcome
from .race import RaceRecord
from .seat import SeatRecord

_MAX_UNANSWERED: Final = 512
_ENDED: Final = "your play in this race has ended"
_TIME_IS_UP: Final = "the race's time is up"


class Listener(Protocol):
    def settled(self, entry: Entry, outcome: Outcome) -> None: ...

    def has_gone_idle(self, race_ms: int) -> bool:
        """Whether the seat has been stopped for idleness. It is asked only once `IDLE_MS` has passed with no move."""


async def play_again(race: RaceRecord, packed: bytes) -> tuple[Game, Line | None]:
    """Returns a seat's game after its stored moves, and what its client needs to undo them without asking."""
    game = Game(race.variant, race.seed)
    line = Line(game.view(), [])
    async for ms, move in paced(unpack_moves(packed)):
        up = game.play(move, ms)
        if move in ("undo", "restart"):
            del line.moves[-1 if move == "undo" else 0 :]
        else:
            line.moves.append((move, up))
    return game, line if line.moves else None


class Referee:
    __slots__ = (
        "_answers", "_answers_in_entry", "_channel", "_credit_ms", "_done_ms", "_drained", "_epoch", "_hinted_move",
        "_hints", "_is_fenced", "_is_house_bot", "_journal", "_last_move_ms", "_listener", "_new_cards_pile",
        "_quickest_play_ms", "_seat_id", "_shown_at", "_started_ms", "_stored_moves", "_stored_table",
        "_table_in_entry", "_time_limit_ms", "_unstored", "_wait_began_at", "game", "status",
    )  # fmt: skip

    def __init__(
        self,
        race: RaceRecord,
        seat: SeatRecord,
        game: Game,
        channel: Channel,
        journal: Journal,
        listener: Listener,
    ) -> None:
        assert race.started_at
        self.game = game
        self.status = seat.status
        self._started_ms = round(race.started_at.timestamp() * 1000)
        self._time_limit_ms = race.time_limit_s * 1000
        self._seat_id, self._epoch, self._is_house_bot = seat.id, seat.epoch, bool(seat.player.level)
        self._last_move_ms, self._credit_ms = seat.last_move_ms, seat.credit_ms
        self._hints, self._hinted_move, self._done_ms = seat.hints, seat.hinted_move, seat.done_ms
        self._channel, self._journal, self._listener = channel, journal, listener
        self._quickest_play_ms: int | None = None
        if seat.quickest_play_ms is not None:
            self._note_play_of_a_new_card(seat.quickest_play_ms)
        self._unstored = b""
        self._answers: list[Message] = []
        self._answers_in_entry = 0
        self._stored_moves = self.game.moves
        self._stored_table = self._table_in_entry = table_of(self.game)
        self._is_fenced = False
        self._new_cards_pile = -1
        self._wait_began_at = self._shown_at = 0.0
        """When the last move that turned up a new card arrived, and when it was answered, which is 0 until then."""
        self._drained: asyncio.Future[None] | None = None

    @property
    def owes_answers(self) -> bool:
        return bool(self._answers)

    def bring_up_to_date(self, seat: SeatRecord) -> SeatRecord:
        """Returns the seat with its latest times, since the race's own copy follows only moves that rivals see."""
        return replace(seat, last_move_ms=self._last_move_ms, credit_ms=self._credit_ms)

    def move(self, request: Move, at_ms: int) -> None:
        game, ms, earned_ms = self.game, self._seat_ms(at_ms), 0
        if request.n != game.moves + 1:
            raise Refusal(Code.OUT_OF_ORDER, f"expected move number {game.moves + 1}")
        if game.moves >= MAX_MOVES_A_SEAT:
            advice = f"a seat has at most {MAX_MOVES_A_SEAT} moves: stop or resign"
            raise Refusal(Code.TOO_MANY_MOVES, advice, limit=MAX_MOVES_A_SEAT)
        pulse, shown_at = self._channel.pulse, self._shown_at
        if self._is_house_bot:
            ms = self._house_bot_move_ms(ms, request.house_pause_ms)
        elif game.showed_new_card:
            # The racer waited for this node's commit as well as for the network.
            commit_ms = int((shown_at - self._wait_began_at) * 1000) if shown_at else 0
            earned_ms = credit_for_wait(pulse.round_trip_ms + commit_ms, ms - self._last_move_ms)
            ms -= earned_ms
        try:
            move = parse_move(request.m)
            up = game.play(move.text, ms)
        except UnreadableMove as error:
            raise Refusal(Code.MALFORMED, str(error)) from None
        except IllegalMove as error:
            raise Refusal(Code.ILLEGAL_MOVE, str(error)) from None
        self._credit_ms += earned_ms
        if shown_at:
            self._shown_at = 0.0
            if move.source == self._new_cards_pile and pulse.heard_at > shown_at:
                self._note_play_of_a_new_card(math.ceil((pulse.heard_at - shown_at) * 1000))
        if game.showed_new_card:
            self._wait_began_at, self._new_cards_pile = pulse.heard_at, WASTE if move is DRAW else move.source
        self._unstored += pack_move(move, ms - self._last_move_ms)
        self._last_move_ms = ms
        if move is not DRAW and game.is_cleared:
            self.status, self._done_ms = SeatStatus.CLEARED, ms
        view = game.view() if move is not DRAW and shows_a_view(move.text) else None
        self._answer_once_stored(Ok(request.n, ms, up, self._credit_ms, view))

    def hint(self, at_ms: int) -> None:
        self._seat_ms(at_ms)
        if self._hinted_move <= self.game.moves:
            self._hints += 1
        self._hinted_move = self.game.moves + 1
        self._answer_once_stored(Hint(self.game.hint()))

    def give_up(self, status: SeatStatus, at_ms: int) -> None:
        self._end_play(status, self._seat_ms(at_ms))

    def refuse(self, refusal: Refusal, request: str | None) -> None:
        n, table = (
            (self._stored_moves, self._stored_table) if self._is_fenced else (self.game.moves, table_of(self.game))
        )
        error = refusal.as_seat_error(n, view_of(table), request)
        if self._answers:
            self._answers.append(error)
        else:
            self._channel.send(error)

    def backpressure(self) -> asyncio.Future[None] | None:
        """What to wait for before reading on, if too many answers are owed."""
        if len(self._answers) >= _MAX_UNANSWERED:
            self._drained = asyncio.get_running_loop().create_future()
        return self._drained

    def entry(self) -> Entry:
        game = self.game
        self._answers_in_entry, self._table_in_entry = len(self._answers), table_of(game)
        return Entry(
            id=self._seat_id,
            epoch=self._epoch,
            n_before=self._stored_moves,
            new_moves=self._unstored,
            n=game.moves,
            last_move_ms=self._last_move_ms,
            credit_ms=self._credit_ms,
            quickest_play_ms=self._quickest_play_ms,
            foundation=game.foundation,
            percent=game.percent,
            peak=game.peak,
            time_ms=game.peak_ms,
            score=game.score,
            hints=self._hints,
            hinted_move=self._hinted_move,
            undos=game.undos,
            status=self.status,
            done_ms=self._done_ms,
        )

    def settle(self, entry: Entry, outcome: Outcome) -> None:
        answers = self._answers
        if outcome is Outcome.STORED:
            if entry.new_moves and self.game.showed_new_card and entry.n == self.game.moves:
                self._shown_at = time.monotonic()
            self._stored_moves, self._stored_table = entry.n, self._table_in_entry
            self._unstored = self._unstored.removeprefix(entry.new_moves)
            count = self._answers_in_entry
            # A refusal waits only for the answers ahead of it.
            while count < len(answers) and isinstance(answers[count], SeatError):
                count += 1
            self._answers = answers[count:]
            self._channel.send(*answers[:count])
        else:
            self._is_fenced, self._answers = True, []
            if outcome is Outcome.LOST:
                self._channel.close(unavailable())
            for answer in answers:
                self.refuse(Refusal(Code.NOT_PLAYING, _ENDED), _request_behind(answer))
        if self._drained:
            if not self._drained.done():
                self._drained.set_result(None)
            self._drained = None
        self._listener.settled(entry, outcome)

    def _note_play_of_a_new_card(self, since_shown_ms: int) -> None:
        """The quickest is stored with the seat, so that a reconnect doesn't lift its cap on the round trip."""
        if self._quickest_play_ms is None or since_shown_ms < self._quickest_play_ms:
            self._quickest_play_ms = since_shown_ms
            self._channel.pulse.take_quickest_play(since_shown_ms)

    def _seat_ms(self, at_ms: int) -> int:
        """A request's time on the seat's clock, if the seat may still act."""
        race_ms = at_ms - self._started_ms
        if self.status is not SeatStatus.PLAYING or self._is_fenced:
            raise Refusal(Code.NOT_PLAYING, _ENDED)
        if race_ms > self._time_limit_ms:
            raise Refusal(Code.NOT_PLAYING, _TIME_IS_UP)
        if (ms := race_ms - self._credit_ms) < self._last_move_ms:
            return self._last_move_ms
        if ms - self._last_move_ms > IDLE_MS and self._listener.has_gone_idle(race_ms):
            cause = f"your seat has stopped: it went {IDLE_MS // 1000} s without a move"
            raise Refusal(Code.NOT_PLAYING, cause, limit=IDLE_MS // 1000)
        return ms

    def _house_bot_move_ms(self, arrived_ms: int, pause_ms: int) -> int:
        """The time of a house bot's move. It plays ahead of the clock once nobody is left to wait for it."""
        ms = max(arrived_ms, self._last_move_ms + pause_ms)
        if ms > self._time_limit_ms:
            self._end_play(SeatStatus.UNFINISHED, self._time_limit_ms)
            raise Refusal(Code.NOT_PLAYING, _TIME_IS_UP)
        return ms

    def _end_play(self, status: SeatStatus, ms: int) -> None:
        self.status, self._done_ms = status, ms
        self._answer_once_stored(Done(status))

    def _answer_once_stored(self, answer: Message) -> None:
        self._answers.append(answer)
        self._journal.enlist(self)


def _request_behind(answer: Message) -> str | None:
    match answer:
        case SeatError():
            return answer.request
        case Done():
            return "stop" if answer.status is SeatStatus.STOPPED else "resign"
    return "hint" if isinstance(answer, Hint) else "move"
