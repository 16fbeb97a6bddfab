"""The house's bots and the coach."""

import asyncio
from functools import partial
from itertools import pairwise

from impatience_engine import Game
from tests.engine.tables import winning_game
from tests.rig.house import WITH_A_WORKER
from tests.rig.processes import Node
from tests.rig.replays import verified_replay
from tests.rig.wire import assert_refused, eventually


async def test_a_host_fills_seats_with_labelled_bots_whose_race_survives_a_kill(wire, own_node):
    node = own_node(**WITH_A_WORKER).start()
    host = await wire.guest(node)
    race_id = await wire.room(node, host, seats=3, variant="vegas", seed="house", bots=["hard"])
    path = f"/api/races/{race_id}"
    assert_refused(await wire.request(node, "POST", f"{path}/bots", await wire.guest(node)), 403, "not_your_race")
    await wire.post(node, f"{path}/bots", host, level="Hard")
    assert_refused(await wire.request(node, "POST", f"{path}/bots", host), 409, "full")
    racer = await wire.seat(node, race_id, host)
    await racer.send("ready")
    seats = (await racer.until("start"))["race"]["seats"]
    assert [(seat["player"]["bot"], seat["player"].get("level")) for seat in seats] == [(True, "hard")] * 2 + [
        (False, None)
    ]

    await eventually(lambda: node.sql("SELECT FROM seats WHERE n > 0"))
    node.kill()
    await asyncio.to_thread(node.start)
    racer = await wire.seat(node, race_id, host)
    await racer.send("stop")
    await racer.until("end")
    replay = await verified_replay(wire, node, race_id)
    assert all(len(seat["moves"]) >= 24 for seat in replay["seats"][:2])
    assert len((await wire.post(node, f"{path}/rematch", host))["seats"]) == 2


async def test_a_bot_that_nobody_waits_for_keeps_its_own_pace_and_the_time_limit(wire, own_node):
    node = own_node(**WITH_A_WORKER).start()
    host = await wire.guest(node)
    race_id = await wire.room(
        node, host, seats=3, seed="house", variant="backbone", bots=["easy", "hard"], time_limit_s=60
    )
    racer = await wire.seat(node, race_id, host)
    await racer.send("ready")
    await racer.until("start")
    await racer.send("move", n=1, m="draw", house_pause_ms=30_000)
    assert (await racer.until("ok"))["ms"] < 30_000
    await racer.send("stop")
    await racer.until("end")
    [(lasted_s,)] = await node.sql("SELECT extract(epoch FROM ended_at - started_at) FROM races")
    assert lasted_s < 40
    easy, hard, _ = (await verified_replay(wire, node, race_id))["seats"]
    for bot in (easy, hard):
        assert (bot["status"], bot["done_ms"]) == ("unfinished", 60_000)
        assert min(later - earlier for (earlier, _), (later, _) in pairwise(bot["moves"])) >= 100
    assert len(easy["moves"]) < len(hard["moves"])


async def test_a_bot_whose_token_has_expired_gets_another(wire, own_node):
    node = own_node(**WITH_A_WORKER).start()
    host = await wire.guest(node)
    for _ in range(2):
        await node.sql("DELETE FROM tokens WHERE player_id <> $1", host["id"])
        race_id = await wire.room(node, host, variant="vegas", deal="any", bots=["hard"])
        racer = await wire.seat(node, race_id, host)
        await racer.send("ready")
        await eventually(partial(node.sql, "SELECT FROM seats WHERE race_id = $1 AND n > 0", race_id))


async def test_the_coach_answers_after_the_end_once_and_from_a_bounded_queue(wire, own_node):
    node = own_node(**WITH_A_WORKER).start()
    race_id, racer = await lost_game(wire, node)
    path = f"/api/races/{race_id}/analysis"
    assert_refused(await wire.request(node, "POST", path, racer.who), 409, "no_replay")
    await racer.send("stop")
    await racer.until("end")
    assert (await wire.get(node, path))["status"] == "none"
    await wire.post(node, path, racer.who)

    async def is_done():
        return (await wire.post(node, path, racer.who))["seats"]

    [analysis] = await eventually(is_done)
    assert (analysis["verdict"], analysis["winnable_after"]) == ("lost", analysis["lost_by"] - 1)
    game = Game("vegas", racer.seed)
    for move in ["draw"] * analysis["winnable_after"] + analysis["line"]:
        game.play(move)
    assert game.is_cleared


async def test_a_seat_that_cant_be_analysed_is_unknown_and_doesnt_stop_the_worker(wire, own_node, tmp_path):
    plain = own_node().start()
    race_id, racer = await lost_game(wire, plain)
    await racer.send("stop")
    await racer.until("end")
    # Vegas has one pass through the stock, so the second half of these moves is illegal.
    await plain.sql("UPDATE seats SET moves = moves || moves")
    await plain.sql("INSERT INTO analyses VALUES ($1)", race_id)
    # Not `own_node`, which allows no error in the log.
    node = Node(tmp_path, DATABASE_URL=plain.database_url, **WITH_A_WORKER).start()
    try:
        await eventually(lambda: node.sql("SELECT FROM analyses WHERE seats IS NOT NULL"))
        [analysis] = (await wire.get(node, f"/api/races/{race_id}/analysis"))["seats"]
    finally:
        node.stop()
    assert analysis["verdict"] == "unknown"
    assert "an analysis failed" in node.log
    assert "started again" not in node.log


async def test_the_coachs_queue_is_bounded(wire, own_node):
    node = own_node().start()
    await node.sql("UPDATE nodes SET has_worker = true")
    race_id, racer = await wire.race(node, deal="any")
    await racer.send("stop")
    await racer.until("end")
    await node.sql(
        """WITH copies AS (
               INSERT INTO races SELECT (jsonb_populate_record(races, jsonb_build_object('id', 'copy' || number))).*
               FROM races, generate_series(1, 100) number RETURNING id)
           INSERT INTO analyses SELECT id FROM copies"""
    )
    assert_refused(await wire.request(node, "POST", f"/api/races/{race_id}/analysis", racer.who), 429, "coach_busy")


async def test_a_bot_beyond_the_workers_limit_is_refused(wire, own_node):
    node = own_node().start()
    await node.sql("UPDATE nodes SET has_worker = true")
    host, terms = await wire.guest(node), {"variant": "vegas", "deal": "any", "seats": 8}
    rooms = [await wire.room(node, host, bots=["easy"] * count, **terms) for count in [7] * 57 + [1]]
    refusals = [
        await wire.request(node, "POST", "/api/races", host, json=terms | {"bots": ["easy"]}),
        await wire.request(node, "POST", f"/api/races/{rooms[-1]}/bots", host),
    ]
    for refusal in refusals:
        assert_refused(refusal, 429, "bots_busy")
    await wire.post(node, f"/api/races/{rooms[0]}/abort", host)
    await wire.post(node, f"/api/races/{rooms[-1]}/bots", host)


async def test_with_no_worker_there_are_no_bots(wire, node):
    room = {"variant": "vegas", "bots": ["easy"]}
    assert_refused(await wire.request(node, "POST", "/api/races", await wire.guest(node), json=room), 409, "no_worker")


async def lost_game(wire, node):
    """A winnable Vegas deal whose whole stock is drawn and none of it played."""
    seed, _ = winning_game("vegas")
    race_id, racer = await wire.race(node, variant="vegas", seed=seed)
    await racer.send_moves(["draw"] * 24)
    await racer.until("ok", n=24)
    racer.seed = seed
    return race_id, racer
