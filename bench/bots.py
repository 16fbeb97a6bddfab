"""How often and how fast the bots win, and how winnable deals are graded. The seeds here were never tuned on."""

import statistics
import time
from collections import Counter
from pathlib import Path

from impatience_client.comparison import rate_of
from impatience_engine import Game
from impatience_engine.bots import Bot, Grade, Level, grade
from impatience_engine.bots.chance import seeded_chance
from impatience_engine.bots.games import turns
from impatience_engine.variants import VARIANTS

_WINNABLE = Path(__file__).with_name("winnable.txt")
"""A variant a line, then each N for which the solver won `graded-N`. Stored, so that no time limit sways the shares."""


def skill(deals: int) -> None:
    print("| Variant | Level | Wins | Mean peak | Mean time to clear | CPU a move | Slowest move |")
    print("|---|---|---|---|---|---|---|")
    for variant in VARIANTS:
        for level in Level:
            print(f"| `{variant}` | {level} | {_figures(variant, level, deals)} |", flush=True)


def grades() -> None:
    print("| Variant | Easy | Medium | Hard | Mean CPU | Most CPU |")
    print("|---|---|---|---|---|---|")
    for variant, *numbers in map(str.split, _WINNABLE.read_text().splitlines()):
        counts: Counter[Grade] = Counter()
        costs_s = []
        for number in numbers:
            began = time.process_time()
            counts[grade(variant, f"graded-{number}")] += 1
            costs_s.append(time.process_time() - began)
        shares = " | ".join(_share(counts[each], len(numbers)) for each in Grade)
        print(f"| `{variant}` | {shares} | {statistics.mean(costs_s):.2f} s | {max(costs_s):.2f} s |", flush=True)


def _figures(variant: str, level: Level, deals: int) -> str:
    peaks, clearing_times_s, costs_s = [], [], []
    for number in range(deals):
        game, bot = Game(variant, f"measured-{number}"), Bot(level, seeded_chance(f"skill:{number}"))
        paused_s, began = 0.0, time.process_time()
        for table, move in turns(game, bot):
            costs_s.append(time.process_time() - began)
            paused_s += bot.pause_s(table, move)
            began = time.process_time()
        peaks.append(game.peak)
        if game.is_cleared:
            clearing_times_s.append(paused_s)
    clearing = f"{statistics.mean(clearing_times_s) / 60:.1f} min" if clearing_times_s else "none"
    cost = f"{statistics.mean(costs_s) * 1000:.2f} ms | {max(costs_s) * 1000:.0f} ms"
    return f"{_share(len(clearing_times_s), deals)} | {statistics.mean(peaks):.1f} | {clearing} | {cost}"


def _share(count: int, total: int) -> str:
    rate = rate_of(count, total)
    return f"{count / total:.1%} ({100 * rate.low:.1f} to {100 * rate.high:.1f})"
