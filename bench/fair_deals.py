"""How races end on fair deals, beside deals that are only winnable. The seeds and the luck were never tuned on."""

import random
import statistics
import time
from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

from impatience_client.comparison import rate_of
from impatience_engine import Game
from impatience_engine.bots import Bot, Level, grade, is_fair
from impatience_engine.bots.games import turns
from impatience_engine.game import table_of
from impatience_engine.solver import Verdict, solve
from impatience_engine.variants import VARIANTS
from impatience_worker.job import cpu_timer

_SLOW = 1.5
"""A time limit must suit a player whose pauses are this many times the easy bot's."""
_DEALS_TO_A_HARD_PLAY = {"klondike-3": 3}
"""The hard bot thinks a hundred times as long at draw three, so it plays only some of those deals."""


class Play(NamedTuple):
    is_cleared: bool
    peak: int
    time_s: float


def compare_deals(deals: int, variants: list[str]) -> None:
    columns = ["Variant", "Deal", "CPU", "Medium: nobody clears", "Easy: nobody clears", "Hints clear"]
    columns += ["Medium beats easy", "Hard beats medium", "Slow clears in time", "Nine in ten by"]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for variant in variants:
        for kind, is_kept in (("winnable", _is_proved), ("fair", is_fair)):
            print(f"| `{variant}` | {kind} | {' | '.join(_figures(variant, is_kept, deals))} |", flush=True)


def _is_proved(variant: str, seed: str) -> bool:
    """Does the worker's work for a deal that is only winnable."""
    return solve(table_of(Game(variant, seed)), cpu_timer(0.2)).verdict is Verdict.WINNABLE and bool(
        grade(variant, seed)
    )


def _figures(variant: str, is_kept: Callable[[str, str], bool], deals: int) -> Iterator[str]:
    candidates = (f"fresh-{number}" for number in count())
    seeds, costs_s = [], []
    for _ in range(deals):
        began = time.process_time()
        seeds.append(next(seed for seed in candidates if is_kept(variant, seed)))
        costs_s.append(time.process_time() - began)
    yield f"{statistics.mean(costs_s):.3f} ± {1.96 * statistics.stdev(costs_s) / deals**0.5:.3f} s"

    # Each deal is played twice at a level, which makes one race between equals.
    medium, easy = (
        [[_play(variant, seed, level, seat) for seat in range(2)] for seed in seeds]
        for level in (Level.MEDIUM, Level.EASY)
    )
    for races in (medium, easy):
        yield _share([not any(play.is_cleared for play in race) for race in races])
    yield _share([_do_hints_clear(variant, seed) for seed in seeds])
    yield _share([_beats(better[0], worse[0]) for better, worse in zip(medium, easy, strict=True)])
    rivals = list(zip(seeds, medium, strict=True))[:: _DEALS_TO_A_HARD_PLAY.get(variant, 1)]
    yield _share([_beats(_play(variant, seed, Level.HARD, 0), race[0]) for seed, race in rivals])
    slow_s = [_SLOW * play.time_s for race in easy for play in race if play.is_cleared]
    if len(slow_s) < 10:
        yield from ("too few", "too few")
    else:
        yield _share([time_s <= VARIANTS[variant].default_time_limit_s for time_s in slow_s])
        yield f"{statistics.quantiles(slow_s, n=10)[-1] / 60:.1f} min"


def _play(variant: str, seed: str, level: Level, seat: int) -> Play:
    game, bot = Game(variant, seed), Bot(level, random.Random(f"{seed} {level} {seat}").random)
    # The time is when the peak was reached. A move is yielded before it is made, so its card shows a turn later.
    clock_s = peak_s = 0.0
    peak = 0
    for table, move in turns(game, bot):
        if game.peak > peak:
            peak, peak_s = game.peak, clock_s
        clock_s += bot.pause_s(table, move)
    return Play(game.is_cleared, game.peak, clock_s if game.peak > peak else peak_s)


def _beats(one: Play, other: Play) -> bool:
    return (-one.peak, one.time_s) < (-other.peak, other.time_s)


def _do_hints_clear(variant: str, seed: str) -> bool:
    game = Game(variant, seed)
    while move := game.hint():
        game.play(move)
    return game.is_cleared


def _share(outcomes: list[bool]) -> str:
    rate = rate_of(sum(outcomes), len(outcomes))
    return f"{statistics.mean(outcomes):.1%} ({100 * rate.low:.1f} to {100 * rate.high:.1f})"
