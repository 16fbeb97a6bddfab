"""Replays in bulk, and reading from other sites."""

import asyncio
import json
from contextlib import AsyncExitStack

from impatience_client import Client
from impatience_engine import read_replay, verify_replay
from tests.rig.events import attending, organise, reaches
from tests.rig.wire import assert_refused, eventually

# Each copy has 3,000 draws, so that 200 of them outgrow the sockets' buffers.
_COPY = """
WITH copies AS (SELECT 'c' || translate(i::text, '01', 'ab') AS id, i FROM generate_series(1, $2) i), made AS (
    INSERT INTO races SELECT (jsonb_populate_record(races, jsonb_build_object('id', copies.id))).*
    FROM races, copies WHERE races.id = $1
)
INSERT INTO seats (race_id, player_id, status, epoch, n, score, done_ms, place, moves)
SELECT copies.id, player_id, status, 1, 3000, score, done_ms, place, decode(repeat('000400', 3000), 'hex')
FROM seats, copies WHERE race_id = $1 ORDER BY i RETURNING race_id
"""


async def finished(racer):
    await racer.send("resign")
    await racer.until("end")


async def races_in(wire, node, path, who=None, **options):
    response = await wire.request(node, "GET", path, who, **options)
    assert (response.status_code, response.headers["content-type"]) == (200, "application/x-ndjson"), response.text
    replays = [read_replay(line) for line in response.content.splitlines()]
    for replay in replays:
        verify_replay(replay)
    return [replay.race for replay in replays]


async def test_a_players_stream_has_what_the_reader_may_see_and_nothing_sealed(wire, node, other_node):
    room, racer = await wire.race(node)
    await finished(racer)
    me, path, listed = racer.who, f"/api/players/{racer.who['id']}/replays", []
    for _ in range(3):
        race_id, mine, _ = await wire.match(node, [me, await wire.guest(node)])
        await finished(mine)
        listed.append(race_id)
    await node.sql(
        "UPDATE races SET seal = 'day', sealed_until = now() + interval '1 day' WHERE id = $1", listed.pop(1)
    )
    await wire.match(node, [me, await wire.guest(node)])

    assert await races_in(wire, other_node, path, me) == [room, *listed]
    assert await races_in(wire, other_node, path) == listed
    assert await races_in(wire, other_node, f"{path}?after={listed[0].upper()}") == listed[1:]
    assert_refused(await wire.request(node, "GET", f"{path}?after={room}"), 400, "malformed")
    cookie = {"cookie": f"impatience_token={me['token']}"}
    assert await races_in(wire, node, path, headers=cookie) == [room, *listed]
    assert await races_in(wire, node, path, headers=cookie | {"origin": "https://club.example"}) == listed
    for kind in ("players", "tournaments"):
        assert_refused(await wire.request(node, "GET", f"/api/{kind}/nbdy/replays"), 404, "not_found")


async def test_a_tournaments_stream_has_each_race_once(wire, node, other_node):
    path, organiser, entrants = await organise(wire, node, 4)
    async with attending(wire, [node], entrants):
        await wire.post(node, f"{path}/start", organiser)
        event = await reaches(wire, node, path)
    races = await races_in(wire, other_node, f"{path}/replays")
    assert sorted(races) == sorted(race for match in event["matches"] for race in match["races"])
    assert await races_in(wire, node, f"{path}/replays?after={races[0]}") == races[1:]


async def test_slow_readers_hold_no_connection_and_a_stream_resumes_after_kill_9(wire, own_node):
    node = own_node(IMPATIENCE_RATE_LIMITS="on").start()
    race_id, racer = await wire.race(node)
    await finished(racer)
    expected = [race_id, *(row[0] for row in await node.sql(_COPY, race_id, 200))]
    me, url = racer.who, f"{node.url}/api/players/{racer.who['id']}/replays"

    async with AsyncExitStack() as stack:
        headers = {"authorization": f"Bearer {me['token']}", "accept-encoding": "identity"}
        stalled = [await stack.enter_async_context(wire.http.stream("GET", url, headers=headers)) for _ in range(4)]
        assert [response.status_code for response in stalled] == [200] * 4
        assert (await wire.http.get(url)).json()["limit"] == 4
        open_transactions = """SELECT FROM pg_stat_activity WHERE datname = current_database()
                               AND state = 'idle in transaction' AND query LIKE '%seats%'"""
        assert await node.sql(open_transactions) == []
        await finished((await wire.race(node))[1])

    async def has_a_free_place():
        return (await wire.http.head(url)).is_success

    await eventually(has_a_free_place)
    async with Client(node.url, token=me["token"]) as client:
        replays = client.player_replays(me["id"])
        read = [(await anext(replays)).race]
        node.kill()
        await asyncio.to_thread(node.start)
        assert read + [replay.race async for replay in replays] == expected


async def test_a_stream_that_loses_its_database_says_so_and_the_client_waits(wire, own_node):
    node = own_node().start()
    race_id, racer = await wire.race(node)
    await finished(racer)
    # A read of these moves now fails as it does when Postgres shuts down.
    await node.sql("ALTER TABLE earlier_moves RENAME TO moved")
    await node.sql("CREATE FUNCTION down() RETURNS boolean LANGUAGE plpgsql AS $$BEGIN RAISE admin_shutdown; END$$")
    await node.sql("CREATE VIEW earlier_moves AS SELECT * FROM moved WHERE (SELECT down())")
    await node.sql("ALTER FUNCTION down IMMUTABLE")
    response = await wire.request(node, "GET", f"/api/players/{racer.who['id']}/replays", racer.who)
    assert json.loads(response.content.splitlines()[-1])["error"] == "unavailable"

    async with Client(node.url, token=racer.who["token"]) as client:
        await client.race(race_id)
        replays = client.player_replays(racer.who["id"])
        first = asyncio.ensure_future(anext(replays))
        assert not (await asyncio.wait([first], timeout=0.3))[0]
        await node.sql("CREATE OR REPLACE VIEW earlier_moves AS SELECT * FROM moved")
        assert [(await first).race, *[replay.race async for replay in replays]] == [race_id]


async def test_other_sites_may_read_as_strangers_and_change_nothing(wire, node):
    path, organiser, _ = await organise(wire, node, 0)
    foreign = {"origin": "https://club.example", "cookie": f"impatience_token={organiser['token']}"}
    for read, status in [(path, 200), ("/api/tournaments", 200), ("/api/races/nbdy", 404), (f"{path}/roster", 403)]:
        response = await wire.request(node, "GET", read, headers=foreign)
        assert (response.status_code, response.headers["access-control-allow-origin"]) == (status, "*")
        assert "access-control-allow-credentials" not in response.headers
    assert (await wire.request(node, "GET", "/api/tournaments", headers=foreign)).json()["mine"] == []
    for method, is_allowed in [("GET", True), ("POST", False)]:
        asked = await wire.request(node, "OPTIONS", path, headers=foreign | {"access-control-request-method": method})
        assert asked.is_success == ("access-control-allow-origin" in asked.headers) == is_allowed
    for method, other in [("POST", "/api/guests"), ("GET", "/account")]:
        assert "access-control-allow-origin" not in (await wire.request(node, method, other, headers=foreign)).headers
    await (
        await wire.socket(node, path.replace("api/tournaments", "ws/tournament") + "/updates", headers=foreign)
    ).until("update")
    await (await wire.socket(node, f"/ws/watch/{await wire.room(node, organiser)}", headers=foreign)).until("state")
