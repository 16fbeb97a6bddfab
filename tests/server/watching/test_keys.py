"""Commentated races: who gets a key, what it opens, and how it ends."""

import asyncio
import time
import uuid

from impatience_server.base.limits import MAX_KEYS
from tests.rig.commentary import commentated_room, start_alone
from tests.rig.events import deal, organise, reaches
from tests.rig.replays import verified_replay
from tests.rig.views import SEED, WIN, assert_saw_the_rest, cards_in
from tests.rig.wire import PASSWORD, assert_refused


async def assert_opens_nothing(wire, node, race_id, key):
    socket = await wire.socket(node, f"/ws/watch/{race_id}?key={key}")
    await socket.assert_closed(4403, "wrong_key")
    assert len(socket.heard) == 1


async def test_only_a_keys_holder_sees_the_cards(wire, node, other_node):
    race_id, host, made = await commentated_room(wire, node, seed=SEED)
    holder, public = await wire.watch(other_node, race_id, made["key"]), await wire.watch(other_node, race_id)
    racer = await start_alone(wire, node, race_id)
    await racer.send_moves(WIN[:-1])
    await holder.until("move", n=len(WIN) - 1)
    late_holder = await wire.watch(node, race_id, f"%20{made['key'].upper()}%20")
    late_public = await wire.watch(node, race_id)
    await public.until("watching", count=4)
    _, _, foreign = await commentated_room(wire, node, host)
    for wrong in ("", "nonsense", "%00%ff", made["id"], made["key"][:-1], foreign["key"]):
        await assert_opens_nothing(wire, other_node, race_id, wrong)
    race = await wire.get(node, f"/api/races/{race_id}")
    assert (race["spectate"], race["seed"], race["rated"]) == ("commentated", None, False)
    assert_refused(await wire.request(node, "GET", f"/api/races/{race_id}/replay"), 409, "no_replay")

    await racer.send("move", n=len(WIN), m=WIN[-1])
    for watcher in (holder, late_holder, public, late_public):
        await watcher.until("end")
    replay = await verified_replay(wire, node, race_id)
    assert_saw_the_rest(holder, replay)
    assert_saw_the_rest(late_holder, replay)
    assert public.all("progress")
    assert not cards_in(public.heard, late_public.heard, race)
    assert not public.all("move")

    listed = await wire.get(other_node, f"/api/races/{race_id}/keys", host)
    assert [(key["id"], key["maker"]["id"]) for key in listed["keys"]] == [(made["id"], host["id"])]
    stored = await node.sql("SELECT k::text, encode(hash, 'escape') FROM watch_keys k")
    assert made["key"] not in f"{listed} {[tuple(row) for row in stored]} {node.log} {other_node.log}"


async def test_a_holder_is_kept_behind_by_the_delay_which_lag_credit_does_not_shorten(wire, node, other_node):
    race_id, _, made = await commentated_room(wire, node, delay_s=1)
    holder = await wire.watch(other_node, race_id, made["key"])
    racer = await wire.seat(node, race_id, await wire.guest(node))
    await node.sql("UPDATE seats SET credit_ms = 500 WHERE race_id = $1", race_id)
    await racer.send("ready")
    await racer.until("start")
    # The second move comes late enough for the whole credit to be taken off its time.
    for n in (1, 2):
        sent_at = time.monotonic()
        await racer.send("move", n=n, m="draw")
        assert (await racer.until("ok", n=n))["credit_ms"] >= 500
        await holder.until("move", n=n)
        assert time.monotonic() - sent_at >= 0.95


async def test_its_times_count_on_no_board_and_it_is_never_rated(wire, node):
    timed = {}
    for spectate in ("sealed", "commentated"):
        who = await wire.account(node)
        race_id = await wire.room(node, who, seats=1, spectate=spectate, deal="any")
        await node.sql("UPDATE races SET seed = $2 WHERE id = $1", race_id, SEED)
        racer = await start_alone(wire, node, race_id, who)
        await racer.send_moves(WIN)
        await racer.until("end")
        statistics = await wire.get(node, f"/api/players/{who['id']}/statistics", who)
        timed[spectate] = bool(statistics["best_times"] or statistics["held_times"])
    assert timed == {"sealed": True, "commentated": False}
    terms = {"name": "Cup", "format": "single", "variant": "vegas", "rated": True, "spectate": "commentated"}
    assert_refused(await wire.request(node, "POST", "/api/tournaments", who, json=terms), 400, "malformed")


async def test_nobody_both_sits_and_makes_a_key_even_through_a_bot(wire, node, other_node):
    owner = await wire.account(node)
    bot, sibling = [await wire.post(node, "/api/me/bots", owner, name=uuid.uuid4().hex) for _ in range(2)]
    for maker, sitter in ((owner, owner), (owner, bot), (bot, owner), (bot, sibling)):
        race_id = await wire.room(node, maker, spectate="commentated")
        path = f"/api/races/{race_id}/keys"
        seated = await wire.seat(other_node, race_id, sitter)
        assert_refused(await wire.request(node, "POST", path, maker), 403, "racer_cant_commentate")
        await seated.send("leave")
        await seated.close_code()
        made = await wire.post(node, path, maker)
        assert (await wire.request(node, "DELETE", f"{path}/{made['id']}", maker)).status_code == 200
        refused = await wire.socket(other_node, f"/ws/race/{race_id}", sitter)
        await refused.assert_closed(4403, "commentator_cant_race")
        told = await wire.get(node, f"/api/races/{race_id}/key-makers")
        assert [player["id"] for player in told["players"]] == [maker["id"]]

        path = f"/api/tournaments/{await new_event(wire, node, maker)}"
        await wire.post(node, f"{path}/entrants", sitter)
        assert_refused(await wire.request(node, "POST", f"{path}/keys", maker), 403, "racer_cant_commentate")
        await wire.post(node, f"{path}/withdraw", sitter)
        await wire.post(node, f"{path}/keys", maker)
        await wire.request(node, "PATCH", path, maker, json={"spectate": "sealed"})
        [invitation] = (await wire.post(node, f"{path}/roster", maker, text="Anna"))["invitations"]
        entry = await wire.request(other_node, "POST", f"{path}/entrants", sitter, json={"code": invitation["code"]})
        assert_refused(entry, 403, "commentator_cant_race")


async def new_event(wire, node, maker):
    terms = {"name": "Cup", "format": "single", "variant": "vegas", "spectate": "commentated"}
    return (await wire.post(node, "/api/tournaments", maker, **terms))["id"]


async def test_of_a_seat_and_a_key_asked_for_at_once_one_is_given(wire, node, other_node):
    host = await wire.guest(node)

    async def sits(race_id):
        return (await (await wire.socket(other_node, f"/ws/race/{race_id}", host)).next())["t"] == "state"

    async def is_granted(where, path):
        return (await wire.request(where, "POST", path, host)).is_success

    for _ in range(5):
        race_id = await wire.room(node, host, spectate="commentated")
        assert sum(await asyncio.gather(sits(race_id), is_granted(node, f"/api/races/{race_id}/keys"))) == 1
        path = f"/api/tournaments/{await new_event(wire, node, host)}"
        assert (
            sum(await asyncio.gather(is_granted(other_node, f"{path}/entrants"), is_granted(node, f"{path}/keys"))) == 1
        )


async def test_keys_are_limited_and_only_for_commentated_races(wire, node):
    race_id, host, first = await commentated_room(wire, node)
    path = f"/api/races/{race_id}/keys"
    for _ in range(MAX_KEYS - 1):
        await wire.post(node, path, host)
    assert_refused(await wire.request(node, "POST", path, host), 429, "too_many")
    assert_refused(await wire.request(node, "GET", path, await wire.guest(node)), 403, "not_your_race")
    other_id, _, _ = await commentated_room(wire, node, host)
    assert_refused(
        await wire.request(node, "DELETE", f"/api/races/{other_id}/keys/{first['id']}", host), 404, "not_found"
    )
    await wire.request(node, "DELETE", f"{path}/{first['id']}", host)
    assert (await wire.request(node, "POST", path, host)).status_code == 201
    sealed_id = await wire.room(node, host)
    assert_refused(await wire.request(node, "POST", f"/api/races/{sealed_id}/keys", host), 409, "not_commentated")


async def test_a_key_opens_no_rematch(wire, node):
    race_id, _, made = await commentated_room(wire, node)
    racer = await start_alone(wire, node, race_id)
    await racer.send("stop")
    await racer.until("end")
    rematch = await wire.post(node, f"/api/races/{race_id}/rematch", racer.who)
    assert rematch["spectate"] == "commentated"
    await assert_opens_nothing(wire, node, rematch["id"], made["key"])


async def test_an_events_key_follows_its_cut_and_opens_no_copy(wire, node, other_node):
    cut = {"format": "single", "top": 2}
    path, organiser, entrants = await organise(wire, node, 2, format="round_robin", spectate="commentated", then=cut)
    made = await wire.post(node, f"{path}/keys", organiser)
    [match] = (await wire.post(node, f"{path}/start", organiser))["matches"]
    for_one_race = await wire.post(node, f"/api/races/{match['live_race']}/keys", organiser)
    racers = await deal(wire, node, match, entrants)
    for key in (made, for_one_race):
        assert cards_in((await wire.watch(other_node, match["live_race"], key["key"])).state)
    await racers[1].send("resign")
    bracket = f"/api/tournaments/{(await reaches(wire, node, path, lambda event: event['next']))['next']}"
    [final] = (await reaches(wire, node, bracket, lambda event: event["matches"]))["matches"]
    await deal(wire, node, final, entrants)
    assert cards_in((await wire.watch(other_node, final["live_race"], made["key"])).state)
    assert not cards_in((await wire.watch(other_node, final["live_race"])).state)
    await assert_opens_nothing(wire, other_node, final["live_race"], for_one_race["key"])

    await wire.request(node, "PUT", f"{path}/organisers/{entrants[0]['id']}", organiser)
    told = await wire.get(node, f"/api/races/{final['live_race']}/key-makers")
    assert [player["id"] for player in told["players"]] == [organiser["id"], entrants[0]["id"]]
    for where in (path, bracket, f"/api/races/{final['live_race']}"):
        assert_refused(await wire.request(node, "POST", f"{where}/keys", entrants[0]), 403, "racer_cant_commentate")

    copy = f"/api/tournaments/{(await wire.post(node, f'{path}/copy', organiser))['id']}"
    for who in (organiser, await wire.guest(node)):
        await wire.post(node, f"{copy}/entrants", who)
    [match] = (await wire.post(node, f"{copy}/start", organiser))["matches"]
    await assert_opens_nothing(wire, node, match["live_race"], made["key"])


async def test_a_key_opens_nothing_once_the_event_is_sealed(wire, node):
    path, organiser, entrants = await organise(wire, node, 2, spectate="commentated")
    made = await wire.post(node, f"{path}/keys", organiser)
    await wire.request(node, "PATCH", path, organiser, json={"spectate": "sealed"})
    [match] = (await wire.post(node, f"{path}/start", organiser))["matches"]
    await deal(wire, node, match, entrants)
    assert not cards_in((await wire.watch(node, match["live_race"], made["key"])).state)


async def test_keys_end_with_their_makers_office(wire, node, other_node):
    path, organiser, _ = await organise(wire, node, 2, spectate="commentated")
    helpers, holders = [await wire.account(node) for _ in range(2)], []
    [match] = (await wire.post(node, f"{path}/start", organiser))["matches"]
    for helper in helpers:
        await wire.request(node, "PUT", f"{path}/organisers/{helper['id']}", organiser)
        made = await wire.post(node, f"{path}/keys", helper)
        holders.append(await wire.watch(other_node, match["live_race"], made["key"]))
    await wire.request(node, "DELETE", f"{path}/organisers/{helpers[0]['id']}", organiser)
    await wire.post(node, "/api/me/delete", helpers[1], password=PASSWORD)
    for holder in holders:
        await holder.assert_closed(4403, "wrong_key")


async def test_keys_outlive_a_kill_and_revoking_reaches_every_node_without_the_bus(wire, own_node, valkey):
    first, second = (own_node(REDIS_URL=valkey.url).start() for _ in range(2))
    race_id, host, made = await commentated_room(wire, first)
    path = f"/api/races/{race_id}/keys"
    kept, spare = [await wire.post(first, path, host) for _ in range(2)]
    racer = await start_alone(wire, second, race_id)
    first.kill()
    first.start()
    refused = await wire.socket(first, f"/ws/race/{race_id}", host)
    await refused.assert_closed(4403, "commentator_cant_race")
    keeper = await wire.watch(first, race_id, kept["key"])
    for revoked in (made, spare):
        holders = [await wire.watch(each, race_id, revoked["key"]) for each in (first, second)]
        await wire.request(second, "DELETE", f"{path}/{revoked['id']}", host)
        for holder in holders:
            await holder.assert_closed(4403, "wrong_key")
        await assert_opens_nothing(wire, first, race_id, revoked["key"])
        valkey.kill()
    await racer.send("move", n=1, m="draw")
    await keeper.until("move", n=1)
