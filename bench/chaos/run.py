"""A chaos run from start to verdict."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from typing import Final

from impatience_protocol.documents import Race
from impatience_protocol.tournaments import TournamentStatus
from impatience_server.database import Connection

from ..api import Api
from . import checks
from .cluster import Cluster, running_cluster
from .crowd import Crowd
from .plan import Wave, draw_plan
from .sabotage import Sabotage, clear_away, plant

_PATIENCE_S: Final = 90
_EXAMPLES: Final = 3


async def run_chaos(seed: int, bots: int, is_short: bool, sabotages: list[Sabotage]) -> bool:
    """Whether every promise was kept."""
    print(f"Seed {seed}, {bots} bots" + (f", sabotaged: {', '.join(sabotages)}" if sabotages else ""), flush=True)
    async with running_cluster() as cluster, Api(cluster.balancer.url) as api:
        async with cluster.database() as database:
            await database.execute(checks.COUNT_ENDINGS)
            await plant(database, sabotages)
        crowd = Crowd(api, seed, is_short)
        try:
            await crowd.start(bots)
            await _bring_faults(cluster, crowd, draw_plan(seed, is_short))
            async with cluster.database() as database:
                await _wind_down(database, crowd)
        finally:
            await crowd.stop()
        async with cluster.database() as database:
            await clear_away(database)
            return await _judge(cluster, api, database, crowd)


async def _bring_faults(cluster: Cluster, crowd: Crowd, plan: list[Wave]) -> None:
    """Each wave waits for play to go on, so that it has something to break however slow the machine is."""
    began = time.monotonic()

    async def see_play() -> None:
        wanted = crowd.moves + len(crowd.bots)

        async def is_on() -> bool:
            return crowd.moves >= wanted

        await _wait_for(is_on, crowd, "play didn't go on")

    for wave in plan:
        await asyncio.gather(see_play(), asyncio.sleep(wave.calm_s))
        faults = " and ".join(map(str, wave.faults))
        print(f"{time.monotonic() - began:5.1f} s, {crowd.moves:6,} moves: {faults}", flush=True)
        await asyncio.gather(*map(cluster.suffer, wave.faults))
    await see_play()


async def _wind_down(database: Connection, crowd: Crowd) -> None:
    async def has_ratings() -> bool:
        return bool(await database.fetchval("SELECT count(*) FROM ratings"))

    async def is_over() -> bool:
        if (await crowd.tournament()).status is not TournamentStatus.OVER:
            return False
        return all(race["ended_at"] for race in await database.fetch(checks.RACES)) and crowd.is_at_rest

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
        await asyncio.sleep(0.25)


async def _judge(cluster: Cluster, api: Api, database: Connection, crowd: Crowd) -> bool:
    races, replays = await checks.read_races(api, database)
    _summarise(crowd, races.values())
    witnesses = crowd.witnesses
    findings: dict[str, Iterable[str]] = {
        "Every acknowledged move is in its replay once, with its time": checks.moves_are_kept(witnesses, replays),
        "Every replay verifies": checks.replays_verify(replays),
        "Every race ended exactly once": await checks.races_end_once(database),
        "Every racer heard the stored result": checks.results_agree(witnesses, races),
        "The journal is empty": await checks.journal_is_empty(database),
        "The ratings equal a rebuild": await checks.ratings_equal_a_rebuild(database),
        "The tournament has its champion": checks.has_a_champion(await crowd.tournament(), races),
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
    print(f"{kinds.total():,} races:", ", ".join(f"{count} {kind}" for kind, count in sorted(kinds.items())))
    print(f"{crowd.moves:,} moves, {late} of them acknowledged only on reconnecting; {lost:,} connections lost")
