"""The figures side by side, and ours against the targets."""

from collections.abc import Sequence
from statistics import median

from .rounds import Figures, Load

_P99_TARGET_MS = 25


def print_table(load: Load, results: dict[str, list[Figures]]) -> None:
    ours, colyseus, boardgame = everyone = list(results.values())

    def each(field: str, digits: int = 0) -> list[str]:
        return [_spread(_values(rounds, field), digits) for rounds in everyone]

    def ratio(field: str, peer: list[Figures]) -> float:
        theirs = median(_values(peer, field))
        # With few racers, a peer's memory may not grow at all.
        return median(_values(ours, field)) / theirs if theirs > 0 else float("inf")

    cpu = ratio("server_us", colyseus), ratio("server_us", boardgame)
    memory = ratio("racer_kib", colyseus), ratio("racer_kib", boardgame)
    is_prompt = median(_values(ours, "p99_ms")) < _P99_TARGET_MS and all(figures.has_kept_up for figures in ours)
    rows = [
        ["", *results, "Target"],
        ["Kept up with the load", *map(_kept_up, everyone), ""],
        ["Moves answered a second", *each("moves_a_second"), ""],
        ["Server CPU a move, µs", *each("server_us"), ""],
        ["Postgres CPU a move, µs", each("postgres_us")[0], "none", "none", ""],
        [
            "Our server's CPU over theirs",
            "",
            f"{cpu[0]:.2f}x: {_verdict(cpu[0] <= 1.25)}",
            f"{cpu[1]:.2f}x: {_verdict(cpu[1] <= 1 / 3)}",
            "at most 1.25x, and a third",
        ],
        ["Memory a racer in play, KiB", *each("racer_kib", 1), ""],
        ["Our memory over theirs", "", *(f"{share:.2f}x: {_verdict(share < 1)}" for share in memory), "below both"],
        ["Memory when warm and idle, MiB", *each("idle_mib"), ""],
        ["Acknowledgement p50, ms", *each("p50_ms", 1), ""],
        ["Acknowledgement p99, ms", *each("p99_ms", 1), f"ours under {_P99_TARGET_MS}: {_verdict(is_prompt)}"],
        ["Driver's lateness p99, ms", *each("late_p99_ms", 1), ""],
        ["Driver's CPU, % of a core", *each("driver_percent"), ""],
    ]
    print(f"{load.racers:,} racers, {load.pace:g} moves a second each, {len(ours)} x {load.seconds:g} s.", end=" ")
    print("Medians, with the least and the most.\n")
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print(f"| {' | '.join(row)} |")


def _values(rounds: list[Figures], field: str) -> list[float]:
    return [getattr(figures, field) for figures in rounds]


def _spread(values: Sequence[float], digits: int) -> str:
    middle, least, most = (f"{value:,.{digits}f}" for value in (median(values), min(values), max(values)))
    return f"{middle} ({least} to {most})" if len(values) > 1 else middle


def _kept_up(rounds: list[Figures]) -> str:
    behind = sum(not figures.has_kept_up for figures in rounds)
    return f"**no**, in {behind} of {len(rounds)} rounds" if behind else "yes"


def _verdict(is_met: bool) -> str:
    return "met" if is_met else "**missed**"
