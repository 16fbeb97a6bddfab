"""What follows a race's end, in the transaction that ends it."""

from collections.abc import Mapping
from typing import Final, TypeAlias

import msgspec

from ..base.database import Connection
from ..base.steps import Moment, Steps
from .dealing import return_undealt
from .ghosts import score_ghost
from .race import RaceRecord
from .seat import SeatRecord

PackedMoves: TypeAlias = Mapping[int, bytes]
"""Each seat's packed moves, by the seat's id."""
JUDGING: Final = Moment[[Connection, RaceRecord, PackedMoves], None]()
"""A race is over or aborted, and its result may be held before it counts for anything."""
ENDING: Final = Moment[[Connection, RaceRecord, PackedMoves], None]()

_GATHER_MOVES: Final = """
WITH earlier AS (
    DELETE FROM earlier_moves WHERE seat_id = ANY(array(SELECT id FROM seats WHERE race_id = $1)) RETURNING *
)
UPDATE seats SET recent_moves = '', moves = (
    SELECT coalesce(string_agg(moves, '' ORDER BY n), '') FROM earlier WHERE seat_id = seats.id
) || recent_moves
WHERE race_id = $1 RETURNING id, moves
"""
_SAVE_GHOST: Final = "UPDATE seats SET moves = $2, score = $3, undos = $4, ghost = $5 WHERE id = $1"


async def finish_race(connection: Connection, race: RaceRecord, steps: Steps) -> None:
    packed = {row[0]: row[1] for row in await connection.fetch(_GATHER_MOVES, race.id)}
    await return_undealt(connection, race)
    for seat in race.seats:
        if seat.ghost:
            await _save_ghost(connection, race, seat, seat.ghost.seat_id)
    for moment in (JUDGING, ENDING):
        await steps.run(moment, connection, race, packed)


async def _save_ghost(connection: Connection, race: RaceRecord, seat: SeatRecord, recorded_id: int) -> None:
    recording = await connection.fetchval("SELECT moves FROM seats WHERE id = $1", recorded_id)
    packed = await score_ghost(race, seat, recording)
    ghost = msgspec.json.encode(seat.ghost).decode()
    await connection.execute(_SAVE_GHOST, seat.id, packed, seat.score, seat.undos, ghost)
