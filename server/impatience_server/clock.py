"""The one clock: Postgres's, read locally."""

import math
import time
from datetime import UTC, datetime

from .database import Pool


class Clock:
    """Milliseconds since 1970 by Postgres, kept by this machine's monotonic clock between readings."""

    def __init__(self) -> None:
        self._offset_s = 0.0
        self._uncertainty_s = math.inf

    def now_ms(self) -> int:
        return self.ms_at(time.monotonic())

    def ms_at(self, monotonic: float) -> int:
        return int((monotonic + self._offset_s) * 1000)

    def now(self) -> datetime:
        return datetime.fromtimestamp(self.now_ms() / 1000, UTC)

    async def anchor(self, pool: Pool) -> None:
        async with pool.acquire() as connection:
            asked = time.monotonic()
            theirs = await connection.fetchval("SELECT extract(epoch FROM clock_timestamp())::float8")
            answered = time.monotonic()
        offset_s, uncertainty_s = theirs - (asked + answered) / 2, (answered - asked) / 2
        # A slow round trip under load is a poor reading: take it only if it proves the present one wrong.
        if uncertainty_s <= self._uncertainty_s or abs(offset_s - self._offset_s) > uncertainty_s:
            self._offset_s, self._uncertainty_s = offset_s, uncertainty_s
