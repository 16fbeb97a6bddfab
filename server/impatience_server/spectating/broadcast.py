"""One race, as this node tells it to its spectators."""

import asyncio
import math
from contextlib import suppress
from itertools import islice
from operator import attrgetter
from typing import Final

from impatience_engine import View
from impatience_protocol.documents import Race
from impatience_protocol.messages import End, Message, Room, Watching, WatchStart, WatchState

from ..base.background import Background, logging_failure
from ..base.database import Pool
from ..base.errors import unavailable
from ..cluster.clock import Clock
from ..net.audience import Audience
from ..net.conversation import Channel
from ..races.public import clock_of, describe, progress_of
from ..races.race import RaceRecord
from .tables import Tables

_MOVES_A_TURN: Final = 100
_RETRY_S: Final = 1
_STANDING: Final = attrgetter("foundation", "peak", "percent", "status")


class Broadcast:
    def __init__(self, race: RaceRecord, shows_cards: bool, pool: Pool, clock: Clock, background: Background) -> None:
        self.visitors = 0
        """This counts the audience, and also those who are waiting to join it."""
        self._audiences: dict[str | None, Audience] = {}
        """By the label of the topic that they follow. Those on the race's own socket have none."""
        self._background = background
        self._race = race
        self._shows_cards = shows_cards
        self._pool = pool
        self._clock = clock
        self._told: Race = describe(race)
        self._told_end = race.status.is_final
        self._tables = self._tables_for(race)
        self._watching = 0
        self._has_news = asyncio.Event()
        self._first_attempt_done = asyncio.Event()
        self._is_caught_up = False
        self._is_closed = False
        background.start(self._run())

    @property
    def size(self) -> int:
        return sum(map(len, self._audiences.values()))

    async def admit(self, channel: Channel, label: str | None = None) -> None:
        await self._first_attempt_done.wait()
        if not self._is_caught_up:
            raise unavailable()
        counts = self._tables.move_counts() if self._tables else None
        watching = max(self._watching, self.size + 1)
        state = WatchState(self._told, self._views(), counts, clock_of(self._race, self._clock.now_ms()), watching)
        self._audiences.setdefault(label, Audience(self._background, label)).join(channel, state)

    def dismiss(self, channel: Channel) -> None:
        for label, audience in list(self._audiences.items()):
            audience.leave(channel)
            if not audience:
                del self._audiences[label]

    def catch_up(self, race: RaceRecord) -> None:
        self._race = race
        self._has_news.set()

    def count_watching(self, on_all_nodes: int) -> None:
        if on_all_nodes != self._watching:
            self._watching = on_all_nodes
            if audience := self._audiences.get(None):
                audience.say(Watching(on_all_nodes))

    def close(self) -> None:
        self._is_closed = True
        self._has_news.set()

    async def _run(self) -> None:
        while not self._is_closed:
            self._has_news.clear()
            wait_s: float | None = _RETRY_S
            with logging_failure("broadcast", race=self._race.id):
                wait_s = await self._tell(self._race)
                self._is_caught_up = True
            self._first_attempt_done.set()
            with suppress(TimeoutError):
                async with asyncio.timeout(wait_s):
                    await self._has_news.wait()

    async def _tell(self, race: RaceRecord) -> float | None:
        """Sends spectators all that they may now see. Returns the seconds until the next delayed move is due."""
        if race.status.is_before_start:
            if (room := describe(race)) != self._told:
                self._told = room
                self._say(Room(room, clock_of(race, self._clock.now_ms())))
            return None
        if race.started_at and self._told.started_at is None:
            self._told, self._tables = describe(race), self._tables_for(race)
            self._say(WatchStart(self._told, self._views()))
        wait_s = await self._tell_moves(race, self._tables) if self._tables else None
        before, self._told = self._told, describe(race)
        for number, (was, seat) in enumerate(zip(before.seats, self._told.seats, strict=False)):
            if race.started_at and _STANDING(was) != _STANDING(seat):
                self._say(progress_of(race, number))
        if race.status.is_final and not self._told_end and wait_s is None:
            self._told_end = True
            self._say(End(self._told))
        return wait_s

    async def _tell_moves(self, race: RaceRecord, tables: Tables) -> float | None:
        await tables.read_up_to(race, self._pool)
        # The delay outlasts a race whose deal others are still racing.
        is_live = (race.status.is_final and not race.seal_in_force) or not race.delay_s
        until_ms = math.inf if is_live else race.running.ms_at(self._clock.now()) - race.delay_s * 1000
        while moves := list(islice(tables.release(until_ms), _MOVES_A_TURN)):
            self._say(*moves)
            await asyncio.sleep(0)
        next_ms = tables.next_held_ms()
        return None if next_ms is None else (next_ms - until_ms) / 1000

    def _say(self, *messages: Message) -> None:
        for audience in self._audiences.values():
            audience.say(*messages)

    def _views(self) -> list[View] | None:
        return self._tables.views() if self._tables else None

    def _tables_for(self, race: RaceRecord) -> Tables | None:
        return Tables(race) if self._shows_cards and race.started_at else None
