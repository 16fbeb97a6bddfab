"""Noticing that the database may have gone back in time, by a restore, a failover or a copy of its files.

What it holds as secret may have been shown in the time that it has lost. Every node looks before it serves.
"""

import time
from collections import deque
from datetime import datetime, timedelta
from typing import Final, NamedTuple

from ..base.database import Connection
from ..base.logs import log
from ..base.steps import Moment, Steps
from .outages import FAULTS_KEPT
from .witness import Beat, note_beat, noted_beat

_LONGEST_CRASH: Final = timedelta(minutes=2)
"""A crash looks just like a snapshot that was put back. With an older heartbeat than this, it is taken for one."""
_REMEMBERED_FOR: Final = timedelta(minutes=5)

IS_CHECKED: Final = "EXISTS (SELECT FROM site WHERE postgres_started_at = pg_postmaster_start_time())"
"""SQL for whether some node has looked at the database since this Postgres started."""

_DATABASE: Final = "(SELECT oid FROM pg_database WHERE datname = current_database())"
_READ: Final = f"""
SELECT id::text, NOT site.xmin = written_by OR database_oid <> {_DATABASE} AS was_loaded,
       database_oid IS NULL AS is_first_look, alive_at, array(SELECT id FROM nodes) AS node_ids,
       postgres_started_at IS DISTINCT FROM pg_postmaster_start_time() AS has_restarted
FROM site, service
"""
_HAS_BEAT: Final = """
SELECT EXISTS (SELECT FROM nodes WHERE id = $1 AND seen_at >= $2)
    OR EXISTS (SELECT FROM node_faults WHERE node_id = $1 AND began >= $2)
"""
_WRITE: Final = f"""
UPDATE site SET written_by = pg_current_xact_id()::xid, postgres_started_at = pg_postmaster_start_time(),
                database_oid = {_DATABASE}, id = CASE WHEN $1 THEN gen_random_uuid() ELSE id END RETURNING id::text
"""


class Setback(NamedTuple):
    """Postgres has started again, or the database has gone back in time."""

    now: datetime
    has_lost_time: bool
    published: frozenset[str] | None
    """The commitments of the seeds that may have been published in the lost time. None if nobody can say."""


SETBACK: Final = Moment[[Connection, Setback], None]()
"""Each feature withdraws its secrets."""


class Lineage:
    def __init__(self, steps: Steps) -> None:
        self._steps = steps
        self._site_id = ""
        self._published: deque[tuple[float, str]] = deque()

    def note_beat(self, beat: Beat) -> None:
        note_beat(self._site_id, beat)

    def note_published(self, commitment: str) -> None:
        now = time.monotonic()
        while self._published and now - self._published[0][0] > _REMEMBERED_FOR.total_seconds():
            self._published.popleft()
        self._published.append((now, commitment))

    async def check(self, connection: Connection, now: datetime, own_beat: Beat | None) -> None:
        """The first thing in the transaction that enrols a node. A node that has kept running gives its last beat."""
        await connection.execute("SELECT FROM site FOR UPDATE")
        [site] = await connection.fetch(_READ)
        beat, silence = own_beat or noted_beat(site["id"]), now - site["alive_at"]
        is_new = site["has_restarted"] or site["was_loaded"]
        # A new id on a database that has been looked at means that another node has already seen to the loss.
        if beat and (
            now - beat.stored_until > FAULTS_KEPT or (own_beat and site["id"] != self._site_id and not is_new)
        ):
            beat = None

        # The nodes of the release before noted no beat.
        has_stopped_cleanly = not site["node_ids"] and (beat or site["is_first_look"])
        sign = None
        if beat and not await connection.fetchval(_HAS_BEAT, *beat):
            sign = "it lacks a heartbeat that it had acknowledged"
        elif site["was_loaded"] and not own_beat:
            sign = "it is a copy"
        elif site["has_restarted"] and silence > _LONGEST_CRASH and not (own_beat or has_stopped_cleanly):
            sign = f"Postgres has started again, and the last heartbeat is {silence.total_seconds():.0f} s old"

        if sign:
            log.warning("the database may have gone back in time, so its secrets are withdrawn", sign=sign)
        if sign or is_new:
            # A node knows only what it has published itself.
            was_alone = own_beat and site["node_ids"] == [own_beat.node_id] and silence < _REMEMBERED_FOR
            published = frozenset(each for _, each in self._published) if was_alone or not sign else None
            await self._steps.run(SETBACK, connection, Setback(now, bool(sign), published))
        # A copy gets an id of its own, since its original may be running on the same machine.
        self._site_id = await connection.fetchval(_WRITE, bool(sign))
