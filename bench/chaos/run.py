"""A chaos run from start to verdict."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from statistics import median
from typing import Final

from impatience_protocol.documents import Race
from impatience_server.base.database import Connection

from ..api import Api
from . import checks
from .cluster import Cluster, running_cluster
from .crowd import Crowd
from .plan import Fault, Kind, Wave, draw_plan
from .sabotage import Sabotage, clear_away, plant

_PATIENCE_S: Final = 90
_FAILOVER_WITHIN_S: Final = 15
_EXAMPLES: Final = 3


async def run_chaos(seed: int, bots: int, is_short: bool, faults: int, sabotages: list[Sabotage]) -> bool:
    """Whether every promise was kept."""
    print(f"Seed {seed}, {bots} bots" + (f", sabotaged: {', '.join(sabotages)}" if sabotages else ""), flush=True)
    async with running_cluster() as cluster, Api(cluster.balancer.url) as api:
        async with cluster.database() as database:
            await database.execute(checks.COUNT_ENDINGS)
            await database.execute(checks.NOTE_TROUBLES)
            await plant(database, sabotages)
        crowd = Crowd(api, cluster.sound_balancer.url, seed, is_short)
        try:
            await crowd.start(bots)
            failovers_s = await _bring_faults(cluster, crowd, draw_plan(seed, is_short, faults))
            async with cluster.database() as database:
                await _wind_down(database, crowd)
        finally:
            await crowd.stop()
        async with cluster.database() as database:
            await clear_away(database)
            return await _judge(cluster, api, database, crowd, failovers_s)


async def _bring_faults(cluster: Cluster, crowd: Crowd, plan: list[Wave]) -> list[float]:
    """Each wave waits for play to go on, so that it has something to break however slow the machine is.

    Returns how long it was from each killing of the primary until play had gone on.
    """
    began, failovers_s = time.monotonic(), []

    async def see_play() -> None:
        """Until a third of the bots have had another move acknowledged. The rest may be between races."""
        before = [bot.moves for bot in crowd.bots]

        async def is_on() -> bool:
            return sum(bot.moves > moves for bot, moves in zip(crowd.bots, before, strict=True)) >= len(before) / 3

        await _wait_for(is_on, crowd, "play didn't go on")

    async def suffer(fault: Fault) -> None:
        struck = time.monotonic()
        await cluster.suffer(fault)
        if fault.kind is Kind.FAIL_OVER:
            await see_play()
            failovers_s.append(time.monotonic() - struck)
            await cluster.stores.make_standby()

    for wave in plan:
        await asyncio.gather(see_play(), asyncio.sleep(wave.calm_s))
        faults = " and ".join(map(str, wave.faults))
        print(f"{time.monotonic() - began:5.1f} s, {crowd.moves:6,} moves: {faults}", flush=True)
        crowd.duels.fault_is_on.set()
        await asyncio.gather(*map(suffer, wave.faults))
        crowd.duels.fault_is_on.clear()
    await see_play()
    print(f"{sum(len(wave.faults) for wave in plan)} faults in {time.monotonic() - began:.0f} s")
    return failovers_s


async def _wind_down(database: Connection, crowd: Crowd) -> None:
    async def has_ratings() -> bool:
        return bool(await database.fetchval("SELECT count(*) FROM ratings"))

    async def is_over() -> bool:
        return crowd.is_at_rest and all(race["ended_at"] for race in await database.fetch(checks.RACES))

    await _wait_for(has_ratings, crowd, "no race was rated")
    crowd.is_closing = True
    await _wait_for(is_over, crowd, "the last races didn't end")


async def _wait_for(condition: Callable[[], Awaitable[bool]], crowd: Crowd, failure: str) -> None:
    """Patience runs out only while no move is being made, or at last in any case."""
    began = moved_at = time.monotonic()
    moves = crowd.moves
    while not await condition():
        if crowd.moves != moves:
            moves, moved_at = crowd.moves, time.monotonic()
        if time.monotonic() > min(moved_at + _PATIENCE_S, began + 4 * _PATIENCE_S):
            crowd.complaints.append(failure)
            return
        await asyncio.sleep(0.1)


async def _judge(cluster: Cluster, api: Api, database: Connection, crowd: Crowd, failovers_s: list[float]) -> bool:
    races, replays = await checks.read_races(api, database)
    _summarise(crowd, races.values())
    print(crowd.duels.summary(races))
    if failovers_s:
        usual_s, longest_s = median(failovers_s), max(failovers_s)
        print(f"{len(failovers_s)} failovers: play went on after a median of {usual_s:.1f} s, at most {longest_s:.1f}")
    slow = [f"it took {seconds:.1f} s" for seconds in failovers_s if seconds > _FAILOVER_WITHIN_S]
    witnesses = crowd.witnesses
    findings: dict[str, Iterable[str]] = {
        "Every acknowledged move is in its replay once, with its time": checks.moves_are_kept(witnesses, replays),
        "Every replay verifies": checks.replays_verify(replays),
        "Every race ended exactly once": await checks.races_end_once(database),
        "Every racer heard the stored result": checks.results_agree(witnesses, races),
        "The winner is whoever moved first on their own clock, or nobody": crowd.duels.wrong_winners(races),
        f"Play went on within {_FAILOVER_WITHIN_S} s of the primary's death": slow,
        "No race was aborted for fear of a lost move": await checks.no_race_is_void(database),
        "No race was aborted needlessly": await checks.aborts_were_needed(database, replays),
        "The journal is empty": await checks.journal_is_empty(database),
        "The ratings equal a rebuild": await checks.ratings_equal_a_rebuild(database),
        "Every tournament has its champion": checks.have_champions(await crowd.tournaments(), races),
        "Play went on, and no bot was turned away": crowd.complaints,
        "No node logged a traceback": checks.logs_are_clean(cluster.nodes),
    }
    breaches = {promise: list(found) for promise, found in findings.items()}
    for promise, found in breaches.items():
        print(f"BROKEN  {promise} ({len(found)})" if found else f"kept    {promise}")
        for example in found[:_EXAMPLES]:
            print(f"          {example}")
    return not any(breaches.values())


def _summarise(crowd: Crowd, races: Iterable[Race]) -> None:
    kinds = Counter(f"{race.origin} {race.status}" for race in races)
    lost = sum(len(witness.close_codes) for witness in crowd.witnesses)
    late = crowd.moves - sum(len(witness.times_ms) for witness in crowd.witnesses)
    aborted = sum(count for kind, count in kinds.items() if kind.endswith("aborted"))
    print(
        f"{kinds.total():,} races, {aborted} aborted:",
        ", ".join(f"{count} {kind}" for kind, count in sorted(kinds.items())),
    )
    print(f"{crowd.moves:,} moves, {late} of them acknowledged only on reconnecting; {lost:,} connections lost")
