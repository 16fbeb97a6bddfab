"""The solver on fresh deals, by CPU time, so that other work on the machine doesn't count against it."""

import json
import math
import resource
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count, islice
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import TemporaryDirectory

from impatience_engine import Game
from impatience_engine.bots import Bot, Level
from impatience_engine.bots.chance import seeded_chance
from impatience_engine.bots.games import turns
from impatience_engine.games.variant import Variant
from impatience_engine.solver import Verdict, analyse

from . import solver_timing
from .releases import install_release
from .solver_timing import Run, timed, timer

_Z_95 = 1.96


def measure_solver(variants: list[Variant], deals: int, seconds: float, batch: str, release: str | None) -> bool:
    """Returns false if the release's solver, which takes turns with this one deal by deal, contradicts it."""
    print(f"Seeds {batch}-0 to {batch}-{deals - 1}, {seconds:g} s of CPU time each; 95% Wilson intervals.")
    seeds = [f"{batch}-{number}" for number in range(deals)]
    before_mb, agrees = _peak_mb(), True
    with ExitStack() as stack:
        solvers = [timed, stack.enter_context(_solver_of(release))] if release else [timed]
        for variant in variants:
            runs, *others = zip(
                *([each(variant.name, seed, seconds) for each in solvers] for seed in seeds), strict=True
            )
            _report(variant.name, runs)
            for earlier in others:
                _report(f"{variant.name} in {release}", earlier)
                agrees &= _compare(seeds, runs, earlier)
    print(f"Peak resident memory: {_peak_mb():.0f} MB, of which {before_mb:.0f} MB before the first deal.")
    return agrees


@contextmanager
def _solver_of(release: str) -> Iterator[Callable[[str, str, float], Run]]:
    with TemporaryDirectory() as home:
        command = [str(install_release(release, Path(home))), "-I", solver_timing.__file__]
        with Popen(command, stdin=PIPE, stdout=PIPE, text=True) as process:

            def ask(variant: str, seed: str, seconds: float) -> Run:
                assert process.stdout
                print(json.dumps([variant, seed, seconds]), file=process.stdin, flush=True)
                return Run(*json.loads(process.stdout.readline()))

            yield ask


def _report(title: str, runs: Sequence[Run]) -> None:
    print(title)
    for verdict in Verdict:
        print(f"  {verdict:11}{_share(sum(run.verdict == verdict for run in runs), len(runs))}")
    if wins := [(run.moves, run.took_s) for run in runs if run.moves]:
        length, took = map(statistics.median, zip(*wins, strict=True))
        print(f"  median win: {took * 1000:.1f} ms, {length:.0f} moves")
    times = [run.took_s for run in runs]
    middles = f"mean {statistics.mean(times) * 1000:.1f} ms, median {statistics.median(times) * 1000:.1f} ms"
    print(f"  a deal: {middles}, longest {max(times):.3f} s; {sum(times):.2f} s in all", flush=True)


def _compare(seeds: list[str], runs: Sequence[Run], earlier: Sequence[Run]) -> bool:
    now, then = ([run.took_s for run in each] for each in (runs, earlier))
    total, median = (measure(then) / measure(now) for measure in (math.fsum, statistics.median))
    print(f"  Now {total:.2f} times as fast in all, and {median:.2f} times at the median.")
    agrees = True
    for seed, run, before in zip(seeds, runs, earlier, strict=True):
        if run.verdict != before.verdict:
            contradicts = Verdict.UNKNOWN not in (run.verdict, before.verdict)
            print(f"  {seed} was {before.verdict}, and is {run.verdict}{': ONE IS WRONG' * contradicts}")
            agrees &= not contradicts
    return agrees


def measure_coach(variants: list[Variant], games: int, batch: str) -> None:
    print(f"The easy bot's first {games} losses from seed {batch}-0 on, with timers of 1 s of CPU time.")
    for variant in variants:
        began = time.process_time()
        analyses = [analyse(variant.name, *loss, timer) for loss in islice(_losses(variant.name, batch), games)]
        verdicts = Counter(analysis.verdict for analysis in analyses)
        lines = sum(analysis.verdict == "unknown" and bool(analysis.line) for analysis in analyses)
        print(f"{variant.name}: a verdict for {_share(games - verdicts['unknown'], games)}; {dict(verdicts)}")
        print(
            f"  {lines} unknown with a winning line; {(time.process_time() - began) / games:.2f} s a game", flush=True
        )


def _losses(variant: str, batch: str) -> Iterator[tuple[str, list[str]]]:
    for number in count():
        game = Game(variant, seed := f"{batch}-{number}")
        moves = [move.text for _, move in turns(game, Bot(Level.EASY, seeded_chance(seed)))]
        if not game.is_cleared:
            yield seed, moves


def _share(count: int, total: int) -> str:
    middle = (count + _Z_95**2 / 2) / (total + _Z_95**2)
    reach = _Z_95 * math.sqrt(count * (total - count) / total + _Z_95**2 / 4) / (total + _Z_95**2)
    return f"{count:5} {count / total:6.1%} ({max(middle - reach, 0):.1%} to {middle + reach:.1%})"


def _peak_mb() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
