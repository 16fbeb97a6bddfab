"""The solver on fresh deals, by CPU time, so that other work on the machine doesn't count against it."""

import math
import resource
import statistics
import sys
import time

from impatience_engine.solver import Solution, Verdict, solve
from impatience_engine.table import Table
from impatience_engine.variants import Variant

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


def _timed(table: Table, seconds: float) -> tuple[Solution, float]:
    began = time.process_time()
    solution = solve(table, lambda: time.process_time() - began >= seconds)
    return solution, time.process_time() - began


def _share(count: int, total: int) -> str:
    middle = (count + _Z_95**2 / 2) / (total + _Z_95**2)
    reach = _Z_95 * math.sqrt(count * (total - count) / total + _Z_95**2 / 4) / (total + _Z_95**2)
    return f"{count:5} {count / total:6.1%} ({max(middle - reach, 0):.1%} to {middle + reach:.1%})"


def _peak_mb() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
