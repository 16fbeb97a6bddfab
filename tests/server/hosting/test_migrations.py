"""Migrations hold up no request for long, and happen only when they are asked for."""

import asyncio
from contextlib import asynccontextmanager

import asyncpg

from impatience_server.base.migration_files import latest_version, read_migration
from tests.rig.migrating import migrate_to
from tests.rig.processes import create_database, impatience, query
from tests.rig.wire import eventually

SHAPE = """
SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
UNION ALL SELECT concat_ws(' ', table_name, column_name, data_type) FROM information_schema.columns
WHERE table_schema = 'public'
UNION ALL SELECT indexrelid::regclass::text FROM pg_index WHERE NOT indisvalid ORDER BY 1
"""
MANY_RACES = """
WITH made AS (
    INSERT INTO races (id, origin, variant, seed, custom_seed, time_limit_s, countdown_s, spectate, delay_s, capacity,
                       status, removed, version, waits_until, started_at, ended_at)
    SELECT md5(i::text), 'queue', 'vegas', repeat('s', 1000), false, 900, 3, 'sealed', 0, 1, 'over', '{}', 5,
           now(), now(), now() FROM generate_series(1, 5000) i RETURNING id
)
INSERT INTO seats (race_id, player_id, status, epoch, score, moves)
SELECT id, 'bte2', 'stopped', 1, 0, decode(repeat('000400', 300), 'hex') FROM made
"""
WAITING = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"


def test_a_file_is_split_only_at_the_ends_of_its_statements():
    text = """-- when older nodes have stopped; repeat
    SELECT ';', '--', 'it''s' AS "a;b"; -- isn't this; a comment
    DO $body$ BEGIN PERFORM $$;$$; END $body$;
    """
    assert read_migration("0099_example", text) == (
        99,
        "0099_example",
        ["""SELECT ';', '--', 'it''s' AS "a;b\"""", "DO $body$ BEGIN PERFORM $$;$$; END $body$"],
        True,
        True,
    )


@asynccontextmanager
async def in_transaction(url, statement):
    connection = await asyncpg.connect(url)
    try:
        await connection.execute(f"BEGIN ISOLATION LEVEL REPEATABLE READ; {statement}")
        yield connection
    finally:
        await connection.close()


async def test_a_migration_gives_way_to_a_backup_and_to_a_reader_who_locks_in_another_order(own_node, database_url):
    await migrate_to(database_url, 7)
    async with in_transaction(database_url, "SELECT FROM seats") as backup:
        node = own_node().launch()
        await eventually(lambda: node.sql(WAITING), pause_s=0.01)
        # Both would wait for ever, or be the victim of a deadlock, if the migration kept its place.
        await backup.execute("SELECT FROM races, tournaments, service, nodes")
        await eventually(lambda: node.sql(WAITING), pause_s=0.01)
        await node.sql("SELECT FROM races, seats")
        await eventually(lambda: asyncio.to_thread(lambda: "such as a backup" in node.log))
    await asyncio.to_thread(node.wait_until_up)


async def test_a_large_table_is_indexed_beside_writes_and_a_kill_meanwhile_costs_nothing(
    own_node, database_url, postgres_url
):
    await migrate_to(database_url, 7)
    await query(database_url, MANY_RACES)
    # A new index waits for every older snapshot.
    async with in_transaction(database_url, "SELECT FROM pg_class"):
        node = own_node().launch()
        await eventually(lambda: node.sql(f"{WAITING} AND query LIKE 'CREATE INDEX CONCURRENTLY%'"))
        await node.sql("UPDATE races SET version = 6")
        node.kill()
        await node.sql(WAITING.replace("SELECT", "SELECT pg_terminate_backend(pid, 5000)"))
    await asyncio.to_thread(node.start)
    fresh = own_node(DATABASE_URL=await create_database(postgres_url)).start()
    assert await node.sql(SHAPE) == await fresh.sql(SHAPE)


async def test_no_command_migrates_but_the_one_that_says_so(database_url):
    await migrate_to(database_url, 23)
    for command in (["notice", "Soon"], ["activity"], ["moderator", "a"], ["reset-password", "a"], ["rebuild-ratings"]):
        done = await asyncio.to_thread(impatience, *command, DATABASE_URL=database_url)
        assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
        assert "run impatience migrate" in done.stderr
    assert (await query(database_url, "SELECT max(version) FROM migrations"))[0][0] == 23
    for command in ("migrate", "activity"):
        assert (await asyncio.to_thread(impatience, command, DATABASE_URL=database_url)).returncode == 0
    assert (await query(database_url, "SELECT max(version) FROM migrations"))[0][0] == latest_version()
