"""Editing, co-organisers, announcements, breaks, cuts and moderation."""

from datetime import datetime, timedelta

import pytest

from tests.rig.events import attending, deal, organise, reaches
from tests.rig.wire import assert_refused


async def patch(wire, node, path, who, **terms):
    response = await wire.request(node, "PATCH", path, who, json=terms)
    assert response.status_code == 200, response.text
    return response.json()


async def moderator(wire, node):
    who = await wire.account(node)
    await node.sql("UPDATE players SET moderator = true WHERE id = $1", who["id"])
    return who


async def listed(wire, node):
    return {each["id"] for events in (await wire.get(node, "/api/tournaments")).values() for each in events}


def field(event):
    return [each["player"] for each in event["entrants"]]


async def test_any_term_changes_before_the_start_and_only_the_wording_after_it(wire, node, other_node):
    path, organiser, entrants = await organise(wire, node, 3, best_of=3, no_show_s=600)

    async def refused(status, code, who=organiser, **terms):
        assert_refused(await wire.request(node, "PATCH", path, who, json=terms), status, code)

    event = await patch(
        wire, other_node, path, organiser, format="Round Robin", description=" a\r\nb\x00 ", private=True
    )
    assert [event[term] for term in ("format", "max_entrants", "best_of", "description")] == [
        "round_robin",
        32,
        3,
        "a\nb",
    ]
    assert event["id"] not in await listed(wire, node)
    await refused(403, "not_organiser", entrants[0], name="Mine")
    await refused(409, "entrants_dont_fit", max_entrants=2)
    await refused(409, "entrants_dont_fit", rated=True)
    await refused(400, "malformed", then={"format": "swiss", "top": 2})
    await refused(400, "malformed", time_zone="../etc")
    await refused(400, "bad_start", repeat="weekly")
    assert await wire.get(node, path) | {"version": 0} == event | {"version": 0}

    await patch(wire, node, path, organiser, starts_at=(datetime.now().astimezone() + timedelta(seconds=2)).isoformat())
    await reaches(wire, other_node, path, lambda event: event["status"] == "running")
    await refused(409, "already_started", name="Plate", best_of=1)
    await refused(409, "already_started", entry_code="late")
    assert (await patch(wire, node, path, organiser, name="Plate", best_of=3))["name"] == "Plate"
    await wire.post(node, f"{path}/cancel", organiser)


async def test_a_co_organiser_does_all_but_choose_others(wire, node, other_node):
    path, maker, [entrant] = await organise(wire, node, 1, private=True)
    helper = await wire.account(node)
    found = await wire.get(node, f"/api/players?name= {helper['name'][:-1].upper()}")
    assert [each["id"] for each in found["players"]] == [helper["id"]]
    event = (await wire.request(node, "PUT", f"{path}/organisers/{helper['id']}", maker)).json()
    assert event["organisers"] == [maker["id"], helper["id"]]
    assert [each["id"] for each in (await wire.get(other_node, "/api/tournaments", helper))["mine"]] == [event["id"]]
    await patch(wire, other_node, path, helper, name="Plate")
    for method, whom in (("PUT", entrant), ("DELETE", maker)):
        assert_refused(
            await wire.request(node, method, f"{path}/organisers/{whom['id']}", helper), 403, "not_organiser"
        )
    assert (await wire.post(node, f"{path}/copy", helper))["organisers"] == [helper["id"], maker["id"]]
    left = (await wire.request(node, "DELETE", f"{path}/organisers/{helper['id']}", helper)).json()
    assert left["players"][left["log"][-1]["player"]]["name"] == helper["name"]
    assert_refused(await wire.request(other_node, "POST", f"{path}/cancel", helper), 403, "not_organiser")


async def test_an_announcement_reaches_the_entrants_and_no_other_socket(wire, node, other_node):
    path, organiser, [entrant, latecomer] = await organise(wire, node, 2)
    listener, unaware = [await wire.socket(other_node, path, entrant) for path in ("/ws/lobby", "/ws/topics")]
    stranger = await wire.socket(other_node, "/ws/lobby", await wire.guest(node))
    for socket in (listener, stranger):
        await socket.assert_silent()
    for text in ("Tea at eight", "Чай в девять"):
        event = await wire.post(node, f"{path}/announcements", organiser, text=text)
        assert (await listener.until("announced", text=text))["tournament"] == event["id"]
    assert [each["text"] for each in event["announcements"]] == ["Tea at eight", "Чай в девять"]
    for socket in (unaware, stranger):
        await socket.assert_silent()
    late = await wire.socket(node, "/ws/lobby", latecomer)
    assert (await late.next())["text"] == "Чай в девять"
    for _ in range(98):
        await wire.post(node, f"{path}/announcements", organiser, text="More")
    assert_refused(
        await wire.request(node, "POST", f"{path}/announcements", organiser, json={"text": "x"}), 429, "too_many"
    )


async def test_a_node_s_first_listener_hears_no_announcement_older_than_the_latest(wire, own_node):
    node = own_node().start()
    path, organiser, [entrant] = await organise(wire, node, 1)
    for text in ("Tea at eight", "No, at nine"):
        await wire.post(node, f"{path}/announcements", organiser, text=text)
    listener = await wire.socket(node, "/ws/lobby", entrant)
    assert (await listener.next())["text"] == "No, at nine"
    await wire.post(node, f"{path}/announcements", organiser, text="With cake")
    assert (await listener.next())["text"] == "With cake"


@pytest.mark.parametrize(("format_", "count"), [("swiss", 4), ("single", 3), ("round_robin", 3)])
async def test_a_break_parts_the_rounds_but_not_the_races_of_a_match(wire, node, other_node, format_, count):
    path, organiser, entrants = await organise(wire, node, count, format=format_, break_s=2, best_of=3)
    async with attending(wire, [node, other_node], entrants):
        assert (await wire.post(node, f"{path}/start", organiser))["breaks"] == []
        resting = await reaches(wire, other_node, path, lambda event: event["breaks"])
        assert {match["status"] for match in resting["matches"] if match["round"] == 1} == {"over"}
        event = await reaches(wire, node, path)
    rows = await node.sql("SELECT id, created_at, ended_at FROM races WHERE tournament_id = $1", event["id"])
    times = {race_id: (made, ended) for race_id, made, ended in rows}
    first, second = ([race for m in event["matches"] if m["round"] == n for race in m["races"]] for n in (1, 2))
    assert min(times[race][0] for race in second) - max(times[race][1] for race in first) >= timedelta(seconds=1.99)


@pytest.mark.parametrize(
    "terms",
    [
        {"format": "swiss"},
        {"format": "double"},
        {"format": "time_trial", "rounds": 2, "break_s": 1},
        {"format": "arena", "duration_s": 3},
    ],
    ids=str,
)
async def test_any_format_sends_its_best_into_a_bracket_that_starts_by_itself(wire, node, other_node, terms):
    cut = {"format": "Single", "top": 2, "best_of": 3}
    path, organiser, entrants = await organise(wire, node, 4, then=cut, **terms)
    async with attending(wire, [node, other_node], entrants):
        await wire.post(node, f"{path}/start", organiser)
        event = await reaches(wire, other_node, path)
        bracket = await reaches(wire, node, f"/api/tournaments/{event['next']}")
    assert field(bracket) == [row["player"] for row in event["standings"][:2]]
    assert [bracket[key] for key in ("previous", "format", "best_of", "next")] == [event["id"], "single", 3, None]
    assert not bracket["cancelled"]
    podiums = await wire.get(node, f"/api/players/{bracket['standings'][0]['player']}/podiums")
    assert [(each["tournament"], each["place"]) for each in podiums["podiums"]] == [(bracket["id"], 1)]


async def test_a_correction_reseeds_the_bracket_until_it_starts(wire, node, other_node):
    path, organiser, entrants = await organise(wire, node, 2, then={"format": "double", "top": 8}, break_s=600)
    first, second = (each["id"] for each in entrants)
    async with attending(wire, [node], entrants):
        await wire.post(node, f"{path}/start", organiser)
        bracket = f"/api/tournaments/{(await reaches(wire, node, path))['next']}"
    assert field(await wire.get(other_node, bracket)) == [first, second]
    stranger = await wire.guest(node)
    assert_refused(await wire.request(node, "POST", f"{bracket}/entrants", stranger), 409, "entries_closed")
    await patch(wire, node, bracket, organiser, name="Finals")
    series = (await wire.post(node, f"{bracket}/copy", organiser))["series"]
    await wire.post(node, f"{path}/matches/0/award", organiser, winner=second)
    reseeded = await wire.get(other_node, bracket)
    assert (field(reseeded), reseeded["name"], reseeded["series"]) == ([second, first], "Finals", series)
    await wire.post(node, f"{path}/matches/0/replay", organiser)
    assert (await wire.get(other_node, bracket))["starts_at"] is None
    assert_refused(await wire.request(node, "POST", f"{bracket}/start", organiser), 409, "not_running")
    async with attending(wire, [node], entrants):
        await reaches(wire, node, path)
    assert field(await wire.post(other_node, f"{bracket}/start", organiser)) == [first, second]
    await wire.post(node, f"{bracket}/cancel", organiser)


async def test_a_correction_takes_back_a_started_bracket_until_a_race_of_it_is_dealt(wire, node, other_node):
    path, organiser, entrants = await organise(wire, node, 4, then={"format": "single", "top": 2})
    one, two, three, _ = (each["id"] for each in entrants)
    await wire.post(node, f"{path}/start", organiser)
    for match, winner in enumerate((one, two, one)):
        event = await wire.post(node, f"{path}/matches/{match}/award", organiser, winner=winner)
    bracket = f"/api/tournaments/{event['next']}"

    async def final_between(*players):
        def is_called(event):
            return [match["players"] for match in event["matches"] if match["live_race"]] == [list(players)]

        return (await reaches(wire, other_node, bracket, is_called))["matches"][0]

    wrong = await final_between(one, two)
    dropped = await wire.seat(other_node, wrong["live_race"], entrants[1])
    await dropped.send("ready")
    await wire.post(node, f"{path}/matches/2/award", organiser, winner=one)
    assert await final_between(one, two) == wrong
    await wire.post(node, f"{path}/matches/1/award", organiser, winner=three)
    assert (await dropped.until("end"))["race"]["status"] == "aborted"
    await wire.post(node, f"{path}/matches/2/award", organiser, winner=three)
    await final_between(three, one)
    await wire.post(other_node, f"{bracket}/withdraw", entrants[2])
    await wire.post(node, f"{path}/matches/1/award", organiser, winner=two)
    await wire.post(node, f"{path}/matches/2/award", organiser, winner=two)
    right = await final_between(two, one)

    await deal(wire, other_node, right, entrants)
    refusal = await wire.request(node, "POST", f"{path}/matches/2/replay", organiser)
    assert_refused(refusal, 409, "depended_on")
    assert (refusal.json()["tournament"], refusal.json()["match"]) == (event["next"], "0")
    ended = await wire.post(node, f"{bracket}/cancel", organiser)
    assert [entry["act"] for entry in ended["log"]] == ["started", "reseeded"] * 2 + ["started", "cancelled"]


async def test_a_qualifier_whose_call_is_taken_back_for_a_result_of_others_is_told_why(wire, node):
    path, organiser, entrants = await organise(wire, node, 3, format="round_robin", then={"format": "single", "top": 2})
    seeds = [each["id"] for each in entrants]
    for match in (await wire.post(node, f"{path}/start", organiser))["matches"]:
        winner = min(match["players"], key=seeds.index)
        event = await wire.post(node, f"{path}/matches/{match['id']}/award", organiser, winner=winner)
    await reaches(wire, node, f"/api/tournaments/{event['next']}", lambda bracket: bracket["matches"])
    [wrong] = [match["id"] for match in event["matches"] if seeds[0] not in match["players"]]
    await wire.post(node, f"{path}/matches/{wrong}/award", organiser, winner=seeds[2])
    lobby = await wire.socket(node, "/ws/lobby", entrants[0])
    assert (await lobby.until("briefing", reason="reseeded"))["next"] == "qualified"
    await wire.post(node, f"/api/tournaments/{event['next']}/cancel", organiser)


async def test_breaks_a_cut_codes_and_announcements_outlive_their_node(wire, own_node):
    node, survivor = own_node().start(), own_node().start()
    terms = {"format": "swiss", "break_s": 2, "then": {"format": "single", "top": 2}}
    path, organiser, entrants = await organise(wire, node, 3, **terms)
    [invitation] = (await wire.post(node, f"{path}/roster", organiser, text="Anna"))["invitations"]
    entrants.append(await wire.guest(node))
    listener = await wire.socket(survivor, "/ws/lobby", entrants[0])
    await listener.assert_silent()
    await wire.post(node, f"{path}/announcements", organiser, text="Tea")
    node.kill()
    await listener.until("announced", text="Tea")
    await wire.post(survivor, f"{path}/entrants", entrants[-1], code=invitation["code"])
    node.start()
    async with attending(wire, [survivor], entrants):
        await wire.post(node, f"{path}/start", organiser)
        await reaches(wire, node, path, lambda event: event["breaks"])
        node.kill()
        event = await reaches(wire, survivor, path)
        survivor.kill()
        survivor.start()
        bracket = await reaches(wire, survivor, f"/api/tournaments/{event['next']}")
    assert bracket["standings"][0]["player"] == entrants[0]["id"]
    assert len(await survivor.sql("SELECT FROM tournaments")) == 2


async def test_a_moderator_renames_or_cancels_any_event_and_it_is_logged(wire, node, other_node):
    path, organiser, entrants = await organise(wire, node, 2, name="Rude")
    async with attending(wire, [node], entrants):
        await wire.post(node, f"{path}/start", organiser)
        await reaches(wire, node, path)
    podiums = f"/api/players/{entrants[0]['id']}/podiums"
    who = await moderator(wire, node)
    assert_refused(await wire.request(node, "PATCH", path, who, json={"best_of": 3}), 403, "not_organiser")
    assert_refused(await wire.request(node, "GET", f"{path}/roster", who), 403, "not_organiser")
    copy = await wire.post(node, f"{path}/copy", organiser)
    await patch(wire, other_node, path, who, name="Polite")
    assert (await wire.get(node, f"/api/tournaments/{copy['id']}"))["name"] == "Polite"
    assert [each["name"] for each in (await wire.get(node, podiums))["podiums"]] == ["Polite"]
    assert_refused(await wire.request(node, "PATCH", path, organiser, json={"name": "Rude"}), 403, "not_moderator")
    event = await wire.post(other_node, f"{path}/cancel", who)
    assert [entry["act"] for entry in event["log"]][-2:] == ["moderator_edited", "moderator_cancelled"]
    assert event["id"] not in await listed(wire, node)
    assert (await wire.get(node, podiums))["podiums"] == []
    log = [each for each in (await wire.get(node, "/api/moderation", who))["log"] if each["tournament"] == event["id"]]
    assert [(each["act"], each["detail"]) for each in log] == [("cancel_event", "Polite"), ("rename_event", "Rude")]


async def test_a_banned_makers_events_leave_the_lists(wire, node, other_node):
    path, organiser, _ = await organise(wire, node, 0)
    who = await moderator(wire, node)
    assert path.rpartition("/")[2] in await listed(wire, other_node)
    await wire.post(node, "/api/reports", who, player=organiser["id"])
    [(case,)] = await node.sql("SELECT id FROM cases WHERE player_id = $1", organiser["id"])
    await wire.post(node, f"/api/moderation/cases/{case}", who, act="ban")
    assert path.rpartition("/")[2] not in await listed(wire, other_node)


async def test_a_cancelled_event_exports_no_running_match(wire, node):
    path, organiser, _ = await organise(wire, node, 4)
    await wire.post(node, f"{path}/start", organiser)
    event = await wire.post(node, f"{path}/cancel", organiser)
    assert [row["status"] for row in await wire.get(node, f"{path}/matches.json")] == ["cancelled"] * 3
    assert "running" not in {match["status"] for match in event["matches"]}


async def test_a_time_trial_rests_between_its_rounds(wire, node, other_node):
    path, organiser, entrants = await organise(wire, node, 2, format="time_trial", rounds=2, break_s=2)
    async with attending(wire, [node, other_node], entrants):
        await wire.post(node, f"{path}/start", organiser)
        resting = await reaches(wire, other_node, path, lambda event: event["breaks"])
        await reaches(wire, node, path)
    made = await node.sql("SELECT created_at FROM races WHERE tournament_id = $1 ORDER BY 1", resting["id"])
    until = datetime.fromisoformat(resting["breaks"][0]["until"])
    assert [at >= until - timedelta(milliseconds=50) for (at,) in made] == [False, False, True, True]


async def test_a_player_who_is_busy_when_a_break_ends_gets_no_second_break(wire, node):
    path, organiser, entrants = await organise(wire, node, 3, break_s=2, no_show_s=600)
    _, racer, rival = await wire.match(node, [entrants[0], await wire.guest(node)])
    event = await wire.post(node, f"{path}/start", organiser)
    [semi_final] = [match["id"] for match in event["matches"] if match["live_race"]]
    resting = await wire.post(node, f"{path}/matches/{semi_final}/award", organiser, winner=entrants[1]["id"])
    waiting = await reaches(wire, node, path, lambda event: event["version"] >= resting["version"] + 2)
    assert waiting["breaks"] == resting["breaks"] != []
    for socket in (racer, rival):
        await socket.send("resign")
    assert (await reaches(wire, node, path, lambda event: event["matches"][-1]["live_race"]))["breaks"] == []
    await wire.post(node, f"{path}/cancel", organiser)
