"""An open race's tables, as far as spectators may see them."""

from collections import deque
from collections.abc import Iterator
from typing import Final, NamedTuple

from impatience_engine import Game, View
from impatience_engine.moves import shows_a_view
from impatience_engine.packing import unpack_moves
from impatience_protocol.messages import SeatMove

from ..base.database import Pool
from ..base.slices import paced, paced_list
from ..races.race import RaceRecord

# Moves go from a seat's recent ones to a shelf, and at the end back to the seat. One statement can't miss them.
_LATEST_MOVES: Final = """
SELECT seats.n, credit_ms, coalesce(seats.moves, (
    SELECT coalesce(string_agg(moves, '' ORDER BY n), '') FROM earlier_moves
    WHERE seat_id = id AND earlier_moves.n > known.n
) || recent_moves)
FROM unnest($1::bigint[], $2::int[]) WITH ORDINALITY AS known (id, n, position) JOIN seats USING (id) ORDER BY position
"""


class _Held(NamedTuple):
    arrived_by_ms: int
    """On the race's clock. It adds the seat's credit when the move was read, which is at least what it had then."""
    ms: int
    move: str


class _Seat:
    def __init__(self, seat_id: int, game: Game) -> None:
        self.id = seat_id
        self.game = game
        self.held: deque[_Held] = deque()
        self._last_read_ms = 0

    @property
    def moves_read(self) -> int:
        return self.game.moves + len(self.held)

    async def hold(self, packed: bytes, n: int, credit_ms: int) -> None:
        """Take a run of moves that ends with move `n`. It may begin with some that have been read already."""
        moves = await paced_list(unpack_moves(packed))
        known = max(len(moves) - max(n - self.moves_read, 0), 0)
        start_ms = self._last_read_ms - (moves[known - 1][0] if known else 0)
        async for ms, move in paced(moves[known:]):
            self._last_read_ms = start_ms + ms
            self.held.append(_Held(self._last_read_ms + credit_ms, self._last_read_ms, move))


class Tables:
    """Moves come only from Postgres, so none is lost, repeated or shown before its commit."""

    def __init__(self, race: RaceRecord) -> None:
        self._seats = [_Seat(seat.id, Game(race.variant, race.seed)) for seat in race.seats]

    def views(self) -> list[View]:
        return [seat.game.view() for seat in self._seats]

    def move_counts(self) -> list[int]:
        return [seat.game.moves for seat in self._seats]

    def next_held_ms(self) -> int | None:
        return min((seat.held[0].arrived_by_ms for seat in self._seats if seat.held), default=None)

    async def read_up_to(self, race: RaceRecord, pool: Pool) -> None:
        if all(stored.n <= seat.moves_read for stored, seat in zip(race.seats, self._seats, strict=True)):
            return
        rows = await pool.fetch(_LATEST_MOVES, *zip(*((seat.id, seat.moves_read) for seat in self._seats), strict=True))
        for seat, (n, credit_ms, packed) in zip(self._seats, rows, strict=True):
            await seat.hold(packed, n, credit_ms)

    def release(self, until_ms: float) -> Iterator[SeatMove]:
        """Play the held moves that had arrived by then, earliest first."""
        while due := [(seat.held[0].arrived_by_ms, number) for number, seat in enumerate(self._seats) if seat.held]:
            arrived_by_ms, number = min(due)
            if arrived_by_ms > until_ms:
                return
            game, (_, ms, move) = self._seats[number].game, self._seats[number].held.popleft()
            up = game.play(move, ms)
            yield SeatMove(number, game.moves, move, ms, up, game.view() if shows_a_view(move) else None)
