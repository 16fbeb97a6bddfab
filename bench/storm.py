"""A node is restarted under its racers, who all come back at once."""

import asyncio
import gc
import random
import signal
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Final

from impatience_client.server import Server
from impatience_protocol.messages import CloseCode

from .api import Api
from .games import Script, scripts
from .services import Node, Postgres
from .witness import Witness

_TARGET_S: Final = 10
_PATIENCE_S: Final = 90
_LONGEST_S: Final = 600
_AT_ONCE: Final = 8


class _Crowd:
    def __init__(self, api: Api, group: asyncio.TaskGroup, pace: float) -> None:
        self.witnesses: list[Witness] = []
        self.is_done = False
        self._api, self._group, self._pace = api, group, pace
        self._turnstile = asyncio.Semaphore(_AT_ONCE)

    async def start_race(self, script: Script) -> None:
        async with self._turnstile:
            guests = [await self._api.post("/api/guests") for _ in range(2)]
            room = {"variant": script.variant, "seed": script.seed, "countdown_s": 0, "time_limit_s": 3600}
            race = await self._api.post("/api/races", guests[0]["token"], **room)
            rivals = [Witness(race["id"], guest["id"]) for guest in guests]
            for witness, guest in zip(rivals, guests, strict=True):
                self._group.create_task(self._play(witness, guest["token"], script))
            await rivals[0].wait_until(lambda: rivals[0].table)
            self.witnesses += rivals

    async def _play(self, witness: Witness, token: str, script: Script) -> None:
        """It moves on without waiting for answers, so it has moves to resend."""
        server = Server(self._api.url, token, _PATIENCE_S)
        async with witness.seated(server) as racer:
            await racer.ready()
            for move in script.moves:
                await asyncio.sleep(random.uniform(0.5, 1.5) / self._pace)
                if self.is_done:
                    break
                racer.play(move)
            await racer.stop()
            await racer.result()
        await server.close()


async def storm(racers: int, pace: float) -> bool:
    """Whether every target was met."""
    with tempfile.TemporaryDirectory(prefix="impatience-storm-") as home, closing(Postgres(Path(home))) as postgres:
        await postgres.start()
        with closing(Node(Path(home), postgres.url)) as node:
            await node.start()
            async with Api(node.url) as api, asyncio.timeout(_LONGEST_S):
                async with asyncio.TaskGroup() as group:
                    crowd, played = _Crowd(api, group, pace), scripts(30, round(pace * _LONGEST_S))
                    await asyncio.gather(*(crowd.start_race(played[each % len(played)]) for each in range(racers // 2)))
                    # Collecting in this process would be counted against the node.
                    gc.disable()
                    await asyncio.sleep(3)
                    print(f"{len(crowd.witnesses):,} racers, each making {pace:g} moves a second")
                    is_prompt = await _restart(node, crowd.witnesses)
                    gc.enable()
                    crowd.is_done = True
                is_whole = await _compare_replays(api, crowd.witnesses)
            if tracebacks := node.log.count("Traceback"):
                print(f"The node logged {tracebacks} tracebacks:\n{node.log[node.log.index('Traceback') :][:3000]}")
            return is_prompt and is_whole and not tracebacks


async def _restart(node: Node, witnesses: list[Witness]) -> bool:
    began = time.monotonic()
    node.send_signal(signal.SIGTERM)
    code = await node.exit_code()
    exit_s = time.monotonic() - began
    await node.start()
    print(f"After SIGTERM: exit {code} at {exit_s:.2f} s, listening again at {time.monotonic() - began:.2f} s")
    while not all(each.playing_again_at for each in witnesses) and time.monotonic() < began + _PATIENCE_S:  # noqa: ASYNC110
        await asyncio.sleep(0.1)
    closes = Counter(code for each in witnesses for code in each.close_codes or [None])
    print("Sockets closed with:", ", ".join(f"{code or 'no code'} ({count:,})" for code, count in closes.items()))
    back_s = sorted((each.playing_again_at or float("inf")) - began for each in witnesses)
    print(f"A move acknowledged again: half at {back_s[len(back_s) // 2]:.2f} s, all at {back_s[-1]:.2f} s", end=" ")
    print(f"(target: {_TARGET_S} s)")
    return code == 0 and set(closes) == {CloseCode.RECONNECT} and max(exit_s, back_s[-1]) <= _TARGET_S


async def _compare_replays(api: Api, witnesses: list[Witness]) -> bool:
    replays = {race_id: await api.replay(race_id) for race_id in {each.race_id for each in witnesses}}
    wrong = [said for each in witnesses if (said := each.disagreement(replays[each.race_id]))]
    moves = sum(len(each.acknowledged) for each in witnesses)
    print(f"{moves:,} moves acknowledged; {len(wrong)} racers had one lost, doubled or changed", *wrong[:5], sep="\n")
    return not wrong
