"""Whether memory stays flat, on the node and in the client, while one player's replays are streamed."""

import asyncio
import time
from statistics import median

import psutil

from impatience_client import Client

from .archive import store_races
from .stage import Stage


async def stream(stage: Stage, count: int) -> None:
    async with Client(stage.url) as client, Client(stage.url) as bystander:
        player = await client.become_guest()
        await store_races(stage.database_url, count, player.id, in_first=count)
        processes = (stage.server, psutil.Process())
        waits_s: list[float] = []
        racing = asyncio.create_task(_keep_moving(bystander, waits_s))
        await asyncio.sleep(3)
        alone_s, began, read = waits_s.copy(), time.perf_counter(), 0
        async for _ in client.player_replays(player.id):
            read += 1
            if read == count // 100 or read % (count // 4) == 0:
                node_mib, client_mib = (process.memory_info().rss / 2**20 for process in processes)
                print(f"{read:,} replays: node {node_mib:.1f} MiB, client {client_mib:.1f} MiB", flush=True)
        racing.cancel()
        await asyncio.wait([racing])
    if read != count:
        raise RuntimeError(f"read {read} of {count} replays")
    before_ms, during_ms = (median(each) * 1000 for each in (alone_s, waits_s[len(alone_s) :]))
    print(f"{count / (time.perf_counter() - began):,.0f} replays a second")
    print(f"A racer's median wait for an answer: {before_ms:.1f} ms before, and {during_ms:.1f} ms meanwhile")


async def _keep_moving(client: Client, waits_s: list[float]) -> None:
    await client.become_guest()
    race = await client.create_race("klondike-1", seats=1, countdown_s=0, seed="bulk")
    async with client.join(race.id) as racer:
        await racer.ready()
        while racer.is_playing:
            began = time.perf_counter()
            await racer.play("draw")
            waits_s.append(time.perf_counter() - began)
            await asyncio.sleep(0.1)
