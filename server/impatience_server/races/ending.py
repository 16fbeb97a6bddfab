"""What follows a race's end, in the transaction that ends it."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Final, TypeAlias

import msgspec

from ..base.database import Connection
from .dealing import return_undealt
from .ghosts import score_ghost
from .race import RaceRecord
from .seat import SeatRecord

PackedMoves: TypeAlias = Mapping[int, bytes]
"""Each seat's packed moves, by the seat's id."""
EndingStep: TypeAlias = Callable[[Connection, RaceRecord, PackedMoves], Awaitable[None]]
"""What another feature does when a race is over or aborted. `node.py` lists the steps."""

_GATHER_MOVES: Final = """
WITH earlier AS (DELETE FROM earlier_moves WHERE seat_id = ANY($1) RETURNING *)
UPDATE seats SET recent_moves = '', moves = (
    SELECT coalesce(string_agg(moves, '' ORDER BY n), '') FROM earlier WHERE seat_id = seats.id
) || recent_moves
WHERE id = ANY($1) RETURNING id, moves
"""
_SAVE_GHOST: Final = "UPDATE seats SET moves = $2, score = $3, undos = $4, ghost = $5 WHERE id = $1"


async def finish_race(connection: Connection, race: RaceRecord, steps: Sequence[EndingStep]) -> None:
    packed = {row[0]: row[1] for row in await connection.fetch(_GATHER_MOVES, [seat.id for seat in race.seats])}
    await return_undealt(connection, race)
    for seat in race.seats:
        if seat.ghost:
            await _save_ghost(connection, race, seat, seat.ghost.seat_id)
    for step in steps:
        await step(connection, race, packed)


async def _save_ghost(connection: Connection, race: RaceRecord, seat: SeatRecord, recorded_id: int) -> None:
    recording = await connection.fetchval("SELECT moves FROM seats WHERE id = $1", recorded_id)
    packed = await score_ghost(race, seat, recording)
    ghost = msgspec.json.encode(seat.ghost).decode()
    await connection.execute(_SAVE_GHOST, seat.id, packed, seat.score, seat.undos, ghost)
