"""One round of measurement, which is the same for every server."""

import asyncio
import gc
import sys
import time
from typing import NamedTuple

import uvloop

from ..driver import Racer, percentile_ms, schedule, settle
from ..games import Script, scripts
from .racers import foundations
from .servers import Contender, Running

_LEAD_IN_S = 3
_PATIENCE_S = 2
"""A racer this far ahead of the answers misses turns, or a slow server's backlog would count as its racers' memory."""


class Load(NamedTuple):
    racers: int
    pace: float
    seconds: float


_WARM_UP = Load(racers=100, pace=20, seconds=4)
"""Long enough for V8 to compile the path of a move and to grow its heap, which are no racer's costs."""


class Figures(NamedTuple):
    server_us: float
    postgres_us: float
    racer_kib: float
    idle_mib: float
    p50_ms: float
    p99_ms: float
    moves_a_second: float
    has_kept_up: bool
    late_p99_ms: float
    driver_percent: float

    @property
    def together_us(self) -> float:
        return self.server_us + self.postgres_us


def play_rounds(everyone: list[Contender], load: Load, rounds: int) -> dict[str, list[Figures]]:
    """Each server is new in each round, since resident memory doesn't shrink, and each takes a turn at going first."""
    length = max(load.pace * (load.seconds + _LEAD_IN_S), _WARM_UP.pace * _WARM_UP.seconds)
    played = scripts(90, round(length) + 2)
    results: dict[str, list[Figures]] = {contender.name: [] for contender in everyone}
    for number in range(rounds):
        first = number % len(everyone)
        for contender in everyone[first:] + everyone[:first]:
            print(
                f"Round {number + 1} of {rounds}: {contender.name}, {load.racers:,} racers at {load.pace:g}",
                file=sys.stderr,
            )
            with contender.start() as server:
                results[contender.name].append(uvloop.run(_take_turn(contender, server, load, played)))
    return results


async def _take_turn(contender: Contender, server: Running, load: Load, played: list[Script]) -> Figures:
    # These stay seated, so that the racers who count can't reuse their memory.
    warmers = await contender.seat(server.url, _WARM_UP.racers, played)
    await _play(warmers, _WARM_UP.pace, _WARM_UP.seconds)
    idle_bytes = server.process.memory_info().rss
    racers = await contender.seat(server.url, load.racers, played)
    gc.disable()
    try:
        await _play(racers, load.pace, _LEAD_IN_S)
        figures = await _measure(server, racers, load, idle_bytes)
    finally:
        gc.enable()
    for racer in warmers + racers:
        racer.transport.abort()
    return figures


async def _measure(server: Running, racers: list[Racer], load: Load, idle_bytes: int) -> Figures:
    def clocks() -> tuple[float, ...]:
        return sum(server.process.cpu_times()[:2]), server.postgres_cpu_s(), time.process_time(), time.monotonic()

    answered_before = [racer.answered for racer in racers]
    for racer in racers:
        racer.progress_heard = 0
    before = clocks()
    latencies, lateness, missed = await _play(racers, load.pace, load.seconds)
    server_s, postgres_s, driver_s, elapsed_s = (now - then for now, then in zip(clocks(), before, strict=True))
    grown_bytes = server.process.memory_info().rss - idle_bytes
    await _check_progress(racers, answered_before)
    return Figures(
        server_us=server_s * 1e6 / len(latencies),
        postgres_us=postgres_s * 1e6 / len(latencies),
        racer_kib=grown_bytes / len(racers) / 2**10,
        idle_mib=idle_bytes / 2**20,
        p50_ms=percentile_ms(latencies, 50),
        p99_ms=percentile_ms(latencies, 99),
        moves_a_second=len(latencies) / elapsed_s,
        has_kept_up=not missed and len(latencies) / elapsed_s >= 0.95 * len(racers) * load.pace,
        late_p99_ms=percentile_ms(lateness, 99),
        driver_percent=100 * driver_s / elapsed_s,
    )


async def _play(racers: list[Racer], pace: float, seconds: float) -> tuple[list[float], list[float], int]:
    """Returns the latencies and how late the moves were sent, both sorted, and the number of turns missed."""
    lateness_s, missed = [], 0
    for due, racer in schedule(racers, pace, seconds):
        while due > (now := time.monotonic()):  # noqa: ASYNC110
            await asyncio.sleep(0.001)
        if len(racer.unanswered) >= pace * _PATIENCE_S:
            missed += 1
        else:
            lateness_s.append(now - due)
            racer.move(due)
    try:
        return await settle(racers), sorted(lateness_s), missed
    except TimeoutError:
        raise RuntimeError(f"{sum(len(racer.unanswered) for racer in racers)} moves were never answered") from None


async def _check_progress(racers: list[Racer], answered_before: list[int]) -> None:
    """Checks that rivals were told of progress, or a server could look cheap by saying nothing.

    Rivals are neighbours in the list.
    """
    await asyncio.sleep(0.5)
    for number, (racer, before) in enumerate(zip(racers, answered_before, strict=True)):
        counts = foundations(racer.script)
        if counts[before] != counts[racer.answered] and not racers[number ^ 1].progress_heard:
            raise RuntimeError(f"a racer in {racer.race_id} never heard of the rival's progress")
