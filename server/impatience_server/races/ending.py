"""All that follows a race's end, in the transaction that ends it."""

from typing import Final

import msgspec

from impatience_protocol.documents import RaceStatus

from ..database import Connection
from ..deals.pool import return_undealt
from ..lobby.dodging import note_dodges
from ..moderation.flags import flag_rated_race
from ..ratings.keeping import note_best_times, rate_race
from .ghosts import lay_to_rest
from .race import Origin, RaceRecord
from .seat import SeatRecord

_FOLD_JOURNAL: Final = """
WITH folded AS (DELETE FROM journal WHERE seat_id = ANY($1) RETURNING *)
UPDATE seats SET moves = (SELECT coalesce(string_agg(moves, '' ORDER BY n), '') FROM folded WHERE seat_id = seats.id)
WHERE id = ANY($1) RETURNING id, moves
"""


async def wind_up(connection: Connection, race: RaceRecord) -> None:
    packed = {row[0]: row[1] for row in await connection.fetch(_FOLD_JOURNAL, [seat.id for seat in race.seats])}
    await return_undealt(connection, race)
    if race.tournament_id:
        await connection.execute("INSERT INTO tournament_deadlines VALUES ($1, now(), $2)", race.tournament_id, race.id)
    for seat in race.seats:
        if seat.ghost:
            await _save_ghost(connection, race, seat, seat.ghost.seat_id)
    if race.status is RaceStatus.OVER:
        if race.rated:
            await rate_race(connection, race)
            await flag_rated_race(connection, race, packed)
        await note_best_times(connection, race)
    elif race.rated and race.origin is Origin.QUEUE:
        await note_dodges(connection, race.absent)


async def _save_ghost(connection: Connection, race: RaceRecord, seat: SeatRecord, recorded_id: int) -> None:
    packed = lay_to_rest(race, seat, await connection.fetchval("SELECT moves FROM seats WHERE id = $1", recorded_id))
    await connection.execute(
        "UPDATE seats SET moves = $2, score = $3, undos = $4, ghost = $5 WHERE id = $1",
        *(seat.id, packed, seat.score, seat.undos, msgspec.json.encode(seat.ghost).decode()),
    )
