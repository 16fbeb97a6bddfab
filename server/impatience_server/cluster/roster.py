"""The tables of living nodes, and of the times when they were not."""

from datetime import UTC, datetime, timedelta
from typing import Final

from ..base.database import Connection, Pool
from ..base.migration_files import latest_version
from ..base.steps import Moment, Steps
from .lineage import Lineage
from .outages import FAULTS_KEPT, SHORTEST, TIME_TO_GO_ELSEWHERE, TIME_TO_RECONNECT, Fault
from .witness import Beat

BURIAL: Final = Moment[[Connection, list[str]], None]()
"""The nodes with these ids are gone."""

_DEAD_AFTER: Final = timedelta(seconds=10)
_CHECK_IN_EVERY: Final = timedelta(seconds=2)

LIVE_NODES: Final = "(SELECT id FROM nodes WHERE seen_at + rests_for > (SELECT service_now()) - interval '3 s')"
"""SQL for the nodes that still beat. A killed one leaves this list well before it is buried."""

EXPECTED_WORKERS: Final = """(
    SELECT schema FROM nodes WHERE has_worker
    UNION ALL SELECT worker_schema FROM node_faults
    WHERE worker_schema IS NOT NULL AND ended > (SELECT service_now()) - interval '5 min'
)"""
"""SQL for the `schema` of each worker that is there, or whose node went so lately that it may only be restarting."""

SERVICE_RECORD: Final = """jsonb_build_object(
    'alive_at', (SELECT alive_at FROM service),
    'outages', array(SELECT ARRAY[began, ended] FROM outages WHERE ended > {since}),
    'faults', (SELECT coalesce(jsonb_object_agg(node_id, spans), '{{}}') FROM (
        SELECT node_id, jsonb_agg(jsonb_build_array(greatest(began, {since}), ended, is_lossy)) AS spans
        FROM node_faults WHERE ended > {since} GROUP BY node_id
    ) by_node),
    'stored_until', (SELECT coalesce(jsonb_object_agg(id, seen_at), '{{}}') FROM nodes),
    'resting', array(SELECT id FROM nodes WHERE rests_for > '0')
)"""
"""SQL for an `outages.ServiceRecord` as JSON."""

# The row's lock makes one node record each gap.
_CHECK_IN_STEPS: Final = f"""
before AS (
    SELECT alive_at FROM service {{lock}}
), gap AS (
    INSERT INTO outages SELECT alive_at, $1 FROM before
    WHERE $1 - alive_at >= interval '{SHORTEST.total_seconds()} s' ON CONFLICT DO NOTHING
), alive AS (
    UPDATE service SET alive_at = greatest(before.alive_at, $1::timestamptz) FROM before
)"""
_CHECK_IN: Final = f"WITH {_CHECK_IN_STEPS.format(lock='FOR UPDATE')} SELECT"
_ENROL: Final = "INSERT INTO nodes (id, seen_at, has_worker, schema) VALUES ($1, $2, $3, $4)"
# A node's seeks and audiences go with it, by cascade. One that fell silent may not have closed its sockets.
_BURY: Final = f"""
WITH dead AS (DELETE FROM nodes WHERE id = ANY($1) OR seen_at < $2 RETURNING id, seen_at, has_worker, schema)
INSERT INTO node_faults (node_id, began, ended, is_lossy, worker_schema) SELECT id, seen_at, greatest(
    $3::timestamptz, CASE WHEN id <> ALL($1) THEN seen_at + interval '{TIME_TO_GO_ELSEWHERE.total_seconds()} s' END
), true, CASE WHEN has_worker THEN schema END FROM dead RETURNING node_id
"""
_END_LAST_FAULT_AT: Final = """
UPDATE node_faults SET ended = $2
WHERE node_id = $1 AND began = (SELECT max(began) FROM node_faults WHERE node_id = $1)
  AND NOT EXISTS (SELECT FROM nodes WHERE id = $1)
"""
_PROLONG_LATEST_FAULTS: Final = """
UPDATE node_faults SET ended = $1 WHERE is_lossy AND ended > (SELECT alive_at FROM service FOR UPDATE)
"""
_DISCONNECTED: Final = "SELECT array(SELECT id FROM nodes WHERE backend_pid NOT IN (SELECT pid FROM pg_stat_activity))"
_ADVANCE: Final = """
UPDATE nodes SET seen_at = $1, rests_for = $4, backend_pid = pg_backend_pid()
WHERE id = $2 AND seen_at = $3 AND postgres_started_at = pg_postmaster_start_time() RETURNING true
"""
# A beat never waits for the service's row, since whoever has it is checking in.
_ADVANCE_AND_CHECK_IN: Final = f"""
WITH advanced AS ({_ADVANCE}), fault AS (
    INSERT INTO node_faults SELECT $2, $5, $6, $7 FROM advanced WHERE $5::timestamptz IS NOT NULL
), {_CHECK_IN_STEPS.format(lock="WHERE EXISTS (SELECT FROM advanced) FOR UPDATE SKIP LOCKED")}
SELECT EXISTS (SELECT FROM seats WHERE node_id IS NOT NULL AND status || '' = 'playing') FROM advanced
"""


class Roster:
    def __init__(self, pool: Pool, lineage: Lineage, steps: Steps) -> None:
        self._pool = pool
        self._lineage = lineage
        self._steps = steps
        self.is_anyone_racing = False
        """On any node, at the last check-in."""
        self._checked_in_at = datetime.min.replace(tzinfo=UTC)

    async def enrol(self, node_id: str, has_worker: bool, now: datetime, last_beat: Beat | None) -> None:
        """Add a node, in place of the one that this process was until a fault, or of any that was just killed."""
        former_id = last_beat.node_id if last_beat else None
        async with self._pool.acquire() as connection, connection.transaction():
            await self._lineage.check(connection, now, last_beat)
            # If every node was down, the racers of those that had left have had nowhere to go until now.
            await connection.execute(_PROLONG_LATEST_FAULTS, now + TIME_TO_RECONNECT)
            await connection.execute(_CHECK_IN, now)
            await self._bury(connection, now, [former_id] if former_id else await connection.fetchval(_DISCONNECTED))
            await connection.execute(_END_LAST_FAULT_AT, former_id, now + TIME_TO_RECONNECT)
            await connection.execute(_ENROL, node_id, now, has_worker, latest_version())
        self._lineage.note_beat(Beat(node_id, now))

    async def advance(self, last: Beat, stored_until: datetime, rests_for: timedelta, fault: Fault | None) -> bool:
        """Say how far a node has stored. False if the node has been buried, or the database has gone back in time.

        Every two seconds or so, the same commit says that the service is up.
        """
        beat = (stored_until, *last, rests_for)
        if fault or rests_for or abs(stored_until - self._checked_in_at) >= _CHECK_IN_EVERY:
            details = (fault.began, fault.ended, fault.is_lossy) if fault else (None, None, None)
            is_anyone_racing = await self._pool.fetchval(_ADVANCE_AND_CHECK_IN, *beat, *details)
            has_advanced, self.is_anyone_racing = is_anyone_racing is not None, bool(is_anyone_racing)
            self._checked_in_at = stored_until
        else:
            has_advanced = await self._pool.fetchval(_ADVANCE, *beat)
        if has_advanced:
            self._lineage.note_beat(Beat(last.node_id, stored_until))
        return bool(has_advanced)

    async def bury_the_silent(self, now: datetime) -> None:
        if await self._pool.fetchval("SELECT EXISTS (SELECT FROM nodes WHERE seen_at < $1)", now - _DEAD_AFTER):
            await self.bury(now, [])

    async def bury(self, now: datetime, node_ids: list[str]) -> None:
        async with self._pool.acquire() as connection, connection.transaction():
            await self._bury(connection, now, node_ids)

    async def prolong_fault(self, node_id: str, now: datetime) -> None:
        """Extends the fault of a node that was taken for dead but still runs, since its racers may have no other."""
        await self._pool.execute(_END_LAST_FAULT_AT, node_id, now + TIME_TO_RECONNECT)

    async def _bury(self, connection: Connection, now: datetime, node_ids: list[str]) -> None:
        if buried := await connection.fetch(_BURY, node_ids, now - _DEAD_AFTER, now + TIME_TO_RECONNECT):
            await self._steps.run(BURIAL, connection, [node_id for (node_id,) in buried])


async def forget_old_faults(pool: Pool, now: datetime) -> None:
    await pool.execute("DELETE FROM node_faults WHERE ended < $1", now - FAULTS_KEPT)
