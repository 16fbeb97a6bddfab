"""Whether races can be dealt and ended, found by doing both in a transaction that is rolled back."""

import asyncio
import time
from contextlib import suppress
from datetime import timedelta
from typing import Final

import asyncpg

from impatience_engine import SeatStatus
from impatience_engine.variants import VARIANTS

from ..base.database import OUTAGE, Connection, Pool, message_of
from ..base.errors import Code, Refusal
from ..base.logs import log
from ..base.steps import Steps
from ..cluster.clock import Clock
from ..deals.pool import take_deal
from ..players.store import read_house_bots
from .creation import new_match
from .ending import finish_race
from .rows import begin_change, insert_race, save_change

_PASS_STANDS_S: Final = 10
_ANSWER_WITHIN_S: Final = 2


class Trial:
    def __init__(self, pool: Pool, clock: Clock, steps: Steps) -> None:
        self._pool = pool
        self._clock = clock
        self._steps = steps
        self._turn = asyncio.Lock()
        self._failure: str | None = None
        self._stands_until = 0.0

    def doubt(self) -> None:
        """Call this when a real race couldn't be changed. That alone proves nothing, as the fault may be its own."""
        if not self._failure:
            self._stands_until = 0

    async def require_success(self) -> None:
        """Those who ask during an attempt share it."""
        async with self._pool.acquire(timeout=_ANSWER_WITHIN_S) as connection:
            await connection.execute("SELECT")
        asked_at = time.monotonic()
        async with self._turn:
            if asked_at >= self._stands_until:
                before, self._failure = self._failure, await self._attempt()
                self._stands_until = time.monotonic() + (0 if self._failure else _PASS_STANDS_S)
                if self._failure and self._failure != before:
                    log.warning("races can't be dealt or ended", cause=self._failure)
        if self._failure:
            raise Refusal(Code.UNAVAILABLE, "races can't be dealt or ended: the server's log says why")

    async def _attempt(self) -> str | None:
        try:
            async with self._pool.acquire() as connection:
                await connection.execute("BEGIN; SET LOCAL lock_timeout = '1s'; SET CONSTRAINTS ALL IMMEDIATE")
                try:
                    await self._deal_and_end(connection)
                finally:
                    await connection.execute("ROLLBACK")
        except (asyncpg.PostgresError, *OUTAGE) as error:
            return message_of(error)
        return None

    async def _deal_and_end(self, connection: Connection) -> None:
        variant, players = VARIANTS["klondike-1"], (await read_house_bots(connection))[:2]
        # No deal is of this kind, so none is kept from a real race.
        await take_deal(connection, variant.name, "none")
        race = new_match(variant, players, self._clock.now(), is_rated=True)
        race.wants_deal = False
        await insert_race(connection, race)
        change = await begin_change(connection, race.id, is_locked=True)
        race = change.race
        for seat in race.seats:
            seat.status = SeatStatus.READY
        race.advance()
        race.now += timedelta(seconds=race.countdown_s)
        race.advance()
        for seat in race.seats:
            race.give_up(seat)
        race.advance()
        await save_change(connection, change)
        # A lock on what an ending writes besides, such as the ratings, holds up only some races, and is waited out.
        with suppress(asyncpg.LockNotAvailableError):
            await connection.execute("SET LOCAL lock_timeout = '50ms'")
            await finish_race(connection, race, self._steps)
