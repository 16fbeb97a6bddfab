import asyncio
import resource

import pytest
from websockets.exceptions import ConnectionClosed

from impatience_client import Client
from impatience_engine.moves import parse_move
from impatience_engine.packing import pack_move
from impatience_server.base.addresses import address_of
from impatience_server.base.database import open_pool
from impatience_server.base.errors import Code, Refusal
from impatience_server.base.limits import WORK_MS_A_PAYER, Rate
from impatience_server.net.throttle import Bucket, Throttle
from tests.rig.replays import verified_replay
from tests.rig.wire import assert_refused, eventually


@pytest.fixture
def strict_node(own_node):
    return own_node(IMPATIENCE_RATE_LIMITS=" ON ").start()


async def repeat_until(is_refused):
    """The allowance is of processor time, which a busy machine takes any time to use up, so the tries are counted."""
    for _ in range(800):
        if await is_refused():
            return
    pytest.fail("it was never refused")


async def test_a_resend_passes_and_a_flood_is_closed_without_harm_to_the_rival(wire, strict_node):
    race_id, racer, rival = await wire.race(strict_node, strict_node)
    await racer.send_moves(["draw"] * 900)
    await racer.until("ok", n=900)
    await asyncio.gather(racer.send_moves(["draw"] * 9000, 901), return_exceptions=True)
    await racer.assert_closed(4429, "too_fast")
    await rival.send("move", n=1, m="draw")
    await rival.until("ok")
    assert (await wire.seat(strict_node, race_id, racer.who)).state["n"] >= racer.all("ok")[-1]["n"]


async def store_a_long_game(node, racer):
    moves = ["draw"] * 15 + ["undo", "draw"] * 4000
    packed = b"".join(pack_move(parse_move(move), 0) for move in moves)
    await node.sql(
        """WITH seat AS (UPDATE seats SET n = $2 WHERE player_id = $1 RETURNING id)
           INSERT INTO earlier_moves SELECT id, $2, $3 FROM seat""",
        racer.who["id"],
        len(moves),
        packed,
    )


async def test_watching_many_long_races_at_once_is_cut_short_but_what_costs_nothing_is_not(wire, strict_node):
    race_ids = [(await wire.race(*[strict_node] * 8, spectate="open"))[0] for _ in range(6)]
    sealed, _ = await wire.race(strict_node)
    # Only the claim matters, which is what a new broadcast is charged by: 800 ms a race.
    await strict_node.sql("UPDATE seats SET n = 10000")
    sockets = await asyncio.gather(*(wire.socket(strict_node, f"/ws/watch/{race_id}") for race_id in race_ids))
    firsts = [await socket.next() for socket in sockets]
    assert sorted(first.get("code", "state") for first in firsts) == ["state"] * 3 + ["too_fast"] * 3
    await wire.watch(strict_node, next(first["race"]["id"] for first in firsts if first["t"] == "state"))
    await wire.watch(strict_node, sealed)
    assert (await wire.request(strict_node, "GET", f"/api/races/{sealed}/replay")).status_code == 409


async def test_fetching_a_long_replay_over_and_over_is_cut_short(wire, strict_node):
    race_id, *racers = await wire.race(*[strict_node] * 4)
    for racer in racers:
        await store_a_long_game(strict_node, racer)
    await strict_node.pass_time(race_id, 901)
    await racers[0].until("end")

    async def is_refused():
        response = await wire.request(strict_node, "GET", f"/api/races/{race_id}/replay")
        return response.status_code == 429 and "replays in a row" in response.json()["message"]

    async with Client(strict_node.url) as client:
        await client.replay(race_id)
        await repeat_until(is_refused)
        assert len((await client.replay(race_id)).seats[0].moves) == 8015

    follower = await wire.socket(strict_node, "/ws/topics")

    async def is_topic_refused():
        await follower.send("follow", topic=f"replay:{race_id}")
        # The first refusal may be for what the route cost.
        return (await follower.next()).get("code") == "too_fast" and follower.all("update")

    await eventually(is_topic_refused, pause_s=0)
    await strict_node.sql("UPDATE seats SET n = 10001 WHERE race_id = $1", race_id)
    await follower.send("follow", topic=f"replay:{race_id}")
    await follower.until("error", code="too_big", limit=40_000)


async def test_work_that_is_asked_for_all_at_once_is_cut_short_too():
    throttle, done = Throttle(None, True, []), []

    async def job():
        async with throttle.working("payer"):
            await asyncio.sleep(0)
            throttle.charge("payer", WORK_MS_A_PAYER.burst * 0.4)
            done.append(True)

    outcomes = await asyncio.gather(*(job() for _ in range(50)), return_exceptions=True)
    assert (len(done), {each.code.text for each in outcomes if each}) == (3, {"too_fast"})


async def test_reconnecting_to_a_long_game_over_and_over_is_cut_short(wire, strict_node):
    race_id, racer, rival = await wire.race(strict_node, strict_node)
    await store_a_long_game(strict_node, racer)

    async def is_refused():
        socket = await wire.socket(strict_node, f"/ws/race/{race_id}", racer.who)
        return (await socket.next()).get("code") == "too_fast"

    assert not await is_refused()
    await repeat_until(is_refused)
    await wire.seat(strict_node, race_id, rival.who)


async def test_a_seat_has_10000_moves_and_may_then_still_stop(wire, node):
    race_id, racer = await wire.race(node)
    await racer.send_moves(["draw"] * 10_001)
    await racer.until("error", code="too_many_moves", n=10_000, limit=10_000)
    await racer.send("stop")
    await racer.until("end")
    assert len((await verified_replay(wire, node, race_id))["seats"][0]["moves"]) == 10_000


async def test_a_player_has_50_open_rooms_even_when_asking_for_them_at_once(wire, strict_node):
    guest = await wire.guest(strict_node)
    asked = [wire.request(strict_node, "POST", "/api/races", guest, json={"variant": "vegas"}) for _ in range(55)]
    responses = sorted(await asyncio.gather(*asked), key=lambda response: response.status_code)
    assert [response.status_code for response in responses] == [201] * 50 + [429] * 5
    assert_refused(responses[-1], 429, "too_many_rooms")
    await wire.post(strict_node, f"/api/races/{responses[0].json()['id']}/abort", guest)
    await wire.room(strict_node, guest)


async def test_a_school_fits_behind_one_address_and_the_cap_holds_across_nodes(wire, own_node, strict_node):
    nodes = [strict_node, own_node(IMPATIENCE_RATE_LIMITS="on").start()]
    for number in range(500):
        await wire.guest(nodes[number % 2])
    statuses = [(await wire.request(nodes[0], "POST", "/api/guests")).status_code for _ in range(30)]
    assert 429 in statuses


async def test_an_address_has_5000_requests_at_once(strict_node):
    reader, writer = await asyncio.open_connection("127.0.0.1", strict_node.port)
    granted = 0
    for _ in range(200):
        writer.write(b"GET /api/nothing HTTP/1.1\r\nhost: here\r\n\r\n" * 100)
        answers = b"".join([await reader.readuntil(b"}") for _ in range(100)])
        granted += answers.count(b'"not_found"')
        if b'"too_fast"' in answers:
            break
    writer.close()
    assert b"HTTP/1.1 429" in answers
    assert granted >= 5000


async def test_an_address_has_1000_sockets(wire, strict_node):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2048), hard))
    guest = await wire.guest(strict_node)
    sockets = [await wire.socket(strict_node, "/ws/lobby", guest) for _ in range(1001)]
    await sockets[1000].assert_closed(4429, "too_fast")
    await sockets[999].assert_silent()
    await sockets[0].connection.close()

    async def gets_in():
        socket = await wire.socket(strict_node, "/ws/lobby", guest)
        await asyncio.gather(socket.send("nonsense"), return_exceptions=True)
        return (await socket.next())["code"] == "malformed"

    await eventually(gets_in)


async def test_a_client_that_never_reads_is_dropped(wire, node):
    _, racer = await wire.race(node)
    racer.connection.transport.pause_reading()

    async def provoke_long_answers():
        for _ in range(500_000):
            await racer.send("nonsense")
            await asyncio.sleep(0)

    with pytest.raises(ConnectionClosed):
        await provoke_long_answers()


def test_a_bucket_allows_its_burst_and_then_its_rate():
    bucket = Bucket(Rate(burst=4, per_second=2))
    assert [bucket.take(100) for _ in range(5)] == [True] * 4 + [False]
    assert [bucket.take(101) for _ in range(3)] == [True, True, False]
    assert [bucket.take(999) for _ in range(5)] == [True] * 4 + [False]


def test_an_ipv6_subscriber_is_one_address():
    assert address_of("2001:db8::1") == address_of("2001:db8::ffff:2") != address_of("2001:db8:0:1::1")
    assert address_of("::ffff:192.0.2.1") == address_of("192.0.2.1")


async def test_a_password_that_was_never_checked_is_not_counted_as_wrong(strict_node):
    pool = await open_pool(strict_node.database_url, 1)
    throttle = Throttle(pool, is_on=True, proxies=[])

    async def refusal_after(code):
        with pytest.raises(Refusal) as raised:
            async with throttle.attempting_login("name", "192.0.2.1"):
                raise Refusal(code, "as raised")
        return raised.value.message

    assert {await refusal_after(Code.TOO_FAST) for _ in range(20)} == {"as raised"}
    assert {await refusal_after(Code.WRONG_PASSWORD) for _ in range(10)} == {"as raised"}
    for _ in range(100):
        assert "too many wrong passwords" in await refusal_after(Code.WRONG_PASSWORD)
    async with throttle.attempting_login("a neighbour", "192.0.2.1"):
        pass
    await pool.close()
