import pytest

from impatience_client import Client
from tests.engine.tables import winning_game
from tests.rig.replays import verified_replay
from tests.rig.views import results
from tests.rig.wire import assert_refused

SEED, WIN = winning_game("klondike-1")


async def recorded(wire, node, last_word=None):
    """A solo game whose first 60 moves come at once, and the rest after 100 s."""
    race_id, racer = await wire.race(node, seed=SEED)
    await racer.send_moves(WIN[:60])
    await racer.until("ok", n=60)
    await node.pass_time(race_id, 100)
    racer = await wire.seat(node, race_id, racer.who)
    await (racer.send(last_word) if last_word else racer.send_moves(WIN[60:], 61))
    await racer.until("end")
    return await verified_replay(wire, node, race_id), racer.who


async def challenge(wire, node, replay, who, **body):
    race = await wire.post(node, f"/api/races/{replay['race']}/ghost", who, **body)
    assert (race["rated"], race["custom_seed"], [seat["ghost"] for seat in race["seats"]]) == (
        False,
        True,
        [False, True],
    )
    racer = await wire.seat(node, race["id"], who)
    await racer.send("ready")
    await racer.until("state", lambda state: state["race"]["status"] == "countdown")
    await node.pass_time(race["id"], 3)
    await racer.until("start")
    return race["id"], racer


async def test_a_ghost_plays_at_its_own_pace_through_a_kill_and_can_win(wire, own_node):
    node = own_node().start()
    replay, who = await recorded(wire, node)
    race_id, racer = await challenge(wire, node, replay, who)
    assert (await racer.until("progress", seat=1))["status"] == "playing"
    node.kill()
    racer = await wire.seat(node.start(), race_id, who)
    assert (racer.state["seat"], racer.state["race"]["status"]) == (0, "running")
    await node.pass_time(race_id, 130)
    assert results(await racer.until("end")) == [("unfinished", 2), ("cleared", 1)]
    assert (await verified_replay(wire, node, race_id))["seats"][1] == replay["seats"][0] | {"ghost": True}
    history = await wire.get(node, f"/api/players/{who['id']}/races", who)
    assert [race["id"] for race in history["races"]] == [race_id, replay["race"]]


@pytest.mark.parametrize("last_word", [None, "resign"])
async def test_a_ghost_that_is_beaten_keeps_only_the_moves_that_it_made(wire, node, other_node, last_word):
    replay, _ = await recorded(wire, node, last_word)
    race_id, racer = await challenge(wire, other_node, replay, await wire.guest(node))
    await racer.send_moves(WIN)
    assert results(await racer.until("end")) == [("cleared", 1), ("unfinished", 2)]
    winner, ghost = (await verified_replay(wire, node, race_id))["seats"]
    # Like any seat, it may move between the winning move's arrival and its commit.
    moves = replay["seats"][0]["moves"]
    assert sum(ms <= winner["done_ms"] for ms, _ in moves) <= len(ghost["moves"]) <= 60
    assert ghost["moves"] == moves[: len(ghost["moves"])]


async def test_a_beaten_ghost_that_is_raced_again_plays_its_whole_game(wire, node):
    replay, who = await recorded(wire, node)
    beaten_in, racer = await challenge(wire, node, replay, who)
    await racer.send_moves(WIN)
    assert results(await racer.until("end")) == [("cleared", 1), ("unfinished", 2)]
    page = await wire.request(node, "GET", f"/challenge/{beaten_in}?seat=1")
    assert f'"time_ms": {replay["seats"][0]["moves"][-1][0]},' in page.text
    race_id, racer = await challenge(wire, node, {"race": beaten_in}, who, seat=1)
    await node.pass_time(race_id, 130)
    assert results(await racer.until("end")) == [("unfinished", 2), ("cleared", 1)]
    assert (await verified_replay(wire, node, race_id))["seats"][1] == replay["seats"][0] | {"ghost": True}


async def test_nobody_waits_for_a_ghost_which_idles_like_any_seat(wire, node):
    replay, who = await recorded(wire, node)
    race_id, racer = await challenge(wire, node, replay, who)
    await racer.send("stop")
    assert results(await racer.until("end")) == [("stopped", 2), ("stopped", 1)]
    assert len((await verified_replay(wire, node, race_id))["seats"][1]["moves"]) == 60


async def test_the_client_races_a_ghost_of_its_own_ghost_that_never_moved(wire, node):
    race_id, racer = await wire.race(node)
    await racer.send("resign")
    await racer.until("end")
    async with Client(node.url, token=racer.who["token"]) as client:
        for seat in (0, 1):
            race_id = (await wire.post(node, f"/api/races/{race_id}/ghost", racer.who, seat=seat))["id"]
            await node.sql("UPDATE races SET countdown_s = 0 WHERE id = $1", race_id)
            async with client.join(race_id) as rival:
                await rival.ready()
                assert (rival.seat, await rival.play("draw")) == (0, True)
                await rival.stop()
                await rival.result()
            seats = (await verified_replay(wire, node, race_id))["seats"]
            assert [(each["ghost"], len(each["moves"])) for each in seats] == [(False, 1), (True, 0)]


async def test_a_ghost_needs_a_finished_race_and_its_race_is_one_players(wire, node):
    race_id, racer = await wire.race(node)
    path = f"/api/races/{race_id}/ghost"
    assert_refused(await wire.request(node, "POST", path, racer.who), 409, "no_replay")
    await racer.send("stop")
    await racer.until("end")
    assert_refused(await wire.request(node, "POST", path, racer.who, json={"seat": 1}), 404, "not_found")
    ghost_race = await wire.post(node, path, await wire.guest(node), seat=0)
    await (await wire.socket(node, f"/ws/race/{ghost_race['id']}", racer.who)).assert_closed(4403, "not_your_race")


async def test_a_ghost_race_keeps_neither_of_its_players_from_the_queue(wire, own_node):
    node = own_node().start()
    replay, who = await recorded(wire, node, "stop")
    rival = await wire.guest(node)
    ghost_race_id, _ = await challenge(wire, node, replay, rival)
    race_id, *_ = await wire.match(node, [who, rival])
    assert race_id != ghost_race_id
