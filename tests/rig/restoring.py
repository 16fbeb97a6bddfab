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


async def go_down(node, seconds, *race_ids):
    """Kill the only node, and bring it back as if so long had passed."""
    node.kill()
    for race_id in race_ids:
        await node.pass_time(race_id, seconds)
    await node.sql("UPDATE service SET alive_at = alive_at - $1 * interval '1 s'", seconds)
    await asyncio.to_thread(node.start)
