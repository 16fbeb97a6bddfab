"""Running an event again, by a press or by the calendar, and the season's table."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from impatience_protocol.tournaments import Terms
from impatience_server.tournaments.series.recurrence import next_start
from tests.rig.events import attending, organise, reaches


@pytest.mark.parametrize(
    ("repeat", "starts"),
    [
        ("weekly", ["2027-03-21 19:00", "2027-03-28 19:00", "2027-04-04 19:00"]),
        ("weekly", ["2027-03-21 02:30", "2027-03-28 03:30", "2027-04-04 02:30"]),
        ("monthly", ["2027-12-31 00:30", "2028-01-31 00:30", "2028-02-29 00:30", "2028-03-31 00:30"]),
        ("monthly_weekday", ["2027-09-03 19:00", "2027-10-01 19:00", "2027-11-05 19:00"]),
        ("monthly_weekday", ["2027-01-29 19:00", "2027-02-26 19:00", "2027-03-26 19:00", "2027-04-30 19:00"]),
    ],
)
def test_a_repeat_keeps_its_local_hour_and_its_day(repeat, starts):
    times = [datetime.fromisoformat(each).replace(tzinfo=ZoneInfo("Europe/Berlin")).astimezone(UTC) for each in starts]
    assert [next_start(times[0], repeat, "Europe/Berlin", after) for after in times[:-1]] == times[1:]


async def test_a_copy_has_the_same_terms_and_codes(wire, node, other_node):
    soon = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    terms = {"description": "Tea", "then": {"format": "double", "top": 4}, "break_s": 60, "entry_code": "spades"}
    path, organiser, _ = await organise(wire, node, 0, starts_at=soon, repeat="weekly", **terms)
    [old] = (await wire.post(node, f"{path}/roster", organiser, text="Anna"))["invitations"]
    answer = await wire.request(other_node, "POST", f"{path}/copy", organiser)
    copy, original = answer.json(), await wire.get(node, path)
    assert (answer.status_code, copy["status"], copy["series"]) == (201, "open", original["series"])
    differing = {term: copy[term] for term in Terms.__struct_fields__ if copy[term] != original[term]}
    assert differing == {"starts_at": None, "repeat": None}
    roster = await wire.get(node, f"/api/tournaments/{copy['id']}/roster", organiser)
    assert (roster["entry_code"], [each["name"] for each in roster["invitations"]]) == ("spades", ["Anna"])
    entry = await wire.request(
        node, "POST", f"/api/tournaments/{copy['id']}/entrants", await wire.guest(node), json={"code": old["code"]}
    )
    assert entry.json()["entrant_count"] == 1


async def test_a_season_adds_up_its_events_and_keeps_a_private_one_to_its_own(wire, node, other_node):
    path, organiser, entrants = await organise(wire, node, 3, format="round_robin")
    anna, boris, clara = (each["id"] for each in entrants)
    copy = await wire.post(node, f"{path}/copy", organiser)
    second = f"/api/tournaments/{copy['id']}"
    await wire.request(
        node, "PATCH", second, organiser, json={"private": True, "then": {"format": "single", "top": 2}, "break_s": 1}
    )
    async with attending(wire, [node, other_node], entrants):
        await wire.post(node, f"{path}/start", organiser)
        await reaches(wire, node, path)
    for who in entrants:
        await wire.post(node, f"{second}/entrants", who)
    async with attending(wire, [node, other_node], entrants[::-1]):
        await wire.post(node, f"{second}/start", organiser)
        bracket = f"/api/tournaments/{(await reaches(wire, node, second))['next']}"
        await reaches(wire, node, bracket)

    async def table(who):
        series = await wire.get(other_node, f"/api/series/{copy['series']}", who)
        return [(row["player"], row["points"], row["wins"]) for row in series["table"]], len(series["events"])

    assert await table(None) == ([(anna, 3, 1), (boris, 2, 0), (clara, 1, 0)], 1)
    assert sorted((await table(organiser))[0]) == sorted([(anna, 4, 1), (boris, 4, 0), (clara, 4, 1)])
    await wire.post(node, f"{bracket}/matches/0/award", organiser, winner=boris)
    assert await table(entrants[0]) == ([(boris, 5, 1), (anna, 4, 1), (clara, 3, 0)], 2)
    for reader, places in ((None, [2]), (entrants[1], [1, 2])):
        podiums = await wire.get(node, f"/api/players/{boris}/podiums", reader)
        assert [each["place"] for each in podiums["podiums"]] == places

    # A node keeps the table, and a change to a player alone must show at once.
    await wire.request(node, "PUT", "/api/me/name", entrants[0], json={"name": "Nyura"})
    assert (await wire.get(other_node, f"/api/series/{copy['series']}"))["players"][anna]["name"] == "Nyura"
    await node.sql("UPDATE players SET banned = true WHERE id = $1", anna)
    assert await table(None) == ([(boris, 2, 1), (clara, 1, 0)], 1)
    await node.sql("UPDATE players SET banned = false WHERE id = $1", anna)
    assert await table(None) == ([(anna, 3, 1), (boris, 2, 0), (clara, 1, 0)], 1)


async def test_an_event_repeats_once_through_a_crash_and_stops_when_nobody_comes(wire, own_node):
    node, other_node = own_node().start(), own_node().start()
    first = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=3)
    path, _, _ = await organise(wire, node, 0, starts_at=first.isoformat(), repeat="weekly", time_zone="asia/tokyo")
    node.kill()
    series = f"/api/series/{(await reaches(wire, other_node, path))['series']}"
    [edition] = (await wire.get(other_node, series))["events"]
    assert datetime.fromisoformat(edition["at"]) == first + timedelta(weeks=1)
    for _ in range(2):
        [(waiting, wait_s)] = await node.sql(
            """SELECT id, extract(epoch FROM (terms->>'starts_at')::timestamptz - now())::float
               FROM tournaments WHERE status = 'open'"""
        )
        await node.pass_event_time(waiting, wait_s)
        last = await reaches(wire, other_node, f"/api/tournaments/{waiting}")
    assert last["log"][-1]["act"] == "not_repeated"
    assert len(await node.sql("SELECT FROM tournaments")) == 3


async def test_cancelling_the_next_event_ends_the_repeats(wire, node):
    soon = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    path, organiser, _ = await organise(wire, node, 2, starts_at=soon, repeat="monthly")
    series = f"/api/series/{(await wire.post(node, f'{path}/start', organiser))['series']}"
    upcoming, _ = (await wire.get(node, series))["events"]
    await wire.post(node, f"/api/tournaments/{upcoming['id']}/cancel", organiser)
    assert [each["status"] for each in (await wire.get(node, series))["events"]] == ["running"]
    await wire.post(node, f"{path}/cancel", organiser)
