"""What a move costs, how soon it is acknowledged, and whether either grows with the game."""

import gc
from typing import NamedTuple

import psutil

from .driver import Racer, burst, drive, percentile_ms, seat_racers
from .games import engine_us_a_move, scripts
from .stage import Stage

_WARM_UP_S = 3


class Figures(NamedTuple):
    server_us: float
    postgres_us: float
    p50_ms: float
    p99_ms: float
    stolen: float
    """The share of the time for which a virtual machine's host ran others on its cores."""

    def __str__(self) -> str:
        return (
            f"CPU a move: server {self.server_us:.0f} µs, Postgres {self.postgres_us:.0f} µs; "
            f"acknowledgement: p50 {self.p50_ms:.1f} ms, p99 {self.p99_ms:.1f} ms; CPU stolen: {self.stolen:.1%}"
        )


async def measure(stage: Stage, racers: list[Racer], pace: float, seconds: float) -> Figures:
    gc.disable()
    server_s, postgres_s = stage.server_cpu_s(), stage.postgres_cpu_s()
    psutil.cpu_times_percent()
    latencies = await drive(racers, pace, seconds)
    stolen = getattr(psutil.cpu_times_percent(), "steal", 0) / 100
    server_s, postgres_s = stage.server_cpu_s() - server_s, stage.postgres_cpu_s() - postgres_s
    gc.enable()
    count = len(latencies)
    p50, p99 = percentile_ms(latencies, 50), percentile_ms(latencies, 99)
    return Figures(server_s * 1e6 / count, postgres_s * 1e6 / count, p50, p99, stolen)


async def load(stage: Stage, count: int, pace: float, seconds: float) -> None:
    played = scripts(90, round(pace * (seconds + _WARM_UP_S)) + 2)
    idle_bytes = stage.server_bytes()
    racers = await seat_racers(stage.url, count, played)
    await drive(racers, pace, _WARM_UP_S)
    figures = await measure(stage, racers, pace, seconds)
    engine_us = engine_us_a_move(played * 10)
    print(f"{len(racers)} racers, {pace:g} moves a second each, {seconds:g} s")
    print(figures)
    print(f"Engine alone: {engine_us:.1f} µs a move, {engine_us / figures.server_us:.1%} of the server's")
    print(f"Memory a racer: {(stage.server_bytes() - idle_bytes) / len(racers) / 1024:.1f} KiB")


async def length(stage: Stage) -> None:
    """200 racers at 20 moves a second for 10 s, early in their games and near the limit of moves."""
    racers = await seat_racers(stage.url, 200, scripts(30, 10_000))
    played = 0
    for start in (100, 3000, 9700):
        while played < start:
            await burst(racers, 100)
            played += 100
        print(f"From move {start}: {await measure(stage, racers, 20, 10)}")
        played += 200
