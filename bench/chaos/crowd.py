"""What the bots do: rooms, duels, the rated queue and tournaments."""

import asyncio
import random
from collections.abc import Coroutine
from contextlib import AsyncExitStack
from typing import Any, Final

import httpx
import msgspec

from impatience_client import ClientError, Refused
from impatience_protocol.tournaments import Tournament, TournamentStatus

from ..api import Api
from ..witness import Witness
from .bot import Bot
from .duels import Duels

_VARIANTS: Final = ("klondike-1", "klondike-3", "backbone")
_WAITED_OUT: Final = ("dodged", "busy")


class Crowd:
    def __init__(self, api: Api, duels_url: str, seed: int, is_short: bool) -> None:
        self.bots: list[Bot] = []
        self.complaints: list[str] = []
        self.is_closing = False
        """No more rooms are made, and nobody joins the queue."""
        # The short form shares its machine with other tests.
        self.duels = Duels(api, margin_s=1 if is_short else 0.25)
        self._duels_url = duels_url
        self._api, self._seed, self._is_short = api, seed, is_short
        self._race_s = 3 if is_short else 8
        self._tournament_paths: list[str] = []
        self._rooms: list[asyncio.Task[None]] = []
        self._seekers: list[asyncio.Task[None]] = []
        self._entrants: list[asyncio.Task[None]] = []
        self._clients = AsyncExitStack()

    @property
    def witnesses(self) -> list[Witness]:
        return [witness for bot in self.bots for witness in bot.witnesses.values()]

    @property
    def moves(self) -> int:
        return sum(bot.moves for bot in self.bots)

    @property
    def is_at_rest(self) -> bool:
        """The last in the queue may have nobody to meet."""
        is_seated = any(not (each.is_seated and each.race.status.is_final) for each in self.witnesses)
        seeking = sum(not task.done() for task in self._seekers)
        return not is_seated and seeking <= 1 and all(task.done() for task in self._rooms)

    async def tournaments(self) -> list[Tournament]:
        return [await self._read_tournament(path) for path in self._tournament_paths]

    async def _read_tournament(self, path: str) -> Tournament:
        return msgspec.json.decode(await self._api.get(path), type=Tournament)

    async def start(self, count: int) -> None:
        entrants = [await self._new_bot() for _ in range(min(count // 4, 16))]
        seekers = [await self._new_bot(has_account=True) for _ in range(count // 4)]
        duellists = [await self._new_bot(self._duels_url) for _ in range(count // 8 * 2)]
        others = [await self._new_bot() for _ in range(count - len(self.bots))]
        await self._organise(entrants)
        self._rooms = [self._begin(self._keep_duelling(duellists[at : at + 2])) for at in range(0, len(duellists), 2)]
        self._rooms.append(self._begin(self._keep_organising(entrants)))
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

    async def _new_bot(self, url: str = "", has_account: bool = False) -> Bot:
        number = len(self.bots)
        if has_account:
            credentials = await self._api.post("/api/accounts", name=f"Seeker {number}", password="chaos and old lace")
        else:
            credentials = await self._api.post("/api/guests")
        bot = Bot(url or self._api.url, credentials, random.Random(f"{self._seed}:{number}"))
        self.bots.append(await self._clients.enter_async_context(bot))
        await bot.greet()
        return bot

    async def _organise(self, entrants: list[Bot]) -> None:
        terms = {"name": "Chaos", "variant": "klondike-1", "countdown_s": 0, "time_limit_s": self._race_s}
        terms |= {"format": "single" if self._is_short else "double", "seeding": "organiser", "no_show_s": 30}
        made = await self._api.post("/api/tournaments", entrants[0].token, **terms)
        path = f"/api/tournaments/{made['id']}"
        for bot in entrants:
            await self._api.post(f"{path}/entrants", bot.token)
        try:
            await self._api.post(f"{path}/start", entrants[0].token)
        except httpx.HTTPStatusError:
            # The answer to an earlier try may have been lost.
            if (await self._read_tournament(path)).status is TournamentStatus.OPEN:
                raise
        self._tournament_paths.append(path)

    async def _keep_organising(self, entrants: list[Bot]) -> None:
        while True:
            while (await self._read_tournament(self._tournament_paths[-1])).status is not TournamentStatus.OVER:  # noqa: ASYNC110
                await asyncio.sleep(0.5)
            if self.is_closing or self._is_short:
                return
            await self._organise(entrants)

    async def _keep_duelling(self, bots: list[Bot]) -> None:
        while not self.is_closing:
            await self.duels.fight(bots)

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
