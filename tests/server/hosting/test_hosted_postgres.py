"""What a provider does to a database: publishes it, withdraws rights, loses a standby, and bills for writes."""

import asyncio
import time

import asyncpg
import pytest

from bench.replication import postgres_home, two_servers
from tests.rig.faults import health_becomes
from tests.rig.processes import ORDINARY_ROLE, impatience, query
from tests.rig.wire import assert_refused, eventually

KEYLESS = """
SELECT relname FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace
AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = pg_class.oid AND indisprimary)
"""
FRESH_TRY = "SELECT true FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND backend_start > now() - interval '3 s'"
REFUSING_TO_END = """
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    RAISE object_not_in_prerequisite_state USING MESSAGE = 'no endings today', DETAIL = 'hidden seed';
END $$;
CREATE TRIGGER refuse BEFORE UPDATE ON races FOR EACH ROW WHEN (NEW.status = 'over') EXECUTE FUNCTION refuse()
"""


async def as_superuser(node, script):
    connection = await asyncpg.connect(node.database_url.replace(f"//{ORDINARY_ROLE}:", "//impatience:"))
    await connection.execute(script)
    await connection.close()


async def rated_race(wire, node):
    return await wire.match(node, [await wire.account(node) for _ in range(2)], rated=True)


async def test_a_database_that_is_published_whole_is_set_up_and_raced_on(wire, own_node):
    node = own_node()
    await as_superuser(node, "CREATE PUBLICATION everything FOR ALL TABLES")
    assert await node.start().sql(KEYLESS) == []
    await wire.get(node, "/healthz")
    assert await node.sql("SELECT id FROM races UNION ALL SELECT player_id FROM ratings") == []
    _, racer, _ = await rated_race(wire, node)
    await racer.send("resign")
    assert (await racer.until("end"))["race"]["status"] == "over"
    assert "unavailable" not in node.log


@pytest.mark.parametrize(
    ("harm", "cure", "message"),
    [
        (
            "CREATE PUBLICATION everything FOR ALL TABLES; ALTER TABLE deadlines REPLICA IDENTITY NOTHING",
            "DROP PUBLICATION everything",
            "does not have a replica identity",
        ),
        (REFUSING_TO_END, "DROP TRIGGER refuse ON races", "no endings today"),
    ],
    ids=["dealing", "ending"],
)
async def test_health_fails_while_races_cannot_be_played_and_the_log_says_why(wire, own_node, harm, cure, message):
    node = own_node().start()
    _, racer = await wire.race(node)
    await wire.get(node, "/healthz")
    await as_superuser(node, harm)
    await racer.send("stop")
    await health_becomes(wire, node, 503)
    assert message in node.log
    assert "hidden seed" not in node.log
    await as_superuser(node, cure)
    await health_becomes(wire, node, 200)
    await racer.until("end")


async def test_health_fails_before_any_race_has(wire, own_node):
    node = own_node().start()
    await node.sql(f"REVOKE INSERT ON ratings FROM {ORDINARY_ROLE}")
    assert_refused(await wire.request(node, "GET", "/healthz"), 503, "unavailable")
    assert "permission denied for table ratings" in node.log


async def test_endings_that_wait_for_a_lock_hold_up_no_other_race(wire, own_node):
    """There are more of them than the node has connections."""
    node = own_node().start()
    races = await asyncio.gather(*(wire.race(node) for _ in range(12)))
    rated_id, rated, _ = await rated_race(wire, node)
    blocker = await asyncpg.connect(node.database_url)
    async with blocker.transaction():
        await blocker.execute("LOCK ratings IN EXCLUSIVE MODE")
        await blocker.execute("SELECT FROM seats WHERE race_id = ANY($1) FOR SHARE", [each for each, _ in races])
        await node.sql("INSERT INTO deadlines SELECT id, '-infinity' FROM races")
        await rated.send("resign")
        await rated.until("done")
        _, racer = await wire.race(node, countdown_s=1)
        await racer.send("stop")
        await racer.until("end")
        await wire.get(node, "/healthz")
        assert (await wire.get(node, f"/api/races/{rated_id}"))["status"] == "running"
        # A wait that was sat out would have ended in a cut connection.
        assert "lock timeout" in node.log
        assert "closed" not in node.log
    await blocker.close()
    await rated.until("end")


async def test_rated_races_end_while_the_ratings_are_rebuilt_and_are_counted(wire, own_node):
    node = own_node().start()
    first_id, racer, _ = await rated_race(wire, node)
    await racer.send("resign")
    await racer.until("end")
    await node.sql("SELECT setval('rating_order', 5000)")
    await node.sql("UPDATE seats SET rating = 1")
    blocker = await asyncpg.connect(node.database_url)
    async with blocker.transaction():
        await blocker.execute("SELECT FROM seats WHERE race_id = $1 FOR SHARE", first_id)
        rebuild = asyncio.create_task(asyncio.to_thread(impatience, "rebuild-ratings", DATABASE_URL=node.database_url))
        await eventually(
            lambda: node.sql(
                "SELECT FROM pg_locks WHERE NOT granted AND $1 = ANY(pg_blocking_pids(pid))", blocker.get_server_pid()
            )
        )
        _, racer, _ = await rated_race(wire, node)
        await racer.send("resign")
        await racer.until("end")
    await blocker.close()
    assert "from 2 races" in (await rebuild).stdout
    assert len(await node.sql("SELECT FROM ratings JOIN seats USING (player_id) WHERE round(mu) = rating")) == 4


@pytest.mark.long
async def test_without_its_standby_a_node_refuses_writes_and_keeps_to_its_connections(wire, own_node):
    with postgres_home() as home, two_servers(home) as (primary, standby):
        await primary.create()
        await standby.follow(primary, is_synchronous=True)
        node = await asyncio.to_thread(own_node(DATABASE_URL=primary.url_through(primary.port)).start)
        who = await wire.guest(node)
        await standby.stop()
        await asyncio.sleep(0.6)
        # It takes this long for a few rounds of giving up and trying again.
        until, most = time.monotonic() + 14, 0
        while time.monotonic() < until:
            asked = (wire.request(node, "POST", "/api/races", who, json={"variant": "vegas"}) for _ in range(12))
            for answer in await asyncio.gather(*asked):
                assert_refused(answer, 503, "unavailable")
            # Each try ends after 5 s with every connection cut, even one that is reading.
            await eventually(lambda: primary.sql(FRESH_TRY))
            await asyncio.gather(*(wire.get(node, path, who) for path in ["/api/me", "/api/races"] * 6))
            most = max(most, await primary.sql("SELECT count(*) FROM pg_stat_activity WHERE usename = 'tenant'"))
        assert most <= 11
        assert await primary.sql("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'") <= 1
        await standby.start()
        await health_becomes(wire, node, 200)
        assert await primary.sql("SELECT count(*) FROM races") == 0
        await wire.race(node)
        await asyncio.to_thread(node.stop)


async def test_with_nobody_racing_a_node_beats_a_tenth_as_often_and_is_at_no_fault(wire, own_node):
    node = own_node().start()
    host = await wire.guest(node)
    await wire.socket(node, "/ws/lobby", host)
    await wire.seat(node, await wire.room(node, host), host)

    async def gap_between_beats():
        seen = set()

        async def has_seen_three():
            seen.update(at for (at,) in await query(node.database_url, "SELECT seen_at FROM nodes"))
            return len(seen) > 2

        await eventually(has_seen_three, pause_s=0.02)
        return (sorted(seen)[2] - sorted(seen)[1]).total_seconds()

    # A slow start is an outage, and has nothing to do with resting.
    await node.sql("WITH gone AS (DELETE FROM outages) DELETE FROM node_faults")
    assert await gap_between_beats() > 2
    assert await node.sql("SELECT FROM service, nodes WHERE alive_at = seen_at")
    assert not await node.sql("SELECT FROM outages UNION ALL SELECT FROM node_faults")
    await wire.race(node)
    await eventually(lambda: node.sql("SELECT FROM nodes WHERE rests_for = '0'"))
