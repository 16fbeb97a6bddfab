"""Working through the races that someone has asked to have analysed."""

from functools import partial
from typing import Final

from impatience_engine.packing import unpack_moves
from impatience_engine.solver import Analysis, analyse
from impatience_server.base.chores import Chore
from impatience_server.base.logs import log
from impatience_server.coach.analyses import queued_races, read_analysis, store_analysis
from impatience_server.races.race import RaceRecord
from impatience_server.races.rows import read_moves, read_race

from .job import Job, cpu_timer

_SEARCH_S: Final = 1
_LOOK_FOR_ORPHANS_S: Final = 5


async def analyse_races(database_url: str) -> None:
    job = await Job.open(database_url, Chore.ANALYSES)
    while True:
        queue = await queued_races(job.database)
        for race_id in queue:
            if await job.claim(f"analysis:{race_id}"):
                await _analyse(job, race_id)
                await job.release(f"analysis:{race_id}")
                break
        else:
            await job.sleep(_LOOK_FOR_ORPHANS_S if queue else None)


async def _analyse(job: Job, race_id: str) -> None:
    database = job.database
    if (await read_analysis(database, race_id)).status == "done":
        return
    race = await read_race(database, race_id)
    packed = await read_moves(database, race.seats)
    seats = [await job.compute(partial(_analyse_seat, race, packed[seat.id])) for seat in race.seats]
    await store_analysis(database, race_id, seats)


def _analyse_seat(race: RaceRecord, packed: bytes) -> Analysis:
    try:
        return analyse(
            race.variant, race.seed, [move for _, move in unpack_moves(packed)], lambda: cpu_timer(_SEARCH_S)
        )
    except Exception:
        # If this were raised, the race would stay first in the queue and crash every worker that took it.
        log.exception("an analysis failed", race=race.id)
        return Analysis("unknown")
