"""The figures as Markdown tables."""

from collections.abc import Sequence
from statistics import median

from .rounds import Figures, Load

_ROWS = [
    ("Moves answered a second", "moves_a_second", 0),
    ("Server CPU a move, µs", "server_us", 0),
    ("Postgres CPU a move, µs", "postgres_us", 0),
    ("Together, µs", "together_us", 0),
    ("Memory a racer in play, KiB", "racer_kib", 1),
    ("Memory when warm and idle, MiB", "idle_mib", 0),
    ("Acknowledgement p50, ms", "p50_ms", 1),
    ("Acknowledgement p99, ms", "p99_ms", 1),
    ("Driver's lateness p99, ms", "late_p99_ms", 1),
    ("Driver's CPU, % of a core", "driver_percent", 0),
]


def print_table(load: Load, results: dict[str, list[Figures]]) -> None:
    ours, *peers = (median(_values(rounds, "together_us")) for rounds in results.values())
    print(f"{load.racers:,} racers, {load.pace:g} moves a second each, for {load.seconds:g} s a round.", end=" ")
    print("Medians, with the least and the most.\n")
    _print_columns(results, ["Our node and Postgres over theirs", "", *(f"{ours / theirs:.2f}x" for theirs in peers)])


def print_other_loads(results: dict[Load, list[Figures]]) -> None:
    print("\nImpatience alone, at other loads.\n")
    _print_columns({f"{load.racers:,} racers at {load.pace:g} a second": rounds for load, rounds in results.items()})


def _print_columns(results: dict[str, list[Figures]], *more_rows: list[str]) -> None:
    rows = [["", *results], ["---"] * (1 + len(results)), ["Kept up with the load", *map(_kept_up, results.values())]]
    for label, field, digits in _ROWS:
        rows.append([label, *(_spread(_values(rounds, field), digits) for rounds in results.values())])
    for row in [*rows, *more_rows]:
        print(f"| {' | '.join(row)} |", flush=True)


def _values(rounds: list[Figures], field: str) -> list[float]:
    return [getattr(figures, field) for figures in rounds]


def _spread(values: Sequence[float], digits: int) -> str:
    middle, least, most = (f"{value:,.{digits}f}" for value in (median(values), min(values), max(values)))
    return f"{middle} ({least} to {most})" if len(values) > 1 else middle


def _kept_up(rounds: list[Figures]) -> str:
    behind = sum(not figures.has_kept_up for figures in rounds)
    return f"**no**, in {behind} of {len(rounds)} rounds" if behind else "yes"
