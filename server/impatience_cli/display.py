"""Races in a terminal. Names go in as `Text`, so that none is read as markup."""

import asyncio

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from impatience_client import Race, Racer
from impatience_client.bot import play_race
from impatience_engine.bots import Level
from impatience_engine.variants import find_variant

console = Console(highlight=False, markup=False, soft_wrap=True)


async def play_and_show(racers: list[Racer], pace_s: float, level: Level = Level.HARD) -> Race:
    """Let bots play these seats of one race, with live progress."""
    showing = asyncio.create_task(_show_progress(racers[0]))
    try:
        results = await asyncio.gather(*(play_race(racer, pace_s, level) for racer in racers))
    finally:
        showing.cancel()
        await asyncio.gather(showing, return_exceptions=True)
    return results[0]


def result_table(race: Race) -> Table:
    table = Table("Place", "Player", "Status", "Peak", "Time", "Moves", "Score", box=None)
    for seat in sorted(race.seats, key=lambda seat: seat.place or 0):
        figures = (seat.status, seat.peak, f"{(seat.time_ms or 0) / 1000:.1f} s", seat.moves, seat.score)
        table.add_row(str(seat.place), Text(seat.player.name), *map(str, figures))
    return table


async def _show_progress(racer: Racer) -> None:
    if console.is_terminal:
        with Live(console=console, transient=True) as live:
            async for race in racer.updates():
                live.update(_bars(race))
        return
    async for race in racer.updates():
        console.print(f"{race.status}: " + ", ".join(f"{seat.player.name} {seat.foundation}" for seat in race.seats))
        await asyncio.sleep(1)


def _bars(race: Race) -> Table:
    cards = find_variant(race.variant).card_count
    table = Table.grid(padding=(0, 2))
    table.caption, table.caption_justify = f"{race.variant}: {race.status}", "left"
    for seat in race.seats:
        bar = ProgressBar(cards, seat.foundation, width=30)
        table.add_row(Text(seat.player.name), bar, f"{seat.foundation}/{cards}", seat.status)
    return table
