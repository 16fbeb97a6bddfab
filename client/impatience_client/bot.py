"""A bot that plays from the view alone."""

import asyncio
import random

from impatience_protocol.documents import Race

from .racer import Racer


async def play_race(racer: Racer, pace_s: float) -> Race:
    """Follow suggestions at about one move every `pace_s`, and stop when stuck."""
    await racer.ready()
    while move := racer.suggest():
        await asyncio.sleep(pace_s * random.uniform(0.5, 1.5))
        if not await racer.play(move):
            break
    await racer.stop()
    return await racer.result()
