"""Each player is told what a change did to them, and what follows."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.rig.events import deal, live, organise


def listening(wire, node, who):
    return wire.socket(node, "/ws/lobby", who)


async def told(lobby, *fields):
    briefing = await lobby.until("briefing")
    return tuple(briefing.get(field) for field in fields)


async def test_a_double_elimination_says_where_each_player_goes(wire, node, other_node):
    path, organiser, entrants = await organise(wire, node, 4, format="double", break_s=600)
    one, two, three, four = [await listening(wire, other_node, who) for who in entrants]
    first, second = live(await wire.post(node, f"{path}/start", organiser))
    await (await deal(wire, node, first, entrants))[1].send("resign")
    fields = ("race", "reason", "next", "stage", "round", "break_s")
    assert await told(one, *fields) == (first["live_race"], None, "match", "winners", 2, 600)
    assert await told(four, *fields) == (first["live_race"], None, "losers_bracket", "losers", 1, 600)
    await (await wire.seat(node, second["live_race"], entrants[2])).send("leave")
    assert await told(three, "reason", "rival", "next") == ("absent", entrants[1]["name"], "losers_bracket")
    assert await told(two, "reason") == ("rival_absent",)
    await wire.post(node, f"{path}/cancel", organiser)
    assert await told(one, "reason", "next", "place") == ("cancelled", "over", None)


async def test_a_correction_is_explained_to_all_whom_it_touches_even_if_they_listen_later(wire, node, other_node):
    path, organiser, entrants = await organise(wire, node, 4)
    for match in live(await wire.post(node, f"{path}/start", organiser)):
        await wire.post(node, f"{path}/matches/{match['id']}/award", organiser, winner=match["players"][0])
    await wire.post(node, f"{path}/matches/0/award", organiser, winner=entrants[3]["id"])
    one, two, _, four = [await listening(wire, other_node, who) for who in entrants]
    for lobby, latest in (
        (one, ("awarded_to_rival", "out")),
        (two, ("unpaired", "match")),
        (four, ("awarded", "match")),
    ):
        await lobby.until("briefing")
        assert await told(lobby, "reason", "next") == latest
    await wire.post(node, f"{path}/cancel", organiser)


async def test_those_who_make_a_cut_are_not_told_that_it_is_over(wire, node):
    terms = {"format": "swiss", "rounds": 1, "then": {"format": "single", "top": 2}, "break_s": 600}
    path, organiser, entrants = await organise(wire, node, 4, **terms)
    for match in live(await wire.post(node, f"{path}/start", organiser)):
        await (await deal(wire, node, match, entrants))[1].send("resign")
    await (await listening(wire, node, entrants[0])).until("briefing", next="qualified", place=1)
    await (await listening(wire, node, entrants[3])).until("briefing", next="out", place=3)


async def test_a_time_trial_tells_of_the_next_round_and_of_a_missed_one(wire, node):
    path, organiser, [ann, ben] = await organise(wire, node, 2, format="time_trial", rounds=2, deal="any")
    races = {each["players"][0]: each["live_race"] for each in live(await wire.post(node, f"{path}/start", organiser))}
    await (await wire.seat(node, races[ben["id"]], ben)).send("leave")
    assert await told(await listening(wire, node, ben), "reason", "next") == ("missed_round", "round")
    racer = await wire.seat(node, races[ann["id"]], ann)
    await racer.send("ready")
    assert (await racer.until("start"))["race"]["billing"]["round"] == 1
    await racer.send("stop")
    assert await told(await listening(wire, node, ann), "reason", "next", "round") == (None, "match", 2)
    await wire.post(node, f"{path}/cancel", organiser)


async def award(wire, node, path, organiser, match, winner):
    return await wire.post(node, f"{path}/matches/{match}/award", organiser, winner=winner["id"])


async def test_the_finalists_know_their_places_while_third_place_is_played(wire, node):
    path, organiser, [one, two, *_] = await organise(wire, node, 4, third_place=True)
    await wire.post(node, f"{path}/start", organiser)
    for match, winner in enumerate([one, two, one]):
        event = await award(wire, node, path, organiser, match, winner)
    assert event["status"] == "running"
    for place, who in enumerate([one, two], 1):
        await (await listening(wire, node, who)).until("briefing", next="awaiting_end", place=place)
    await wire.post(node, f"{path}/cancel", organiser)


@pytest.mark.parametrize("format_", ["single", "arena", "time_trial"])
async def test_a_pause_takes_back_the_calls_and_resuming_makes_new_ones(wire, node, format_):
    path, organiser, entrants = await organise(wire, node, 2, format=format_, break_s=600)
    lobby = await listening(wire, node, entrants[0])
    called = [each["live_race"] for each in live(await wire.post(node, f"{path}/start", organiser))]
    event = await wire.post(node, f"{path}/pause", organiser)
    assert (live(event), {each["outcome"] for each in event["matches"]}) == ([], {None})
    for race in [await wire.get(node, f"/api/races/{each}") for each in called]:
        assert (race["status"], race["absent"]) == ("aborted", [])
    assert await told(lobby, "reason", "paused", "race") == ("paused", True, called[0])
    assert len(live(await wire.post(node, f"{path}/pause", organiser, paused=False))) == len(called)
    assert await told(lobby, "reason", "paused") == (None, None)
    await wire.post(node, f"{path}/cancel", organiser)


async def test_a_race_that_ends_in_a_pause_counts_but_starts_no_play_off(wire, node):
    terms = {"format": "swiss", "rounds": 1, "then": {"format": "single", "top": 2}}
    path, organiser, entrants = await organise(wire, node, 2, **terms)
    [match] = live(await wire.post(node, f"{path}/start", organiser))
    _, loser = await deal(wire, node, match, entrants)
    await wire.post(node, f"{path}/pause", organiser)
    await loser.send("resign")
    lobby = await listening(wire, node, entrants[0])
    await lobby.until("briefing", race=match["live_race"], next="awaiting_end", paused=True)
    event = await wire.get(node, path)
    assert (event["status"], event["next"], event["standings"][0]["points"]) == ("running", None, 1)
    event = await wire.post(node, f"{path}/pause", organiser, paused=False)
    await lobby.until("briefing", next="qualified")
    await wire.post(node, f"/api/tournaments/{event['next']}/cancel", organiser)


async def test_a_correction_gives_bystanders_their_new_places(wire, node):
    path, organiser, entrants = await organise(wire, node, 3, format="round_robin")
    matches = (await wire.post(node, f"{path}/start", organiser))["matches"]
    for match in matches:
        await award(wire, node, path, organiser, match["id"], next(e for e in entrants if e["id"] in match["players"]))
    [top] = [each["id"] for each in matches if entrants[1]["id"] not in each["players"]]
    lobby = await listening(wire, node, entrants[1])
    await lobby.until("briefing", next="over", place=2)
    await award(wire, node, path, organiser, top, entrants[2])
    assert await told(lobby, "reason", "next", "place") == ("place_changed", "over", 1)
    await wire.post(node, f"{path}/matches/{top}/replay", organiser)
    assert await told(lobby, "reason", "next", "place") == ("reopened", "awaiting_end", None)
    await wire.post(node, f"{path}/cancel", organiser)


async def test_a_postponement_is_told_and_undoes_check_ins_that_are_now_too_early(wire, node):
    def after(**span):
        return (datetime.now(UTC) + timedelta(**span)).strftime("%Y-%m-%dT%H:%M:%SZ")

    path, organiser, [ann] = await organise(wire, node, 1, check_in=True, starts_at=after(minutes=10))
    await wire.post(node, f"{path}/check-in", ann)
    lobby = await listening(wire, node, ann)
    for starts_at, stands in ((after(minutes=30), True), (after(days=7), False)):
        event = (await wire.request(node, "PATCH", path, organiser, json={"starts_at": starts_at})).json()
        assert event["entrants"][0]["checked_in"] is stands
        briefing = await lobby.until("briefing", reason="rescheduled", next="start")
        assert briefing.get("must_check_in", False) is not stands
        assert briefing["starts_at"] == starts_at
    await wire.request(node, "PATCH", path, organiser, json={"variant": "freecell"})
    await lobby.until("briefing", reason="edited")
    await wire.post(node, f"{path}/cancel", organiser)


async def test_the_export_numbers_the_losers_rounds_as_the_players_are_told_them(wire, node):
    path, organiser, _ = await organise(wire, node, 6, format="double")
    await wire.post(node, f"{path}/start", organiser)
    rows = await wire.get(node, f"{path}/matches.json")
    assert [row["round"] for row in rows if row["section"] == "losers"] == [1, 1, 2, 3]
    await wire.post(node, f"{path}/cancel", organiser)
