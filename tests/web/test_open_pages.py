"""A page that is left open asks for nothing, and yet stays true."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.rig.browser import PHONE
from tests.rig.events import organise
from tests.rig.wire import PASSWORD


async def open_at(person, path):
    """Returns a tab at the path, which notes its sockets and, once it has settled, its requests."""
    tab = await person.new_tab()
    tab.sockets, tab.requests = [], []
    tab.page.on("websocket", lambda socket: tab.sockets.append(socket.url.partition("/ws/")[2]))
    await tab.page.goto(tab.url + path, wait_until="networkidle")
    # A module that is loaded late is no question to the server.
    tab.page.on("request", lambda request: "/static/" in request.url or tab.requests.append(request.url))
    return tab


@pytest.mark.long
async def test_open_pages_follow_another_node_on_one_socket_each_and_ask_for_nothing(chromium, wire, own_node):
    node, other = (each.wait_until_up() for each in [own_node().launch() for _ in range(2)])
    me, friend, rival = [await wire.account(node) for _ in range(3)]
    await wire.request(node, "PUT", f"/api/me/follows/{friend['id']}", me)
    path, organiser, _ = await organise(wire, node, 0)
    event_id, room_id = path.rpartition("/")[2], await wire.room(node, rival, deal="any", seats=3)
    player, stranger = await chromium.person(node), await chromium.person(node)
    await player.become(me)
    own_paths = ("/", "/players", "/tournaments", "/leaderboard/vegas", "/duels", "/daily/vegas")
    paths = ("/tv", f"/tournament/{event_id}", f"/tournament/{event_id}/overlay", f"/race/{room_id}")
    tabs = await asyncio.gather(
        *(open_at(player, each) for each in own_paths), *(open_at(stranger, each) for each in paths)
    )
    home, people, events, _, _, _, tv, event, overlay, room = tabs

    seeker = await wire.socket(other, "/ws/lobby", friend)
    await seeker.send("seek", variant="backbone")
    await wire.post(other, f"{path}/entrants", friend)
    await wire.request(other, "PATCH", path, organiser, json={"name": "Plate"})
    await wire.seat(other, room_id, rival)
    await expect(home.page.locator("#waiting")).to_contain_text(friend["name"])
    await expect(home.page.locator("#followed")).to_contain_text(friend["name"])
    await expect(people.page.locator("#follows .good")).to_be_visible()
    await events.sees("Plate")
    await event.sees(friend["name"])
    await expect(overlay.page.locator("body")).to_contain_text(friend["name"])
    await room.sees(rival["name"])
    assert [tab.sockets for tab in tabs] == [["lobby"]] * len(own_paths) + [["topics"]] * len(paths)

    _, winner, loser = await wire.match(other, [await wire.guest(other, name="Winner"), await wire.guest(other)])
    await winner.send_moves(["draw"])
    await winner.until("ok")
    await home.page.locator("#showcase").scroll_into_view_if_needed()
    await expect(home.page.locator("#showcase")).to_contain_text("Winner")
    await expect(tv.page.locator("#stage")).to_contain_text("Winner")
    await loser.send("resign")
    await expect(tv.page.locator(".on-air.recording")).to_be_visible()
    assert [tab.requests for tab in tabs] == [[]] * len(tabs)

    await home.page.locator("#race").click()
    await wire.get_once(other, "/api/lobby", None, lambda lobby: lobby["waiting"]["klondike-1"])
    await home.press("Cancel")
    await wire.get_once(other, "/api/lobby", None, lambda lobby: not lobby["waiting"]["klondike-1"])
    assert home.sockets == ["lobby"]


async def test_pages_follow_the_login(chromium, wire, node, other_node):
    account, person = await wire.account(node), await chromium.person(node, PHONE)
    await person.visit("/")
    name = person.page.locator(".playing-as bdi")
    await expect(name).not_to_be_empty()
    await wire.request(other_node, "PUT", "/api/me/name", await person.identity(), json={"name": "Named Elsewhere"})
    await expect(name).to_have_text("Named Elsewhere")

    tab = await person.new_tab()
    await tab.visit("/account")
    await tab.page.locator("#log-in [name=name]").fill(account["name"])
    await tab.page.locator("#log-in [name=password]").fill(PASSWORD)
    await tab.page.keyboard.press("Enter")
    await expect(name).to_have_text(account["name"])
    await tab.page.close()

    await wire.post(other_node, "/api/logout", await person.identity())
    await expect(person.page.locator("[data-my-name]")).not_to_be_empty()
    await expect(name).not_to_have_text(account["name"])


async def test_pages_follow_the_date(postgres_with_a_clock, chromium, wire, own_node, not_near_midnight):
    url, set_clock = postgres_with_a_clock
    node = own_node(DATABASE_URL=url).start()
    me, person = await wire.account(node), await chromium.person(node)
    await person.become(me)
    # The home page would wait for a random part of 20 s.
    await person.page.context.add_init_script("Math.random = () => 0")
    home, daily = await open_at(person, "/"), await open_at(person, "/daily/vegas")
    attempt = await wire.post(node, "/api/daily/vegas", me)
    await node.sql("UPDATE races SET countdown_s = 0")
    racer = await wire.seat(node, attempt["id"], me)
    await racer.send("ready")
    await racer.until("start")
    await racer.send("stop")
    await racer.until("end")
    await expect(home.page.locator("#welcome")).to_contain_text("Vegas: #1 of 1")
    await daily.sees("#1 of 1")

    set_clock(86_400)
    await expect(home.page.locator("#welcome")).to_contain_text("Play today to keep")
    await daily.sees("Nobody")
    await person.page.context.close()
    node.stop()


async def test_a_message_that_is_closed_in_one_tab_goes_from_the_others(chromium, wire, node, other_node):
    path, organiser, [who] = await organise(wire, node, 1)
    desk, phone = await chromium.person(node), await chromium.person(other_node, PHONE)
    for person in (desk, phone):
        await person.become(who)
        await person.visit("/about")
    await wire.post(node, f"{path}/announcements", organiser, text="Tea")
    await wire.post(node, f"{path}/cancel", organiser)
    for person in (desk, phone):
        await expect(person.page.locator("#announcements .notice")).to_have_count(2)
    await phone.assert_accessible()
    await desk.page.locator("#announcements .notice", has_text="cancelled").get_by_role("button").click()
    await expect(phone.page.locator("#announcements p")).to_have_text(["Tea"])
    await phone.visit("/rules/vegas")
    await expect(phone.page.locator("#announcements p")).to_have_text(["Tea"])
