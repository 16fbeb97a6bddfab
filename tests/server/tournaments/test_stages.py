"""What the stages of an event share, and who runs the events of a series."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.rig.events import Page, deal, organise, reaches
from tests.rig.wire import PASSWORD, assert_refused


async def cut_event(wire, node, helper=None, **terms):
    """A monthly event whose final is called. Returns the paths of both stages and of next month's, and the people."""
    soon = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    terms |= {"then": {"format": "single", "top": 2}, "starts_at": soon, "repeat": "monthly", "no_show_s": 600}
    path, maker, entrants = await organise(wire, node, 4, **terms)
    if helper:
        await wire.request(node, "PUT", f"{path}/organisers/{helper['id']}", maker)
    await wire.post(node, f"{path}/roster", maker, text="Anna")
    await wire.post(node, f"{path}/start", maker)
    for match, winner in enumerate((0, 1, 0)):
        event = await wire.post(node, f"{path}/matches/{match}/award", maker, winner=entrants[winner]["id"])
    bracket = f"/api/tournaments/{event['next']}"
    await reaches(wire, node, bracket, lambda event: event["matches"])
    upcoming = (await wire.get(node, f"/api/series/{event['series']}", maker))["events"][0]
    return [path, bracket, f"/api/tournaments/{upcoming['id']}"], maker, entrants


async def mine(wire, node, who):
    return {f"/api/tournaments/{each['id']}" for each in (await wire.get(node, "/api/tournaments", who))["mine"]}


@pytest.mark.parametrize("page", range(3), ids=["first stage", "play-off", "next month"])
async def test_a_co_organiser_is_removed_and_added_for_the_whole_series(wire, node, other_node, page):
    former, late = await wire.guest(node), await wire.guest(node)
    paths, maker, entrants = await cut_event(wire, node, former, spectate="commentated", private=True)
    [final] = (await wire.get(node, paths[1]))["matches"]
    await deal(wire, node, final, entrants)
    holder = await wire.watch(
        other_node, final["live_race"], (await wire.post(node, f"{paths[1]}/keys", former))["key"]
    )
    await wire.post(node, f"{paths[2]}/keys", former)
    pages = [await Page.open(wire, other_node, path) for path in paths]
    assert await mine(wire, node, former) == set(paths)

    await wire.request(node, "DELETE", f"{paths[page]}/organisers/{former['id']}", maker)
    await wire.request(node, "PUT", f"{paths[page]}/organisers/{late['id']}", maker)
    for path, open_page in zip(paths, pages, strict=True):
        assert (await wire.get(other_node, path))["organisers"] == [maker["id"], late["id"]]
        await open_page.until(lambda event: event["organisers"] == [maker["id"], late["id"]])
        assert (await wire.get(other_node, f"{path}/keys", maker))["keys"] == []
        for method, route in (("POST", "keys"), ("POST", "cancel"), ("POST", "copy"), ("GET", "roster")):
            assert_refused(await wire.request(other_node, method, f"{path}/{route}", former), 403, "not_organiser")
        await wire.post(other_node, f"{path}/announcements", late, text="Hello")
        assert [each["name"] for each in (await wire.get(node, f"{path}/roster", late))["invitations"]] == ["Anna"]
    await holder.assert_closed(4403, "wrong_key")
    assert (await mine(wire, node, former), await mine(wire, node, late)) == (set(), set(paths))
    await wire.post(node, f"{paths[1]}/cancel", late)


async def test_making_a_copy_gives_a_co_organiser_no_power_that_outlasts_their_removal(wire, node, other_node):
    path, maker, [friend] = await organise(wire, node, 1)
    helper = await wire.guest(node)
    await wire.request(node, "PUT", f"{path}/organisers/{helper['id']}", maker)
    made = await wire.post(node, f"{path}/copy", helper)
    copy = f"/api/tournaments/{made['id']}"
    assert (made["organiser"], made["head_organiser"]) == (helper["id"], maker["id"])
    assert_refused(await wire.request(node, "PUT", f"{copy}/organisers/{friend['id']}", helper), 403, "not_organiser")
    await wire.request(other_node, "DELETE", f"{path}/organisers/{helper['id']}", maker)
    left = await wire.get(node, copy)
    assert (left["organiser"], left["organisers"]) == (maker["id"], [maker["id"]])
    assert_refused(await wire.request(node, "POST", f"{copy}/cancel", helper), 403, "not_organiser")


async def test_a_series_outlives_its_founders_account(wire, node):
    founder, helper, friend = await wire.account(node), await wire.guest(node), await wire.guest(node)
    event = await wire.post(node, "/api/tournaments", founder, name="Cup", format="single", variant="vegas")
    path = f"/api/tournaments/{event['id']}"
    await wire.request(node, "PUT", f"{path}/organisers/{helper['id']}", founder)
    await wire.post(node, "/api/me/delete", founder, password=PASSWORD)
    copy = f"/api/tournaments/{(await wire.post(node, f'{path}/copy', helper))['id']}"
    team = (await wire.request(node, "PUT", f"{copy}/organisers/{friend['id']}", helper)).json()
    assert (team["head_organiser"], team["organisers"]) == (helper["id"], [helper["id"], friend["id"]])


@pytest.mark.parametrize("page", range(2), ids=["first stage", "play-off"])
async def test_a_rename_after_the_cut_reaches_everything_that_shows_the_name(wire, node, other_node, page):
    paths, maker, entrants = await cut_event(wire, node)
    pages = [await Page.open(wire, other_node, path) for path in paths]
    await wire.request(node, "PATCH", paths[page], maker, json={"name": "Plate", "description": "Tea"})
    for path, open_page in zip(paths, pages, strict=True):
        event = await wire.get(other_node, path)
        assert (event["name"], event["description"]) == ("Plate", "Tea")
        await open_page.until(lambda event: event["name"] == "Plate")
        assert (await wire.get(other_node, f"{path}/screen"))["name"] == "Plate"
    assert {each["name"] for each in (await wire.get(node, "/api/tournaments", maker))["mine"]} == {"Plate"}
    assert (await wire.get(node, f"/api/series/{event['series']}"))["name"] == "Plate"
    [final] = (await wire.get(node, paths[1]))["matches"]
    assert (await wire.get(other_node, f"/api/races/{final['live_race']}"))["tournament_name"] == "Plate"
    await wire.post(node, f"{paths[1]}/matches/0/award", maker, winner=entrants[0]["id"])
    podiums = await wire.get(node, f"/api/players/{entrants[0]['id']}/podiums")
    assert [each["name"] for each in podiums["podiums"]] == ["Plate"]

    await wire.request(node, "PATCH", paths[2], maker, json={"name": "Spring Plate"})
    await wire.request(node, "PATCH", paths[page], maker, json={"name": "Winter Plate"})
    assert [(await wire.get(node, path))["name"] for path in paths] == ["Winter Plate"] * 2 + ["Spring Plate"]


async def test_an_announcement_on_either_stage_is_on_both(wire, node, other_node):
    paths, maker, entrants = await cut_event(wire, node)
    pages = [await Page.open(wire, other_node, path) for path in paths[:2]]
    listener = await wire.socket(other_node, "/ws/lobby", entrants[0])
    for path, text in zip(paths, ("Tea", "Cake"), strict=False):
        await wire.post(node, f"{path}/announcements", maker, text=text)
        await listener.until("announced", text=text)
    for open_page in pages:
        await open_page.until(lambda event: [each["text"] for each in event["announcements"]] == ["Tea", "Cake"])
    assert (await wire.get(node, paths[2]))["announcements"] == []
    await wire.post(node, f"{paths[1]}/cancel", maker)
