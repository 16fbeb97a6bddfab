"""This node's health, which means that it can store moves.

A healthy node says five times a second how far it has stored. When a write fails or goes unanswered, the node sends
its clients away and cuts its connections. It comes back under a new id, remembering nothing, once it can store again.
"""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Final, Protocol

from ..base.background import logging_failure
from ..base.database import OUTAGE, Pool, drop_connections
from ..base.errors import unavailable
from ..base.ids import new_id
from ..base.logs import log
from .clock import Clock
from .lineage import Beat
from .outages import BEAT, SHORTEST_FAULT, Fault
from .roster import Roster

_GIVE_UP_AFTER_S: Final = 2.5
_RECOVERY_AWAITED_S: Final = 1
_ANSWER_WITHIN_S: Final = 2
_RESIGN_WITHIN_S: Final = 1.5


class MoveStore(Protocol):
    def stored_until(self) -> float:
        """The time on the monotonic clock before which every move that arrived has been stored."""

    async def prove_it_can_store(self) -> None: ...


class Heartbeat:
    def __init__(self, roster: Roster, clock: Clock, has_worker: bool) -> None:
        self.node_id = new_id()
        self.on_fault: list[Callable[[], None]] = []
        self._roster = roster
        self._clock = clock
        self._has_worker = has_worker
        self._healthy = asyncio.Event()
        self._stored_until = self._steady_since = clock.now()
        self._awake_at = time.monotonic()
        self._was_paused = False
        self._is_leaving = False

    @property
    def is_healthy(self) -> bool:
        return self._healthy.is_set()

    def is_still(self, node_id: str) -> bool:
        """Whether this node has been healthy for as long as it has had that id."""
        return self.is_healthy and node_id == self.node_id

    def was_steady_since(self, moment: datetime) -> bool:
        """Whether this node has had no fault since then, recorded or not."""
        return self._steady_since <= moment and self._clock.now() - self._stored_until < SHORTEST_FAULT

    async def require_health(self) -> None:
        """Refuse a newcomer, unless the node is healthy or about to be."""
        if not self.is_healthy:
            try:
                await asyncio.wait_for(self._healthy.wait(), _RECOVERY_AWAITED_S)
            except TimeoutError:
                raise unavailable() from None

    @contextmanager
    def storing(self) -> Iterator[None]:
        """Wrap a write that the node's health depends on."""
        node_id = self.node_id
        timer = asyncio.get_running_loop().call_later(_GIVE_UP_AFTER_S, self.fail, node_id, "no answer from Postgres")
        try:
            yield
        except Exception as error:
            self.fail(node_id, " ".join(str(error).split()) or type(error).__name__)
            raise
        finally:
            timer.cancel()

    def fail(self, node_id: str, cause: str) -> None:
        if self.is_still(node_id):
            log.warning("this node can't store moves, and sends its clients elsewhere", cause=cause)
            self._healthy.clear()
            for react in self.on_fault:
                react()
            drop_connections()

    async def enrol(self, last_beat: Beat | None = None) -> None:
        node_id, now = new_id(), self._clock.now()
        await self._roster.enrol(node_id, self._has_worker, now, last_beat)
        self.node_id, self._stored_until = node_id, now
        self._awake_at, self._was_paused = time.monotonic(), False
        self._healthy.set()

    async def run(self, store: MoveStore) -> None:
        while not self._is_leaving:
            with logging_failure("heartbeat"), suppress(*OUTAGE):
                await (self._beat(store) if self.is_healthy else self._recover(store))
            await asyncio.sleep(BEAT.total_seconds())

    async def watch_for_pauses(self) -> None:
        """Notes whether this process was paused, since moves that arrived meanwhile are given late times."""
        now = time.monotonic()
        self._was_paused |= now - self._awake_at > SHORTEST_FAULT.total_seconds()
        self._awake_at = now

    def begin_to_leave(self) -> None:
        """From now on moves aren't read, so the node must not say that it has stored them."""
        self._is_leaving = True
        self._healthy.clear()

    async def resign(self) -> None:
        # Cancelling a query waits for Postgres to confirm, which a frozen one never does, so the connections are cut.
        timer = asyncio.get_running_loop().call_later(_RESIGN_WITHIN_S, drop_connections)
        with logging_failure("resign"):
            await asyncio.wait_for(self._roster.bury(self._clock.now(), [self.node_id]), _RESIGN_WITHIN_S + 0.1)
        timer.cancel()

    async def _beat(self, store: MoveStore) -> None:
        await self.watch_for_pauses()
        before, stored_until, fault = self._stored_until, self._clock.at(store.stored_until()), None
        if self._was_paused or stored_until - before >= SHORTEST_FAULT + BEAT:
            # After a pause, a busy node needs a moment to read all that has piled up.
            ended = self._clock.now() + (SHORTEST_FAULT if self._was_paused else BEAT)
            fault, self._was_paused = Fault(before, ended, self._was_paused), False
        with self.storing():
            if await self._roster.advance(self.node_id, before, stored_until, fault):
                self._stored_until = stored_until
                self._steady_since = fault.ended if fault else self._steady_since
            else:
                self.fail(self.node_id, "it was taken for dead, or the database has gone back in time")

    async def _recover(self, store: MoveStore) -> None:
        timer = asyncio.get_running_loop().call_later(2 * _GIVE_UP_AFTER_S, drop_connections)
        try:
            await store.prove_it_can_store()
            await self.enrol(Beat(self.node_id, self._stored_until))
        finally:
            timer.cancel()
        log.info("this node can store moves again")


async def require_an_answer(pool: Pool) -> None:
    """Raises one of `OUTAGE` unless Postgres promptly answers a query on this pool."""
    await asyncio.wait_for(pool.execute("SELECT"), _ANSWER_WITHIN_S)
