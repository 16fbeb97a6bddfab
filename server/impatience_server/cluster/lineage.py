"""Noticing that the database may have gone back in time, by a restore, a failover or a copy of its files.

What it holds as secret may have been shown in the time that it has lost. Every node looks before it serves.
"""

import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Final, NamedTuple, TypeAlias

import asyncpg
import msgspec

from ..base.database import Connection, Pool
from ..base.logs import log
from .bus import Bus

_CHANNEL: Final = "published"
_REMEMBERED_FOR: Final = timedelta(minutes=5)
_LONGEST_FAILOVER: Final = timedelta(minutes=1)
"""After longer, a new timeline is as likely to be a recovery to an earlier point."""

_MARKS: Final = {
    "cluster": "SELECT system_identifier::text FROM pg_control_system()",
    "database": "SELECT oid::text FROM pg_database WHERE datname = current_database()",
    "timeline": "SELECT left(pg_walfile_name(pg_current_wal_lsn()), 8)",
    "files": "SELECT extract(epoch FROM change)::text FROM pg_stat_file('PG_VERSION')",
}
_CHANGED_BY_FAILOVER: Final = {"timeline", "files"}
_WITHHELD: Final = (
    asyncpg.InsufficientPrivilegeError,
    asyncpg.FeatureNotSupportedError,
    asyncpg.ObjectNotInPrerequisiteStateError,
)

_READ: Final = """
SELECT marks, NOT lineage.xmin = written_by AS was_loaded, is_synchronous, alive_at,
       NOT EXISTS (SELECT FROM unbroken_run) AS has_recovered
FROM lineage, service
"""
_HAS_BEAT: Final = """
SELECT EXISTS (SELECT FROM nodes WHERE id = $1 AND seen_at >= $2)
    OR EXISTS (SELECT FROM node_faults WHERE node_id = $1 AND began >= $2)
"""
_IS_SYNCHRONOUS: Final = """
(current_setting('synchronous_standby_names') <> '' AND current_setting('synchronous_commit') <> 'local')
"""
_WRITE: Final = f"""
WITH run AS (INSERT INTO unbroken_run SELECT WHERE NOT EXISTS (SELECT FROM unbroken_run))
UPDATE lineage SET marks = $1, written_by = pg_current_xact_id()::xid, is_synchronous = {_IS_SYNCHRONOUS}
"""
_IS_CHECKED: Final = "SELECT EXISTS (SELECT FROM nodes WHERE postgres_started_at = pg_postmaster_start_time())"
_NOTE_REPLICATION: Final = f"""
UPDATE lineage SET is_synchronous = {_IS_SYNCHRONOUS}, written_by = pg_current_xact_id()::xid
WHERE is_synchronous <> {_IS_SYNCHRONOUS} AND xmin = written_by AND ({_IS_CHECKED})
"""


class Beat(NamedTuple):
    """The last that Postgres acknowledged to a node."""

    node_id: str
    stored_until: datetime


class Setback(NamedTuple):
    now: datetime
    published: frozenset[str] | None
    """The commitments of the seeds that may have been published in the lost time. None if nobody can say."""
    has_lost_time: bool
    """False after a mere crash or a synchronous failover, which keep all that was committed."""


SetbackStep: TypeAlias = Callable[[Connection, Setback], Awaitable[None]]
"""What a feature does about its secrets. `node.py` lists the steps."""


class Lineage:
    def __init__(self, bus: Bus, steps: Sequence[SetbackStep]) -> None:
        self._bus = bus
        self._steps = steps
        self._published: deque[tuple[float, str]] = deque()
        self._watching_since: datetime | None = None
        bus.subscribe(_CHANNEL, self._remember)

    def note_published(self, commitment: str) -> None:
        """Every node is told, since this one may fail together with the database."""
        self._remember(commitment.encode())
        self._bus.publish(_CHANNEL, commitment.encode())

    async def check(self, connection: Connection, now: datetime, last_beat: Beat | None) -> None:
        """The first thing in the transaction that enrols a node."""
        await connection.execute("SELECT FROM lineage FOR UPDATE")
        [known], marks = await connection.fetch(_READ), await _read_marks(connection)
        changed = {name for name, mark in msgspec.json.decode(known["marks"]).items() if marks.get(name, mark) != mark}
        if known["was_loaded"]:
            changed.add("rows")
        if last_beat and not await connection.fetchval(_HAS_BEAT, *last_beat):
            changed.add("beat")
        if changed or known["has_recovered"]:
            gap = now - known["alive_at"]
            was_watching = gap < _REMEMBERED_FOR and (self._watching_since or now) <= known["alive_at"] and last_beat
            is_lossless = known["is_synchronous"] and changed <= _CHANGED_BY_FAILOVER and gap < _LONGEST_FAILOVER
            is_accounted_for = not changed or is_lossless or was_watching
            log.warning(
                "the database may have gone back in time, so its undealt seeds are replaced",
                signs=",".join(sorted(changed)) or "recovery",
            )
            published = frozenset(each for _, each in self._published) if is_accounted_for else None
            setback = Setback(now, published, has_lost_time=bool(changed) and not is_lossless)
            for step in self._steps:
                await step(connection, setback)
        await connection.execute(_WRITE, msgspec.json.encode(marks).decode())
        self._watching_since = self._watching_since if last_beat else now

    def _remember(self, commitment: bytes) -> None:
        now = time.monotonic()
        while self._published and now - self._published[0][0] > _REMEMBERED_FOR.total_seconds():
            self._published.popleft()
        if commitment:
            self._published.append((now, commitment.decode()))


async def note_replication(pool: Pool) -> None:
    """A standby may come or go while the nodes run."""
    await pool.execute(_NOTE_REPLICATION)


async def is_checked(connection: Connection) -> bool:
    """Whether some node has looked at the database since this Postgres started."""
    return bool(await connection.fetchval(_IS_CHECKED))


async def _read_marks(connection: Connection) -> dict[str, str]:
    """Those that can be read. Only a superuser sees the files, and a hosted Postgres may withhold more."""
    marks = {}
    for name, query in _MARKS.items():
        with suppress(*_WITHHELD):
            async with connection.transaction():
                marks[name] = await connection.fetchval(query)
    return marks
