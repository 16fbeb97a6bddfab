"""What the lobby's lists cost when programs poll them, here and in an earlier release, in turns."""

import asyncio
import random
import re
import tempfile
import time
from pathlib import Path
from typing import Final
from urllib.parse import urlsplit

from .api import Api
from .driver import Racer, burst, drive, percentile_ms, seat_racers
from .games import Script, scripts
from .mixed.site import Talker
from .releases import install_release
from .stage import Stage, stage

_PATHS: Final = ("/api/seeks", "/api/tv", "/api/races")
_FINISHED, _LIVE, _IN_ROOMS = 30, 20, 200
_WAITING_IN: Final = ("klondike-3", "vegas", "backbone", "freecell")
_DRAWS: Final = Script("klondike-1", "", ["draw"] * 1000)


class _Site:
    """Races that are on and over, and a few who wait."""

    def __init__(self, ready: Stage) -> None:
        self._stage = ready
        self._racers: list[Racer] = []
        self._token = ""

    async def fill(self) -> None:
        async with Api(self._stage.url) as api:
            for _ in range(_FINISHED + _LIVE):
                for token, lobby in [await self._seek(api, "klondike-1") for _ in range(2)]:
                    racer = Racer((await lobby.until("matched"))["race"], _DRAWS)
                    await racer.connect(self._stage.url, f"/ws/race/{racer.race_id}", token)
                    self._racers.append(racer)
            for variant in _WAITING_IN:
                await self._seek(api, variant)
            self._token = (await api.post("/api/guests"))["token"]
        await asyncio.wait_for(asyncio.gather(*(racer.has_started.wait() for racer in self._racers)), 30)
        await burst(self._racers, 5)
        for loser in self._racers[: 2 * _FINISHED : 2]:
            loser.send({"t": "resign"})
        self._racers = self._racers[2 * _FINISHED :] + await seat_racers(self._stage.url, _IN_ROOMS, scripts(3, 1000))

    async def _seek(self, api: Api, variant: str) -> tuple[str, Talker]:
        token, lobby = (await api.post("/api/guests"))["token"], Talker()
        await lobby.connect(self._stage.url, "/ws/lobby", token)
        await lobby.opened.wait()
        lobby.send({"t": "seek", "variant": variant})
        return token, lobby

    async def cost(self, path: str, programs: int, seconds: int) -> tuple[float, float]:
        """Returns the µs of CPU for a request, over what the racers cost anyway, and the p99 of its wait in ms."""
        alone_s, _ = await self._cpu_s(path, 0, seconds)
        polled_s, waits_s = await self._cpu_s(path, programs, seconds)
        return (polled_s - alone_s) / len(waits_s) * 1e6, percentile_ms(sorted(waits_s), 99)

    async def _cpu_s(self, path: str, programs: int, seconds: int) -> tuple[float, list[float]]:
        waits_s: list[float] = []
        began_s = self._stage.server_cpu_s() + self._stage.postgres_cpu_s()
        polls = [self._poll(path, seconds, waits_s) for _ in range(programs)]
        await asyncio.gather(drive(self._racers, 1, seconds), *polls)
        return self._stage.server_cpu_s() + self._stage.postgres_cpu_s() - began_s, waits_s

    async def _poll(self, path: str, times: int, waits_s: list[float]) -> None:
        """It keeps its connection, sends its token and accepts gzip, as most HTTP libraries would."""
        address, first_at = urlsplit(self._stage.url), time.monotonic() + random.random()
        reader, writer = await asyncio.open_connection(address.hostname, address.port)
        headers = f"Host: bench\r\nAccept-Encoding: gzip\r\nAuthorization: Bearer {self._token}\r\n"
        for number in range(times):
            await asyncio.sleep(first_at + number - time.monotonic())
            began = time.monotonic()
            writer.write(f"GET {path} HTTP/1.1\r\n{headers}\r\n".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            if not (head.startswith(b"HTTP/1.1 200") and (length := re.search(rb"content-length: (\d+)", head))):
                raise RuntimeError(f"{path} was refused: {head.decode()}")
            await reader.readexactly(int(length[1]))
            waits_s.append(time.monotonic() - began)
        writer.close()


async def compare(commit: str, programs: int, seconds: int) -> None:
    with (
        tempfile.TemporaryDirectory(prefix="impatience-bench-") as home,
        stage(python=install_release(commit, Path(home))) as earlier,
        stage() as current,
    ):
        old, new = _Site(earlier), _Site(current)
        await asyncio.gather(old.fill(), new.fill())
        print(
            f"{programs} programs ask once a second, beside {2 * _LIVE + _IN_ROOMS} racers. CPU of node and Postgres:"
        )
        for path in _PATHS:
            for site in (old, new):
                await site.cost(path, programs, 1)
            (then_us, then_ms), (now_us, now_ms) = [await site.cost(path, programs, seconds) for site in (old, new)]
            print(
                f"{path}: {now_us:.0f} µs a request, {now_us / then_us:.2f}x the {then_us:.0f} µs of {commit} "
                f"(target: 0.2x); p99 {now_ms:.0f} ms, and {then_ms:.0f} ms there"
            )
