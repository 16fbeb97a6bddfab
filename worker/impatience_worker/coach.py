"""Working through the races that someone has asked to have analysed."""

import asyncio
from typing import Final

import msgspec

from impatience_engine.packing import unpack_moves
from impatience_engine.solver import Analysis, analyse
from impatience_server.chores import Chore
from impatience_server.database import Connection
from impatience_server.logs import log
from impatience_server.races.race import RaceRecord
from impatience_server.races.rows import read_moves, read_race

from .desk import Desk, timer

_SEARCH_S: Final = 1
_LOOK_FOR_ORPHANS_S: Final = 5


async def analyse_races(database_url: str) -> None:
    desk = await Desk.open(database_url, Chore.ANALYSES)
    while True:
        queue = await desk.database.fetch("SELECT race_id FROM analyses WHERE seats IS NULL ORDER BY asked_at")
        for (race_id,) in queue:
            if await desk.claim(f"analysis:{race_id}"):
                await _analyse(desk.database, race_id)
                await desk.release(f"analysis:{race_id}")
                break
        else:
            await desk.sleep(_LOOK_FOR_ORPHANS_S if queue else None)


async def _analyse(database: Connection, race_id: str) -> None:
    if await database.fetchval("SELECT seats IS NOT NULL FROM analyses WHERE race_id = $1", race_id):
        return
    race = await read_race(database, race_id)
    packed = await read_moves(database, race.seats)
    seats = [await asyncio.to_thread(_analyse_seat, race, packed[seat.id]) for seat in race.seats]
    await database.execute(
        "UPDATE analyses SET seats = $2 WHERE race_id = $1", race_id, msgspec.json.encode(seats).decode()
    )


def _analyse_seat(race: RaceRecord, packed: bytes) -> Analysis:
    try:
        return analyse(race.variant, race.seed, [move for _, move in unpack_moves(packed)], lambda: timer(_SEARCH_S))
    except Exception:
        # The race would stay first in the queue, and end every worker that took it.
        log.exception("an analysis failed", race=race.id)
        return Analysis("unknown")
