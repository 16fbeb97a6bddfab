"""What an event's screens are given, and when."""

import pytest

from impatience_engine import tournaments as engine
from impatience_engine.tournaments import Rules
from impatience_server.tournaments.documents.snapshots import _present_rounds
from tests.rig.events import attending, deal, organise, reaches
from tests.rig.wire import assert_refused

DELAY_S = 600


async def pass_delay(node, path):
    # Each row moves past all of the others, since the key is checked row by row.
    await node.sql(
        """UPDATE pictures SET due_at = due_at - interval '1 hour',
               second = second - 3600 - (SELECT max(second) - min(second) FROM pictures WHERE tournament_id = $1)
           WHERE tournament_id = $1""",
        path.rpartition("/")[2],
    )


@pytest.mark.parametrize("event_format", ["single", "double"])
@pytest.mark.parametrize("field", [2, 3, 5, 12, 16, 33, 100])
def test_a_drawn_bracket_has_every_match_that_is_on_and_ends_with_the_final(event_format, field):
    event = engine.start(Rules(format=event_format, third_place=True), [str(number) for number in range(field)])
    while due := engine.advance(event, False):
        drawn = {match.id for match in _present_rounds(event)}
        assert drawn >= {match.id for match in due} or (not drawn and field > 16)
        for match in due:
            engine.race_started(event, match.id, f"race {match.id}")
            engine.race_ended(event, match.id, match.players[1], 52)
    assert event.is_over
    assert [match for match in event.matches if not match.is_hidden][-1] in _present_rounds(event)


async def test_a_delayed_screen_follows_a_cut_late_and_outlives_a_kill(wire, own_node, valkey):
    first, second = (own_node(REDIS_URL=valkey.url).start() for _ in range(2))
    terms = {"format": "round_robin", "then": {"format": "single", "top": 2}, "delay_s": DELAY_S}
    path, organiser, entrants = await organise(wire, first, 2, spectate="commentated", **terms)
    delayed, best = f"{path}/screen?audience=commentators", entrants[0]["id"]
    await wire.post(first, f"{path}/start", organiser)
    assert (await wire.get(second, delayed))["status"] == "open"
    await pass_delay(first, path)
    before = await wire.get(second, delayed)
    assert (before["status"], len(before["live"]), before["racing"]) == ("running", 1, [])

    async with attending(wire, [first, second], entrants):
        public = await reaches(
            wire, first, f"{path}/screen", lambda seen: seen["previous"] and seen["status"] == "over"
        )
    assert (public["delay_s"], public["bracket"][0]["winner"]) == (0, best)
    bracket = f"/api/tournaments/{public['id']}"
    for node in (first, second):
        node.kill()
    second.start()
    assert await wire.get(second, delayed) == before
    assert await wire.get(second, f"{bracket}/screen?audience=commentators") == before

    await pass_delay(second, path)
    between = await wire.get(second, delayed)
    assert (between["id"], between["next"], between["standings"][0]["wins"]) == (before["id"], public["id"], 1)
    await pass_delay(second, bracket)
    assert await wire.get(second, delayed) == public | {"delay_s": DELAY_S}


async def test_an_open_events_screen_holds_back_a_correction_from_everyone(wire, node, other_node):
    path, organiser, entrants = await organise(wire, node, 4, spectate="open", delay_s=DELAY_S)
    await wire.post(node, f"{path}/start", organiser)
    await pass_delay(node, path)
    before = await wire.get(other_node, f"{path}/screen")
    assert [match["status"] for match in before["bracket"]] == ["running", "running", "pending"]
    await wire.post(node, f"{path}/matches/0/award", organiser, winner=entrants[3]["id"])
    assert await wire.get(other_node, f"{path}/screen") == before
    await pass_delay(node, path)
    assert (await wire.get(other_node, f"{path}/screen"))["bracket"][2]["players"] == [entrants[3]["id"], None]
    assert_refused(await wire.request(node, "GET", f"{path}/screen?audience=me"), 400, "malformed")


async def test_the_pick_comes_first_of_a_bounded_number_of_races(wire, node, other_node):
    path, organiser, entrants = await organise(wire, node, 42, format="swiss")
    await wire.post(node, f"{path}/start", organiser)
    matches = (await reaches(wire, node, path, lambda event: event["matches"]))["matches"]
    top, last = matches[0], matches[-1]
    for match in (last, top):
        await deal(wire, node, match, entrants)
    for pick, first_two in ((None, [top, last]), (last["id"], [last, top]), (None, [top, last])):
        await wire.request(node, "PUT", f"{path}/featured", organiser, json={"match": pick})
        screen = await wire.get(other_node, f"{path}/screen")
        assert (screen["featured"], screen["racing"]) == (pick, [match["live_race"] for match in first_two])
    assert (len(screen["live"]), len(screen["standings"]), screen["field"]) == (16, 40, 42)
    assert_refused(
        await wire.request(node, "PUT", f"{path}/featured", organiser, json={"match": "99"}), 404, "not_found"
    )
    assert not await node.sql("SELECT FROM pictures WHERE tournament_id = $1", screen["id"])
