"""What becomes of a duel when one of its races ends, when its week is up, and when it must be withdrawn."""

from datetime import datetime
from typing import Final

from impatience_engine.seeds import commitment
from impatience_protocol.documents import RaceStatus

from ..base.database import Connection, Pool, transaction
from ..cluster.clock import Clock
from ..cluster.deadlines import AT_ONCE
from ..cluster.lineage import Setback
from ..messaging.inbox import send_to
from ..races.ending import PackedMoves
from ..races.kinds import Origin
from ..races.race import RaceRecord
from ..races.rows import lift_seal, list_race, lock_race, read_race
from ..races.setbacks import void_races
from ..races.store import Races
from ..ratings.results import note_best_time
from .news import DUEL_ENDED

_OFFER: Final = f"due_at = CASE WHEN is_withdrawn THEN {AT_ONCE} ELSE expires_at END"
_OFFER_NEW: Final = f"UPDATE duels SET {_OFFER}, held_up_ms = $2 WHERE run_id = $1"
_OFFER_AGAIN: Final = f"""
UPDATE duels SET {_OFFER}, answer_id = NULL, answerer_id = NULL, answered_at = NULL WHERE answer_id = $1
"""
_CLOSE: Final = """
UPDATE duels SET status = $2, due_at = NULL WHERE run_id = $1 AND ($3::timestamptz IS NULL OR due_at <= $3)
RETURNING player_id
"""
_WITHDRAW: Final = f"""
UPDATE duels SET is_withdrawn = true, is_abandoned = is_abandoned OR $2,
                 due_at = CASE WHEN due_at IS NOT NULL THEN {AT_ONCE}::timestamptz END
WHERE status = 'waiting' AND
"""


async def settle_duel(connection: Connection, race: RaceRecord, _: PackedMoves) -> None:
    if race.origin is Origin.DUEL:
        await (_end_run if race.is_solo else _end_answer)(connection, race)


async def _end_run(connection: Connection, run: RaceRecord) -> None:
    if run.started_at is None:
        await connection.execute("DELETE FROM duels WHERE run_id = $1", run.id)
    elif run.status is RaceStatus.ABORTED:
        await _close(connection, run.id, "void")
    else:
        await connection.execute(_OFFER_NEW, run.id, run.seats[0].held_up_ms)


async def _end_answer(connection: Connection, answer: RaceRecord) -> None:
    if answer.started_at is None:
        await connection.execute(_OFFER_AGAIN, answer.id)
        return
    run_id = await connection.fetchval("SELECT run_id FROM duels WHERE answer_id = $1", answer.id)
    await _open_run(connection, run_id)
    # The answerer has seen the cards, so after a fault the run can't be offered again.
    await _close(connection, run_id, "over" if answer.status is RaceStatus.OVER else "void")
    if answer.status is RaceStatus.OVER:
        await list_race(connection, answer)


async def _close(connection: Connection, run_id: str, status: str, due_by: datetime | None = None) -> bool:
    """Tells the run's player. With `due_by`, it does nothing and returns False unless the run was due by then."""
    if player_id := await connection.fetchval(_CLOSE, run_id, status, due_by):
        await send_to(connection, player_id, DUEL_ENDED, run_id)
    return player_id is not None


async def _open_run(connection: Connection, run_id: str) -> RaceRecord:
    """Makes a run's seed and figures public. Only now may its time go on a board."""
    await lift_seal(connection, run_id)
    run = await read_race(connection, run_id)
    await note_best_time(connection, run, run.seats[0])
    return run


class Expiry:
    def __init__(self, pool: Pool, clock: Clock, races: Races) -> None:
        self._pool = pool
        self._clock = clock
        self._races = races

    async def expire(self, run_id: str) -> None:
        """Does nothing if the run has been taken meanwhile, or another node has seen to it."""
        async with transaction(self._pool) as connection:
            await lock_race(connection, run_id)
            if not await _close(connection, run_id, "expired", due_by=self._clock.now()):
                return
            run = await _open_run(connection, run_id)
        self._races.note_published(commitment(run.variant, run.seed))


async def withdraw_runs_of(connection: Connection, player_ids: list[str]) -> None:
    """The runs of players who are banned or erased expire now. One that is being answered resigns in that race."""
    await connection.execute(f"{_WITHDRAW} player_id = ANY($1)", player_ids, True)


async def withdraw_runs(connection: Connection, setback: Setback) -> None:
    """Any run may have been dealt to an answerer in time that the database has lost, so none is offered again."""
    await connection.execute(f"{_WITHDRAW} $1", setback.has_lost_time, False)
    # Any other undealt race is given a new seed, which an answer can't be.
    undealt = "SELECT id FROM duels JOIN races ON id = answer_id WHERE duels.status = 'waiting' AND started_at IS NULL"
    await void_races(connection, [race_id for (race_id,) in await connection.fetch(undealt)])
