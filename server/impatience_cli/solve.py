"""`impatience solve`."""

import json
import re
import time
from collections import Counter
from collections.abc import Callable
from itertools import groupby

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.text import Text

from impatience_engine import EngineError, Game, IllegalMove
from impatience_engine.game import table_of
from impatience_engine.solver import Solution, Verdict, solve
from impatience_engine.table import Table

_COLOURS = {Verdict.WINNABLE: "green", Verdict.UNWINNABLE: "red", Verdict.UNKNOWN: "yellow"}


def position_after(variant: str, seed: str, moves: str) -> Table:
    """Play moves that are separated by spaces or commas, written as `_readable` writes them or in full."""
    game = Game(variant, seed)
    moves = re.sub(r"\s*>\s*", ">", moves.lower()).replace(",", " ")
    moves = re.sub(r"\bdraw\*([0-9]{1,3})\b", lambda draws: " draw " * int(draws[1]), moves)
    for number, move in enumerate(moves.split(), 1):
        try:
            game.play(move)
        except EngineError as error:
            raise IllegalMove(f"move {number} of --moves: {error}") from None
    return table_of(game)


def print_json(positions: list[tuple[str, Table]], seconds: float) -> None:
    for seed, table in positions:
        verdict, moves = _solve_within(table, seconds, lambda _: None)
        print(json.dumps({"seed": seed, "verdict": verdict, "moves": moves}), flush=True)


def print_for_people(positions: list[tuple[str, Table]], seconds: float) -> None:
    console = Console(highlight=False, markup=False)
    columns = (TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn())
    verdicts: Counter[Verdict] = Counter()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("", total=len(positions))
        for number, (seed, table) in enumerate(positions, 1):
            progress.update(bar, description=f"Solving {number} of {len(positions)}", completed=number - 1)
            began = time.monotonic()
            solution = _solve_within(table, seconds, lambda share: progress.advance(bar, share))
            console.print(_headline(seed, solution, time.monotonic() - began))
            if solution.moves:
                console.print(_readable(solution.moves))
            verdicts[solution.verdict] += 1
    if len(positions) > 1:
        console.print(f"{len(positions)} deals: " + ", ".join(f"{verdicts[each]} {each}" for each in Verdict))


def _solve_within(table: Table, seconds: float, on_progress: Callable[[float], None]) -> Solution:
    """`on_progress` is told each further share of the time that has gone."""
    began = reported = time.monotonic()

    def is_time_up() -> bool:
        nonlocal reported
        now = time.monotonic()
        if now - reported > 0.1:
            on_progress((now - reported) / seconds)
            reported = now
        return now - began >= seconds

    return solve(table, is_time_up)


def _headline(seed: str, solution: Solution, took_s: float) -> Text:
    count = len(solution.moves)
    detail = {
        Verdict.WINNABLE: f" in {count} move{'s' * (count != 1)}" if count else ", and already cleared",
        Verdict.UNWINNABLE: ": no line of play clears the table",
        Verdict.UNKNOWN: ": out of time; more --seconds may decide it",
    }[solution.verdict]
    verdict = (solution.verdict.value, _COLOURS[solution.verdict])
    return Text.assemble((seed.strip(), "bold"), ": ", verdict, f"{detail} ({took_s:.2f} s)")


def _readable(moves: list[str]) -> str:
    """Counts draws in a row, which would otherwise be most of a line."""
    words = []
    for move, repeats in groupby(moves):
        count = len(list(repeats))
        words += [f"{move}*{count}"] if move == "draw" and count > 1 else [move] * count
    return " ".join(words)
