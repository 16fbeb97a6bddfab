"""What release 0.1.0 kept secret stays so."""

import asyncpg

from tests.rig.migrating import migrate_to

STORED = """
INSERT INTO races (id, origin, variant, seed, custom_seed, time_limit_s, countdown_s, spectate, delay_s, capacity,
                   status, removed, version, waits_until, started_at, ended_at, sealed_until)
VALUES ('aga2222222', 'daily', 'vegas', 'secret', false, 60, 0, 'sealed', 0, 1, 'aborted', '{}', 0, now(), now(), now(),
        now() + '1 hour')
"""


async def test_a_daily_attempt_that_was_aborted_and_made_again_keeps_its_seed(wire, own_node, database_url):
    """The row in `daily_attempts` then names only the second race."""
    await migrate_to(database_url, 23)
    database = await asyncpg.connect(database_url)
    await database.execute(STORED)
    await database.close()
    node = own_node().start()
    assert (await wire.get(node, "/api/races/aga2222222"))["seed"] is None
    await node.sql("UPDATE races SET sealed_until = now(), version = version + 1")
    assert (await wire.get(node, "/api/races/aga2222222"))["seed"] == "secret"
