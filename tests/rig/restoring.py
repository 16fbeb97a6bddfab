"""A database that goes back in time, as it does after a restore or a switch to a replica that was behind."""

import asyncio
from contextlib import asynccontextmanager

_PLAY = "n, recent_moves, last_move_ms, credit_ms, foundation, percent, peak, time_ms, score, undos"


async def remember_seats(node):
    await node.sql("CREATE TABLE remembered AS TABLE seats")


@asynccontextmanager
async def going_back(node):
    """The node is down meanwhile, and comes back with the seats as remembered, if they have made only a few moves."""
    node.kill()
    yield
    await node.sql(f"UPDATE seats SET ({_PLAY}) = (SELECT {_PLAY} FROM remembered WHERE id = seats.id)")
    await asyncio.to_thread(node.start)
