"""The service's one clock, which never steps under a race.

Each node keeps it with its own monotonic clock, and the nodes agree through Postgres: the service's time is Postgres's
plus `service.skew`. When Postgres's clock is set, the first node to notice takes the step up in the skew.
"""

import asyncio
import math
import time
from datetime import UTC, datetime
from typing import Final, NamedTuple

from ..base.database import Pool
from ..base.logs import log

_SMALLEST_STEP_S: Final = 0.25
"""A smaller difference from Postgres is taken for drift."""
_MOST_CORRECTED_AT_ONCE_S: Final = 0.01
_SKEW_SHED_A_SECOND: Final = 0.001
_FIRST_READINGS: Final = 3
_SEEN_IN_CHECK_INS_S: Final = 3
"""A node that is further behind the others than this can tell so from `service.alive_at`."""
_STEP_NOTICED_WITHIN_S: Final = 4
_ASK_AGAIN_S: Final = 0.1

_READ: Final = """
SELECT extract(epoch FROM clock_timestamp() + skew)::float8, extract(epoch FROM skew)::float8,
       extract(epoch FROM alive_at)::float8
FROM service
"""
_IS_STEP_PENDING: Final = """
SELECT service_now() NOT BETWEEN max(seen_at) - interval '1.5 s' AND max(seen_at + rests_for) + interval '1.5 s'
FROM nodes WHERE backend_pid IN (SELECT pid FROM pg_stat_activity)
"""
# The condition lets only one of the nodes that saw the same skew change it.
_CHANGE_SKEW: Final = """
UPDATE service SET skew = make_interval(secs => $2) WHERE abs(extract(epoch FROM skew)::float8 - $1) < 0.0001
RETURNING true
"""
_DROP_SKEW_IF_QUIET: Final = """
UPDATE service SET skew = '0', alive_at = least(alive_at, clock_timestamp())
WHERE (SELECT count(*) FROM nodes) = 1 AND NOT EXISTS (SELECT FROM seats JOIN nodes ON nodes.id = node_id)
  AND NOT EXISTS (SELECT FROM deadlines JOIN races ON races.id = race_id WHERE status IN ('countdown', 'running'))
RETURNING true
"""


class _Reading(NamedTuple):
    uncertainty_s: float
    offset_s: float
    """The service's time according to Postgres, less this machine's monotonic clock."""
    skew_s: float
    alive_at_s: float


class Clock:
    """Tells the service's time. The methods whose names have `ms` give milliseconds since 1970."""

    def __init__(self) -> None:
        self._offset_s = self._skew_s = self._read_at = 0.0
        self._uncertainty_s = math.inf

    def now_ms(self) -> int:
        return self.ms_at(time.monotonic())

    def ms_at(self, monotonic: float) -> int:
        return int((monotonic + self._offset_s) * 1000)

    def now(self) -> datetime:
        return self.at(time.monotonic())

    def at(self, monotonic: float) -> datetime:
        return datetime.fromtimestamp(self.ms_at(monotonic) / 1000, UTC)

    async def start(self, pool: Pool) -> None:
        """If the running nodes disagree with Postgres, first give them time to take up its step."""
        until = time.monotonic() + _STEP_NOTICED_WITHIN_S
        while time.monotonic() < until:
            if not await pool.fetchval(_IS_STEP_PENDING):
                break
            await asyncio.sleep(_ASK_AGAIN_S)
        await self._set(pool)

    async def _set(self, pool: Pool) -> None:
        """Take the service's time, but never from before it was last alive."""
        reading = min([await _read(pool) for _ in range(_FIRST_READINGS)])
        self._uncertainty_s, self._skew_s, self._read_at = reading.uncertainty_s, reading.skew_s, time.monotonic()
        self._offset_s = max(reading.offset_s, reading.alive_at_s - self._read_at)

    async def keep_in_step(self, pool: Pool) -> None:
        reading = await _read(pool)
        error_s, elapsed_s = reading.offset_s - self._offset_s, time.monotonic() - self._read_at
        has_skew_jumped = abs(reading.skew_s - self._skew_s) > _SMALLEST_STEP_S
        # After a skew that another node has changed, a large error is a second step.
        is_overruled = has_skew_jumped and abs(error_s) < _SEEN_IN_CHECK_INS_S
        self._skew_s, self._read_at = reading.skew_s, time.monotonic()
        if abs(error_s) <= reading.uncertainty_s + _SMALLEST_STEP_S:
            self._correct_drift(error_s, reading.uncertainty_s)
            if reading.skew_s:
                await self._shed_skew(pool, elapsed_s)
        elif is_overruled or reading.alive_at_s > self.now_ms() / 1000 + _SMALLEST_STEP_S:
            # The other nodes agree with Postgres, so it is this machine that has slept or missed something.
            await self._set(pool)
        elif await pool.fetchval(_CHANGE_SKEW, reading.skew_s, reading.skew_s - error_s):
            self._skew_s, self._uncertainty_s = reading.skew_s - error_s, math.inf
            log.warning("Postgres's clock has jumped, and the service's clock runs on", by_s=round(error_s, 1))

    def _correct_drift(self, error_s: float, uncertainty_s: float) -> None:
        # A slow round trip under load is a poor reading: take it only if it proves the present one wrong.
        if uncertainty_s <= self._uncertainty_s or abs(error_s) > uncertainty_s:
            self._offset_s += _at_most(error_s, _MOST_CORRECTED_AT_ONCE_S)
            self._uncertainty_s = uncertainty_s

    async def _shed_skew(self, pool: Pool, elapsed_s: float) -> None:
        """Return to Postgres's time: at once on a lone node with no racer, and otherwise too slowly to matter."""
        if await pool.fetchval(_DROP_SKEW_IF_QUIET):
            self._offset_s, self._skew_s = self._offset_s - self._skew_s, 0
        else:
            share = _SKEW_SHED_A_SECOND * min(elapsed_s, 5) / (await pool.fetchval("SELECT count(*) FROM nodes") or 1)
            await pool.execute(_CHANGE_SKEW, self._skew_s, self._skew_s - _at_most(self._skew_s, share))


async def _read(pool: Pool) -> _Reading:
    async with pool.acquire() as connection:
        asked = time.monotonic()
        [(now_s, skew_s, alive_at_s)] = await connection.fetch(_READ)
        answered = time.monotonic()
    return _Reading((answered - asked) / 2, now_s - (asked + answered) / 2, skew_s, alive_at_s)


def _at_most(value: float, size: float) -> float:
    return max(-size, min(value, size))
