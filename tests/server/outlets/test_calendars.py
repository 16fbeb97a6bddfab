from datetime import UTC, datetime, timedelta

from icalendar import Calendar

from tests.rig.events import organise
from tests.rig.wire import assert_refused

SOON = datetime.now(UTC).replace(microsecond=0) + timedelta(days=2)


async def entries(wire, node, path, who=None):
    response = await wire.request(node, "GET", f"{path}/calendar.ics", who)
    assert response.headers["content-type"] == "text/calendar; charset=utf-8"
    assert all(len(line) <= 75 and b"\n" not in line for line in response.content.split(b"\r\n"))
    return Calendar.from_ical(response.content).events


async def test_an_entry_follows_an_edit_and_a_cancellation(wire, node):
    words = {"name": "Кубок; a, b \\ c", "description": "Чай " * 50 + "\nEND:VEVENT\nBEGIN:VEVENT"}
    path, organiser, _ = await organise(wire, node, 0, format="arena", duration_s=1800, **words)
    assert await entries(wire, node, path) == []
    await wire.request(node, "PATCH", path, organiser, json={"starts_at": SOON.isoformat()})
    [first] = await entries(wire, node, path)
    assert (first["summary"], first.start, first.end) == (words["name"], SOON, SOON + timedelta(minutes=30))
    assert first["description"] == f"{words['description']}\n\n{node.url}/tournament/{path.rpartition('/')[2]}"

    later = SOON + timedelta(days=1)
    await wire.request(node, "PATCH", path, organiser, json={"name": "Plate", "starts_at": later.isoformat()})
    [second] = await entries(wire, node, path)
    await wire.post(node, f"{path}/cancel", organiser)
    [third] = await entries(wire, node, path)
    assert (second["summary"], second.start, second["status"]) == ("Plate", later, "CONFIRMED")
    assert third["status"] == "CANCELLED"
    assert first["uid"] == second["uid"] == third["uid"]
    assert first["sequence"] < second["sequence"] < third["sequence"]


async def test_a_series_has_its_events_but_not_a_private_one(wire, node):
    path, organiser, _ = await organise(wire, node, 2, starts_at=SOON.isoformat(), repeat="weekly")
    series = f"/api/series/{(await wire.post(node, f'{path}/start', organiser))['series']}"
    this, following = await entries(wire, node, series)
    assert (this["uid"], following.start) == ((await entries(wire, node, path))[0]["uid"], SOON + timedelta(weeks=1))
    repeat = f"/api/tournaments/{following['url'].rpartition('/')[2]}"
    await wire.request(node, "PATCH", repeat, organiser, json={"private": True})
    assert [len(await entries(wire, node, series, who)) for who in (None, organiser)] == [1, 2]
    assert_refused(await wire.request(node, "GET", "/api/series/aaaaaaaa/calendar.ics"), 404, "not_found")


async def test_a_league_has_its_due_times_and_follows_an_extension(wire, node):
    path, organiser, _ = await organise(wire, node, 4, window_s=86_400)
    due_at = datetime.fromisoformat((await wire.post(node, f"{path}/start", organiser))["matches"][0]["due_at"])
    _, due = await entries(wire, node, path)
    assert (due["summary"], due.end) == ("⏰ Cup", due_at.replace(second=0, microsecond=0))
    await wire.post(node, f"{path}/matches/0/extend", organiser, due_at=SOON.replace(second=30).isoformat())
    assert [each.end for each in (await entries(wire, node, path))[1:]] == [due.end, SOON.replace(second=0)]
    await wire.post(node, f"{path}/cancel", organiser)
    assert [each["status"] for each in await entries(wire, node, path)] == ["CANCELLED"]
