"""Working through the races and the solo positions that someone has asked to have analysed."""

from functools import partial
from typing import Final

from impatience_engine.packing import unpack_moves
from impatience_engine.solver import Analysis, analyse
from impatience_server.base.chores import Chore
from impatience_server.base.logs import log
from impatience_server.coach.analyses import queued_races, read_analysis, store_analysis
from impatience_server.coach.positions import queued_positions, store_outlook, unanswered_position
from impatience_server.races.rows import read_moves, read_race

from .job import Job, cpu_timer

_SEARCH_S: Final = 1
_LOOK_FOR_ORPHANS_S: Final = 5


async def analyse_races(database_url: str) -> None:
    job = await Job.open(database_url, Chore.ANALYSES)
    is_turn_of_races = False
    while True:
        positions = [(_analyse_position, each) for each in await queued_positions(job.database)]
        races = [(_analyse, each) for each in await queued_races(job.database)]
        # The two queues take turns, so that neither can hold up the other.
        is_turn_of_races = not is_turn_of_races
        queue = [*races, *positions] if is_turn_of_races else [*positions, *races]
        for work, subject_id in queue:
            if await job.claim(f"analysis:{subject_id}"):
                await work(job, subject_id)
                await job.release(f"analysis:{subject_id}")
                break
        else:
            await job.sleep(_LOOK_FOR_ORPHANS_S if queue else None)


async def _analyse(job: Job, race_id: str) -> None:
    database = job.database
    if (await read_analysis(database, race_id)).status == "done":
        return
    race = await read_race(database, race_id)
    packed = await read_moves(database, race.seats)
    lines = [[move for _, move in unpack_moves(packed[seat.id])] for seat in race.seats]
    seats = [await job.compute(partial(_analyse_moves, race_id, race.variant, race.seed, line)) for line in lines]
    await store_analysis(database, race_id, seats)


async def _analyse_position(job: Job, position_id: str) -> None:
    if asked := await unanswered_position(job.database, position_id):
        analysis = await job.compute(partial(_analyse_moves, position_id, asked.variant, asked.seed, asked.moves))
        await store_outlook(job.database, position_id, analysis)


def _analyse_moves(subject_id: str, variant: str, seed: str, moves: list[str]) -> Analysis:
    try:
        return analyse(variant, seed, moves, lambda: cpu_timer(_SEARCH_S))
    except Exception:
        # If this were raised, its subject would stay first in the queue and crash every worker that took it.
        log.exception("an analysis failed", subject=subject_id)
        return Analysis("unknown")
