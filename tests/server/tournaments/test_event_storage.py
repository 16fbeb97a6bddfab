"""An event's rows, and the copies of them that nodes keep."""

import asyncio

import asyncpg

from tests.rig.events import organise, reaches
from tests.rig.wire import eventually


async def test_a_result_writes_only_the_rows_that_it_changes(wire, node):
    path, organiser, entrants = await organise(wire, node, 6, format="round_robin")
    event = await wire.post(node, f"{path}/start", organiser)
    await wire.post(node, f"{path}/pause", organiser)
    last = event["matches"][-1]
    event = await wire.post(node, f"{path}/matches/{last['id']}/award", organiser, winner=last["players"][0])
    newest = """SELECT {} FROM {} WHERE tournament_id = $1
                AND version = (SELECT max(version) FROM {} WHERE tournament_id = $1)"""
    matches = await node.sql(newest.format("id", *["tournament_matches"] * 2), event["id"])
    tallies = await node.sql(newest.format("player_id", *["tournament_tallies"] * 2), event["id"])
    assert [str(row["id"]) for row in matches] == [last["id"]]
    assert {row["player_id"] for row in tallies} == set(last["players"]) < {each["id"] for each in entrants}
    await wire.post(node, f"{path}/cancel", organiser)


async def test_a_copy_gives_way_to_a_database_that_went_back_and_then_another_way(wire, node, other_node):
    path, organiser, _ = await organise(wire, node, 6, format="round_robin")
    event = await wire.post(node, f"{path}/start", organiser)
    # The second takes in the races that the first calls off, which would otherwise add a version at any moment.
    for _ in range(2):
        await wire.post(node, f"{path}/pause", organiser)
    lost, kept, later = event["matches"][-3:]
    tables = ("tournament_matches", "tournament_tallies")
    backup = {
        table: await node.sql(f"SELECT to_json(t) FROM {table} t WHERE tournament_id = $1", event["id"])
        for table in tables
    }
    [own_row] = await node.sql("SELECT version, checksum FROM tournaments WHERE id = $1", event["id"])

    async def award(through, match):
        return await wire.post(through, f"{path}/matches/{match['id']}/award", organiser, winner=match["players"][0])

    await award(node, lost)
    for table, rows in backup.items():
        await node.sql(f"DELETE FROM {table} WHERE tournament_id = $1", event["id"])
        for (row,) in rows:
            await node.sql(f"INSERT INTO {table} SELECT * FROM json_populate_record(null::{table}, $1)", row)
    await node.sql("UPDATE tournaments SET version = $2, checksum = $3 WHERE id = $1", event["id"], *own_row)
    await award(other_node, kept)
    event = await award(node, later)
    assert [match["outcome"] for match in event["matches"][-3:]] == [None, "awarded", "awarded"]
    assert sum(row["points"] for row in event["standings"]) == 2
    await wire.post(node, f"{path}/cancel", organiser)


async def test_a_round_that_is_slow_to_create_is_called_in_parts(wire, node):
    path, organiser, entrants = await organise(wire, node, 8)
    holder = await asyncpg.connect(node.database_url)
    try:
        await holder.execute("BEGIN")
        # The first match's seat can't be made until this ends.
        await holder.execute("SELECT FROM players WHERE id = $1 FOR UPDATE", entrants[0]["id"])
        start = asyncio.create_task(wire.post(node, f"{path}/start", organiser))
        blocked = "SELECT FROM pg_stat_activity WHERE $1 = ANY(pg_blocking_pids(pid))"
        await eventually(lambda: node.sql(blocked, holder.get_server_pid()))
        await asyncio.sleep(4)
    finally:
        await holder.close()
    await start
    event = await reaches(wire, node, path, lambda event: all(match["live_race"] for match in event["matches"][:4]))
    calls = await node.sql("SELECT count(*) FROM races WHERE tournament_id = $1 GROUP BY waits_until", event["id"])
    assert sorted(count for (count,) in calls) == [1, 3]
    await wire.post(node, f"{path}/cancel", organiser)
