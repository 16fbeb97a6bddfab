"""The solver on fresh deals, by CPU time, so that other work on the machine doesn't count against it."""

import math
import resource
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count, islice

from impatience_engine import Game
from impatience_engine.bots import Bot, Level
from impatience_engine.bots.chance import seeded_chance
from impatience_engine.bots.games import turns
from impatience_engine.games.variant import Variant
from impatience_engine.solver import Solution, Verdict, analyse, solve
from impatience_engine.table import Table

_Z_95 = 1.96


def measure_solver(variants: list[Variant], deals: int, seconds: float, batch: str) -> None:
    print(f"Seeds {batch}-0 to {batch}-{deals - 1}, {seconds:g} s of CPU time each; 95% Wilson intervals.")
    before_mb = _peak_mb()
    for variant in variants:
        runs = [_timed(Table.deal(variant, f"{batch}-{number}"), seconds) for number in range(deals)]
        print(variant.name)
        for verdict in Verdict:
            print(f"  {verdict:11}{_share(sum(solution.verdict is verdict for solution, _ in runs), deals)}")
        if wins := [(len(solution.moves), took) for solution, took in runs if solution.moves]:
            length, took = map(statistics.median, zip(*wins, strict=True))
            print(f"  median win: {took * 1000:.0f} ms, {length:.0f} moves")
        times = [took for _, took in runs]
        print(f"  a deal: mean {statistics.mean(times):.3f} s, longest {max(times):.3f} s", flush=True)
    print(f"Peak resident memory: {_peak_mb():.0f} MB, of which {before_mb:.0f} MB before the first deal.")


def measure_coach(variants: list[Variant], games: int, batch: str) -> None:
    print(f"The easy bot's first {games} losses from seed {batch}-0 on, with timers of 1 s of CPU time.")
    for variant in variants:
        began = time.process_time()
        analyses = [analyse(variant.name, *loss, _timer) for loss in islice(_losses(variant.name, batch), games)]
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


def _timer(seconds: float = 1) -> Callable[[], bool]:
    deadline = time.process_time() + seconds
    return lambda: time.process_time() >= deadline


def _timed(table: Table, seconds: float) -> tuple[Solution, float]:
    began = time.process_time()
    solution = solve(table, _timer(seconds))
    return solution, time.process_time() - began


def _share(count: int, total: int) -> str:
    middle = (count + _Z_95**2 / 2) / (total + _Z_95**2)
    reach = _Z_95 * math.sqrt(count * (total - count) / total + _Z_95**2 / 4) / (total + _Z_95**2)
    return f"{count:5} {count / total:6.1%} ({max(middle - reach, 0):.1%} to {middle + reach:.1%})"


def _peak_mb() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
