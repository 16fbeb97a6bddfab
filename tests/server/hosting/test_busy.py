"""What a node with much to do does differently."""

import asyncio

from tests.engine.tables import winning_game

SEED, WIN = winning_game("klondike-1")


async def keep_busy(wire, node):
    while True:
        _, racer = await wire.race(node)
        for first in range(1, 9000, 200):
            await racer.send_moves(["draw", "undo"] * 100, first)
            await racer.until("ok", n=first + 199)
            racer.heard.clear()


async def test_progress_that_a_busy_node_holds_back_still_comes_and_in_order(wire, own_node):
    node = own_node().start()
    _, racer, rival = await wire.race(node, node, seed=SEED)
    load = asyncio.create_task(keep_busy(wire, node))
    await asyncio.sleep(2)
    await racer.send_moves(WIN[:-1])
    await rival.until("progress", percent=100, status="playing")
    await racer.send("move", n=len(WIN), m=WIN[-1])
    await rival.until("end")
    load.cancel()
    assert rival.all("progress")[-1]["status"] == "cleared"
