"""Changes to a race, on a node that runs no background job, so that every statement is the test's own doing."""

import asyncio
from datetime import timedelta

import asyncpg
import pytest

from impatience_engine.variants import VARIANTS
from impatience_protocol.documents import RaceStatus
from impatience_server.base.database import open_pool
from impatience_server.base.migrations import migrate
from impatience_server.base.settings import Settings
from impatience_server.cluster.bus import Bus
from impatience_server.node import Node
from impatience_server.races.creation import new_match
from impatience_server.races.rows import begin_change, insert_race, read_race, save_change

from ...rig.processes import create_database, query


@pytest.fixture(scope="module")
async def site_url(postgres_url):
    return await create_database(postgres_url)


@pytest.fixture(scope="module")
async def still_node(site_url):
    pool, reserved = await open_pool(site_url, size=1), await open_pool(site_url, size=1)
    await migrate(reserved)
    node = Node(Settings(), pool, reserved, Bus())
    await node.clock.start(reserved)
    await node.heartbeat.enrol()
    # It never beats, and must not look as if it had failed.
    await pool.execute("UPDATE service SET alive_at = now() + '1 day'; UPDATE nodes SET seen_at = now() + '1 day'")
    yield node
    await node.stop()
    node.passwords.close()
    await asyncio.gather(pool.close(), reserved.close())


@pytest.fixture
async def players(still_node):
    guests = [await still_node.players.add_guest(name, is_bot=False) for name in ("Ann", "Bob")]
    return [await still_node.players.by_id(guest.id) for guest in guests]


@pytest.fixture
async def race_id(still_node, players):
    race = new_match(VARIANTS["klondike-1"], players, still_node.clock.now(), is_rated=False)
    async with still_node.pool.acquire() as connection:
        await insert_race(connection, race)
    return race.id


def get_ready(player):
    return lambda race: race.ready(race.seat_of(player.id))


async def test_each_step_of_a_rated_race_takes_few_statements(still_node, site_url, players):
    node, node_id, statements = still_node, still_node.heartbeat.node_id, []
    await query(site_url, "INSERT INTO deals (variant, grade, seed) VALUES ('klondike-1', 'fair', 'a seed')")

    async def count(*steps):
        statements.clear()
        await asyncio.gather(*steps)
        # asyncpg looks up the types that it meets for the first time.
        return len([each for each in statements if "pg_catalog" not in each.query and "jit" not in each.query])

    def resign(race):
        for seat in race.seats:
            race.give_up(seat)

    async with node.pool.acquire() as connection:
        connection.add_query_logger(log := lambda record: statements.append(record))
    seeks = [node.queue.seek(each.id, each, VARIANTS["klondike-1"], True, False, node_id) for each in players]
    counts = {"seek": await count(seeks[0]), "pair": await count(seeks[1])}
    [[race_id]] = await query(site_url, "SELECT race_id FROM seats WHERE player_id = $1", players[0].id)
    counts["sit"] = await count(*(node.races.connect(race_id, each, node_id, True) for each in players))
    counts["get ready"] = await count(*(node.races.change(race_id, get_ready(each)) for each in players))
    await query(site_url, "UPDATE races SET waits_until = waits_until - interval '3 s' WHERE id = $1", race_id)
    counts["deal"] = await count(node.races.advance(race_id))
    counts["end"] = await count(node.races.change(race_id, resign))
    async with node.pool.acquire() as connection:
        connection.remove_query_logger(log)

    assert counts == {"seek": 4, "pair": 10, "sit": 4, "get ready": 4, "deal": 2, "end": 8}
    race = await read_race(node.pool, race_id)
    assert race.status is RaceStatus.OVER
    assert [seat.rating for seat in race.seats] == [1500, 1500]


@pytest.mark.parametrize(
    "meanwhile",
    [
        "UPDATE races SET is_void = true WHERE id = '{}'",
        "UPDATE seats SET n = 1 WHERE id = (SELECT max(id) FROM seats WHERE race_id = '{}')",
        "DELETE FROM seats WHERE id = (SELECT max(id) FROM seats WHERE race_id = '{}')",
        "BEGIN; SELECT FROM races WHERE id = '{}' FOR NO KEY UPDATE",
        "BEGIN; SELECT FROM seats WHERE race_id = '{}' LIMIT 1 FOR NO KEY UPDATE",
    ],
)
async def test_a_change_with_no_lock_saves_nothing_if_another_has_come_between(
    still_node, site_url, players, race_id, meanwhile
):
    other = await asyncpg.connect(site_url)
    async with still_node.pool.acquire() as connection:
        change = await begin_change(connection, race_id, is_locked=False)
        get_ready(players[0])(change.race)
        await other.execute(meanwhile.format(race_id))
        is_saved = await save_change(connection, change)
        await other.close()
        after = await begin_change(connection, race_id, is_locked=False)
    assert not is_saved
    assert (after.race.version, after.race.seats[0].status, after.deadline_ids) == (0, "waiting", change.deadline_ids)


async def test_a_change_with_no_lock_is_not_saved_long_after_its_time(still_node, race_id):
    async with still_node.pool.acquire() as connection:
        change = await begin_change(connection, race_id, is_locked=False)
        change.race.now -= timedelta(seconds=3)
        assert not await save_change(connection, change)


async def test_a_deadline_that_is_set_during_a_change_survives_it(still_node, site_url, race_id):
    async with still_node.pool.acquire() as connection:
        change = await begin_change(connection, race_id, is_locked=False)
        change.race.now = change.before.now = change.race.now + timedelta(hours=1)
        await query(site_url, "INSERT INTO deadlines VALUES ($1, '-infinity')", race_id)
        assert await save_change(connection, change)
    kept = await query(site_url, "SELECT isfinite(due_at) FROM deadlines WHERE race_id = $1 ORDER BY due_at", race_id)
    assert kept == [(False,), (True,)]


async def test_a_change_that_ends_no_race_outwaits_a_brief_lock(still_node, site_url, race_id):
    await query(site_url, "UPDATE races SET wants_deal = false WHERE id = $1", race_id)
    other = await asyncpg.connect(site_url)
    await other.execute(f"BEGIN; SELECT FROM seats WHERE race_id = '{race_id}' FOR KEY SHARE")
    freeing = asyncio.create_task(still_node.races.change(race_id, lambda race: race.seats.pop()))
    # Longer than an ending would wait.
    await asyncio.wait([freeing], timeout=0.4)
    await other.close()
    await freeing
    assert len((await read_race(still_node.pool, race_id)).seats) == 1
