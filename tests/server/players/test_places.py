"""Places are read from counts in bands, and must be those that counting every entry would give."""

import asyncio
from datetime import date

import asyncpg
import pytest

from impatience_server.base.database import open_pool
from impatience_server.base.migrations import migrate
from impatience_server.daily.places import BOARD
from impatience_server.ratings.leaderboards import leaderboard
from impatience_server.ratings.model import Skill
from impatience_server.ratings.results import store_skills
from tests.rig.migrating import migrate_to

DAY = date(2026, 1, 1)
PLAYERS = [f"p{number}" for number in range(40)]
# Many figures are equal, and many are at the edge of a band or next to one.
MU = "1496 + floor(random() * 6) * 2 + floor(random() * 3 - 1) / 1000"
MS = "floor(1 + random() * 3) * 20000 + floor(random() * 3) * 1000 + floor(random() * 3 - 1)"
BEFORE_THE_BANDS = f"""
SELECT setseed(0);
INSERT INTO players (id, name, bot, account) SELECT 'p' || i, 'P', false, true FROM generate_series(0, 39) i;
INSERT INTO races (id, origin, variant, seed, custom_seed, time_limit_s, countdown_s, spectate, delay_s, capacity,
                   status, removed, version, waits_until)
VALUES ('r', 'daily', 'vegas', 'seed', false, 60, 0, 'sealed', 0, 1, 'over', '{{}}', 0, now());
INSERT INTO follows SELECT one.id, other.id, now() FROM players one, players other WHERE one.id > other.id;
INSERT INTO seats (race_id, player_id, status, epoch, score, peak, time_ms, place, moves)
SELECT 'r', id, 'stopped', 1, 0, 50 + random() * 2, {MS}, 1, '' FROM players;
INSERT INTO dailies VALUES ('{DAY}', 'vegas', 'seed');
INSERT INTO daily_attempts SELECT '{DAY}', 'vegas', id, 'r' FROM players;
INSERT INTO ratings SELECT id, 'vegas', {MU}, 100, 9, random() < 0.3, true FROM players;
INSERT INTO best_times SELECT id, 'vegas', {MS}, 'r', true FROM players
"""
CHANGES = [
    f"INSERT INTO best_averages SELECT id, 'vegas', {MS}, '{{}}', true FROM players",
    f"""UPDATE ratings SET mu = {MU}, provisional = random() < 0.3 WHERE random() < 0.5;
        UPDATE best_times SET time_ms = {MS} WHERE random() < 0.5;
        UPDATE best_averages SET time_ms = {MS} WHERE random() < 0.5;
        UPDATE daily_entries SET peak = 50 + random() * 2, time_ms = {MS} WHERE random() < 0.5""",
    *[
        "; ".join(change.format(table) for table in ("ratings", "best_times", "best_averages", "daily_entries"))
        for change in ("UPDATE {} SET ranked = random() < 0.7", "DELETE FROM {} WHERE random() < 0.2")
    ],
]
ENTRIES = {
    "by_rating": "SELECT player_id, ranked, provisional, -mu FROM ratings",
    "by_time": "SELECT player_id, ranked, time_ms FROM best_times",
    "by_average": "SELECT player_id, ranked, time_ms FROM best_averages",
    "daily": "SELECT player_id, ranked, -peak, time_ms FROM daily_entries",
}


@pytest.fixture
async def pool(database_url):
    await migrate_to(database_url, 23)
    database = await asyncpg.connect(database_url)
    await database.execute(BEFORE_THE_BANDS)
    await database.close()
    pool = await open_pool(database_url, size=3)
    await migrate(pool)
    yield pool
    await pool.close()


async def assert_places_are_exact(pool):
    entries = {name: {row[0]: row for row in await pool.fetch(statement)} for name, statement in ENTRIES.items()}

    def counted(name, player, is_narrowed):
        if own := entries[name].get(player):
            rivals = [row[2:] for row in entries[name].values() if row[1] and not (is_narrowed and row[0] > player)]
            return 1 + sum(each < own[2:] for each in rivals), len(rivals), sum(each > own[2:] for each in rivals)
        return None, None, None

    for player in PLAYERS:
        for is_narrowed in (False, True):
            places = (await leaderboard(pool, "vegas", player, is_narrowed)).me
            for name in places.__struct_fields__:
                assert getattr(places, name) == counted(name, player, is_narrowed)[0], (name, player, is_narrowed)
            own = await BOARD.own(pool, [DAY, "vegas"], player, is_narrowed)
            assert ((own.place, *own[1:]) if own else (None,) * 3) == counted("daily", player, is_narrowed)
    assert await BOARD.size(pool, [DAY, "vegas"], None) == sum(row[1] for row in entries["daily"].values()) > 10


async def test_places_are_exact_after_the_upgrade_and_after_each_kind_of_change(pool):
    await assert_places_are_exact(pool)
    for change in CHANGES:
        await pool.execute(f"SELECT setseed(0.5); {change}")
        await assert_places_are_exact(pool)

    # As a rebuild does, this moves many ratings and adds others. That is two writes of their band, and one of the old.
    last_band = "SELECT max(id) FROM board_bands"
    await pool.execute("UPDATE ratings SET mu = 1000, provisional = false")
    before = await pool.fetchval(last_band)
    await store_skills(pool, "vegas", dict.fromkeys(PLAYERS, Skill(2000, 50, 99)))
    assert await pool.fetchval(last_band) - before == 3
    await assert_places_are_exact(pool)


async def test_results_in_the_same_bands_wait_for_nothing_and_a_rollback_leaves_no_trace(pool):
    await pool.execute(
        "UPDATE ratings SET mu = CASE WHEN player_id < 'p2' THEN 1000 ELSE 2000 END, provisional = false"
    )
    swap = "UPDATE ratings SET mu = 3000 - mu WHERE player_id = $1"
    async with pool.acquire() as one, pool.acquire() as other, asyncio.timeout(5):
        for connection, player in ((one, "p1"), (other, "p2")):
            await connection.execute("BEGIN")
            await connection.execute(swap, player)
        await pool.execute(swap, "p3")
        await one.execute("COMMIT")
        await other.execute("ROLLBACK")
    await assert_places_are_exact(pool)
