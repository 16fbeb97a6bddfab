"""Timing the solver on one deal. As a script, in any release's environment, it does so for each line of its input."""

import json
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

from impatience_engine.solver import solve
from impatience_engine.table import Table
from impatience_engine.variants import VARIANTS


class Run(NamedTuple):
    verdict: str
    moves: int
    took_s: float


def timer(seconds: float = 1) -> Callable[[], bool]:
    deadline = time.process_time() + seconds
    return lambda: time.process_time() >= deadline


def timed(variant: str, seed: str, seconds: float) -> Run:
    table = Table.deal(VARIANTS[variant], seed)
    began = time.process_time()
    verdict, moves = solve(table, timer(seconds))
    return Run(verdict.value, len(moves), time.process_time() - began)


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(timed(*json.loads(line))), flush=True)
