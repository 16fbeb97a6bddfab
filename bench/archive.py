"""Whether stored races slow anything down: two servers in turns, one with few races and one with very many."""

import asyncio
import json
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median

import asyncpg
import httpx
from websockets.asyncio.client import ClientConnection, connect

from .stage import Stage

_FEW, _PAGE, _ROUNDS = 30, 10, 200
_PLAYERS = 10_000

# One player is in every tenth race, and in all of the first few, so that both servers give pages of one size.
_FILL = """
WITH made AS (
    INSERT INTO races (id, origin, variant, seed, custom_seed, time_limit_s, countdown_s, spectate, delay_s, capacity,
                       status, removed, version, waits_until, started_at, ended_at, listed)
    SELECT 'old' || md5(i::text), 'queue', 'klondike-1', md5(i::text), false, 900, 3, 'sealed', 0, 2, 'over', '{}', 5,
           at, at, at + interval '5 min', true
    FROM generate_series(1, $1) i, LATERAL (SELECT now() - interval '1 year' + i * interval '10 s' AS at) start
)
INSERT INTO seats (race_id, player_id, status, epoch, n, peak, time_ms, score, done_ms, place, moves, listed)
SELECT 'old' || md5(i::text),
       CASE WHEN place = 1 AND (i <= $3 OR i % 10 = 0) THEN $2 ELSE 'old' || (2 * i + place) % 10000 END,
       'stopped', 1, 100, 30 - place, 200000, 300, 300000, place, decode(repeat('000400', 100), 'hex'), true
FROM generate_series(1, $1) i, generate_series(1, 2) place ORDER BY i
"""
_FILL_BOARDS = """
WITH ranked AS (SELECT 'old' || i AS id, i FROM generate_series(0, greatest($1, 100) - 1) i), rated AS (
    INSERT INTO ratings SELECT id, 'klondike-1', 1000 + i % 1000, 150, 20, false, true FROM ranked
)
INSERT INTO best_times SELECT id, 'klondike-1', 60000 + i, 'old' || md5('1'), true FROM ranked
"""


async def store_races(database_url: str, count: int, player_id: str, in_first: int) -> None:
    """Each has two seats of 100 moves. The player is in the first so many, and then in every tenth."""
    database = await asyncpg.connect(database_url)
    await database.execute(
        "INSERT INTO players (id, name, bot) SELECT 'old' || i, 'Old', false FROM generate_series(0, 9999) i"
    )
    await database.execute(_FILL, count, player_id, in_first)
    await database.execute("ANALYZE")
    await database.close()


class _Timed:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.http = httpx.AsyncClient(base_url=stage.url, trust_env=False)
        self._paths: dict[str, str] = {}

    async def fill(self, races: int) -> None:
        guest = (await self.http.post("/api/guests")).json()
        self.http.headers["authorization"] = f"Bearer {guest['token']}"
        await store_races(self.stage.database_url, races, guest["id"], in_first=_FEW)
        database = await asyncpg.connect(self.stage.database_url)
        await database.execute(_FILL_BOARDS, min(races, _PLAYERS))
        await database.execute("VACUUM ANALYZE")
        await database.execute("CHECKPOINT")
        await database.close()
        history = f"/api/players/{guest['id']}/races?limit={_PAGE}"
        self._paths = {
            "History, first page": history,
            "History, oldest page": f"{history}&before={2 * _PAGE + 3}",
            "Live and recent races": "/api/races",
            "Home page": "/",
            "Leaderboard": "/api/leaderboards/klondike-1",
            "Daily board": "/api/daily/klondike-1",
            "Tournaments": "/api/tournaments",
            "Statistics of a player with 30 races, then 100,000": f"/api/players/{guest['id']}/statistics",
        }

    async def take_turn(self) -> None:
        for name, path in self._paths.items():
            with self._timing(name):
                (await self.http.get(path)).raise_for_status()
        with self._timing("Starting a race"):
            room = await self.http.post("/api/races", json={"variant": "vegas", "seats": 1, "countdown_s": 0})
            url = f"{self.stage.url.replace('http', 'ws')}/ws/race/{room.json()['id']}"
            token = {"authorization": self.http.headers["authorization"]}
            socket = await connect(url, additional_headers=token, proxy=None)
            await _exchange(socket, "ready", "start")
        await asyncio.sleep(0.01)
        with self._timing("Ending a race"):
            await _exchange(socket, "stop", "end")
        await socket.close()

    @contextmanager
    def _timing(self, name: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.seconds[name].append(time.perf_counter() - began)


async def _exchange(socket: ClientConnection, said: str, awaited: str) -> None:
    await socket.send(json.dumps({"t": said}))
    while json.loads(await socket.recv())["t"] != awaited:
        pass


async def compare(small: Stage, large: Stage, races: int) -> None:
    few, many = _Timed(small), _Timed(large)
    await few.fill(_FEW)
    await many.fill(races)
    for _ in range(_ROUNDS):
        await few.take_turn()
        await many.take_turn()
    print(f"Median of {_ROUNDS}, with {_FEW} races stored and with {races:,}")
    for name in few.seconds:
        before, after = median(few.seconds[name]) * 1000, median(many.seconds[name]) * 1000
        print(f"{name}: {before:.2f} ms, {after:.2f} ms ({after / before:.2f}x)")
    await few.http.aclose()
    await many.http.aclose()
