"""This node's health, which means that it can store moves.

A healthy node says how far it has stored: five times a second, or seldom while nobody races. When a write fails or
goes unanswered, the node sends its clients away, cuts its connections and refuses writes. It comes back under a new id,
remembering nothing, once it can store again.
"""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Final, Protocol

from ..base.background import logging_failure
from ..base.database import NO_ANSWER, OUTAGE, Pool, drop_connections, message_of
from ..base.errors import unavailable
from ..base.ids import new_id
from ..base.logs import log
from .clock import Clock
from .outages import BEAT, REST, SHORTEST_FAULT, Fault
from .roster import Roster
from .witness import Beat

_GIVE_UP_AFTER_S: Final = 2.5
_LONGEST_PAUSE_S: Final = 4
"""Clients soon give up on a node that is paused for longer, so it treats them all as cut off."""
_RECOVERY_AWAITED_S: Final = 1
_FRESH: Final = timedelta(seconds=0.5)
"""A beat shows for this long that commits get through."""
_RESIGN_WITHIN_S: Final = 1.5


class MoveStore(Protocol):
    def stored_until(self) -> float:
        """The time on the monotonic clock before which every move that arrived has been stored."""

    async def prove_it_can_store(self) -> None: ...


class Heartbeat:
    def __init__(self, roster: Roster, clock: Clock, requests: Pool, has_worker: bool) -> None:
        """The pool for `requests` takes writes only while the node is healthy."""
        self.node_id = new_id()
        self.on_fault: list[Callable[[], None]] = []
        self._roster = roster
        self._clock = clock
        self._requests = requests
        self._has_worker = has_worker
        self._healthy = asyncio.Event()
        self._stored_until = self._steady_since = clock.now()
        self._rests_for = timedelta()
        self._is_beat_wanted = asyncio.Event()
        self._beat_ended = asyncio.Event()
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
        return self._steady_since <= moment and self._silence() < SHORTEST_FAULT + self._rests_for

    async def until_healthy(self) -> None:
        await self._healthy.wait()

    async def require_health(self) -> None:
        """Refuse a newcomer, unless the node is healthy or about to be."""
        if not self.is_healthy:
            try:
                await asyncio.wait_for(self._healthy.wait(), _RECOVERY_AWAITED_S)
            except TimeoutError:
                raise unavailable() from None

    async def require_commits(self) -> None:
        """Refuse a write, unless a commit has just got through.

        One that waits for a synchronous standby can't be taken back, so a beat goes ahead of it and is the one to wait.
        """
        await self.require_health()
        if self._silence() > _FRESH:
            self._is_beat_wanted.set()
            await self._beat_ended.wait()
            if not self.is_healthy:
                raise unavailable()

    @contextmanager
    def storing(self) -> Iterator[None]:
        """Wrap a write that the node's health depends on."""
        node_id = self.node_id
        timer = asyncio.get_running_loop().call_later(_GIVE_UP_AFTER_S, self.fail, node_id, NO_ANSWER)
        try:
            yield
        except Exception as error:
            self.fail(node_id, message_of(error))
            raise
        finally:
            timer.cancel()

    def fail(self, node_id: str, cause: str) -> None:
        if self.is_still(node_id):
            log.warning("this node can't store moves, and sends its clients elsewhere", cause=cause)
            self._healthy.clear()
            for react in self.on_fault:
                react()
            self._requests.is_read_only = True
            drop_connections()

    async def enrol(self, last_beat: Beat | None = None) -> None:
        node_id, now = new_id(), self._clock.now()
        await self._roster.enrol(node_id, self._has_worker, now, last_beat)
        await self._requests.take_writes()
        self.node_id, self._stored_until, self._rests_for = node_id, now, timedelta()
        self._awake_at, self._was_paused = time.monotonic(), False
        self._healthy.set()

    async def run(self, store: MoveStore, has_racers: Callable[[], bool]) -> None:
        while not self._is_leaving:
            with logging_failure("heartbeat"), suppress(*OUTAGE):
                if not self.is_healthy:
                    await self._recover(store)
                # Other nodes' racers count too, as only this node's beats may show that a failover lost time.
                elif (is_busy := self._roster.is_anyone_racing or has_racers()) or self._is_rest_over():
                    await self._beat(store, timedelta() if is_busy else REST)
            self._is_beat_wanted.clear()
            self._beat_ended.set()
            self._beat_ended.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(BEAT.total_seconds()):
                    await self._is_beat_wanted.wait()

    async def watch_for_pauses(self) -> None:
        """Notes whether this process was paused, since moves that arrived meanwhile are given late times."""
        now = time.monotonic()
        paused_s, self._awake_at = now - self._awake_at, now
        self._was_paused |= paused_s > SHORTEST_FAULT.total_seconds()
        if paused_s > _LONGEST_PAUSE_S:
            self.fail(self.node_id, f"it was paused for {paused_s:.0f} s")

    def begin_to_leave(self) -> None:
        """From now on moves aren't read, so the node must not say that it has stored them."""
        self._is_leaving = True
        self._healthy.clear()
        self._beat_ended.set()

    async def resign(self) -> None:
        # Cancelling a query waits for Postgres to confirm, which a frozen one never does, so the connections are cut.
        timer = asyncio.get_running_loop().call_later(_RESIGN_WITHIN_S, drop_connections)
        with logging_failure("resign"):
            await asyncio.wait_for(self._roster.bury(self._clock.now(), [self.node_id]), _RESIGN_WITHIN_S + 0.1)
        timer.cancel()

    def _silence(self) -> timedelta:
        return abs(self._clock.now() - self._stored_until)

    def _is_rest_over(self) -> bool:
        return self._was_paused or self._is_beat_wanted.is_set() or self._silence() >= self._rests_for

    async def _beat(self, store: MoveStore, rests_for: timedelta) -> None:
        await self.watch_for_pauses()
        if not self.is_healthy:
            return
        before, stored_until, fault = self._stored_until, self._clock.at(store.stored_until()), None
        if self._was_paused or stored_until - before >= SHORTEST_FAULT + BEAT + self._rests_for:
            # After a pause, a busy node needs a moment to read all that has piled up.
            ended = self._clock.now() + (SHORTEST_FAULT if self._was_paused else BEAT)
            fault, self._was_paused = Fault(before, ended, self._was_paused), False
        with self.storing():
            if await self._roster.advance(Beat(self.node_id, before), stored_until, rests_for, fault):
                self._stored_until, self._rests_for = stored_until, rests_for
                self._steady_since = fault.ended if fault else self._steady_since
            else:
                self.fail(self.node_id, "it was taken for dead, or Postgres has restarted or gone back in time")

    async def _recover(self, store: MoveStore) -> None:
        timer = asyncio.get_running_loop().call_later(2 * _GIVE_UP_AFTER_S, drop_connections)
        try:
            await store.prove_it_can_store()
            await self.enrol(Beat(self.node_id, self._stored_until))
        finally:
            timer.cancel()
        log.info("this node can store moves again")
