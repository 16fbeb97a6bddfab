"""People who have the home page open, with its small TV in sight. They say what `pages/home.js` does."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import lru_cache, partial
from typing import Final, NamedTuple

import msgspec

from ..crowds import Ask, crowd_apart
from ..driver import TEXT, BareSocket, Racer, drive, frame, seat_racers
from ..games import scripts
from .site import PATIENCE_S, Act, Site

_OWN_TOPICS: Final = ("me", "my_races", "my_matches", "my_activity")
HOME_TOPICS: Final = (*_OWN_TOPICS, "notice", "today", "seeks", "races", "tv")
_RESULT_STAYS_S: Final = 5
_CONNECTING_AT_ONCE: Final = 100
_PACE, _LONGEST_RACE_S = 2, 900
_NICENESS: Final = 5


@lru_cache(maxsize=16)
def _first_live(update: bytes) -> str:
    return str(msgspec.json.decode(update)["fields"]["live"][0]["id"])


class _Visitor(BareSocket):
    """Its TV fetches each race's replay, but goes on without playing it, since a page costs less during that."""

    headers = "Cookie: impatience_token={token}\r\nOrigin: http://bench\r\n"
    traffic: Final[Counter[str]] = Counter()

    def __init__(self) -> None:
        super().__init__()
        self.unanswered: set[str] = set()
        self.race_id = ""
        self.is_seeing_moves = False

    async def arrive(self, url: str, token: str) -> None:
        await self.connect(url, "/ws/lobby", token)
        await self.opened.wait()
        for topic in HOME_TOPICS:
            self._say("follow", topic)
        while self.unanswered.intersection(_OWN_TOPICS) and not self.fault:  # noqa: ASYNC110
            await asyncio.sleep(0.05)

    def come_back(self) -> None:
        """As when a tab has been out of sight. It makes the node read the lists for a newcomer."""
        for topic in ("seeks", "races"):
            self._say("follow", topic)

    def heard(self, payload: bytes) -> None:
        self.traffic["messages"] += 1
        self.traffic["bytes"] += len(payload)
        if payload.startswith(b'{"t":"error"'):
            self.fault = self.fault or payload.decode()
        topic = payload[payload.rindex(b':"') + 2 : -2].decode()
        is_first = topic in self.unanswered
        self.unanswered.discard(topic)
        if topic == "tv" and is_first:
            self.race_id = _first_live(payload)
            self._say("unfollow", "tv")
            self._say("follow", f"watch:{self.race_id}")
        elif topic.startswith("watch:"):
            self.is_seeing_moves |= b'"t":"move"' in payload
            if b'"t":"end"' in payload or (is_first and b'"status":"over"' in payload):
                self.is_seeing_moves = False
                self._say("unfollow", topic)
                result_stays_s = _RESULT_STAYS_S * (1 + random.random())
                asyncio.get_running_loop().call_later(result_stays_s, self._say, "follow", f"replay:{self.race_id}")
        elif topic.startswith("replay:") and is_first:
            self._say("unfollow", topic)
            self._say("follow", "tv")

    def _say(self, kind: str, topic: str) -> None:
        if kind == "follow":
            self.unanswered.add(topic)
        if not self.transport.is_closing():
            self.transport.write(frame(TEXT, msgspec.json.encode({"t": kind, "topic": topic})))


class _Report(NamedTuple):
    faults: set[str]
    watching: Counter[str]
    """How many are seeing the moves of each race."""
    traffic: Counter[str]


async def _gather(url: str, tokens: list[str]) -> Ask[_Report]:
    crowd = [_Visitor() for _ in tokens]
    waiting = zip(crowd, tokens, strict=True)

    async def let_in() -> None:
        for visitor, token in waiting:
            await asyncio.wait_for(visitor.arrive(url, token), PATIENCE_S)

    def one_comes_back() -> None:
        random.choice(crowd).come_back()
        asyncio.get_running_loop().call_later(1, one_comes_back)

    async def report() -> _Report:
        watching = Counter(visitor.race_id for visitor in crowd if visitor.is_seeing_moves)
        return _Report({visitor.fault for visitor in crowd if visitor.fault}, watching, _Visitor.traffic)

    await asyncio.gather(*(let_in() for _ in range(_CONNECTING_AT_ONCE)))
    one_comes_back()
    return report


class _Feature:
    """The race that is on TV. It shows its cards, which costs the most."""

    def __init__(self, racers: list[Racer]) -> None:
        self.id, self._racers = racers[0].race_id, racers
        self._playing = asyncio.create_task(drive(racers, _PACE, _LONGEST_RACE_S))

    @classmethod
    async def start(cls, site: Site) -> "_Feature":
        feature = cls(await seat_racers(site.url, 2, scripts(1, _PACE * _LONGEST_RACE_S), spectate="open"))
        await site.database.execute("UPDATE races SET listed = true WHERE id = $1", feature.id)
        return feature

    def end(self) -> None:
        self._playing.cancel()
        if faults := {racer.fault for racer in self._racers if racer.fault}:
            raise RuntimeError(f"a racer on TV failed: {faults}")
        self._racers[0].send({"t": "resign"})


@asynccontextmanager
async def visitors(site: Site, count: int, traffic: Counter[str]) -> AsyncIterator[Act]:
    """In each measurement the race on TV ends, and all go on to the next. `traffic` is left with the last one's."""
    feature = await _Feature.start(site)

    async def all_watch() -> None:
        deadline = time.monotonic() + PATIENCE_S
        while (report := await ask()).watching[feature.id] < count or report.faults:
            if report.faults or time.monotonic() > deadline:
                raise RuntimeError(f"{report.watching[feature.id]} of {count} visitors see the TV: {report.faults}")
            await asyncio.sleep(1)

    async def change_race(seconds: float) -> None:
        nonlocal feature
        await all_watch()
        before, ended, feature = (await ask()).traffic, feature, await _Feature.start(site)
        ended.end()
        await asyncio.sleep(seconds)
        traffic.clear()
        traffic.update((await ask()).traffic - before)

    async with crowd_apart(partial(_gather, site.url, await site.new_players(count)), _NICENESS) as ask:
        await site.database.execute("ANALYZE")
        await all_watch()
        yield change_race
        await all_watch()
    feature.end()
