"""The measurements, one after another on one node, and their table."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Final, NamedTuple

import asyncpg
import httpx
import uvloop

from ..crowds import crowd_apart
from ..driver import drive, percentile_ms, seat_racers
from ..games import scripts
from ..spectators import gather_spectators
from ..stage import Stage, stage
from .dealt import RACE_S, league, queue
from .site import PATIENCE_S, Act, Site
from .visitors import visitors

_PACE: Final = 2
_RUNS_A_SECOND: Final = 1
_WARM_UP_S: Final = 2
_STARTING_SHARE: Final = 0.01
"""A worker that uses more of a core with nothing to do is still starting."""
_STARVED_S: Final = 10
_LONGEST_HOLD_MS: Final = 50


class Mix(NamedTuple):
    racers: int
    visitors: int
    spectators: int
    races_a_second: float
    seconds: int


class _Cost(NamedTuple):
    """Seconds of CPU a second."""

    node: float = 0
    postgres: float = 0
    worker: float = 0

    def less(self, other: "_Cost") -> "_Cost":
        return _Cost(*(ours - theirs for ours, theirs in zip(self, other, strict=True)))


def _used(ready: Stage) -> _Cost:
    worker_s = sum(sum(child.cpu_times()[:2]) for child in ready.server.children())
    return _Cost(ready.server_cpu_s(), ready.postgres_cpu_s(), worker_s)


async def _measure(ready: Stage, seconds: float, *acts: Act) -> _Cost:
    before, began = _used(ready), time.monotonic()
    acting = asyncio.gather(*(act(seconds) for act in acts))
    await asyncio.sleep(seconds)
    spent, elapsed_s = _used(ready).less(before), time.monotonic() - began
    await acting
    return _Cost(*(each / elapsed_s for each in spent))


@asynccontextmanager
async def _racers(site: Site, mix: Mix, latencies: list[list[float]]) -> AsyncIterator[Act]:
    racers = await seat_racers(site.url, mix.racers, scripts(90, _PACE * (2 * mix.seconds + _WARM_UP_S)))
    await drive(racers, _PACE, _WARM_UP_S)

    async def play(seconds: float) -> None:
        latencies.append(await drive(racers, _PACE, seconds))

    yield play


@asynccontextmanager
async def _spectators(site: Site, mix: Mix) -> AsyncIterator[Act]:
    """They all watch one pair, who show their cards."""
    pair = await seat_racers(site.url, 2, scripts(1, _PACE * mix.seconds), spectate="open")

    async def play(seconds: float) -> None:
        made, deadline = len(await drive(pair, _PACE, seconds)), time.monotonic() + PATIENCE_S
        while (heard := await ask()) != {made}:
            if time.monotonic() > deadline:
                raise RuntimeError(f"{made} moves were made, but spectators heard {heard}")

    async with crowd_apart(partial(gather_spectators, site.url, pair[0].race_id, mix.spectators), niceness=5) as ask:
        yield play


def _longest_hold_ms(ready: Stage) -> float:
    assert ready.process.stdin
    assert ready.process.stdout
    print(file=ready.process.stdin, flush=True)
    return float(ready.process.stdout.readline())


def _show(name: str, cost: _Cost, each: str = "") -> None:
    print(f"{name:<34}{''.join(f'{share:>10.1%}' for share in cost)}   {each}".rstrip(), flush=True)


async def _run(ready: Stage, site: Site, mix: Mix) -> bool:
    parts: list[_Cost] = []
    deal_waits_s: list[float] = []
    latencies: list[list[float]] = []
    traffic: Counter[str] = Counter()
    short_s, entrants = mix.seconds / 2, 2 * (mix.seconds + 40) * _RUNS_A_SECOND

    def note(name: str, cost: _Cost, count: float, unit: str) -> None:
        parts.append(cost)
        each_us = (cost.node + cost.postgres) / count * 1e6
        _show(name, cost, f"{each_us / 1000:.1f} ms {unit}" if each_us > 1000 else f"{each_us:.0f} µs {unit}")

    print(f"{'Share of a core':<34}{'node':>10}{'Postgres':>10}{'worker':>10}   Node and Postgres, for each")
    async with asyncio.timeout(PATIENCE_S):
        while (await _measure(ready, _WARM_UP_S)).worker > _STARTING_SHARE:
            pass
    note("An idle node", idle := await _measure(ready, short_s / 3), 1, "a second")
    async with _spectators(site, mix) as watch:
        cost = await _measure(ready, short_s / 2, watch)
    note(f"{mix.spectators:,} spectators", cost.less(idle), mix.spectators, "a second")
    async with league(site, entrants, _RUNS_A_SECOND, deal_waits_s):
        await asyncio.sleep(RACE_S / 2)
        cost = await _measure(ready, short_s)
    note(f"A league of {entrants}, {_RUNS_A_SECOND} run a second", cost.less(idle), _RUNS_A_SECOND, "a run")

    async with AsyncExitStack() as others:
        is_queue_on = await others.enter_async_context(queue(site, mix.races_a_second, deal_waits_s))
        await asyncio.sleep(RACE_S)
        busy = await _measure(ready, short_s)
        note(f"{mix.races_a_second:g} rated races a second", busy.less(idle), mix.races_a_second, "a race")
        # Letting a crowd in takes every core, and the worker yields to everything.
        is_queue_on.clear()
        visit = await others.enter_async_context(visitors(site, mix.visitors, traffic))
        is_queue_on.set()
        await asyncio.sleep(RACE_S)
        # The queue goes on, so that the visitors have something to see. They ask nothing of the worker.
        cost = (await _measure(ready, mix.seconds, visit)).less(busy)._replace(worker=0)
        note(f"{mix.visitors:,} visitors", cost, mix.visitors, "a second")
        sent = [traffic[name] / mix.visitors / mix.seconds for name in ("messages", "bytes")]

        is_queue_on.clear()
        play = await others.enter_async_context(_racers(site, mix, latencies))
        watch = await others.enter_async_context(_spectators(site, mix))
        await others.enter_async_context(league(site, entrants, _RUNS_A_SECOND, deal_waits_s))
        is_queue_on.set()
        await asyncio.sleep(RACE_S)
        _longest_hold_ms(ready)
        together = await _measure(ready, mix.seconds, play, visit, watch)
        hold_ms = _longest_hold_ms(ready)
    # The racers are measured last, which saves seating them twice.
    await asyncio.sleep(2 * _WARM_UP_S)
    cost = await _measure(ready, short_s, play)
    note(f"{mix.racers:,} racers, {_PACE} moves a second", cost.less(idle), mix.racers * _PACE, "a move")

    _show("Together, predicted", _Cost(*map(sum, zip(*parts, strict=True))))
    _show("Together, measured", together)
    print(f"A visitor is sent {sent[0]:.1f} messages and {sent[1] / 1000:.1f} kB a second")
    for name, each in zip(("in the mix", "alone"), latencies, strict=True):
        print(f"Acknowledgement {name}: p50 {percentile_ms(each, 50):.1f} ms, p99 {percentile_ms(each, 99):.1f} ms")
    print(f"The longest hold of the event loop in the mix: {hold_ms:.0f} ms (limit: {_LONGEST_HOLD_MS})")
    print(f"The longest wait for any of {len(deal_waits_s)} deals: {max(deal_waits_s):.1f} s (limit: {_STARVED_S})")
    return hold_ms < _LONGEST_HOLD_MS and max(deal_waits_s) < _STARVED_S


def measure(mix: Mix) -> bool:
    """Raises an error if anyone is refused or dropped.

    The pool keeps no stock, so the worker's cost is that of the deals that are raced, and its falling behind shows.
    """

    async def run(ready: Stage) -> bool:
        async with (
            httpx.AsyncClient(base_url=ready.url, trust_env=False, timeout=PATIENCE_S) as http,
            asyncpg.create_pool(ready.database_url, min_size=1, max_size=1) as database,
        ):
            return await _run(ready, Site(ready.url, http, database), mix)

    with stage(["bench.holds.node"], IMPATIENCE_WORKER="on", IMPATIENCE_DEAL_POOL="0") as ready:
        return uvloop.run(run(ready))
