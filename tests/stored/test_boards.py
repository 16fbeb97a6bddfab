"""The hinted results that release 0.1.0 ranked leave the boards, and stay in the history."""

import asyncpg

from tests.rig.migrating import migrate_to

STORED = """
INSERT INTO players (id, name, bot, account) VALUES ('ann', 'Ann', false, true), ('ben', 'Ben', false, true);
CREATE TEMPORARY TABLE played (id, who, origin, custom_seed, time_ms, hints) AS VALUES
    ('a1', 'ann', 'room', false, 10000, 279), ('a2', 'ann', 'room', false, 20000, 1),
    ('a3', 'ann', 'room', true, 30000, 0), ('a4', 'ann', 'room', false, 40000, 0),
    ('a5', 'ann', 'room', false, 50000, 0), ('a6', 'ann', 'room', false, 60000, 0),
    ('a7', 'ann', 'daily', false, 5000, 0),
    ('b1', 'ben', 'room', false, 15000, 3), ('b2', 'ben', 'daily', false, 4000, 3);
INSERT INTO races (id, origin, variant, seed, custom_seed, time_limit_s, countdown_s, spectate, delay_s, capacity,
                   status, removed, version, waits_until, started_at, ended_at, listed)
SELECT id, origin, 'vegas', 'seed', custom_seed, 60, 0, 'sealed', 0, 1, 'over', '{}', 0, now(), now(), now(), true
FROM played;
INSERT INTO seats (race_id, player_id, status, epoch, score, peak, time_ms, hints, place, moves, listed)
SELECT id, who, 'cleared', 1, 0, 52, time_ms, hints, 1, '', true FROM played;
INSERT INTO cases (kind, player_id, race_id, holds_result) VALUES ('pace', 'ann', 'a4', true);
INSERT INTO best_times SELECT who, 'vegas', time_ms, id, true FROM played WHERE id IN ('a1', 'b1');
INSERT INTO daily_attempts SELECT '2026-01-01', 'vegas', who, id FROM played WHERE origin = 'daily';
"""


async def test_a_hinted_time_gives_way_to_the_next_best(wire, own_node, database_url):
    await migrate_to(database_url, 23)
    database = await asyncpg.connect(database_url)
    await database.execute(STORED)
    await database.close()
    node = own_node().start()
    assert [entry["race"] for entry in (await wire.get(node, "/api/leaderboards/vegas"))["by_time"]] == ["a5"]
    assert [entry["race"] for entry in (await wire.get(node, "/api/daily/vegas?day=2026-01-01"))["board"]] == ["a7"]
    assert await node.sql("SELECT count(*) FROM seats WHERE hints > 0 AND place = 1") == [(4,)]
