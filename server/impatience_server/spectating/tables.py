"""An open race's tables, as far as spectators may see them."""

from collections import deque
from collections.abc import Iterator
from typing import Final

from impatience_engine import Game, View
from impatience_engine.moves import shows_a_view
from impatience_engine.packing import unpack_moves
from impatience_protocol.messages import SeatMove

from ..database import Pool
from ..races.race import RaceRecord

# One statement, so that it finds the moves either in the journal or folded into their seat.
_NEW_MOVES: Final = """
SELECT seats.moves, (SELECT string_agg(moves, '' ORDER BY n) FROM journal WHERE seat_id = id AND journal.n > known.n)
FROM unnest($1::bigint[], $2::int[]) WITH ORDINALITY AS known (id, n, position) JOIN seats USING (id) ORDER BY position
"""


class _Seat:
    def __init__(self, seat_id: int, game: Game) -> None:
        self.id = seat_id
        self.game = game
        self.held: deque[tuple[int, str]] = deque()
        self.last_read_ms = 0

    @property
    def moves_read(self) -> int:
        return self.game.moves + len(self.held)


class Tables:
    """Moves come only from Postgres, so none is lost, repeated or shown before its commit."""

    def __init__(self, race: RaceRecord) -> None:
        self._seats = [_Seat(seat.id, Game(race.variant, race.seed)) for seat in race.seats]

    def views(self) -> list[View]:
        return [seat.game.view() for seat in self._seats]

    def move_counts(self) -> list[int]:
        return [seat.game.moves for seat in self._seats]

    def next_held_ms(self) -> int | None:
        return min((seat.held[0][0] for seat in self._seats if seat.held), default=None)

    async def read_up_to(self, race: RaceRecord, pool: Pool) -> None:
        if all(stored.n <= seat.moves_read for stored, seat in zip(race.seats, self._seats, strict=True)):
            return
        rows = await pool.fetch(_NEW_MOVES, *zip(*((seat.id, seat.moves_read) for seat in self._seats), strict=True))
        for seat, (whole, new) in zip(self._seats, rows, strict=True):
            if whole is None:
                seat.held += [(seat.last_read_ms + ms, move) for ms, move in unpack_moves(new or b"")]
            else:
                seat.held += list(unpack_moves(whole))[seat.moves_read :]
            seat.last_read_ms = seat.held[-1][0] if seat.held else seat.last_read_ms

    def release(self, until_ms: float) -> Iterator[SeatMove]:
        """Play the held moves that were made by then, earliest first."""
        while due := [(seat.held[0][0], number) for number, seat in enumerate(self._seats) if seat.held]:
            ms, number = min(due)
            if ms > until_ms:
                return
            game, (_, move) = self._seats[number].game, self._seats[number].held.popleft()
            up = game.play(move, ms)
            yield SeatMove(number, game.moves, move, ms, up, game.view() if shows_a_view(move) else None)
