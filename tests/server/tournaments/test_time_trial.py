"""Time trials played through real sockets."""

import asyncio
import csv

import pytest

from tests.rig.events import Page, organise, reaches
from tests.rig.replays import verified_replay
from tests.rig.time_trials import SEED, WIN, answer_call, finish, stock_the_known_deal
from tests.rig.wire import assert_refused, eventually


async def time_trial(wire, node, count, **terms):
    usual = {"format": "time_trial", "variant": "klondike-1", "deal": "any", "rounds": 1}
    path, organiser, entrants = await organise(wire, node, count, **usual | terms)
    await wire.post(node, f"{path}/start", organiser)
    return path, organiser, entrants


async def start_round(wire, nodes, entrants):
    racers = [await answer_call(wire, nodes[number % len(nodes)], who) for number, who in enumerate(entrants)]
    for racer in racers:
        await racer.send("ready")
    for racer in racers:
        racer.start = await racer.until("start")
    return racers


@pytest.fixture
def nodes(own_node, valkey):
    launched = [own_node(REDIS_URL=valkey.url).launch() for _ in range(2)]
    return [node.wait_until_up() for node in launched]


async def test_a_round_is_one_sealed_deal_placed_like_one_race(wire, nodes):
    node, other = nodes
    await stock_the_known_deal(node)
    path, _, entrants = await time_trial(wire, node, 4, deal="winnable", rounds=2, time_limit_s=600)
    page = await Page.open(wire, other, path)
    fast, slow, quitter, idle = racers = await start_round(wire, nodes, entrants)
    assert len({racer.race for racer in racers}) == 4
    assert len({racer.start["race"]["commitment"] for racer in racers}) == 1

    assert (await finish(fast, WIN))["seed"] is None
    for route in ("replay", "analysis"):
        assert_refused(await wire.request(other, "GET", f"/api/races/{fast.race}/{route}"), 409, "no_replay")
    ghost = await wire.request(other, "POST", f"/api/races/{fast.race}/ghost", slow.who, json={})
    assert_refused(ghost, 409, "no_replay")
    rematch = await wire.post(node, f"/api/races/{fast.race}/rematch", fast.who)
    assert await node.sql("SELECT FROM races WHERE id = $1 AND seed <> $2", rematch["id"], SEED)
    await slow.send_moves(WIN[:-1])
    await finish(quitter, WIN[:-1], "resign")
    event = await page.until(
        lambda held: held["board"] and held["board"]["done"] == 2 and held["board"]["rows"][1]["peak"]
    )
    assert [row["player"] for row in event["board"]["rows"]] == [each.who["id"] for each in (fast, slow, idle, quitter)]
    leaders = await wire.socket(other, path.replace("api/tournaments", "ws/tournament") + "/leaders")
    assert (await leaders.until("leaders"))["board"]["rows"][0]["status"] == "cleared"
    await slow.send("move", n=len(WIN), m=WIN[-1])
    await slow.until("end")

    await node.pass_time(idle.race, 90 + event["board"]["first_done_ms"] / 1000 + 10)
    assert (await idle.until("end"))["race"]["seats"][0]["status"] == "stopped"
    event = await reaches(wire, node, path, lambda event: event["standings"][0]["points"])
    assert [(row["player"], row["points"]) for row in event["standings"]] == [
        (racer.who["id"], points) for racer, points in zip(racers, (4, 3, 0, 0), strict=True)
    ]
    race = await wire.get(other, f"/api/races/{slow.race}")
    assert (race["seed"], race["heat"]["place"], race["heat"]["points"]) == (SEED, 2, 3)
    await verified_replay(wire, other, slow.race)
    assert not await node.sql("SELECT FROM best_times")

    for racer in await start_round(wire, nodes, entrants):
        assert racer.start["race"]["commitment"] != race["commitment"]
        await finish(racer)
    event = await reaches(wire, other, path)
    assert event["standings"][1]["tie_break"] == pytest.approx(600 + race["seats"][0]["time_ms"] / 1000)
    text = (await wire.request(node, "GET", f"{path}/matches.csv")).content.decode("utf-8-sig")
    assert [(row["place"], row["points"], row["status"]) for row in csv.DictReader(text.splitlines())][:4] == [
        ("1", "4", "cleared"),
        ("2", "3", "cleared"),
        ("3", "0", "stopped"),
        ("4", "0", "resigned"),
    ]


async def test_the_ready_wait_for_the_absent_only_until_the_no_show_time(wire, node):
    path, _, [ann, ben] = await time_trial(wire, node, 2)
    racer = await answer_call(wire, node, ann)
    await racer.send("ready")
    event = await reaches(wire, node, path, lambda event: event["board"]["ready"] == 1)
    await node.pass_time(racer.race, 600)
    await reaches(wire, node, path, lambda later: later["version"] > event["version"] + 1)
    assert (await wire.get(node, f"/api/races/{racer.race}"))["status"] == "waiting"
    await node.pass_time(event["matches"][1]["live_race"], 60)
    await racer.until("start")
    await finish(racer)
    event = await reaches(wire, node, path)
    assert [(row["player"], row["is_absent"]) for row in event["standings"]] == [(ann["id"], False), (ben["id"], True)]


async def test_a_round_waits_for_those_who_are_racing_elsewhere_for_the_length_of_one(wire, node):
    terms = {"format": "time_trial", "deal": "any", "rounds": 1, "time_limit_s": 600}
    path, organiser, [early, late, never] = await organise(wire, node, 3, **terms)
    _, elsewhere, rival = await wire.match(node, [late, await wire.guest(node)])
    await wire.match(node, [never, await wire.guest(node)])
    event = await wire.post(node, f"{path}/start", organiser)
    first = await answer_call(wire, node, early)
    await first.send("ready")

    async def wait(seconds):
        version = await node.pass_event_time(event["id"], seconds)
        return (await reaches(wire, node, path, lambda later: later["version"] > version + 1))["board"]

    await reaches(wire, node, path, lambda event: event["board"]["ready"])
    board = await wait(450)
    assert (board["ready"], board["field"], board["is_dealt"]) == (1, 3, False)
    for racer in (elsewhere, rival):
        await racer.send("resign")
    await reaches(wire, node, path, lambda event: event["matches"][1]["live_race"])
    assert (await (await wire.socket(node, "/ws/lobby", late)).until("matched"))["ready_within_ms"] > 30_000
    second = await answer_call(wire, node, late)
    await second.send("ready")
    await wait(150)
    for racer in (first, second):
        await racer.until("start")
        await finish(racer)
    assert [match["outcome"] for match in (await reaches(wire, node, path))["matches"]] == ["played"] * 2 + ["no_show"]


async def test_a_delay_holds_a_finished_races_cards_until_the_round_is_over(wire, node, other_node):
    _, _, entrants = await time_trial(wire, node, 2, spectate="open", delay_s=600)
    first, last = await start_round(wire, [node], entrants)
    early = await wire.watch(other_node, first.race)
    await finish(first, ["draw"])
    await early.until("progress", status="stopped")
    late = await wire.watch(node, first.race)
    assert (late.state["n"], late.state["race"]["seed"]) == ([0], None)
    assert not early.all("move") + early.all("end")
    await finish(last)
    assert (await early.until("end"))["race"]["seed"]
    assert len(early.all("move")) == 1


async def test_a_cancel_ends_the_round_and_opens_its_seed(wire, node):
    path, organiser, entrants = await time_trial(wire, node, 2)
    first, last = await start_round(wire, [node], entrants)
    await finish(first)
    assert (await wire.post(node, f"{path}/cancel", organiser))["board"] is None
    assert (await last.until("end"))["race"]["status"] == "aborted"
    race = await wire.get(node, f"/api/races/{first.race}")
    assert race["seed"]
    assert race["heat"]["place"] is None


async def test_a_round_goes_on_through_a_kill_unless_that_aborts_a_race(wire, nodes):
    node, victim = nodes
    path, _, entrants = await time_trial(wire, node, 3, rounds=2, time_limit_s=60)
    racers = await start_round(wire, nodes, entrants)
    victim.kill()
    racers[1] = await wire.seat(node, racers[1].race, entrants[1])
    for racer in racers:
        await finish(racer)
    await asyncio.to_thread(victim.start)
    await reaches(wire, victim, path, lambda event: event["board"] and event["board"]["round"] == 2)

    done, cut_off, playing = await start_round(wire, nodes, entrants)
    await finish(done)
    victim.kill()
    # Its time runs out in the fault.
    await node.sql(
        "UPDATE races SET started_at = service_now() - interval '59.5 s' WHERE id = $1 AND ended_at IS NULL",
        cut_off.race,
    )
    await node.sql("UPDATE deadlines SET due_at = '-infinity' WHERE race_id = $1", cut_off.race)
    assert (await playing.until("end"))["race"]["status"] == "aborted"

    async def is_open():
        return (await wire.get(node, f"/api/races/{done.race}"))["seed"]

    await eventually(is_open)
    for racer in await start_round(wire, [node], entrants):
        assert racer.start["race"]["commitment"] != done.start["race"]["commitment"]
        assert racer.start["race"]["heat"]["round"] == 2
        await finish(racer)
    event = await reaches(wire, node, path)
    assert [len(match["races"]) for match in event["matches"]] == [1, 1, 1, 2, 2, 2]
    assert [(entry["act"], entry.get("count")) for entry in event["log"]] == [("started", None), ("round_replayed", 2)]


@pytest.mark.parametrize("terms", [{"rated": True}, {"rounds": 21}], ids=str)
async def test_terms_that_a_time_trial_cannot_have_are_refused(wire, node, terms):
    asked = {"name": "Cup", "format": "Time trial", "variant": "vegas"} | terms
    response = await wire.request(node, "POST", "/api/tournaments", await wire.account(node), json=asked)
    assert_refused(response, 400, "malformed")
    assert "time trial" in response.json()["message"]
