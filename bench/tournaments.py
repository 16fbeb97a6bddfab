"""How soon a tournament moves on, and whether pairing a large round stalls the races beside it."""

import asyncio
import random
import time
from typing import Any

import httpx
import msgspec

from .driver import BareSocket, drive, percentile_ms, seat_racers
from .games import scripts
from .stage import Stage

_RACE_S = (1.0, 3.0)
_MATCH_NEEDS = 2


class _Field:
    """Bots in one tournament. In each race, seat 0 resigns after a few seconds."""

    def __init__(self, url: str, http: httpx.AsyncClient) -> None:
        self.url, self.http = url, http
        self.chance = random.Random(0)
        self.ended_at: dict[str, float] = {}
        """By player: when their last race's `end` came."""
        self.calls: dict[str, list[tuple[float | None, float]]] = {}
        """By race: each player's last end, and their call."""
        self.tasks: set[asyncio.Task[None]] = set()
        self.path = ""
        self._organiser: dict[str, str] = {}

    async def enter(self, count: int, **terms: object) -> None:
        self._organiser = _bearer((await self.http.post("/api/guests")).json()["token"])
        asked = {"name": "Bench", "variant": "klondike-1", "countdown_s": 0, **terms}
        made = await self.http.post("/api/tournaments", json=asked, headers=self._organiser)
        self.path = f"/api/tournaments/{made.json()['id']}"
        for _ in range(count):
            guest = (await self.http.post("/api/guests")).json()
            (await self.http.post(f"{self.path}/entrants", headers=_bearer(guest["token"]))).raise_for_status()
            await _Lobby(self, guest).connect(self.url, "/ws/lobby", guest["token"])

    async def start(self) -> None:
        (await self.http.post(f"{self.path}/start", headers=self._organiser)).raise_for_status()

    async def wait_for_calls(self, races: int) -> None:
        async with asyncio.timeout(300):
            while sum(map(len, self.calls.values())) < _MATCH_NEEDS * races:  # noqa: ASYNC110
                await asyncio.sleep(0.02)


class _Lobby(BareSocket):
    def __init__(self, field: _Field, guest: dict[str, str]) -> None:
        super().__init__()
        self._field, self._guest = field, guest

    def heard(self, payload: bytes) -> None:
        if (message := msgspec.msgpack.decode(payload))["t"] != "matched":
            return
        field, guest, race_id = self._field, self._guest, message["race"]
        field.calls.setdefault(race_id, []).append((field.ended_at.get(guest["id"]), time.monotonic()))
        field.tasks.add(
            asyncio.create_task(_Seat(field, guest["id"]).connect(field.url, f"/ws/race/{race_id}", guest["token"]))
        )


class _Seat(BareSocket):
    def __init__(self, field: _Field, player_id: str) -> None:
        super().__init__()
        self._field, self._player_id = field, player_id
        self._is_ready = False

    def heard(self, payload: bytes) -> None:
        message: dict[str, Any] = msgspec.msgpack.decode(payload)
        if message["t"] == "state" and not self._is_ready:
            self._is_ready = True
            self.send({"t": "ready"})
        elif message["t"] == "start" and message["race"]["seats"][0]["player"]["id"] == self._player_id:
            asyncio.get_running_loop().call_later(self._field.chance.uniform(*_RACE_S), self.send, {"t": "resign"})
        elif message["t"] == "end":
            self._field.ended_at[self._player_id] = time.monotonic()
            self.transport.close()


def _bearer(token: str) -> dict[str, str]:
    return {"authorization": f"Bearer {token}"}


async def double_elimination(stage: Stage, count: int) -> None:
    async with httpx.AsyncClient(base_url=stage.url, trust_env=False, timeout=30) as http:
        field = _Field(stage.url, http)
        await field.enter(count, format="double")
        await field.start()
        await field.wait_for_calls(2 * count - 2)
        async with asyncio.timeout(60):
            while (await http.get(field.path)).json()["status"] != "over":  # noqa: ASYNC110
                await asyncio.sleep(0.5)
    later = [calls for calls in field.calls.values() if any(ended for ended, _ in calls)]
    waits = sorted(max(called for _, called in calls) - max(ended or 0 for ended, _ in calls) for calls in later)
    figures = ", ".join(f"p{percent} {percentile_ms(waits, percent):.0f} ms" for percent in (50, 95))
    print(f"Double elimination of {count}, {len(field.calls)} races. From the deciding end to both calls: {figures}")


async def swiss(stage: Stage, count: int, rounds: int) -> None:
    racers = await seat_racers(stage.url, 40, scripts(20, 4000))
    async with httpx.AsyncClient(base_url=stage.url, trust_env=False, timeout=30) as http:
        field = _Field(stage.url, http)
        await field.enter(count, format="swiss", rounds=rounds)
        playing = asyncio.create_task(field.wait_for_calls(rounds * count // 2))
        started_at, latencies = time.monotonic(), []
        starting = asyncio.create_task(field.start())
        while not playing.done():
            latencies += await drive(racers, 5, 1)
        await asyncio.gather(playing, starting)
    races = list(field.calls.values())
    for number in range(rounds):
        calls = [call for race in races[number * count // 2 : (number + 1) * count // 2] for call in race]
        took = max(called for _, called in calls) - max(ended or started_at for ended, _ in calls)
        print(f"Swiss of {count}, round {number + 1}: everyone was called {took:.2f} s after the round before")
    latencies.sort()
    print(f"40 racers beside it: p99 {percentile_ms(latencies, 99):.0f} ms, longest {latencies[-1] * 1000:.0f} ms")
