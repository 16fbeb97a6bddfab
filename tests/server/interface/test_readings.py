"""Lists that readers share are never older than the request."""

import asyncio

from impatience_server.base.database import open_pool
from impatience_server.base.readings import Readings


async def test_those_who_ask_together_share_a_reading_that_began_after_they_asked(node):
    pool = await open_pool(node.database_url, size=1)
    readings, found, has_read, may_answer = Readings(pool), [], asyncio.Event(), asyncio.Event()
    await node.sql("CREATE TABLE shared_marks (n int PRIMARY KEY)")

    async def count(pool):
        found.append(await pool.fetchval("SELECT count(*) FROM shared_marks"))
        has_read.set()
        await may_answer.wait()
        return found[-1]

    try:
        early = asyncio.create_task(readings.of(count))
        await has_read.wait()
        await node.sql("INSERT INTO shared_marks VALUES (1)")
        late = asyncio.gather(*(readings.of(count) for _ in range(50)))
        may_answer.set()
        assert (await early, await late, found) == (0, [1] * 50, [0, 1])
    finally:
        await node.sql("DROP TABLE shared_marks")
        await pool.close()


async def test_a_program_sees_its_own_writes_on_another_node_at_once(wire, node, other_node):
    seeker, reader = await wire.account(node), await wire.account(node)

    async def is_listed_for(who):
        return seeker["id"] in [
            seek["player"]["id"] for seek in (await wire.get(other_node, "/api/seeks", who))["seeks"]
        ]

    assert not await is_listed_for(reader)
    lobby = await wire.socket(node, "/ws/lobby", seeker)
    await lobby.send("seek", variant="freecell", rated=True)
    await lobby.until("seeking")
    assert await is_listed_for(reader)
    await wire.request(node, "PUT", f"/api/me/blocks/{seeker['id']}", reader)
    assert [await is_listed_for(who) for who in (reader, seeker, None)] == [False, False, True]
