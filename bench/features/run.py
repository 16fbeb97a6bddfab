"""Plays every scenario on both sites in turns, and prints what each step cost."""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Final

import asyncpg
import httpx
import typer
import uvloop

from impatience_cli.main import app as commands
from impatience_client import Client
from impatience_server.base.database import open_pool
from impatience_server.base.logs import configure_logs
from impatience_server.base.migrations import migrate
from impatience_server.run.embedded.postgres import private_postgres
from impatience_server.web.topics import TOPICS

from ..holds.inputs import SOCKETS, targets
from ..stage import Stage, stage_in
from . import organising, people, programs, racing, reading
from .filling import Size, fill
from .site import Case, Cost, Refused, Site

Scenario = Callable[[Site], Awaitable[None]]

SMALL: Final = Size(accounts=1000)
SCENARIOS: Final[list[Scenario]] = [
    reading.idle, reading.visit, reading.browse, reading.read_events, reading.follow_topics, reading.export,
    programs.read_in_python, programs.enter_in_python, programs.stream_in_python, programs.race_in_python,
    programs.use_commands, programs.operate,
    people.keep_an_account, people.follow_and_block, people.play_solo, people.moderate,
    racing.host_a_room, racing.commentate, racing.race_the_clock, racing.race_the_daily, racing.queue_up,
    racing.challenge, racing.duel,
    organising.rest_in_the_arena, organising.keep_a_roster, organising.run_a_swiss, organising.play_in_a_league,
]  # fmt: skip
_HEADINGS: Final = ("CPU", "node", "Postgres", "own", "time", "kB", "1st CPU", "sm. CPU", "sm. time")
_MOST_ROUNDS: Final = 15
_PATIENCE_S: Final = 180


def measure(large: Size, kept_in: Path | None, only: list[str], seconds: float) -> bool:
    """Returns whether every scenario ran to its end."""
    scenarios = [each for each in SCENARIOS if not only or each.__name__ in only]
    if unknown := set(only) - {each.__name__ for each in scenarios}:
        known = ", ".join(each.__name__ for each in SCENARIOS)
        raise typer.BadParameter(f"there is no scenario {unknown.pop()}: expected one of {known}")
    configure_logs(level="warning")
    with ExitStack() as stack:
        folder, stages = kept_in or Path(stack.enter_context(TemporaryDirectory(prefix="impatience-bench-"))), {}
        for size in (SMALL, large):
            home = folder / str(size.accounts)
            uvloop.run(_prepare(stack.enter_context(private_postgres(home)), size))
            stages[size] = stack.enter_context(stage_in(home))
        (small_site, large_site), failures = uvloop.run(_play(stages, scenarios, seconds))
    _print_table(small_site, large_site)
    if not only:
        timed = {case.subject for case in large_site.costs}
        print("\nThese have no case:", *(each for each in _subjects() if each not in timed), sep="\n  ")
    if failures:
        print("\nThese scenarios failed, so their later steps weren't timed:", *failures, sep="\n  ")
    return not failures


async def _prepare(url: str, size: Size) -> None:
    pool, database = await open_pool(url, size=1), await asyncpg.connect(url)
    await migrate(pool)
    await fill(database, size)
    pool.terminate()
    await database.close()


async def _play(stages: dict[Size, Stage], scenarios: list[Scenario], seconds: float) -> tuple[list[Site], list[str]]:
    sites, failures = [], []
    async with AsyncExitStack() as stack:
        for size, stage in stages.items():
            database = await asyncpg.connect(stage.database_url)
            stack.push_async_callback(database.close)
            http = httpx.AsyncClient(base_url=stage.url, trust_env=False, timeout=_PATIENCE_S)
            sites.append(Site(size, stage, database, await stack.enter_async_context(http)))
            await sites[-1].look_around()
        for scenario in scenarios:
            try:
                await _repeat(scenario, sites, seconds)
            except (Refused, TimeoutError) as error:
                failures.append(f"{scenario.__name__}: {error!r}")
    return sites, failures


async def _repeat(scenario: Scenario, sites: list[Site], seconds: float) -> None:
    ends_at = time.monotonic() + seconds
    for number in range(_MOST_ROUNDS):
        for site in sites:
            async with asyncio.timeout(_PATIENCE_S), site.leftovers:
                await scenario(site)
        if number and time.monotonic() > ends_at:
            return


def _subjects() -> Iterator[str]:
    """Everything that the application offers."""
    yield from (f"{target.method} {target.path}" for target in targets())
    yield from SOCKETS
    yield from (f"topic {name}" for name in TOPICS)
    yield from (f"Client.{name}" for name, _ in inspect.getmembers(Client, inspect.isfunction) if name[0] != "_")
    yield from (f"impatience {name}" for name in getattr(typer.main.get_command(commands), "commands", ()))


def _typical(site: Site, case: Case) -> Cost:
    """The first run is left out, since it prepares statements and fills caches."""
    costs = site.costs[case][1:] or site.costs[case]
    return Cost(*map(median, zip(*costs, strict=True)))


def _cpu_ms(cost: Cost) -> float:
    return cost.node_ms + cost.postgres_ms + cost.own_ms


def _print_table(small: Site, large: Site) -> None:
    print(f"Medians, in ms. Large: {large.size.accounts:,} accounts, {large.size.races:,} races, ", end="")
    print(f"events of {large.size.field:,}. Small: {SMALL.accounts:,}, {SMALL.races:,} and {SMALL.field}.")
    print("All are of the large site but the last two. The first run is apart from the medians.")
    print("The Python client's or a command's CPU is its own. kB is what arrived, with HTTP bodies in gzip.\n")
    print("".join(f"{each:>9}" for each in _HEADINGS))
    rows = [(_typical(large, case), _typical(small, case), case) for case in large.costs if case in small.costs]
    for cost, small_cost, case in sorted(rows, key=lambda row: _cpu_ms(row[0]), reverse=True):
        shown = (_cpu_ms(cost), *cost, _cpu_ms(large.costs[case][0]), _cpu_ms(small_cost), small_cost.time_ms)
        name = f"{case.subject} ({case.note})" if case.note else case.subject
        print("".join(f"{each:>9.1f}" for each in shown), f" {case.interface:<8}{name}")
