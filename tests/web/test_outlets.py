"""The switch for push, the organiser's dialog for a chat, and the links to calendars."""

import json
from datetime import UTC, datetime, timedelta

from playwright.async_api import expect

from tests.rig.browser import NARROW, SCRIPTS
from tests.rig.events import organise
from tests.rig.wire import eventually

# The server has heard of it once it answers a later message on the same socket.
HIDE = """async (scripts) => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
    const { follow } = await import(`${scripts}/site/connection.js`);
    await new Promise((resolve) => follow("tv", resolve));
}"""
# Headless Chromium shows no notifications.
NOTE_SHOWN = """() => {
    self.shown = [];
    registration.showNotification = async (title, options) => shown.push([title, options.data]);
}"""


async def test_a_player_turns_push_on_and_an_organiser_tries_a_chat(wire, push, chat, own_node, chromium):
    node = own_node(IMPATIENCE_OUTBOUND_HOSTS=f"{push.host} {chat.host}").start()
    starts_at = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    path, organiser, _ = await organise(wire, node, 0, starts_at=starts_at)
    person = await chromium.person(node, NARROW)
    # Only a secure origin has a service worker.
    person.url, page = f"http://localhost:{node.port}", person.page
    await push.stand_in(page.context)
    await person.become(organiser)
    await person.visit(path.replace("api/tournaments", "tournament"))

    async def fits():
        assert not await person.misfits()
        await person.assert_accessible()

    await person.press("Add to a calendar")
    await expect(page.get_by_label("The calendar's address")).to_have_value(f"{person.url}{path}/calendar.ics")
    await fits()
    await person.press("Close")

    chromium.excuse("400")
    chat.answers = [(404, {}, '{"message": "<b>Unknown Webhook</b>"}')]
    await person.press("Post to a chat")
    for address, said in ((f"http://127.0.0.1:{node.port}/", "doesn't post to that address"), (chat.url, "<b>Unknown")):
        await page.get_by_label("Webhook address").fill(address)
        await person.press("Save and send a trial line")
        await person.sees(said)
    await page.get_by_text("Where to get one").click()
    await fits()
    await node.sql("UPDATE outlets SET busy_until = '-infinity'")
    await person.press("Save and send a trial line")
    await person.sees("The chat took the last post")
    assert chat.lines[-1] == page.url
    await person.press("Close")

    await page.locator("[data-opens=settings]").first.dispatch_event("click")
    switch = page.get_by_label("Notify me while the site is closed")
    await switch.check()
    await person.sees("You will be notified on this device")
    await fits()
    await page.evaluate(HIDE, SCRIPTS)
    sender = await wire.guest(node, name="Ines")
    await wire.post(node, "/api/challenges", sender, player=organiser["id"], variant="vegas")
    pushed = await push.until(title="Ines challenges you")

    [worker] = page.context.service_workers
    await worker.evaluate(NOTE_SHOWN)
    session, registrations = await page.context.new_cdp_session(page), []
    session.on("ServiceWorker.workerRegistrationUpdated", lambda news: registrations.extend(news["registrations"]))
    await session.send("ServiceWorker.enable")

    async def registered():
        return next((each for each in registrations if each["scopeURL"].startswith(person.url)), None)

    message = {"origin": person.url, "data": json.dumps(pushed)}
    registration = await eventually(registered)
    await session.send("ServiceWorker.deliverPushMessage", message | {"registrationId": registration["registrationId"]})

    assert await eventually(lambda: worker.evaluate("shown")) == [["Ines challenges you", {"path": pushed["path"]}]]
    await switch.uncheck()
    await person.sees("come to this device until you log out")
    assert (await wire.get(node, "/api/me/export", organiser))["push_subscriptions"] == []
