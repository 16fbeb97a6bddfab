"""Playing a time trial's rounds on a known deal."""

from tests.engine.tables import winning_game

SEED, WIN = winning_game("klondike-1")


async def answer_call(wire, node, who):
    called = await (await wire.socket(node, "/ws/lobby", who)).until("matched")
    racer = await wire.seat(node, called["race"], who)
    racer.race = called["race"]
    return racer


async def stock_the_known_deal(node):
    await node.sql("DELETE FROM deals")
    await node.sql("INSERT INTO deals (variant, grade, seed) VALUES ('klondike-1', 'easy', $1)", SEED)


async def finish(racer, moves=(), ending="stop"):
    await racer.send_moves(moves)
    if moves != WIN:
        await racer.send(ending)
    return (await racer.until("end"))["race"]
