import asyncio
from collections import Counter

import pytest

from tests.rig.wire import eventually


@pytest.fixture(autouse=True)
async def empty_queue(node):
    async def is_empty():
        return not await node.sql("SELECT FROM seeks")

    await eventually(is_empty)


async def seeking(wire, node, who, variant="vegas"):
    lobby = await wire.socket(node, "/ws/lobby", who)
    await lobby.send("seek", variant=variant)
    await lobby.next()
    return lobby


async def matched(lobby):
    return (lobby.all("matched") or [await lobby.until("matched")])[0]["race"]


async def test_two_seekers_of_a_variant_get_reserved_seats(wire, node, other_node):
    ann, ben, cy = [await wire.guest(node) for _ in range(3)]
    bystander = await seeking(wire, node, cy, "backbone")
    lobbies = [await seeking(wire, node, ann), await seeking(wire, other_node, ben, " VEGAS")]
    [race_id] = {await matched(lobby) for lobby in lobbies}
    await bystander.assert_silent()
    await (await wire.socket(node, f"/ws/race/{race_id}", cy)).assert_closed(4403, "not_your_race")

    racers = [await wire.seat(other_node, race_id, ann), await wire.seat(node, race_id, ben)]
    for racer in racers:
        await racer.send("ready")
    starts = [await racer.until("start") for racer in racers]
    assert starts[0] == starts[1]
    await lobbies[0].send("seek", variant="backbone")
    await lobbies[0].until("error", code="already_racing", race=race_id)
    await racers[0].send("resign")
    await racers[0].until("end")
    await lobbies[0].send("seek", variant="backbone")
    assert (await lobbies[0].until("matched"))["race"] == await matched(bystander) != race_id


async def test_two_tabs_are_not_matched_together_nor_into_two_races(wire, node, other_node):
    ann, ben, cy = [await wire.guest(node) for _ in range(3)]
    tabs = [
        await seeking(wire, at, ann, variant)
        for at, variant in [(node, "vegas"), (other_node, "vegas"), (node, "backbone")]
    ]
    assert [tab.heard[0]["t"] for tab in tabs] == ["seeking"] * 3
    race_id = await matched(await seeking(wire, node, ben))
    assert [await matched(tab) for tab in tabs] == [race_id] * 3
    assert (await seeking(wire, node, cy, "backbone")).heard == [{"t": "seeking", "variant": "backbone"}]
    assert await matched(await wire.socket(other_node, "/ws/lobby", ann)) == race_id


async def test_a_crowd_with_two_tabs_each_is_paired_off_exactly(wire, node, other_node):
    guests = [await wire.guest(node) for _ in range(20)]
    tabs = await asyncio.gather(*(seeking(wire, at, guest) for guest in guests for at in (node, other_node)))
    races = [await matched(tab) for tab in tabs]
    assert races[::2] == races[1::2]
    assert list(Counter(races).values()) == [4] * 10


async def test_cancelling_or_closing_leaves_the_queue(wire, node, other_node):
    canceller = await seeking(wire, node, await wire.guest(node))
    await canceller.send("cancel")
    await canceller.assert_silent()
    closer = await seeking(wire, other_node, await wire.guest(node))
    assert closer.heard[0]["t"] == "seeking"
    await closer.connection.close()

    async def is_empty():
        return not await node.sql("SELECT FROM seeks")

    await eventually(is_empty)


@pytest.mark.parametrize("how", ["no show", "leave"])
async def test_a_match_that_someone_is_not_ready_for_is_aborted(wire, node, other_node, how):
    ann, ben = await wire.guest(node), await wire.guest(node)
    await seeking(wire, node, ann)
    race_id = await matched(await seeking(wire, node, ben))
    racer = await wire.seat(node, race_id, ann)
    await racer.send("ready")
    await racer.until("state")
    if how == "leave":
        await (await wire.seat(other_node, race_id, ben)).send("leave")
    else:
        await node.pass_time(race_id, 30)
    assert (await racer.until("end"))["race"]["status"] == "aborted"
    assert (await seeking(wire, node, ann)).heard[0]["t"] == "seeking"


async def test_a_bad_seek_is_explained_and_the_socket_stays_open(wire, node):
    lobby = await wire.socket(node, "/ws/lobby", await wire.guest(node))
    for fields, code in [
        ({"variant": "spider\0"}, "unknown_variant"),
        ({"variant": 3}, "malformed"),
        ({}, "malformed"),
    ]:
        await lobby.send("seek", **fields)
        await lobby.until("error", code=code)
    await lobby.send("seek", variant="vegas", rated=True)
    await lobby.until("error", code="unrated_only")


async def test_a_player_has_only_so_many_seeks_across_nodes(wire, own_node):
    nodes = [node.wait_until_up() for node in (own_node().launch(), own_node().launch())]
    player = await wire.guest(nodes[0])
    lobbies = [await wire.socket(nodes[i % 2], "/ws/lobby", player) for i in range(30)]
    for lobby in lobbies:
        await lobby.send("seek", variant="vegas")
    answers = [await lobby.next() for lobby in lobbies]
    assert [(each["code"], each["limit"]) for each in answers if each["t"] != "seeking"] == [("too_many", 20)] * 10

    queued, refused = (next(each for each in lobbies if each.all(t)) for t in ("seeking", "error"))
    await queued.send("seek", variant="backbone")
    await queued.until("seeking")
    await queued.send("cancel")
    await queued.assert_silent()
    await refused.send("seek", variant="backbone")
    await refused.until("seeking")
