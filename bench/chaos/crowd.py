"""What the bots do: rooms, the rated queue and a tournament."""

import asyncio
import random
from collections.abc import Coroutine
from contextlib import AsyncExitStack
from typing import Any, Final

import msgspec

from impatience_client import ClientError, Refused
from impatience_protocol.tournaments import Tournament

from ..api import Api
from ..witness import Witness
from .bot import Bot

_VARIANTS: Final = ("klondike-1", "klondike-3", "backbone")
_WAITED_OUT: Final = ("dodged", "busy")


class Crowd:
    def __init__(self, api: Api, seed: int, is_short: bool) -> None:
        self.bots: list[Bot] = []
        self.complaints: list[str] = []
        self.is_closing = False
        """No more rooms are made, and nobody joins the queue."""
        self._api, self._seed, self._is_short = api, seed, is_short
        self._race_s = 3 if is_short else 8
        self._tournament_path = ""
        self._rooms: list[asyncio.Task[None]] = []
        self._seekers: list[asyncio.Task[None]] = []
        self._entrants: list[asyncio.Task[None]] = []
        self._clients = AsyncExitStack()

    @property
    def witnesses(self) -> list[Witness]:
        return [witness for bot in self.bots for witness in bot.witnesses.values()]

    @property
    def moves(self) -> int:
        return sum(len(witness.acknowledged) for witness in self.witnesses)

    @property
    def is_at_rest(self) -> bool:
        """The last in the queue may have nobody to meet."""
        is_seated = any(not (each.is_seated and each.race.status.is_final) for each in self.witnesses)
        seeking = sum(not task.done() for task in self._seekers)
        return not is_seated and seeking <= 1 and all(task.done() for task in self._rooms)

    async def tournament(self) -> Tournament:
        return msgspec.json.decode(await self._api.get(self._tournament_path), type=Tournament)

    async def start(self, count: int) -> None:
        entrants = [await self._new_bot() for _ in range(min(count // 4, 32))]
        seekers = [await self._new_bot(has_account=True) for _ in range(count // 4)]
        others = [await self._new_bot() for _ in range(count - len(self.bots))]
        await self._organise(entrants)
        self._entrants = [self._begin(self._attend(bot)) for bot in entrants]
        self._seekers = [self._begin(self._keep_seeking(bot)) for bot in seekers]
        while others:
            size = others[0].chance.randint(2, 4)
            self._rooms.append(self._begin(self._keep_meeting(others[:size])))
            others = others[size:]

    async def stop(self) -> None:
        tasks = [*self._rooms, *self._seekers, *self._entrants]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._clients.aclose()

    async def _new_bot(self, has_account: bool = False) -> Bot:
        number = len(self.bots)
        if has_account:
            credentials = await self._api.post("/api/accounts", name=f"Seeker {number}", password="chaos and old lace")
        else:
            credentials = await self._api.post("/api/guests")
        bot = Bot(self._api.url, credentials, random.Random(f"{self._seed}:{number}"))
        self.bots.append(await self._clients.enter_async_context(bot))
        await bot.greet()
        return bot

    async def _organise(self, entrants: list[Bot]) -> None:
        terms = {"name": "Chaos", "variant": "klondike-1", "countdown_s": 0, "time_limit_s": self._race_s}
        terms |= {"format": "single" if self._is_short else "double", "seeding": "organiser", "no_show_s": 30}
        made = await self._api.post("/api/tournaments", entrants[0].token, **terms)
        self._tournament_path = f"/api/tournaments/{made['id']}"
        for bot in entrants:
            await self._api.post(f"{self._tournament_path}/entrants", bot.token)
        await self._api.post(f"{self._tournament_path}/start", entrants[0].token)

    def _begin(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        def note(task: asyncio.Task[None]) -> None:
            if not task.cancelled() and (error := task.exception()):
                self.complaints.append(f"a bot gave up: {error!r}")

        task = asyncio.create_task(work)
        task.add_done_callback(note)
        return task

    async def _race(self, bot: Bot, race_id: str, share: tuple[float, float], resigns: bool) -> None:
        """`share` bounds how much of a race's usual length it plays."""
        try:
            await bot.take_part(race_id, self._race_s * bot.chance.uniform(*share), resigns)
        except ClientError as error:
            self.complaints.append(f"race {race_id}, player {bot.id}: {error!r}")

    async def _attend(self, bot: Bot) -> None:
        while True:
            await self._race(bot, await bot.await_call(), (0.3, 1), resigns=True)

    async def _keep_seeking(self, bot: Bot) -> None:
        while not self.is_closing:
            try:
                race_id = await bot.seek(_VARIANTS[0], rated=True)
            except Refused as refusal:
                if refusal.code not in _WAITED_OUT:
                    raise
                await asyncio.sleep(1)
            else:
                await self._race(bot, race_id, (0.2, 1), resigns=bot.chance.random() < 0.5)

    async def _keep_meeting(self, bots: list[Bot]) -> None:
        """Some of these races end by the clock, and some by their racers."""
        chance = bots[0].chance
        while not self.is_closing:
            room = {"variant": chance.choice(_VARIANTS), "seats": len(bots), "countdown_s": chance.randint(0, 1)}
            race = await self._api.post("/api/races", bots[0].token, time_limit_s=self._race_s, **room)
            await asyncio.gather(*(self._race(bot, race["id"], (0.4, 1.4), chance.random() < 0.5) for bot in bots))
