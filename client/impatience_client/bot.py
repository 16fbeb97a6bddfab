"""A bot that plays from the view alone."""

import asyncio
import random
from contextlib import suppress
from typing import Final

from impatience_engine import SeatStatus
from impatience_engine.bots import Bot, Level
from impatience_protocol.documents import Race

from .racer import Racer, known_table

_HURRIED_PAUSE_S: Final = 0.05
_NOT_DONE: Final = (SeatStatus.WAITING, SeatStatus.READY, SeatStatus.PLAYING)


async def play_race(racer: Racer, pace_s: float | None, level: Level = Level.HARD) -> Race:
    """Play at about one move every `pace_s`, and stop when stuck.

    With a pace of None it pauses as a person of its level would, for as long as anyone but the house's bots races.
    """
    bot = Bot(level, random.random)
    await racer.ready()
    while (table := known_table(racer)) and (move := bot.choose(table)):
        if pace_s is not None:
            await asyncio.sleep(pace_s * random.uniform(0.5, 1.5))
        elif _has_company(racer, racer.race):
            await _pause_while_in_company(racer, bot.pause_s(table, move))
        else:
            await asyncio.sleep(_HURRIED_PAUSE_S)
        if not await racer.play(move.text):
            break
    await racer.stop()
    return await racer.result()


def _has_company(racer: Racer, race: Race) -> bool:
    rivals = (seat for number, seat in enumerate(race.seats) if number != racer.seat)
    return any(not seat.player.level and seat.status in _NOT_DONE for seat in rivals)


async def _pause_while_in_company(racer: Racer, pause_s: float) -> None:
    """Whoever has finished is waiting for the result, so even a long think is cut short."""
    with suppress(TimeoutError):
        async with asyncio.timeout(pause_s):
            async for race in racer.updates():
                if not _has_company(racer, race):
                    return
