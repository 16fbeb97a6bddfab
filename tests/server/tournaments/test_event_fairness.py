"""Nobody in an event is booked twice, loses by sitting out, or keeps a place after a ban."""

import csv
import io

import pytest

from tests.rig.events import attending, deal, ids, live, order, organise, reaches
from tests.rig.restoring import go_down
from tests.rig.wire import PASSWORD, eventually


async def started(wire, node, entrants, **terms):
    path, organiser, _ = await organise(wire, node, 0, **terms)
    for entrant in entrants:
        await wire.post(node, f"{path}/entrants", entrant)
    return path, organiser, await wire.post(node, f"{path}/start", organiser)


async def guests(wire, node, count):
    return [await wire.guest(node) for _ in range(count)]


async def test_a_call_gives_back_the_time_that_an_outage_took(wire, own_node):
    node = own_node().start()
    ann, ben = await guests(wire, node, 2)
    _, _, event = await started(wire, node, [ann, ben])
    await go_down(node, 100, live(event)[0]["live_race"])
    call = await (await wire.socket(node, "/ws/lobby", ann)).until("matched")
    assert 40_000 < call["ready_within_ms"] < 70_000


async def test_a_replayed_rated_match_waits_for_its_old_race(wire, node, other_node):
    entrants = [await wire.account(node) for _ in range(2)]
    path, organiser, event = await started(wire, node, entrants, rated=True)
    racers = await deal(wire, other_node, live(event)[0], entrants)
    assert not live(await wire.post(node, f"{path}/matches/0/replay", organiser))
    await racers[0].send("resign")
    [match] = live(await reaches(wire, node, path, live))
    assert (len(match["races"]), match["wins"]) == (2, [0, 0])


async def test_two_events_take_turns_at_a_player_and_the_queue_waits_for_both(wire, node, other_node):
    ann, ben, cy, stranger = await guests(wire, node, 4)
    series, _, first = await started(wire, node, [ann, ben], best_of=3)
    cup, _, second = await started(wire, other_node, [ann, cy])
    assert not live(second)
    lobbies = [await wire.socket(node, "/ws/lobby", who) for who in (cy, stranger)]
    for lobby in lobbies:
        await lobby.send("seek", variant="backbone")
        await lobby.until("seeking")

    await (await deal(wire, node, live(first)[0], [ann, ben]))[1].send("resign")
    assert (await lobbies[0].until("matched"))["tournament"] == second["id"]
    await lobbies[1].connection.close()
    [match] = (await reaches(wire, node, series, lambda event: any(event["matches"][0]["wins"])))["matches"]
    assert (match["wins"], match["live_race"]) == ([1, 0], None)
    async with attending(wire, [node], [ann, ben, cy]):
        for path in (cup, series):
            assert [match["outcome"] for match in (await reaches(wire, node, path))["matches"]] == ["played"]


@pytest.mark.parametrize("where", ["queue", "room"])
async def test_an_event_waits_for_a_player_who_is_racing_someone_else(wire, node, where):
    _, ann, _ = await (wire.race(node, node) if where == "room" else wire.match(node, await guests(wire, node, 2)))
    path, _, event = await started(wire, node, [ann.who, await wire.guest(node)])
    arena, _, pool = await started(wire, node, [ann.who, *await guests(wire, node, 2)], format="arena")
    assert not live(event)
    assert ann.who["id"] not in live(pool)[0]["players"]
    await ann.send("resign")
    await reaches(wire, node, path, live)
    assert len((await wire.get(node, arena))["matches"]) == 1


async def test_the_queue_does_not_pair_a_player_who_is_racing_in_a_room(wire, node):
    _, ann, _ = await wire.race(node, node)
    lobbies = [await wire.socket(node, "/ws/lobby", who) for who in (ann.who, await wire.guest(node))]
    for lobby in lobbies:
        await lobby.send("seek", variant="backbone")
        await lobby.until("seeking")
    await lobbies[0].assert_silent()
    await ann.send("resign")
    await lobbies[0].until("matched")


async def test_stopping_at_once_earns_nothing_in_an_arena_and_sitting_out_costs_nothing(wire, node, other_node):
    ann, ben = entrants = await guests(wire, node, 2)
    path, _, event = await started(wire, node, entrants, format="arena")
    for racer in await deal(wire, node, live(event)[0], entrants):
        await racer.send("stop")
    [second] = live(await reaches(wire, node, path, lambda event: len(event["matches"]) == 2))
    await wire.post(other_node, f"{path}/sit-out", ann)
    event = await wire.post(node, f"{path}/sit-out", ann, paused=False)
    assert [(row["points"], row["ties"], row["losses"]) for row in event["standings"]] == [(0, 1, 0)] * 2
    assert (await wire.get(node, f"/api/races/{second['live_race']}"))["status"] == "aborted"
    assert (live(event), [bool(each["rests_until"]) for each in event["entrants"]]) == ([], [True, False])

    [third] = live(await reaches(wire, node, path, live))
    racer = await wire.seat(node, third["live_race"], ben)
    await racer.send("ready")
    await racer.until("state")
    assert live(await wire.post(node, f"{path}/sit-out", ben)) == [third]


async def test_a_ban_reaches_open_running_and_finished_events_and_an_unban_restores_the_podium(wire, node, other_node):
    ann, ben = entrants = await guests(wire, node, 2)
    finished, *_ = await started(wire, node, entrants)
    async with attending(wire, [node], entrants):
        await reaches(wire, node, finished)
    running, *_ = await started(wire, node, entrants, format="round_robin")
    waiting, *_ = await organise(wire, node, 0)
    await wire.post(node, f"{waiting}/entrants", ann)
    moderator = await wire.account(node)
    await node.sql("UPDATE players SET moderator = true WHERE id = $1", moderator["id"])
    await wire.post(node, "/api/reports", ben, player=ann["id"])
    [(case,)] = await node.sql("SELECT id FROM cases WHERE player_id = $1", ann["id"])
    await wire.post(other_node, f"/api/moderation/cases/{case}", moderator, act="ban")

    await reaches(wire, node, waiting, lambda event: not event["entrants"] and not event["removed"])
    for path in (finished, running):
        event = await reaches(wire, node, path, lambda event: event["status"] == "over" and event["removed"])
        assert [(row["player"], row["place"], row["is_removed"]) for row in event["standings"]] == [
            (ben["id"], 1, False),
            (ann["id"], 2, True),
        ]
    await wire.request(node, "DELETE", f"/api/moderation/bans/{ann['id']}", moderator)
    await reaches(wire, node, finished, lambda event: order(event) == ids(entrants))


async def test_deleting_an_account_forfeits_its_match_at_once(wire, node):
    ann, ben = await wire.account(node), await wire.guest(node)
    path, *_ = await started(wire, node, [ann, ben], no_show_s=3600)
    await wire.post(node, "/api/me/delete", ann, password=PASSWORD)
    assert order(await reaches(wire, node, path)) == ids([ben, ann])


async def test_nobody_waits_for_an_organiser_who_has_deleted_their_account(wire, node):
    maker, helper, *entrants = [await wire.account(node), *await guests(wire, node, 3)]
    terms = {"name": "Cup", "format": "arena", "variant": "vegas"}
    unstarted, paused, shared = [
        f"/api/tournaments/{(await wire.post(node, '/api/tournaments', maker, **terms))['id']}" for _ in range(3)
    ]
    await wire.request(node, "PUT", f"{shared}/organisers/{helper['id']}", maker)
    await wire.post(node, f"{paused}/start", maker)
    await wire.post(node, f"{paused}/pause", maker)
    for entrant in entrants:
        await wire.post(node, f"{paused}/entrants", entrant)
    await wire.post(node, "/api/me/delete", maker, password=PASSWORD)
    assert (await reaches(wire, node, unstarted))["cancelled"]
    await reaches(wire, node, paused, live)
    assert (await wire.post(node, f"{shared}/start", helper))["status"] == "running"
    assert (await wire.post(node, f"{shared}/copy", helper))["organisers"] == [helper["id"]]


async def test_the_standings_and_their_export_tell_the_removed_the_withdrawn_and_the_absent_apart(wire, node):
    absent, ben, cy, quitter, removed = entrants = await guests(wire, node, 5)
    path, organiser, _ = await started(wire, node, entrants, format="round_robin")
    await wire.request(node, "DELETE", f"{path}/entrants/{removed['id']}", organiser)
    await wire.post(node, f"{path}/withdraw", quitter)

    hurried = set()

    async def is_over():
        event = await wire.get(node, path)
        for match in (each for each in live(event) if each["id"] not in hurried):
            seats = (await wire.get(node, f"/api/races/{match['live_race']}"))["seats"]
            if absent["id"] in match["players"] and any(seat["status"] == "ready" for seat in seats):
                hurried.add(match["id"])
                await node.pass_time(match["live_race"], 60)
        return event["status"] == "over"

    async with attending(wire, [node], [ben, cy]):
        await eventually(is_over)
    text = (await wire.request(node, "GET", f"{path}/standings.csv")).content.decode("utf-8-sig")
    assert [(row["player"].lstrip("'"), row["status"]) for row in csv.DictReader(io.StringIO(text))] == [
        *zip(ids([ben, cy, absent, quitter, removed]), ["", "", "absent", "withdrawn", "removed"], strict=True)
    ]


async def test_a_swiss_round_that_is_called_but_not_dealt_is_paired_again(wire, node):
    entrants = await guests(wire, node, 4)
    one, two, three, four = ids(entrants)
    path, organiser, _ = await started(wire, node, entrants, format="swiss")
    await wire.post(node, f"{path}/matches/0/award", organiser, winner=one)
    wrong = live(await wire.post(node, f"{path}/matches/1/award", organiser, winner=two))
    await wire.post(node, f"{path}/matches/2/replay", organiser)
    event = await wire.post(node, f"{path}/matches/1/award", organiser, winner=four)
    assert [match["players"] for match in live(event)] == [[one, four], [two, three]]
    assert (await wire.get(node, f"/api/races/{wrong[1]['live_race']}"))["status"] == "aborted"
    assert [entry["players"] for entry in event["log"] if entry["act"] == "replayed"] == [[one, two]]
