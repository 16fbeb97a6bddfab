"""Races that keep starting and ending, to show that the node's memory and the journal stay level."""

import asyncio
import random
import time
from collections import Counter
from statistics import linear_regression, mean
from typing import Final, NamedTuple

import asyncpg
import httpx

from impatience_client import Client, Racer

from .driver import BareSocket
from .stage import Stage

_PAUSE_S: Final = (1.0, 3.0)
_RACE_S: Final = (20, 80)
_SAMPLE_EVERY_S: Final = 5
_ROWS_PRINTED: Final = 10
_MIB: Final = 2**20

_JOURNAL: Final = "SELECT count(*), pg_table_size('earlier_moves'), pg_indexes_size('earlier_moves') FROM earlier_moves"


class _Sample(NamedTuple):
    minute: float
    races: int
    moves: int
    memory_mib: float
    rows: int
    table_mib: float
    index_mib: float


# The last third's mean may pass the middle third's by this share and this amount. The journal swings with autovacuum.
_ALLOWED: Final = {
    "memory_mib": ("Node's memory, MiB", 0.01, 0.5),
    "rows": ("Journal's rows", 0.2, 200),
    "table_mib": ("Journal's table, MiB", 0.2, 0.1),
    "index_mib": ("Journal's index, MiB", 0.2, 0.1),
}


class _Crowd:
    def __init__(self, url: str, http: httpx.AsyncClient) -> None:
        self._url, self._http = url, http
        self.counts: Counter[str] = Counter()

    async def keep_racing(self, chance: random.Random) -> None:
        """New guests each time, so that anything that a node keeps for each player shows as growth."""
        await asyncio.sleep(chance.uniform(0, _RACE_S[0]))
        async with Client(self._url) as one, Client(self._url) as other:
            while True:
                await one.become_guest()
                await other.become_guest()
                await self._race(one, other, chance)
                self.counts["races"] += 1

    async def _race(self, one: Client, other: Client, chance: random.Random) -> None:
        seconds = chance.randint(*_RACE_S)
        variant = chance.choice(("klondike-1", "klondike-3", "backbone"))
        room = {"variant": variant, "time_limit_s": seconds, "spectate": chance.choice(("open", "sealed"))}
        host = (await self._http.post("/api/guests")).json()["token"]
        made = await self._http.post("/api/races", json=room, headers={"authorization": f"Bearer {host}"})
        race_id = made.raise_for_status().json()["id"]
        spectators = [BareSocket() for _ in range(chance.choice((0, 0, 0, 3)))]
        for spectator in spectators:
            await spectator.connect(self._url, f"/ws/watch/{race_id}")
        self.counts["spectators"] += len(spectators)
        async with asyncio.timeout(seconds + 60):
            await asyncio.gather(*(self._take_part(client, race_id, chance) for client in (one, other)))
        for spectator in spectators:
            spectator.transport.abort()
        await one.replay(race_id)

    async def _take_part(self, client: Client, race_id: str, chance: random.Random) -> None:
        while True:
            async with client.join(race_id) as racer:
                await racer.ready()
                await self._play(racer, chance)
                if not racer.is_playing:
                    await racer.result()
                    return
            self.counts["reconnects"] += 1

    async def _play(self, racer: Racer, chance: random.Random) -> None:
        """Until play ends, or it is time to reconnect."""
        while racer.is_playing and (roll := chance.random()) > 0.01:
            await asyncio.sleep(chance.uniform(*_PAUSE_S))
            if roll > 0.995:
                await racer.resign()
            elif await racer.play(chance.choice(racer.legal_moves() or ["restart"])):
                self.counts["moves"] += 1
            else:
                await racer.result()


async def soak(stage: Stage, racers: int, minutes: float) -> bool:
    """Whether everything stayed level."""
    http = httpx.AsyncClient(base_url=stage.url, trust_env=False, timeout=30)
    async with http, asyncio.TaskGroup() as group:
        crowd = _Crowd(stage.url, http)
        tables = [group.create_task(crowd.keep_racing(random.Random(number))) for number in range(racers // 2)]
        samples = await _watch(stage, crowd.counts, minutes)
        for table in tables:
            table.cancel()
    print(", ".join(f"{count:,} {name}" for name, count in crowd.counts.most_common()))
    return _report_trends(samples)


async def _watch(stage: Stage, counts: Counter[str], minutes: float) -> list[_Sample]:
    samples: list[_Sample] = []
    count, began = round(minutes * 60 / _SAMPLE_EVERY_S), time.monotonic()
    database = await asyncpg.connect(stage.database_url)
    print("| Minute | Races ended | Moves | Node, MiB | Journal rows | Table, MiB | Index, MiB |")
    print("|---|---|---|---|---|---|---|")
    for number in range(1, count + 1):
        await asyncio.sleep(began + number * _SAMPLE_EVERY_S - time.monotonic())
        [(rows, table, index)] = await database.fetch(_JOURNAL)
        minute, memory = (time.monotonic() - began) / 60, stage.server_bytes() / _MIB
        samples.append(_Sample(minute, counts["races"], counts["moves"], memory, rows, table / _MIB, index / _MIB))
        if number % max(count // _ROWS_PRINTED, 1) == 0:
            print("| {:.1f} | {:,} | {:,} | {:.1f} | {:,} | {:.2f} | {:.2f} |".format(*samples[-1]), flush=True)
    await database.close()
    return samples


def _report_trends(samples: list[_Sample]) -> bool:
    warm, is_level = samples[len(samples) // 3 :], True
    print(f"After warm-up, from minute {warm[0].minute:.1f}: the means of each half, and the slope")
    for field, (name, share, amount) in _ALLOWED.items():
        values = [getattr(sample, field) for sample in warm]
        earlier, later = mean(values[: len(values) // 2]), mean(values[len(values) // 2 :])
        slope = linear_regression([sample.minute for sample in warm], values).slope
        grows = later > earlier * (1 + share) + amount
        is_level &= not grows
        print(f"{name}: {earlier:,.2f}, {later:,.2f}; {slope:+,.3f} a minute: {'GROWING' if grows else 'level'}")
    return is_level
