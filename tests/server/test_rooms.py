import asyncio

import pytest

from tests.rig.wire import assert_refused, eventually


def seated(count):
    return lambda state: len(state["race"]["seats"]) == count


def in_status(status):
    return lambda message: message["race"]["status"] == status


@pytest.fixture
async def host(wire, node):
    return await wire.guest(node, name="Host")


@pytest.fixture
async def friend(wire, node):
    return await wire.guest(node, name="Friend", bot=True)


async def test_a_new_room_is_empty_and_has_the_defaults(wire, node, host):
    response = await wire.request(node, "POST", "/api/races", host, json={"variant": " Backbone "})
    race = response.json()
    assert response.status_code == 201
    expected = {"variant": "backbone", "status": "waiting", "seats": [], "time_limit_s": 1200, "countdown_s": 3}
    expected |= {"rated": False, "custom_seed": False, "spectate": "sealed", "delay_s": 0, "capacity": 2}
    assert race.items() >= (expected | {"seed": None, "commitment": None, "winnable": None}).items()
    assert await wire.get(node, f"/api/races/ {race['id'][:5].upper()}-{race['id'][5:]}") == race


@pytest.mark.parametrize(("typed", "seed"), [('" Pizza "', "pizza"), ("42", "42"), ("-7", "-7"), ("9" * 40, "9" * 40)])
async def test_a_chosen_seed_is_cleaned_and_declared(wire, node, host, typed, seed):
    body = f'\ufeff{{"variant": "vegas", "seats": 1, "countdown_s": 0, "seed": {typed} }}\r\n'
    race = (await wire.request(node, "POST", "/api/races", host, content=body.encode())).json()
    assert (race["custom_seed"], race["seed"]) == (True, None)
    racer = await wire.seat(node, race["id"].upper(), host)
    await racer.send("ready")
    await racer.send("resign")
    assert (await racer.until("end"))["race"]["seed"] == seed


async def test_the_countdown_runs_when_all_are_ready_and_stops_if_one_leaves(wire, node, other_node, host, friend):
    race_id = await wire.room(node, host, countdown_s=30)
    first, second = await wire.seat(node, race_id, host), await wire.seat(other_node, race_id, friend)
    joined = await first.until("state", seated(2))
    assert joined["race"]["seats"][1]["player"] == {"id": friend["id"], "name": "Friend", "bot": True}
    await first.send("ready")
    await second.send("ready")
    counting = await second.until("state", in_status("countdown"))
    assert -30_000 <= counting["clock_ms"] < 0
    await second.send("move", n=1, m="draw")
    await second.until("error", code="not_playing", n=0, view=None)
    await first.send("leave")
    assert await first.close_code() == 1000
    alone = await second.until("state", seated(1))
    assert (alone["race"]["status"], alone["seat"]) == ("waiting", 0)

    await (await wire.seat(node, race_id, host)).send("ready")
    await second.until("state", in_status("countdown"))
    await node.pass_time(race_id, 30)
    await second.until("start")
    await second.send("leave")
    await second.until("error", code="already_started")


async def test_eight_seats_fill_and_the_ninth_is_refused(wire, node, other_node):
    race_id, *racers = await wire.race(*[node, other_node] * 4)
    assert [racer.state["seat"] for racer in racers] == list(range(8))
    await (await wire.socket(node, f"/ws/race/{race_id}", await wire.guest(node))).assert_closed(4409, "full")


async def test_the_maker_removes_someone_and_starts_with_seats_empty(wire, node, other_node, host, friend):
    race_id = await wire.room(node, host, seats=4)
    start, seat = f"/api/races/{race_id}/start", f"/api/races/{race_id}/seats/{friend['id']}"
    assert_refused(await wire.request(node, "POST", start, host), 409, "not_ready")
    maker, unwanted = await wire.seat(node, race_id, host), await wire.seat(other_node, race_id, friend)
    await maker.send("ready")
    await maker.until("state", lambda state: state["race"]["seats"][0]["status"] == "ready")
    assert_refused(await wire.request(node, "POST", start, host), 409, "not_ready")
    assert_refused(await wire.request(node, "POST", start, friend), 403, "not_your_race")
    assert_refused(await wire.request(node, "DELETE", seat, friend), 403, "not_your_race")

    assert (await wire.request(node, "DELETE", seat, host)).status_code == 200
    await unwanted.assert_closed(4403, "removed")
    await (await wire.socket(node, f"/ws/race/{race_id}", friend)).assert_closed(4403, "removed")
    await wire.post(other_node, start, host)
    assert seated(1)(await maker.until("start"))
    assert_refused(await wire.request(node, "POST", start, host), 409, "already_started")


async def test_a_room_that_is_called_off_has_no_places_seed_or_replay(wire, node, host, friend):
    race_id = await wire.room(node, host, seed="kept for later")
    racer = await wire.seat(node, race_id, friend)
    await wire.post(node, f"/api/races/{race_id}/abort", host)
    race = (await racer.until("end"))["race"]
    assert (race["status"], race["seed"], race["seats"][0]["place"]) == ("aborted", None, None)
    assert_refused(await wire.request(node, "GET", f"/api/races/{race_id}/replay"), 409, "no_replay")
    await (await wire.socket(node, f"/ws/race/{race_id}", host)).assert_closed(4409, "aborted")


async def test_a_waiting_seat_is_kept_for_30_s_without_a_connection(wire, node, other_node, host, friend):
    race_id = await wire.room(node, host)
    staying, going = await wire.seat(node, race_id, host), await wire.seat(other_node, race_id, friend)

    async def drop(socket):
        await socket.connection.close()
        await staying.until("state", lambda state: state["race"]["seats"][-1]["away"])

    await drop(going)
    await node.pass_time(race_id, 20)
    back = await wire.seat(node, race_id, friend)
    assert (back.state["seat"], back.state["race"]["seats"][1]["away"]) == (1, False)
    await drop(back)
    await node.pass_time(race_id, 30)
    await staying.until("state", seated(1))


async def test_unused_rooms_and_guests_expire(wire, own_node):
    node = own_node().start()
    idle, active = await wire.guest(node), await wire.guest(node)
    played, veteran = await wire.race(node)
    race_id = await wire.room(node, idle)
    await node.pass_time(race_id, 3600)
    await eventually(lambda: node.sql("SELECT FROM races WHERE status = 'aborted'"))
    await node.sql("UPDATE races SET ended_at = ended_at - interval '25 h'")
    await node.sql("UPDATE tokens SET used_at = now() - interval '91 days' WHERE player_id <> $1", active["id"])
    node.stop()
    node.start()

    async def is_tidy():
        [counts] = await node.sql("SELECT (SELECT count(*) FROM races), (SELECT count(*) FROM players WHERE NOT bot)")
        return tuple(counts) == (1, 2)

    await eventually(is_tidy)
    assert_refused(await wire.request(node, "POST", "/api/races", idle), 401, "unauthorized")
    assert (await wire.get(node, f"/api/races/{played}"))["seats"][0]["player"]["id"] == veteran.who["id"]
    await wire.room(node, active)


async def test_a_rematch_is_one_room_that_only_the_racers_hear_of(wire, node, other_node, host):
    race_id, first, second = await wire.race(node, other_node, variant="vegas", seed="once", time_limit_s=77)
    path = f"/api/races/{race_id}/rematch"
    assert_refused(await wire.request(node, "POST", path, first.who), 409, "not_over")
    await first.send("resign")
    await second.until("end")
    assert_refused(await wire.request(node, "POST", path, host), 403, "not_your_race")
    rooms = await asyncio.gather(wire.post(node, path, first.who), wire.post(other_node, path, second.who))
    assert rooms[0] == rooms[1]
    assert rooms[0].items() >= {"variant": "vegas", "time_limit_s": 77, "capacity": 2, "custom_seed": False}.items()
    for racer in (first, second, await wire.seat(node, race_id, second.who)):
        await racer.until("rematch", race=rooms[0]["id"], by=rooms[0]["host"])
    assert rooms[0]["id"] not in str(await wire.get(node, f"/api/races/{race_id}"))

    await node.pass_time(rooms[0]["id"], 3600)
    await eventually(lambda: node.sql("SELECT FROM races WHERE id = $1 AND status = 'aborted'", rooms[0]["id"]))
    await second.until("rematch", race=(await wire.post(node, path, first.who))["id"])
