import asyncio
import re

import pytest

from impatience_engine import Game
from tests.engine.tables import cards_shown, winning_game
from tests.rig.replays import verified_replay
from tests.rig.views import SEED, WIN, assert_saw_the_rest, cards_in


async def test_a_sealed_race_shows_progress_and_no_card(wire, node, other_node):
    guest = await wire.guest(node)
    race_id = await wire.room(node, guest, seats=1, seed=SEED)
    early = await wire.watch(other_node, race_id.upper())
    racer = await wire.seat(node, race_id, guest)
    await early.until("room", lambda room: len(room["race"]["seats"]) == 1)
    await racer.send("ready")
    await early.until("start", views=None)
    await racer.send_moves(WIN[:-1])
    await racer.until("ok", n=len(WIN) - 1)
    await early.until("progress")
    late = await wire.watch(node, race_id)
    await early.until("watching", count=2)
    await late.send("move", n=1, m="draw")
    await late.until("error", code="malformed")
    await racer.send_moves(WIN[-1:], len(WIN))
    for watcher in (early, late):
        assert (await watcher.until("end"))["race"]["seats"][0]["place"] == 1
        assert watcher.all("progress")[-1]["status"] == "cleared"
        assert (watcher.all("move"), cards_in(watcher.heard)) == ([], set())


async def test_an_open_deal_reaches_nobody_before_the_start_and_no_sealed_spectator_at_all(wire, node, other_node):
    guest, (seed, win) = await wire.guest(node), winning_game("freecell")
    race_id = await wire.room(node, guest, variant="freecell", seats=1, seed=seed, countdown_s=1)
    watcher, racer = await wire.watch(other_node, race_id), await wire.seat(node, race_id, guest)
    await racer.send("ready")
    start = await racer.until("start")
    assert cards_in(racer.heard[: racer.heard.index(start)]) == set()
    assert (len(cards_in([start])), start["race"]["status"], start["race"]["seed"]) == (52, "running", None)
    await watcher.until("start")
    await racer.send_moves(win[:-1])
    await racer.until("ok", n=len(win) - 1)
    await watcher.until("progress")
    told = [watcher.heard, await wire.get(other_node, f"/api/races/{race_id}")]
    assert cards_in(told) == set()
    assert seed not in str(told)


@pytest.mark.parametrize("bus", ["up", "down"])
async def test_whoever_joins_an_open_race_gets_each_later_move_once(wire, own_node, valkey, bus):
    nodes = [own_node(REDIS_URL=valkey.url).launch() for _ in range(2)]
    race_id, *racers = await wire.race(*(node.wait_until_up() for node in nodes), seed=SEED, spectate="open")
    if bus == "down":
        valkey.kill()
    scripts, watchers = [WIN[:-1], ["draw", "draw", "undo", "restart"] * 30], []
    for start in range(0, len(WIN), 15):
        for racer, script in zip(racers, scripts, strict=True):
            await racer.send_moves(script[start : start + 15], start + 1)
        watchers.append(await wire.watch(nodes[len(watchers) % 2], race_id))
    await racers[1].until("ok", n=120)
    await racers[0].send_moves(["undo", WIN[-2]], len(WIN))
    await watchers[1].until("move", seat=0, n=len(WIN) + 1)
    await racers[0].send_moves(WIN[-1:], len(WIN) + 2)
    for watcher in watchers:
        await watcher.until("end")
    replay = await verified_replay(wire, nodes[0], race_id)
    for watcher in [*watchers, await wire.watch(nodes[1], race_id)]:
        assert_saw_the_rest(watcher, replay)


async def test_a_delay_holds_on_every_path_until_the_end(wire, own_node):
    node, other_node = own_node().launch(), own_node().launch()
    race_id, racer = await wire.race(node.wait_until_up(), seed=SEED, spectate="open", delay_s=600)
    watchers = [await wire.watch(node, race_id)]
    await racer.send_moves(WIN[:60])
    await racer.until("ok", n=60)
    await watchers[0].until("progress")
    watchers += [await wire.watch(at, race_id) for at in (node, other_node.wait_until_up())]
    node.kill()
    await watchers[0].close_code()
    watchers.append(await wire.watch(node.start(), race_id))
    paths = [f"/{page}/{race_id}" for page in ("race", "watch", "overlay", "replay", "challenge", "api/races")]
    paths += [f"/api/races/{race_id}/replay", "/api/races", f"/api/players/{racer.who['id']}/races"]
    texts = [(await wire.request(node, "GET", path, racer.who)).text for path in paths]
    texts.append((await wire.request(node, "POST", f"/api/races/{race_id}/ghost", racer.who)).text)
    assert not [text for text in texts if re.search(rf'"[A2-9TJQK][CDHS]"|{SEED}', text)]
    for watcher in watchers[2:]:
        await watcher.send("ping")
        await watcher.until("pong")
    assert cards_in([watcher.heard for watcher in watchers]) == set(cards_shown(Game("klondike-1", SEED).view()))

    await (await wire.seat(node, race_id, racer.who)).send("stop")
    for watcher in watchers[2:]:
        await watcher.until("end")
        assert_saw_the_rest(watcher, await verified_replay(wire, node, race_id))


async def test_a_delayed_move_comes_when_it_is_due(wire, node, other_node):
    race_id, racer = await wire.race(node, spectate="open", delay_s=1)
    watcher = await wire.watch(other_node, race_id)
    await racer.send("move", n=1, m="draw")
    move = await watcher.until("move")
    late = await wire.watch(other_node, race_id)
    assert late.state["clock_ms"] >= move["ms"] + 1000
    assert late.state["views"][0]["piles"]["w"] == move["up"]


async def test_a_spectator_that_stops_reading_is_dropped_and_others_go_on(wire, node):
    race_id, *racers = await wire.race(node, node, node, variant="backbone", spectate="open")
    deaf, keen = await wire.watch(node, race_id), await wire.watch(node, race_id)
    await keen.until("watching", count=2)
    deaf.connection.transport.pause_reading()
    for first in range(1, 10_000, 200):
        for racer in racers:
            await racer.send_moves(["draw", "undo"] * 100, first)
        await asyncio.gather(*(racer.until("ok", n=first + 199) for racer in racers))
        while len(keen.all("move")) < 3 * (first + 199):
            for _ in range(3 * (first + 199) - len(keen.all("move"))):
                await keen.next()
        if keen.all("watching")[-1]["count"] == 1:
            return
    await keen.until("watching", count=1)
