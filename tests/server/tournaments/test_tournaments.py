"""Tournaments played through real sockets."""

import asyncio
from collections import Counter

import pytest

from tests.rig.events import Page, attending, ids, live, order, organise, reaches
from tests.rig.wire import assert_refused


@pytest.mark.parametrize(
    ("terms", "count", "races"),
    [
        ({"format": "single", "third_place": True, "best_of": 3}, 6, 12),
        ({"format": "double"}, 5, 8),
        ({"format": "Round Robin"}, 5, 10),
        ({"format": "swiss", "rounds": 9}, 4, 6),
        ({"format": "swiss", "rounds": 2}, 34, 34),
    ],
    ids=str,
)
async def test_a_format_plays_to_its_end(wire, node, other_node, terms, count, races):
    path, organiser, entrants = await organise(wire, node, count, **terms)
    follower = await Page.open(wire, other_node, path)
    async with attending(wire, [node, other_node], entrants):
        await wire.post(other_node, f"{path}/start", organiser)
        event = await reaches(wire, node, path)
    assert (await follower.until_version(event["version"]))["standings"] == event["standings"]
    assert sorted(order(event)) == sorted(ids(entrants))
    assert next(row["place"] for row in event["standings"] if row["player"] == entrants[0]["id"]) == 1 or count > 8
    assert {match["status"] for match in event["matches"]} == {"over"}
    seeds = await node.sql("SELECT seed FROM races WHERE tournament_id = $1 AND status = 'over'", event["id"])
    assert len(set(seeds)) == sum(len(match["races"]) for match in event["matches"]) == races
    assert event["planned_rounds"] == {9: 3, 2: 2, None: None}[terms.get("rounds")]


@pytest.mark.parametrize(
    ("format_", "kept", "tie_break", "most"),
    [
        ("single", {"third_place"}, None, 1024),
        ("double", set(), None, 1024),
        ("round_robin", set(), "sonneborn_berger", 32),
        ("swiss", {"rounds"}, "buchholz", 1024),
        ("arena", {"duration_s"}, None, 1024),
    ],
)
async def test_the_document_carries_the_traits_of_its_format(wire, node, format_, kept, tie_break, most):
    path, organiser, _ = await organise(wire, node, 0, format=format_, third_place=True, rounds=2, duration_s=60)
    event = await wire.get(node, path)
    traits = event["traits"]
    trait_of_term = {"third_place": "takes_third_place", "rounds": "takes_rounds", "duration_s": "takes_duration"}
    assert {term for term in trait_of_term if event[term]} == kept
    assert {term for term, trait in trait_of_term.items() if traits[trait]} == kept
    assert (traits["tie_break"], traits["max_entrants"], event["max_entrants"]) == (tie_break, most, most)
    assert [each["traits"] for each in (await wire.get(node, "/api/tournaments", organiser))["mine"]] == [traits]
    await wire.post(node, f"{path}/cancel", organiser)


async def test_an_event_advances_once_across_two_nodes_and_kills(wire, own_node, valkey):
    nodes = [own_node(REDIS_URL=valkey.url).launch() for _ in range(2)]
    nodes = [node.wait_until_up() for node in nodes]
    path, organiser, entrants = await organise(wire, nodes[0], 16, format="double")
    async with attending(wire, nodes, entrants):
        await wire.post(nodes[0], f"{path}/start", organiser)
        for played, (victim, witness) in ((3, nodes), (14, nodes[::-1])):
            await reaches(
                wire, witness, path, lambda event, n=played: sum(bool(m["winner"]) for m in event["matches"]) >= n
            )
            victim.kill()
            await asyncio.to_thread(victim.start)
        event = await reaches(wire, nodes[0], path)
    losses = Counter(player for match in event["matches"] for player in match["players"] if player != match["winner"])
    assert losses == dict.fromkeys(ids(entrants[1:]), 2)
    assert len(await nodes[0].sql("SELECT FROM races")) == 30


async def test_an_arena_takes_latecomers_lets_players_rest_and_ends_on_time(wire, node, other_node):
    path, organiser, [ann] = await organise(wire, node, 1, format="arena", duration_s=600)
    ben = await wire.guest(node)
    async with attending(wire, [node, other_node], [ann, ben]):
        await wire.post(node, f"{path}/start", organiser)
        await wire.post(other_node, f"{path}/entrants", ben)
        await reaches(wire, node, path, lambda event: event["standings"][0]["wins"] >= 3)
        await wire.post(node, f"{path}/sit-out", ben)
        event = await reaches(wire, node, path, lambda event: not live(event))
    assert event["standings"][0]["points"] == 4 * event["standings"][0]["wins"] - 4
    await node.pass_event_time(event["id"], 600)
    assert order(await reaches(wire, node, path)) == ids([ann, ben])
    assert_refused(await wire.request(node, "POST", f"{path}/entrants", organiser), 409, "entries_closed")


async def test_no_shows_forfeit_and_an_event_that_nobody_attends_still_ends(wire, node):
    path, organiser, entrants = await organise(wire, node, 4)
    event = await wire.post(node, f"{path}/start", organiser)
    keen = entrants[3]
    for _ in range(2):
        called = await (await wire.socket(node, "/ws/lobby", keen)).until("matched", tournament=event["id"])
    racer = await wire.seat(node, called["race"], keen)
    await racer.send("ready")
    await racer.until("state")
    for match in live(event):
        await node.pass_time(match["live_race"], 60)
    event = await reaches(
        wire, node, path, lambda event: [match["status"] for match in event["matches"][:2]] == ["over"] * 2
    )
    assert [(match["outcome"]) for match in event["matches"][:2]] == ["forfeit", "no_show"]
    assert event["matches"][0]["winner"] == keen["id"]
    for match in live(event):
        await node.pass_time(match["live_race"], 60)
    assert [row["place"] for row in (await reaches(wire, node, path))["standings"]].count(1) == 1


async def test_leaving_the_room_forfeits_only_the_leaver(wire, node):
    path, organiser, [ann, ben] = await organise(wire, node, 2)
    [match] = live(await wire.post(node, f"{path}/start", organiser))
    await (await wire.seat(node, match["live_race"], ann)).send("leave")
    assert order(await reaches(wire, node, path)) == ids([ben, ann])
