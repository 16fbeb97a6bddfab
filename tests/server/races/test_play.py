import asyncio
import json
import re

import asyncpg
import msgspec
import pytest

from impatience_engine import Game
from impatience_engine.seeds import commitment
from impatience_engine.variants import VARIANTS
from tests.engine.tables import cards_shown, winning_game
from tests.rig.replays import verified_replay
from tests.rig.views import results, view
from tests.rig.wire import assert_refused

SEED, WIN = winning_game("klondike-1")


@pytest.mark.parametrize("variant", VARIANTS)
async def test_a_race_across_two_nodes(wire, node, other_node, variant):
    seed, moves = winning_game(variant)
    race_id, winner, loser = await wire.race(node, other_node, variant=variant, seed=seed)
    game = Game(variant, seed)
    assert winner.start["view"] == loser.start["view"] == view(game)
    await loser.send_moves(moves[:3])
    await loser.until("ok", n=3)
    await winner.send_moves(moves)
    end = await winner.until("end")

    oks = winner.all("ok")
    assert [(ok["n"], ok["up"]) for ok in oks] == [(n, game.play(move)) for n, move in enumerate(moves, 1)]
    assert await loser.until("end") == end
    assert results(end) == [("cleared", 1), ("unfinished", 2)]
    cards = VARIANTS[variant].card_count
    assert loser.all("progress")[-1] == {
        "t": "progress",
        "seat": 0,
        "foundation": cards,
        "peak": cards,
        "status": "cleared",
        "percent": 100,
        "credit_ms": oks[-1]["credit_ms"],
        "done_ms": oks[-1]["ms"],
    }
    assert commitment(variant, end["race"]["seed"]) == winner.start["race"]["commitment"]
    replay = await verified_replay(wire, other_node, race_id)
    assert replay["seats"][0]["moves"] == [[ok["ms"], move] for ok, move in zip(oks, moves, strict=True)]
    assert not await node.sql("SELECT FROM earlier_moves JOIN seats ON id = seat_id WHERE race_id = $1", race_id)


async def test_nothing_hidden_leaves_the_server_before_the_end(wire, node, other_node):
    race_id, racer, rival = await wire.race(node, other_node)
    [(seed,)] = await node.sql("SELECT seed FROM races WHERE id = $1", race_id)
    game = Game("klondike-1", seed)
    dealt = set(cards_shown(game.view()))
    turned = set(game.play("draw") + game.play("draw"))
    await racer.send_moves(["draw", "draw", "undo", "restart"])
    for move in [f"t{a}>t{b}" for a in range(1, 8) for b in range(1, 8)] + ["auto", "s>f", "nonsense"]:
        if move not in Game("klondike-1", seed).legal_moves():
            await racer.send("move", n=5, m=move)
    await racer.send("hint")
    while (await racer.next())["t"] != "hint":
        pass
    again = await wire.seat(node, race_id, rival.who)
    replay = await wire.request(node, "GET", f"/api/races/{race_id}/replay")
    assert_refused(replay, 409, "no_replay")

    def cards_in(*documents):
        text = json.dumps(documents)
        assert seed not in text
        return set(re.findall(r"\b[A2-9TJQK][CDHS]\b", text))

    assert cards_in(racer.heard) == dealt | turned
    assert cards_in(rival.heard, again.heard) == dealt
    assert cards_in(await wire.get(node, f"/api/races/{race_id}"), replay.json(), node.log, other_node.log) == set()
    assert racer.who["token"] not in node.log


async def test_refusals_keep_their_place_among_the_answers_and_change_nothing(wire, node):
    _, racer = await wire.race(node, seed=SEED)
    requests = [(1, "draw"), (2, "t1>t1"), (9, "draw"), (1, "draw"), (2, "jump"), (2, " DRAW "), (3, "undo")]
    for n, move in requests:
        await racer.send("move", n=n, m=move)
    answers = [await racer.next() for _ in requests]
    game = Game("klondike-1", SEED)
    game.play("draw")
    assert [(answer.get("code", "ok"), answer["n"]) for answer in answers] == [
        ("ok", 1),
        ("illegal_move", 1),
        ("out_of_order", 1),
        ("out_of_order", 1),
        ("malformed", 1),
        ("ok", 2),
        ("ok", 3),
    ]
    assert [answer.get("view") for answer in answers] == [None, *[view(game)] * 4, None, view(game)]
    assert answers[-1]["up"] == []


async def test_a_hint_is_legal_and_counted_across_a_reconnect(wire, node, other_node):
    race_id, racer = await wire.race(node, seed=SEED)
    await racer.send("hint")
    await racer.send("move", n=1, m=(await racer.until("hint"))["m"])
    await racer.until("ok")
    again = await wire.seat(other_node, race_id, racer.who)
    for request in ("hint", "stop", "hint"):
        await again.send(request)
    await again.until("error", code="not_playing")
    end = again.all("end")[0] if again.all("end") else await again.until("end")
    assert (end["race"]["seats"][0]["hints"], results(end)) == (2, [("stopped", 1)])


async def test_a_stopped_result_stands_and_a_resigned_one_comes_last(wire, node, other_node):
    race_id, stopper, quitter, plodder = await wire.race(node, other_node, node, seed=SEED)
    for racer, count, last_word in ((quitter, 100, "resign"), (stopper, 60, "stop")):
        await racer.send_moves(WIN[:count])
        await racer.send(last_word)
        await racer.until("done")
    await stopper.send("move", n=61, m=WIN[60])
    await stopper.until("error", code="not_playing", n=60)
    await plodder.send("stop")
    assert results(await quitter.until("end")) == [("stopped", 1), ("resigned", 3), ("stopped", 2)]
    await verified_replay(wire, node, race_id)


async def test_nobody_moving_ends_at_the_time_limit_with_nobody_connected_too(wire, node, other_node):
    race_id, first, second = await wire.race(node, other_node, time_limit_s=1)
    await first.connection.close()
    assert results(await second.until("end")) == [("unfinished", 1), ("unfinished", 1)]
    assert [seat["done_ms"] for seat in (await verified_replay(wire, node, race_id))["seats"]] == [1000, 1000]
    await second.send("move", n=1, m="draw")
    await second.until("error", code="not_playing")
    late = await wire.seat(node, race_id, first.who)
    assert late.state["race"] == second.all("end")[0]["race"]


async def test_a_seat_that_idles_after_another_is_done_has_stopped(wire, node, other_node):
    race_id, stopper, idler = await wire.race(node, other_node)
    await stopper.send("stop")
    await idler.until("progress", status="stopped")
    await node.pass_time(race_id, 60)
    assert (await wire.seat(node, race_id, stopper.who)).state["race"]["status"] == "running"
    await node.pass_time(race_id, 31)
    assert results(await idler.until("end")) == [("stopped", 1), ("stopped", 1)]
    first, second = (await verified_replay(wire, node, race_id))["seats"]
    assert second["done_ms"] == first["done_ms"] + 90_000


async def test_a_move_after_90_s_of_idleness_is_refused_even_before_the_deadline_is_acted_on(wire, node, other_node):
    race_id, stopper, idler = await wire.race(node, other_node)
    await stopper.send("stop")
    await stopper.until("done")
    await node.pass_time(race_id, 88)
    idler = await wire.seat(other_node, race_id, idler.who)
    blocker = await asyncpg.connect(node.database_url)
    async with blocker.transaction():
        done_ms = await blocker.fetchval("SELECT min(done_ms) FROM seats WHERE race_id = $1", race_id)
        await blocker.execute("SELECT FROM races WHERE id = $1 FOR NO KEY UPDATE", race_id)
        await asyncio.sleep((done_ms + 90_100 - idler.state["clock_ms"]) / 1000)
        await idler.send("move", n=1, m="draw")
        answer = await idler.next()
    await blocker.close()
    assert answer.get("code") == "not_playing", answer
    assert results(await idler.until("end")) == [("stopped", 1), ("stopped", 1)]


@pytest.mark.parametrize("attempt", range(5))
async def test_of_two_last_moves_sent_at_once_the_earlier_wins(wire, node, other_node, attempt):
    race_id, *racers = await wire.race(node, other_node, seed=SEED)
    for racer in racers:
        await racer.send_moves(WIN[:-1])
        await racer.until("ok", n=len(WIN) - 1)
    await asyncio.gather(*(racer.send("move", n=len(WIN), m=WIN[-1]) for racer in racers))
    times = [(await racer.until("ok", n=len(WIN)))["ms"] for racer in racers]
    expected = [("cleared", 1 + (ms > min(times))) for ms in times]
    assert [results(await racer.until("end")) for racer in racers] == [expected, expected]
    await verified_replay(wire, node, race_id)


async def test_moves_that_run_into_the_end_are_each_stored_or_refused(wire, node, other_node):
    race_id, racer, quitter = await wire.race(node, other_node)
    await quitter.send("resign")
    ending, sent = asyncio.create_task(racer.close_code()), 0
    while not racer.all("end"):
        await racer.send_moves(["draw"] * 3, sent + 1)
        sent += 3
        await asyncio.sleep(0.001)
    await racer.send("hint")
    while racer.heard[-1].get("request") != "hint":
        await asyncio.sleep(0.01)
    ending.cancel()
    stored = len((await verified_replay(wire, node, race_id))["seats"][0]["moves"])
    assert [ok["n"] for ok in racer.all("ok")] == list(range(1, stored + 1))
    assert [(error["code"], error["n"]) for error in racer.all("error")] == [("not_playing", stored)] * (
        sent - stored + 1
    )
    assert "ok" not in [message["t"] for message in racer.heard[racer.heard.index(racer.all("end")[0]) :]]


async def test_a_seat_is_taken_over_from_the_other_node_in_mid_burst(wire, node, other_node):
    race_id, first = await wire.race(node, seed=SEED)
    await first.send_moves(WIN[:10])
    await first.until("ok", n=10)
    _, second = await asyncio.gather(first.send_moves(WIN[10:-1], 11), wire.seat(other_node, race_id, first.who))
    await first.assert_closed(4410, "replaced")
    n = second.state["n"]
    assert first.all("ok")[-1]["n"] <= n
    await second.send_moves(WIN[n:], n + 1)
    assert results(await second.until("end")) == [("cleared", 1)]
    assert [move for _, move in (await verified_replay(wire, node, race_id))["seats"][0]["moves"]] == WIN


async def test_msgpack_carries_the_same_messages(wire, node):
    guest = await wire.guest(node)
    path = f"/ws/race/{await wire.room(node, guest, seats=1, seed=SEED)}"
    socket = (await wire.socket(node, path, guest, subprotocols=["chat", "impatience.v1.msgpack"])).connection

    async def exchange(frame):
        await socket.send(frame)
        return msgspec.msgpack.decode(await socket.recv())

    assert msgspec.msgpack.decode(await socket.recv())["view"] is None
    start = await exchange(msgspec.msgpack.encode({"t": "ready", "extra": 1}))
    assert start["view"] == view(Game("klondike-1", SEED))
    assert start["race"] == await wire.get(node, f"/api/races/{start['race']['id']}")
    assert (await exchange(msgspec.msgpack.encode({"t": "move", "n": 1, "m": "draw"})))["t"] == "ok"
    assert (await exchange('{"t": "hint"}'))["code"] == "malformed"
