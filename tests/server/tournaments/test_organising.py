"""Entries, the organiser's acts, and exports."""

import asyncio
import csv
import io
from datetime import UTC, datetime, timedelta

import asyncpg
import pytest

from impatience_engine import read_replay, verify_replay
from tests.rig.events import deal, ids, live, order, organise, reaches
from tests.rig.wire import assert_refused, eventually


def acts(event):
    return [entry["act"] for entry in event["log"]]


async def test_entries_have_a_cap_a_check_in_and_seeds(wire, node):
    path, organiser, [ann, ben, cy] = await organise(wire, node, 3, max_entrants=3, check_in=True, private=True)
    di = await wire.guest(node)
    assert_refused(await wire.request(node, "POST", f"{path}/entrants", di), 409, "full")
    await wire.post(node, f"{path}/entrants", ann)
    await wire.post(node, f"{path}/withdraw", ben)
    await wire.post(node, f"{path}/entrants", di)
    await wire.post(node, f"{path}/check-in", ann)
    assert_refused(await wire.request(node, "POST", f"{path}/check-in", ben), 409, "not_entered")
    assert_refused(await wire.request(node, "POST", f"{path}/start", organiser), 409, "too_few_entrants")
    await wire.post(node, f"{path}/check-in", di)
    await wire.request(node, "PUT", f"{path}/seeds", organiser, json={"players": [di["id"].upper()]})
    event = await wire.post(node, f"{path}/start", organiser)
    assert (event["matches"][0]["players"], acts(event)) == (ids([di, ann]), ["seeded", "started", "not_checked_in"])
    assert cy["id"] not in order(event)
    assert event["id"] not in str(await wire.get(node, "/api/tournaments", ben))
    assert event["id"] in ids((await wire.get(node, "/api/tournaments", ann))["mine"])


@pytest.mark.parametrize(("count", "act"), [(2, "started"), (1, "too_few")])
async def test_a_scheduled_event_starts_or_is_cancelled_by_itself(wire, node, count, act):
    start = datetime.now(UTC) + timedelta(hours=2)
    path, _, _ = await organise(wire, node, count, starts_at=start.isoformat())
    await node.pass_event_time(path.rpartition("/")[2], 2 * 3600)
    assert acts(await reaches(wire, node, path, lambda event: event["log"])) == [act]


async def test_the_organiser_corrects_pauses_removes_and_cancels(wire, node, other_node):
    path, organiser, entrants = await organise(wire, node, 4)
    first, second = live(await wire.post(node, f"{path}/start", organiser))
    racers = [await wire.seat(other_node, first["live_race"], entrants[number]) for number in (0, 3)]
    for racer in racers:
        await racer.send("ready")
    await racers[0].until("start")
    await racers[0].send("move", n=1, m="draw")
    await racers[0].until("ok")

    await wire.post(node, f"{path}/matches/{first['id']}/replay", organiser)
    assert (await racers[0].until("end"))["race"]["status"] == "aborted"
    replay = read_replay((await wire.request(node, "GET", f"/api/races/{first['live_race']}/replay")).content)
    verify_replay(replay)
    assert (replay.seats[0].place, len(replay.seats[0].moves)) == (None, 1)
    await wire.post(node, f"{path}/pause", organiser)
    await wire.post(node, f"{path}/matches/{first['id']}/award", organiser, winner=entrants[3]["id"])
    event = (await wire.request(node, "DELETE", f"{path}/entrants/{entrants[1]['id']}", organiser)).json()
    assert not live(event)
    [final] = live(await wire.post(node, f"{path}/pause", organiser, paused=False))
    assert final["players"] == ids([entrants[3], entrants[2]])

    await deal(wire, node, final, entrants)
    refusal = await wire.request(node, "POST", f"{path}/matches/{first['id']}/replay", organiser)
    assert_refused(refusal, 409, "depended_on")
    assert refusal.json()["match"] == final["id"]
    assert entrants[2]["name"] in refusal.json()["message"]
    assert_refused(await wire.request(node, "POST", f"{path}/matches/²/replay", organiser), 404, "not_found")
    event = await wire.post(node, f"{path}/cancel", organiser)
    assert (event["status"], event["cancelled"]) == ("over", True)
    assert acts(event) == ["started", "replayed", "paused", "awarded", "removed", "resumed", "cancelled"]
    for race_id in (second["live_race"], final["live_race"]):
        assert (await wire.get(node, f"/api/races/{race_id}"))["status"] == "aborted"


async def test_a_slow_cancel_holds_up_no_stranger_and_still_ends_every_race(wire, node):
    path, organiser, entrants = await organise(wire, node, 12)
    races = [match["live_race"] for match in live(await wire.post(node, f"{path}/start", organiser))]
    holder = await asyncpg.connect(node.database_url)
    try:
        await holder.execute("BEGIN")
        first = await holder.fetchval("SELECT min(id) FROM races WHERE id = ANY($1)", races)
        await holder.execute("SELECT FROM seats WHERE race_id = $1 FOR NO KEY UPDATE", first)
        cancel = asyncio.create_task(wire.post(node, f"{path}/cancel", organiser))
        blocked = "SELECT FROM pg_stat_activity WHERE $1 = ANY(pg_blocking_pids(pid))"
        await eventually(lambda: node.sql(blocked, holder.get_server_pid()))
        out_of_time = asyncio.create_task(asyncio.sleep(3))
        # These are more than the node has connections.
        waiting = asyncio.gather(*(wire.request(node, "POST", f"{path}/withdraw", who) for who in entrants))
        _, stranger = await wire.race(node)
        await stranger.send("move", n=1, m="draw")
        await stranger.until("ok")
        assert not cancel.done()
        await out_of_time  # The cancel then has no time left for the other races.
    finally:
        await holder.close()
    assert (await cancel)["cancelled"]
    assert {response.status_code for response in await waiting} == {409}

    async def all_have_ended():
        return not await node.sql("SELECT FROM races WHERE id = ANY($1) AND status <> 'aborted'", races)

    await eventually(all_have_ended)
    assert len(await node.sql("SELECT FROM races WHERE id = ANY($1) AND is_void", races)) == len(races) - 1 == 3


async def test_a_paused_arena_pairs_nobody_so_a_match_can_be_replayed(wire, node):
    path, organiser, [ann, ben] = await organise(wire, node, 2, format="arena")
    await wire.post(node, f"{path}/start", organiser)
    await wire.post(node, f"{path}/pause", organiser)
    await wire.post(node, f"{path}/matches/0/award", organiser, winner=ann["id"])
    await wire.post(node, f"{path}/matches/0/replay", organiser)
    await wire.post(node, f"{path}/matches/0/award", organiser, winner=ann["id"])
    event = await wire.post(node, f"{path}/withdraw", ben)
    assert (len(event["matches"]), event["standings"][0]["points"]) == (1, 2)


async def test_a_removal_frees_a_place_in_an_arena(wire, node):
    path, organiser, [ann, ben] = await organise(wire, node, 2, format="arena", max_entrants=2)
    await wire.request(node, "DELETE", f"{path}/entrants/{ann['id']}", organiser)
    await wire.post(node, f"{path}/start", organiser)
    await wire.request(node, "DELETE", f"{path}/entrants/{ben['id']}", organiser)
    for _ in range(2):
        await wire.post(node, f"{path}/entrants", await wire.guest(node))
    assert_refused(await wire.request(node, "POST", f"{path}/entrants", organiser), 409, "full")


async def test_a_removed_leader_comes_last(wire, node):
    path, organiser, entrants = await organise(wire, node, 4, format="round_robin")
    match = live(await wire.post(node, f"{path}/start", organiser))[0]
    leader = match["players"][0]
    assert order(await wire.post(node, f"{path}/matches/{match['id']}/award", organiser, winner=leader))[0] == leader
    event = (await wire.request(node, "DELETE", f"{path}/entrants/{leader}", organiser)).json()
    assert (order(event)[-1], event["standings"][-1]["place"], event["standings"][0]["place"]) == (leader, 4, 1)
    assert sorted(order(event)) == sorted(ids(entrants))


@pytest.mark.parametrize(
    "wrong",
    [
        *(
            {"format": "ladder"},
            {"best_of": 2},
            {"name": " "},
            {"name": "x" * 81},
            {"name": "a\0"},
            {"seeding": "luck"},
        ),
        *({"starts_at": when} for when in ("2001-01-01T00:00:00Z", "9999-12-31T23:59:59-23:00", "2030-01-01T00:00:00")),
        {"format": "round_robin", "max_entrants": 33},
    ],
    ids=str,
)
async def test_wrong_terms_are_refused(wire, node, wrong):
    terms = {"name": "Cup", "format": "single", "variant": "vegas"} | wrong
    assert (await wire.request(node, "POST", "/api/tournaments", await wire.guest(node), json=terms)).status_code == 400


@pytest.mark.parametrize(("language", "separator"), [("en", ","), ("ru", ";")])
async def test_exports_keep_names_whole_and_as_text(wire, node, language, separator):
    names = ['Аня; "Ё", 1', "=1+1", "007", "@x"]
    path, organiser, entrants = await organise(wire, node, 4, format="round_robin")
    for entrant, name in zip(entrants, names, strict=True):
        await wire.request(node, "PUT", "/api/me/name", entrant, json={"name": name})
    await wire.post(node, f"{path}/start", organiser)
    assert {row["name"] for row in await wire.get(node, f"{path}/standings.json")} == set(names)
    for table, columns in (("standings", ["name"]), ("matches", ["name_1", "name_2"])):
        data = (await wire.request(node, "GET", f"{path}/{table}.csv", headers={"accept-language": language})).content
        assert data.startswith(b"\xef\xbb\xbf")
        rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig")), delimiter=separator))
        assert {row[column] for row in rows for column in columns} == {names[0], "'=1+1", "'007", "'@x"}


@pytest.mark.parametrize(("separator", "other"), [("comma", ";"), ("semicolon", ",")])
async def test_an_export_split_by_the_other_separator_holds_no_formula(wire, node, separator, other):
    path, _, _ = await organise(wire, node, 0)
    await wire.post(node, f"{path}/entrants", await wire.guest(node, name='a;=1+1;,=1+1,;"@x;, -1+1,'))
    text = (await wire.request(node, "GET", f"{path}/standings.csv?separator={separator}")).content.decode("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=other) for cell in row]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.lstrip(' "').startswith(("=", "+", "-", "@"))]
