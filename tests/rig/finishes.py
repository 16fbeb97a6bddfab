"""Races that are one move from their end."""

from tests.engine.tables import winning_game

SEED, WIN = winning_game("klondike-1")


async def one_move_from_clearing(*racers):
    for racer in racers:
        await racer.send_moves(WIN[:-1])
    for racer in racers:
        await racer.until("ok", n=len(WIN) - 1)


async def clear(racer):
    await racer.send("move", n=len(WIN), m=WIN[-1])


async def result(racer):
    race = (await racer.until("end"))["race"]
    return race["status"], [seat["place"] for seat in race["seats"]]
