import asyncio
import resource
import secrets
from pathlib import Path
from typing import Annotated

import typer
import uvloop

from impatience_engine.variants import VARIANTS, find_variant

from . import bulk, fair_play, ladder, large_events, races, saturation, side_by_side, spectators, tournaments
from .bots import grades, skill
from .chaos.run import run_chaos
from .chaos.sabotage import Sabotage
from .disk import measure as measure_disk
from .fair_deals import compare_deals
from .features.filling import Size
from .features.run import measure as measure_features
from .holds.run import measure as measure_holds
from .mixed.run import Mix
from .mixed.run import measure as measure_mix
from .numbered_deals import solve_numbered_deals
from .paint.player import Input, Table
from .paint.run import measure as measure_paint
from .polling import compare as compare_polling
from .rated import compare as compare_rated_races
from .releases import FIRST, SECOND
from .soak import soak as run_soak
from .solver import measure_coach, measure_solver
from .stage import stage
from .storm import storm as run_storm
from .upgrade import measure_idling, measure_upgrade

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.command()
def load(
    racers: Annotated[int, typer.Option(min=2, max=15_000)] = 2000,
    pace: Annotated[float, typer.Option(min=0.1, max=20, help="Moves a second for each racer.")] = 2,
    seconds: Annotated[float, typer.Option(min=10, max=300)] = 60,
) -> None:
    """CPU a move, acknowledgement latency and memory a racer."""
    with stage() as ready:
        uvloop.run(races.load(ready, racers, pace, seconds))


@app.command()
def rated(
    races: Annotated[int, typer.Option(min=10, max=2000, help="In each round.")] = 200,
    rounds: Annotated[int, typer.Option(min=1, max=10)] = 3,
    statements: Annotated[bool, typer.Option("--statements", help="List them, commonest first.")] = False,
) -> None:
    """CPU and statements for a rated race, apart from its moves, in turns with the release before."""
    compare_rated_races(SECOND, races, rounds, statements)


@app.command()
def length() -> None:
    """A move's cost early and late in a game."""
    with stage() as ready:
        uvloop.run(races.length(ready))


@app.command()
def watch(
    count: Annotated[int, typer.Option(min=1, max=15_000)] = 2000,
    seconds: Annotated[int, typer.Option(min=5, max=120)] = 20,
    rounds: Annotated[int, typer.Option(min=1, max=10)] = 3,
) -> None:
    """The racers' latency with and without a crowd watching, and what spectators cost who stop reading."""
    with stage() as ready:
        uvloop.run(spectators.crowd(ready, count, seconds, rounds))
    with stage() as ready:
        uvloop.run(spectators.non_readers(ready, 100))


@app.command()
def features(
    accounts: Annotated[int, typer.Option(min=2000, max=500_000, help="With ten races for each.")] = 100_000,
    keep: Annotated[Path | None, typer.Option(help="A folder in which the filled sites are kept for reuse.")] = None,
    only: Annotated[list[str] | None, typer.Option(help="A scenario, such as browse. The default is all.")] = None,
    seconds: Annotated[float, typer.Option(min=0, max=600, help="For repeating each scenario.")] = 4,
) -> None:
    """What each feature costs through each interface, on a small site and a large one, worst first."""
    raise typer.Exit(0 if measure_features(Size(accounts), keep, only or [], seconds) else 1)


@app.command()
def mixed(
    racers: Annotated[int, typer.Option(min=2, max=4000)] = 2000,
    visitors: Annotated[int, typer.Option(min=1, max=15_000)] = 10_000,
    watching: Annotated[int, typer.Option("--spectators", min=1, max=4000)] = 1000,
    races_a_second: Annotated[float, typer.Option("--races", min=0.5, max=20, help="Dealt each second.")] = 2,
    seconds: Annotated[int, typer.Option(min=12, max=120, help="For the mix. Most kinds alone take half.")] = 20,
) -> None:
    """What racers, visitors, spectators, a league and deals each cost, and the mix beside what that predicts."""
    raise typer.Exit(0 if measure_mix(Mix(racers - racers % 2, visitors, watching, races_a_second, seconds)) else 1)


@app.command()
def polling(
    programs: Annotated[int, typer.Option(min=1, max=1000, help="Each asks once a second.")] = 100,
    seconds: Annotated[int, typer.Option(min=2, max=60, help="For each route on each node.")] = 5,
) -> None:
    """What the lobby's lists cost when programs poll them, beside the release before."""
    uvloop.run(compare_polling(SECOND, programs, seconds))


@app.command()
def paint(
    table: Annotated[list[Table] | None, typer.Option(help="A race's, unless named. May be repeated.")] = None,
    by: Annotated[list[Input] | None, typer.Option(help="The mouse, unless named. May be repeated.")] = None,
    only: Annotated[str, typer.Option(help="Only the moves with this in their names.")] = "",
    times: Annotated[int, typer.Option(min=1, max=100, help="For each move.")] = 5,
    slowdown: Annotated[int, typer.Option(min=1, max=20, help="Of the browser's processor.")] = 4,
) -> None:
    """How soon Chromium paints a draw and the heaviest moves. It fails if a p90 reaches 50 ms."""
    tables, inputs = table or [Table.RACE], by or [Input.MOUSE]
    with stage() as ready:
        is_quick = asyncio.run(measure_paint(ready.url, tables, inputs, only, times, slowdown))
    raise typer.Exit(0 if is_quick else 1)


@app.command()
def replays(count: Annotated[int, typer.Option(min=1000, max=500_000)] = 100_000) -> None:
    """The node's and the client's memory, and a racer's waits, while replays are streamed."""
    with stage() as ready:
        uvloop.run(bulk.stream(ready, count))


@app.command()
def disk(count: Annotated[int, typer.Option(min=50, max=100_000)] = 1000) -> None:
    """The database's growth for each finished race."""
    with stage() as ready:
        uvloop.run(measure_disk(ready, count))


@app.command()
def events() -> None:
    """A double elimination of 256 bots, and a Swiss of 1,024."""
    with stage() as ready:
        uvloop.run(tournaments.double_elimination(ready, 256))
    with stage() as ready:
        uvloop.run(tournaments.swiss(ready, 1024, rounds=4))


@app.command()
def followed(
    format_: Annotated[list[str] | None, typer.Option("--format", help="swiss and arena, unless one is named.")] = None,
    seconds: Annotated[int, typer.Option(min=2, max=120)] = 30,
) -> None:
    """What a result costs in an event that 1,024 pages follow, early on and at ten times the matches."""
    rounds_played = {"swiss": (0, 9), "arena": (2, 36)}
    for name in format_ or rounds_played:
        costs = []
        for rounds in rounds_played[name]:
            with stage() as ready:
                costs.append(uvloop.run(large_events.results(ready, name, rounds, seconds)))
        early, late = costs
        growth = [f"{figure} {now / then:.2f}" for figure, then, now in zip(early._fields, early, late, strict=True)]
        print(f"{name}, late over early: {', '.join(growth)}")


@app.command()
def acts(
    format_: Annotated[
        list[str] | None, typer.Option("--format", help="swiss, double and time_trial, or these.")
    ] = None,
) -> None:
    """How long a stranger's move is held up while an event of 1,024 is started, dealt and cancelled."""
    for name in format_ or ["swiss", "double", "time_trial"]:
        with stage() as ready:
            uvloop.run(large_events.acts(ready, name))


@app.command()
def holds(shown: Annotated[int, typer.Option(min=1, help="How many of the worst to print.")] = 1000) -> None:
    """How long each route and socket can hold the event loop, worst first. It fails at 50 ms."""
    with stage(["bench.holds.node"], IMPATIENCE_TRUSTED_PROXIES="127.0.0.1") as ready:
        is_quick = uvloop.run(measure_holds(ready, shown))
    raise typer.Exit(0 if is_quick else 1)


@app.command()
def bots(deals: Annotated[int, typer.Option(min=10, max=100_000)] = 1000) -> None:
    """Each level's wins and pace in each variant, and each grade's share of the winnable deals."""
    skill(deals)
    print()
    grades()


@app.command()
def fair(
    deals: Annotated[int, typer.Option(min=10, max=100_000)] = 200,
    variant: Annotated[str | None, typer.Option()] = None,
) -> None:
    """How races between bots end on fair deals and on winnable ones, and what each kind costs to find."""
    compare_deals(deals, [find_variant(variant).name] if variant else list(VARIANTS))


@app.command()
def solver(
    variant: Annotated[list[str] | None, typer.Option(help="All, unless some are named.")] = None,
    deals: Annotated[int, typer.Option(min=1, max=100_000)] = 200,
    seconds: Annotated[float, typer.Option(min=0.01, max=3600, help="CPU time for each deal.")] = 1,
    batch: Annotated[str | None, typer.Option(help="Repeat the seeds of an earlier run.")] = None,
    beside: Annotated[str | None, typer.Option(help=f"Also run a release's solver, such as {SECOND}'s.")] = None,
) -> None:
    """The shares of fresh deals that the solver decides, its speed and its memory."""
    names = variant or [name for name, rules in VARIANTS.items() if not rules.why_unsolvable]
    variants = [find_variant(name) for name in names]
    raise typer.Exit(0 if measure_solver(variants, deals, seconds, batch or secrets.token_hex(4), beside) else 1)


@app.command()
def coach(
    variant: Annotated[list[str] | None, typer.Option(help="All, unless some are named.")] = None,
    games: Annotated[int, typer.Option(min=1, max=10_000)] = 100,
    batch: Annotated[str | None, typer.Option(help="Repeat the seeds of an earlier run.")] = None,
) -> None:
    """The share of the easy bot's lost games for which the coach has a verdict."""
    names = variant or [name for name, rules in VARIANTS.items() if not rules.why_unsolvable]
    measure_coach([find_variant(name) for name in names], games, batch or secrets.token_hex(4))


@app.command()
def freecell(
    first: Annotated[int, typer.Option(min=1, max=2**31 - 1)] = 1,
    last: Annotated[int, typer.Option(min=1, max=2**31 - 1)] = 32_000,
    seconds: Annotated[float, typer.Option(min=0.01, max=3600, help="CPU time for each deal.")] = 60,
) -> None:
    """The solver on Windows' numbered deals: how fast it wins, and every deal that it doesn't win."""
    if last < first:
        raise typer.BadParameter("--last must not be below --first")
    solve_numbered_deals(first, last, seconds)


@app.command()
def flags(
    wins: Annotated[int, typer.Option(min=1, max=1000, help="Won games of each variant.")] = 10,
    timings: Annotated[int, typer.Option(min=1, max=1000, help="Of each game.")] = 20,
) -> None:
    """How often simulated hands and scripts are flagged, and what judging costs."""
    fair_play.measure(wins, timings)


@app.command()
def ratings(players: Annotated[int, typer.Option(min=10, max=10_000)] = 1000) -> None:
    """Waits, rating gaps and how soon ratings find the true order, simulated."""
    ladder.simulate(players)


@app.command()
def peers(
    racers: Annotated[int, typer.Option(min=2, max=15_000)] = 2000,
    pace: Annotated[float, typer.Option(min=0.5, max=20, help="Moves a second for each racer.")] = 2,
    seconds: Annotated[float, typer.Option(min=2, max=120, help="For each server in each round.")] = 15,
    rounds: Annotated[int, typer.Option(min=1, max=10)] = 3,
) -> None:
    """The same load on this server, Colyseus and boardgame.io, in turns; then 400 and 10,000 moves a second."""
    side_by_side.compare(side_by_side.Load(racers - racers % 2, pace, seconds), rounds)


@app.command()
def soak(
    minutes: Annotated[float, typer.Option(min=0.5, max=240, help="Under 10 is mostly warm-up.")] = 20,
    racers: Annotated[int, typer.Option(min=2, max=2000)] = 200,
) -> None:
    """Whether the node's memory and the journal stay level while races come and go."""
    with stage() as ready:
        is_level = uvloop.run(run_soak(ready, racers, minutes))
    raise typer.Exit(0 if is_level else 1)


@app.command()
def chaos(
    seed: Annotated[int | None, typer.Option(help="Repeat the plan of an earlier run.")] = None,
    bots: Annotated[int | None, typer.Option(min=16, max=1000, help="200, or 32 in the short form.")] = None,
    faults: Annotated[int, typer.Option(min=1, max=1000, help="The short form has at most 11.")] = 22,
    short: Annotated[bool, typer.Option("--short", help="Each kind of fault once, briefly.")] = False,
    sabotage: Annotated[list[Sabotage] | None, typer.Option(help="Break a promise, to see the run fail.")] = None,
) -> None:
    """Whether every promise holds while nodes, Postgres, Valkey and connections fail."""
    seed = secrets.randbelow(10**6) if seed is None else seed
    is_clean = uvloop.run(run_chaos(seed, bots or (32 if short else 200), short, faults, sabotage or []))
    raise typer.Exit(0 if is_clean else 1)


@app.command()
def storm(
    racers: Annotated[int, typer.Option(min=2, max=10_000)] = 2000,
    pace: Annotated[float, typer.Option(min=0.2, max=5, help="Moves a second for each racer.")] = 1,
) -> None:
    """How soon everyone is playing again after their node is restarted."""
    raise typer.Exit(0 if uvloop.run(run_storm(racers, pace)) else 1)


@app.command()
def upgrade(
    count: Annotated[int, typer.Option(min=100, max=5_000_000, help="Races stored.")] = 1_000_000,
    release: Annotated[str, typer.Option(help=f"Its commit. The first release is {FIRST}.")] = SECOND,
) -> None:
    """The longest wait of a request to an earlier release's node while the database is migrated."""
    asyncio.run(measure_upgrade(release, count))


@app.command()
def idle(seconds: Annotated[float, typer.Option(min=10, max=3600)] = 60) -> None:
    """What a node with no racer writes, beside one of the release before."""
    asyncio.run(measure_idling(SECOND, seconds))


@app.command()
def saturate() -> None:
    """More and more moves a second, until new races are refused."""
    with stage(IMPATIENCE_SHED_LOAD="on") as ready:
        uvloop.run(saturation.ramp(ready))


_, _most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
resource.setrlimit(resource.RLIMIT_NOFILE, (min(_most_files, 65_536) if _most_files > 0 else 65_536, _most_files))
app(prog_name="python -m bench")
