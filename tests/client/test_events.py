"""Tournaments and watching, through the client and `impatience bot`."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from impatience_client import Client, RaceStatus, Refused
from impatience_engine import Game
from tests.engine.tables import winning_game
from tests.rig.commentary import commentated_room, start_alone
from tests.rig.events import attending, organise, reaches
from tests.rig.processes import impatience

SEED, WIN = winning_game("klondike-3")


async def play_through(client, tournament_id, strength, before_each=None):
    """Resigns against a player whose name ends in a greater strength, and otherwise stops. Returns the races."""
    races = []
    async for race_id in client.tournament_races(tournament_id):
        if before_each:
            await before_each(len(races))
        async with client.join(race_id) as racer:
            await racer.ready()
            is_weaker = any(int(seat.player.name[-1]) > strength for seat in racer.race.seats)
            await (racer.resign() if is_weaker else racer.stop())
            races.append(await racer.result())
    return races


async def field(stack, nodes, count, tournament_id, **entry):
    clients = [await stack.enter_async_context(Client(nodes[number % len(nodes)].url)) for number in range(count)]
    for number, client in enumerate(clients):
        await client.become_guest(f"Strength {number}")
        await client.enter(tournament_id, **entry)
    return clients


@pytest.mark.parametrize(
    ("terms", "counts"),
    [
        ({"format": "single", "third_place": True}, [2, 2, 2, 2]),
        ({"format": "double"}, [2, 2]),
        ({"format": "round_robin", "then": {"format": "single", "top": 2}}, [2, 3, 3]),
        ({"format": "swiss", "rounds": 1}, [1, 1]),
        ({"format": "time_trial", "rounds": 2}, [2, 2]),
    ],
    ids=lambda value: value["format"] if isinstance(value, dict) else "",
)
async def test_clients_on_two_nodes_play_a_tournament_to_its_end(wire, node, other_node, terms, counts):
    path, organiser, _ = await organise(wire, node, 0, entry_code="Open Sesame", check_in=True, **terms)
    event_id = path.split("/")[-1]
    async with AsyncExitStack() as stack:
        clients = await field(stack, [node, other_node], len(counts), event_id, code=" open sesame")
        playing = asyncio.gather(*(play_through(each, event_id.upper(), n) for n, each in enumerate(clients)))
        await reaches(wire, node, path, lambda event: all(each["checked_in"] for each in event["entrants"]))
        await wire.post(node, f"{path}/start", organiser)
        played = await asyncio.wait_for(playing, 60)
        event = await clients[0].enter(event_id)
        assert event.status == "over"
        assert [replay.race async for replay in clients[0].tournament_replays(event_id)] != []
    assert list(map(len, played)) == counts
    assert played[-1][-1].tournament == (event.next or event_id)


async def test_a_loser_is_done_before_the_final_and_the_others_ride_out_kill_9(wire, own_node):
    node = own_node().start()
    path, organiser, _ = await organise(wire, node, 0)
    event_id, is_back = path.split("/")[-1], asyncio.Event()

    async def hold_the_final(played):
        if played:
            await is_back.wait()

    async with AsyncExitStack() as stack:
        clients = await field(stack, [node], 4, event_id)
        tasks = [asyncio.create_task(play_through(each, event_id, n, hold_the_final)) for n, each in enumerate(clients)]
        await wire.post(node, f"{path}/start", organiser)
        assert [len(races) for races in await asyncio.wait_for(asyncio.gather(*tasks[:2]), 10)] == [1, 1]
        node.kill()
        await asyncio.to_thread(node.start)
        is_back.set()
        assert [len(races) for races in await asyncio.gather(*tasks[2:])] == [2, 2]


async def test_waiting_entrants_ride_out_kill_9_and_an_arena_ends_by_its_clock(wire, own_node):
    node = own_node().start()
    path, organiser, _ = await organise(wire, node, 0, format="arena", duration_s=2, check_in=True)
    event_id = path.split("/")[-1]
    async with AsyncExitStack() as stack:
        clients = await field(stack, [node], 2, event_id)
        playing = asyncio.gather(*(play_through(each, event_id, n) for n, each in enumerate(clients)))
        await reaches(wire, node, path, lambda event: all(each["checked_in"] for each in event["entrants"]))
        node.kill()
        await asyncio.to_thread(node.start)
        await wire.post(node, f"{path}/start", organiser)
        assert all(await playing)
    assert (await wire.get(node, path))["status"] == "over"


async def test_entering_is_refused_with_its_reason(wire, node):
    path, _, _ = await organise(wire, node, 0, entry_code="right")
    async with Client(node.url) as client:
        await client.become_guest()
        with pytest.raises(Refused) as refusal:
            await client.enter(path.split("/")[-1], code="wrong")
        assert refusal.value.code == "wrong_code"
        with pytest.raises(Refused, match="not entered"):
            await anext(client.tournament_races(path.split("/")[-1]))


async def test_the_command_plays_a_tournament_from_a_link_with_a_token_in_the_environment(wire, node, other_node):
    path, organiser, [rival] = await organise(wire, node, 1)
    await wire.request(node, "PATCH", path, organiser, json={"entry_code": "two words"})
    me, link = await wire.guest(node), f"{other_node.url}/tournament/{path.split('/')[-1]}#code=two%20words"
    flags = ("bot", "--tournament", link, "--pace", "0", "--level", "easy")
    elsewhere = await asyncio.to_thread(impatience, *flags, "--url", node.url, IMPATIENCE_TOKEN=me["token"])
    assert (elsewhere.returncode, "the token is for" in elsewhere.stderr) == (1, True)
    running = asyncio.create_task(asyncio.to_thread(impatience, *flags, IMPATIENCE_TOKEN=me["token"] + "\r\n"))
    await reaches(wire, node, path, lambda event: event["entrant_count"] == 2)
    async with attending(wire, [node], [rival]):
        await wire.post(node, f"{path}/start", organiser)
        done = await running
    assert (done.returncode, done.stderr) == (0, "")
    assert (await wire.get(node, path))["standings"][0]["player"] == me["id"]


async def test_a_spectator_on_another_node_follows_every_table_through_kill_9(own_node, valkey):
    node, doomed = (own_node(REDIS_URL=valkey.url).start() for _ in range(2))
    game = Game("klondike-3", SEED)
    async with Client(node.url) as client, Client(doomed.url) as spectator:
        await client.become_guest()
        room = await client.create_race("klondike-3", seats=1, countdown_s=0, seed=SEED, spectate="open")
        scenes = spectator.watch(room.id)
        assert (await anext(scenes)).views is None

        async def play_and_see(moves):
            for move in moves:
                await racer.play(move)
                game.play(move)
            while (await anext(scenes)).views != [game.view()]:
                pass

        async with client.join(room.id) as racer, asyncio.timeout(60):
            await racer.ready()
            for move in [*WIN[:8], "undo", WIN[7]]:
                await play_and_see([move])
            doomed.kill()
            await asyncio.gather(asyncio.to_thread(doomed.start), play_and_see(WIN[8:20]))
            await play_and_see(WIN[20:])
            *_, last = [scene async for scene in scenes]
    assert (last.race.status, last.race.seats[0].place, last.views) == (RaceStatus.OVER, 1, [game.view()])


async def test_a_commentator_sees_the_cards_until_the_key_is_revoked(wire, node, other_node):
    race_id, host, made = await commentated_room(wire, node, variant="klondike-3", seed=SEED)
    racer, game = await start_alone(wire, node, race_id), Game("klondike-3", SEED)
    async with Client(other_node.url) as client:
        held, public = client.watch(race_id, key=f" {made['key'].upper()}\n"), client.watch(race_id)
        assert ((await anext(held)).views, (await anext(public)).views) == ([game.view()], None)
        await public.aclose()
        await racer.send("move", n=1, m="draw")
        game.play("draw")
        while (await anext(held)).views != [game.view()]:
            pass
        await wire.request(node, "DELETE", f"/api/races/{race_id}/keys/{made['id']}", host)
        for scenes in (held, client.watch(race_id, key=made["key"])):
            with pytest.raises(Refused) as refusal:
                [scene async for scene in scenes]
            assert refusal.value.code == "wrong_key"


async def test_a_room_takes_every_setting_and_a_sealed_one_shows_no_card(wire, node):
    async with Client(node.url) as client:
        await client.become_guest()
        room = await client.create_race("vegas", seats=3, deal="any", spectate="open", delay_s=7)
        assert (room.capacity, room.winnable, room.spectate, room.delay_s) == (3, None, "open", 7)
        with pytest.raises(Refused, match="has no bots"):
            await client.create_race("vegas", bots=["easy"])
        race_id, racer = await wire.race(node)
        scenes = client.watch(race_id)
        first = await anext(scenes)
        await racer.send("stop")
        assert {scene.views for scene in [first, *[scene async for scene in scenes]]} == {None}
        with pytest.raises(Refused, match="no race"):
            await anext(client.watch("nothing", key="a&b"))
