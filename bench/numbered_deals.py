"""The solver on a range of Windows' FreeCell deals, by CPU time."""

import statistics
import time
from collections import Counter

from impatience_engine.games.freecell.rules import FREECELL
from impatience_engine.solver import Solution, Verdict, solve
from impatience_engine.table import Table

_DEALS_A_REPORT = 2000


def solve_numbered_deals(first: int, last: int, seconds: float) -> None:
    print(f"Deals {first} to {last}, at most {seconds:g} s of CPU time each.", flush=True)
    verdicts: Counter[Verdict] = Counter()
    times_s: dict[int, float] = {}
    lengths, won_in_a_second = [], 0
    for number in range(first, last + 1):
        (verdict, moves), times_s[number] = _timed(number, seconds)
        verdicts[verdict] += 1
        if verdict is Verdict.WINNABLE:
            lengths.append(len(moves))
            won_in_a_second += times_s[number] <= 1
        else:
            print(f"  ms:{number} is {verdict} after {times_s[number]:.2f} s", flush=True)
        if len(times_s) % _DEALS_A_REPORT == 0:
            print(f"  {len(times_s)} done", flush=True)

    print(", ".join(f"{verdicts[verdict]} {verdict}" for verdict in Verdict))
    print(f"Won within 1 s: {won_in_a_second} ({won_in_a_second / len(times_s):.3%})")
    mean_ms, median_ms = (1000 * average(times_s.values()) for average in (statistics.mean, statistics.median))
    print(f"A deal: mean {mean_ms:.1f} ms, median {median_ms:.1f} ms")
    slowest = sorted(times_s, key=times_s.__getitem__, reverse=True)[:3]
    print("Slowest: " + ", ".join(f"ms:{number} in {times_s[number]:.2f} s" for number in slowest))
    if lengths:
        print(f"Moves in a win: median {statistics.median(lengths):.0f}, most {max(lengths)}")


def _timed(number: int, seconds: float) -> tuple[Solution, float]:
    table, began = Table.deal(FREECELL, f"ms:{number}"), time.process_time()
    solution = solve(table, lambda: time.process_time() - began >= seconds)
    return solution, time.process_time() - began
