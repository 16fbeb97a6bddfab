"""Each player is told what a change did to them, and what follows."""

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
