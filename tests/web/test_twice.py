"""A second tap, a second Enter, and a press after a lost reply."""

import asyncio
import os
import uuid
from datetime import UTC, datetime, timedelta

from playwright.async_api import expect

from tests.rig.accounts import NEW_PASSWORD, a_moderator, recover
from tests.rig.browser import DOUBLE_TAP_S, HOST, PHONE
from tests.rig.events import organise
from tests.rig.wire import PASSWORD

_IS_WHOLE = "(field) => field.scrollWidth <= field.clientWidth && field.scrollHeight <= field.clientHeight"


async def press_twice(person, button, between):
    """Both presses are at one point of the screen, and count as quick however long `between` takes."""
    await button.scroll_into_view_if_needed()
    box, session = await button.bounding_box(), await person.page.context.new_cdp_session(person.page)
    at = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2, "button": "left", "clickCount": 1}
    began = datetime.now(UTC).timestamp()
    for is_second in (False, True):
        if is_second:
            await between()
        for kind in ("mousePressed", "mouseReleased"):
            await session.send("Input.dispatchMouseEvent", at | {"type": kind, "timestamp": began + 0.2 * is_second})


async def lose_replies(person, path):
    """The server gets each request, and the page no answer, until the route is taken off."""

    async def lose(route):
        request = route.request
        headers = await request.all_headers() | {"host": person.url.removeprefix("http://")}
        await route.fetch(url=request.url.replace(HOST, "127.0.0.1"), headers=headers)
        await route.abort()

    await person.page.route(f"**{path}", lose)


async def test_a_double_click_dismisses_one_case_though_the_page_scrolls(chromium, wire, own_node):
    node = own_node().start()
    moderator, reporter = await chromium.person(node, PHONE), await wire.account(node)
    for _ in range(6):
        await wire.post(node, "/api/reports", reporter, player=(await wire.guest(node, name="Rude"))["id"])
    await moderator.become(who := await a_moderator(wire, node))
    await moderator.visit("/moderation")
    buttons = moderator.page.get_by_role("button", name="Dismiss")
    await expect(buttons).to_have_count(6)
    for left, button in ((5, buttons.first), (4, buttons.last)):
        await press_twice(moderator, button, lambda left=left: expect(buttons).to_have_count(left))
        await asyncio.sleep(DOUBLE_TAP_S)
        assert len((await wire.get(node, "/api/moderation", who))["cases"]) == left


async def test_a_second_tap_while_the_race_loads_makes_no_second_game(chromium, wire, node):
    person, who = await chromium.person(node, PHONE), await wire.guest(node)
    await person.become(who)
    await person.visit("/")
    asked, may_load = asyncio.Event(), asyncio.Event()

    async def hold(route):
        asked.set()
        await may_load.wait()
        await route.continue_()

    await person.page.route("**/race/*", hold)
    await press_twice(person, person.page.locator("#race-clock"), asked.wait)
    may_load.set()
    await person.is_at_table()
    assert len(await node.sql("SELECT FROM races WHERE host_id = $1", who["id"])) == 1


async def test_a_double_tap_on_a_button_that_stays_acts_once(chromium, wire, node):
    person, who = await chromium.person(node), await wire.account(node)
    for _ in range(3):
        await wire.request(node, "PUT", f"/api/me/blocks/{(await wire.guest(node, name='Rude'))['id']}", who)
    await person.become(who)
    await person.page.clock.install()
    await person.visit("/account")
    # However slow the machine, the page sees no time pass between the taps.
    await person.page.clock.pause_at(await person.page.evaluate("Date.now()") / 1000 + 4)
    buttons = person.page.get_by_role("button", name="Unblock")
    await press_twice(person, buttons.first, lambda: expect(buttons).to_have_count(2))
    await person.page.clock.resume()
    await expect(person.page.locator("[aria-busy]")).to_have_count(0)
    assert len((await wire.get(node, "/api/me", who))["blocked"]) == 2


async def test_starting_ahead_of_the_plan_asks_first(chromium, wire, node):
    path, who, _ = await organise(wire, node, 2, starts_at=(datetime.now(UTC) + timedelta(days=30)).isoformat())
    organiser = await chromium.person(node)
    await organiser.become(who)
    await organiser.visit(path.replace("api/tournaments", "tournament"))
    await organiser.page.get_by_role("button", name="Start now").dblclick(delay=80)
    await organiser.sees("It is planned for")
    assert (await wire.get(node, path))["status"] == "open"
    await wire.post(node, f"{path}/cancel", who)


async def test_a_code_is_seen_whole_after_lost_replies_a_reload_and_more_enters(chromium, wire, node):
    chromium.excuse("ERR_FAILED")
    person, name = await chromium.person(node, PHONE), uuid.uuid4().hex[:12]
    page = person.page
    code = page.get_by_role("dialog").get_by_role("textbox", name="Recovery code")

    async def submit(form, **fields):
        for field, text in fields.items():
            await page.locator(f"#{form} [name={field}]").fill(text)
        await page.keyboard.press("Enter")

    await person.visit("/account")
    await lose_replies(person, "/api/accounts")
    await submit("sign-up", name=name, password=PASSWORD)
    await person.sees("can't be reached")
    await page.unroute_all()
    await page.context.clear_cookies()
    await page.reload()
    await submit("sign-up", name=name, password=PASSWORD)
    first = await code.input_value()
    for _ in range(2):
        await page.keyboard.press("Enter")
        await asyncio.sleep(DOUBLE_TAP_S)
    for width in (320, 375, 393):
        await page.set_viewport_size({"width": width, "height": 740})
        assert await code.evaluate(_IS_WHOLE)
    if folder := os.environ.get("SCREENSHOTS"):
        await page.screenshot(path=f"{folder}/code.png")

    person = await chromium.person(node)
    page = person.page
    await person.visit("/account#recover")
    await lose_replies(person, "/api/recover")
    await submit("recovering", name=name, recovery_code=first, password=NEW_PASSWORD)
    await person.sees("can't be reached")
    await page.unroute_all()
    await person.press("Set the password")
    second = await page.get_by_role("dialog").get_by_role("textbox").input_value()
    assert (await recover(wire, node, {"name": name, "recovery_code": second})).is_success
