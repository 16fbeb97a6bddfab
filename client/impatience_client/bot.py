"""A bot that plays from the view alone."""

import asyncio
import random
from contextlib import suppress
from typing import Final

from impatience_engine import SeatStatus
from impatience_engine.bots import Bot, Level
from impatience_protocol.documents import Race

from .errors import Refused
from .racer import Racer, known_table, play_after_pause

_NOT_DONE: Final = (SeatStatus.WAITING, SeatStatus.READY, SeatStatus.PLAYING)
_END_A_RACE: Final = (SeatStatus.CLEARED, SeatStatus.RESIGNED)


async def play_race(racer: Racer, pace_s: float | None, level: Level = Level.HARD) -> Race:
    """Play at about one move every `pace_s`, and stop when stuck.

    With a pace of None it pauses as a person of its level would. Once no person is left playing, one of the house's
    bots stops waiting out its pauses, and has the server add them to its moves' times instead.
    """
    while True:
        try:
            return await _play(racer, pace_s, Bot(level, random.random))
        except Refused as refusal:
            # These mean that the server's database has gone back in time, under a move that was already chosen.
            if refusal.code not in ("out_of_order", "illegal_move", "not_playing"):
                raise


async def _play(racer: Racer, pace_s: float | None, bot: Bot) -> Race:
    await racer.ready()
    while (table := known_table(racer)) and (move := bot.choose(table)):
        pause_s = bot.pause_s(table, move) if pace_s is None else pace_s * random.uniform(0.5, 1.5)
        await _pause(racer, pause_s)
        if not await play_after_pause(racer, move.text, pause_s):
            break
    await racer.stop()
    return await racer.result()


async def _pause(racer: Racer, pause_s: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(pause_s):
            async for race in racer.updates():
                if _is_keeping_people_waiting(race, racer.seat):
                    return


def _is_keeping_people_waiting(race: Race, own_number: int) -> bool:
    rivals = [seat for number, seat in enumerate(race.seats) if number != own_number]
    is_any_person_playing = any(not seat.player.level and seat.status in _NOT_DONE for seat in rivals)
    # Another bot's clear may lie in the future, so only people's clears and resignations end the race at once.
    is_ending = all(seat.status in _END_A_RACE and not seat.player.level for seat in rivals)
    is_house_bot = bool(race.seats[own_number].player.level)
    return is_house_bot and not is_any_person_playing and not is_ending
