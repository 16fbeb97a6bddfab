import asyncio
import re
from datetime import UTC, datetime

import pytest

from tests.rig.replays import verified_replay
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
    expected = {"variant": "backbone", "status": "waiting", "seats": [], "time_limit_s": 1800, "countdown_s": 3}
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


async def test_a_hosts_seat_is_kept_until_someone_has_waited_five_minutes(wire, node, other_node, host, friend):
    race_id = await wire.room(node, host, seats=3)
    path = f"/api/races/{race_id}"
    maker = await wire.seat(node, race_id, host)
    await maker.send("hold")
    await maker.send("ready")
    await maker.next()
    await maker.connection.close()
    await eventually(lambda: node.sql("SELECT FROM seats WHERE race_id = $1 AND away_since IS NOT NULL", race_id))
    await node.pass_time(race_id, 3000)
    guest = await wire.seat(other_node, race_id, friend)
    race = guest.state["race"]
    assert [(seat["away"], seat["status"]) for seat in race["seats"]] == [(True, "waiting"), (False, "waiting")]
    assert race["host"] == host["id"]
    assert 280 < (datetime.fromisoformat(race["host_kept_until"]) - datetime.now(UTC)).total_seconds() < 310
    assert [race["id"] for race in (await wire.get(node, "/api/me/races", host))["races"]] == [race_id]
    await guest.send("ready")
    assert_refused(await wire.request(node, "POST", f"{path}/start", friend), 403, "not_your_race")

    await node.pass_time(race_id, 300)
    race = (await guest.until("state", seated(1)))["race"]
    assert (race["stand_in"], race["host"], race["host_kept_until"]) == (friend["id"], host["id"], None)
    maker = await wire.seat(node, race_id, host)
    assert maker.state["race"]["stand_in"] is None
    await maker.send("leave")
    await maker.close_code()
    await wire.post(node, f"{path}/start", friend)
    assert (await guest.until("start"))["race"]["host"] == host["id"]


async def test_a_program_stays_the_host_of_its_room_however_it_comes_and_goes(wire, node, other_node, host, friend):
    race_id = await wire.room(node, host, seats=3)
    guest = await wire.seat(other_node, race_id, friend)
    await guest.send("ready")
    await node.pass_time(race_id, 600)
    assert_refused(await wire.request(node, "POST", f"/api/races/{race_id}/abort", friend), 403, "not_your_race")
    await (await wire.seat(node, race_id, host)).connection.close()
    await guest.until("state", lambda state: state["race"]["seats"][-1]["away"])
    await node.pass_time(race_id, 30)
    await guest.until("state", seated(1))
    maker = await wire.seat(node, race_id, host)
    await maker.send("ready")
    await maker.next()
    await wire.post(node, f"/api/races/{race_id}/start", host)
    await guest.until("start")
    assert {message["race"]["host"] for message in guest.heard} == {host["id"]}


@pytest.mark.parametrize("how", ["closes", "away"])
async def test_a_host_who_steps_out_is_no_longer_ready(wire, node, host, friend, how):
    race_id = await wire.room(node, host)
    maker, guest = await wire.seat(node, race_id, host), await wire.seat(node, race_id, friend)
    await maker.send("ready")
    await guest.until("state", lambda state: state["race"]["seats"][0]["status"] == "ready")
    await (maker.send("away") if how == "away" else maker.connection.close())
    state = await guest.until("state", lambda state: state["race"]["seats"][0]["away"])
    assert state["race"]["seats"][0]["status"] == "waiting"


async def test_a_rematch_knows_who_may_come_and_always_has_a_host(wire, node, other_node):
    race_id, asker, keen, unwilling, gone = await wire.race(node, other_node, node, other_node)
    for racer in (keen, unwilling, gone):
        await racer.send("resign")
    await asker.until("end")
    await gone.connection.close()
    room_id = (await wire.post(node, f"/api/races/{race_id}/rematch", asker.who))["id"]
    first = await wire.seat(node, room_id, asker.who)

    async def are_invited(racer, statuses):
        wanted = {each.who["id"]: status for each, status in statuses.items()}
        if racer.heard[-1]["race"]["invited"] != wanted:
            await racer.until("state", lambda state: state["race"]["invited"] == wanted)

    await are_invited(first, {keen: "asked", unwilling: "asked", gone: "away"})
    await wire.post(other_node, f"/api/races/{room_id}/leave", unwilling.who)
    await keen.connection.close()
    await are_invited(first, {keen: "away", unwilling: "declined", gone: "away"})
    second = await wire.seat(other_node, room_id, keen.who)
    assert (second.state["race"]["host"], second.state["race"]["stand_in"]) == (asker.who["id"], None)
    await first.connection.close()
    await second.until("state", lambda state: state["race"]["seats"][0]["away"])
    await node.pass_time(room_id, 30)
    await are_invited(second, {asker: "declined", unwilling: "declined", gone: "away"})
    await second.send("ready")
    await second.next()
    await wire.post(node, f"/api/races/{room_id}/start", keen.who)
    assert (await second.until("start"))["race"]["invited"] == {}


async def test_a_rival_who_goes_back_to_the_result_has_not_declined_the_rematch(wire, node):
    race_id, asker, rival = await wire.race(node, node)
    await rival.send("resign")
    await asker.until("end")
    room_id = (await wire.post(node, f"/api/races/{race_id}/rematch", asker.who))["id"]
    waiting = await wire.seat(node, room_id, asker.who)
    await (await wire.seat(node, room_id, rival.who)).connection.close()
    await waiting.until("state", lambda state: state["race"]["seats"][-1]["away"])
    await node.pass_time(room_id, 30)
    state = await waiting.until("state", lambda state: len(state["race"]["seats"]) == 1)
    assert state["race"]["invited"] == {rival.who["id"]: "asked"}


async def test_any_game_under_way_is_listed_and_can_be_ended_without_a_socket(wire, node, other_node):
    race_id, racer, rival = await wire.race(node, other_node)
    who = racer.who
    solo_id, empty_id = await wire.room(node, who, seats=1), await wire.room(node, who)
    solo = await wire.seat(node, solo_id, who)
    await solo.send("ready")
    await solo.until("start")
    listed = [race["id"] for race in (await wire.get(other_node, "/api/me/races", who))["races"]]
    assert listed == [race_id, empty_id, solo_id]
    assert_refused(await wire.request(node, "POST", f"/api/races/{solo_id}/leave", rival.who), 403, "not_your_race")
    ended = [await wire.post(other_node, f"/api/races/{each}/leave", who) for each in listed * 2]
    assert [[seat["status"] for seat in race["seats"][:1]] for race in ended] == [["resigned"], [], ["stopped"]] * 2
    assert ended[1]["status"] == "aborted"
    await racer.until("done", status="resigned")
    await rival.until("end")
    await verified_replay(wire, node, race_id)
    assert await wire.get(node, "/api/me/races", who) == {"races": []}


async def test_only_a_made_up_name_follows_the_language(wire, node):
    async def translated(who, language):
        return await wire.request(node, "PUT", "/api/me/name/language", who, json={"language": language})

    guest = await wire.guest(node)
    assert re.fullmatch(r"[А-яёЁ]+ [А-яёЁ]+", (await translated(guest, " RU")).json()["name"])
    assert (await translated(guest, "en")).json()["name"] == guest["name"]
    assert_refused(await translated(guest, "xx"), 400, "malformed")
    await wire.request(node, "PUT", "/api/me/name", guest, json={"name": "Bold Fox"})
    for who in (guest, await wire.guest(node, name="Bold Fox")):
        assert (await translated(who, "ru")).json()["name"] == "Bold Fox"


async def test_unused_rooms_and_guests_expire(wire, own_node):
    node = own_node().start()
    idle, active = await wire.guest(node), await wire.guest(node)
    played, veteran = await wire.race(node)
    race_id = await wire.room(node, idle)
    await node.pass_time(race_id, 3600)
    await eventually(lambda: node.sql("SELECT FROM races WHERE status = 'aborted'"))
    await node.sql("UPDATE races SET ended_at = ended_at - interval '25 h'")
    await node.sql("UPDATE tokens SET used_at = now() - interval '91 days' WHERE player_id <> $1", active["id"])
    await asyncio.to_thread(node.stop)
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
    # An invitation's status changes as the offer reaches the racer, which may be between the two answers.
    assert [set(room.pop("invited")) for room in rooms] == [{first.who["id"], second.who["id"]}] * 2
    assert rooms[0] == rooms[1]
    assert rooms[0].items() >= {"variant": "vegas", "time_limit_s": 77, "capacity": 2, "custom_seed": False}.items()
    for racer in (first, second, await wire.seat(node, race_id, second.who)):
        await racer.until("rematch", race=rooms[0]["id"], by=rooms[0]["host"])
    assert rooms[0]["id"] not in str(await wire.get(node, f"/api/races/{race_id}"))

    await node.pass_time(rooms[0]["id"], 3600)
    await eventually(lambda: node.sql("SELECT FROM races WHERE id = $1 AND status = 'aborted'", rooms[0]["id"]))
    await second.until("rematch", race=(await wire.post(node, path, first.who))["id"])
