"""Looking after an account, and moderating, as a person does it."""

import asyncio
import os
import uuid

from playwright.async_api import expect

from tests.rig.accounts import a_moderator, history, play
from tests.rig.browser import PHONE
from tests.rig.processes import impatience
from tests.rig.wire import PASSWORD


async def check(person, name):
    await person.assert_accessible()
    if folder := os.environ.get("SCREENSHOTS"):
        await person.page.screenshot(path=f"{folder}/accounts-{name}.png", full_page=True)


async def submit(person, title, button, fields):
    for label, text in fields.items():
        await person.page.get_by_role("form", name=title).get_by_label(label).first.fill(text)
    await person.press(button)


def code_shown(person):
    return person.page.get_by_role("dialog").get_by_role("textbox", name="Recovery code").input_value()


async def test_a_forgotten_password_is_recovered_on_a_second_device_whose_races_join(chromium, wire, node, other_node):
    chromium.excuse("status of 401")
    name, desk, phone = uuid.uuid4().hex[:12], await chromium.person(node), await chromium.person(other_node, PHONE)
    await desk.visit("/account")
    await submit(desk, "Sign up", "Sign up", {"Name": name, "Password": PASSWORD})
    first_code = await code_shown(desk)
    await desk.page.keyboard.press("Escape")
    await desk.press("I have saved it")
    await desk.sees("Race for rating")
    await desk.visit("/account")
    await desk.press("Replace the code")
    await desk.page.keyboard.type(f"{PASSWORD}\n")
    code = await code_shown(desk)
    await desk.press("I have saved it")
    bot = await wire.post(node, "/api/me/bots", await desk.identity(), name=f"{name} bot")
    await submit(desk, "Change your password", "Save", {"Current password": PASSWORD, "New password": "forgotten"})
    await desk.sees("Your bots still have 1 token")
    await check(desk, "tokens")
    await desk.press("Keep")
    await desk.sees("Your password is changed.")
    await wire.get(node, "/api/me", bot)

    guest = await wire.guest(node)
    race_id = await play(wire, node, guest)
    await wire.seat(node, await wire.room(node, guest, deal="any"), guest)
    await phone.become(guest)
    await phone.visit("/account")
    await phone.sees("puts them out of reach")
    await check(phone, "log-in")
    await phone.page.locator("#log-in [name=name]").fill(name)
    await phone.page.get_by_role("link", name="Forgotten your password?").click()
    await expect(phone.page.locator("#recovering [name=name]")).to_have_value(name)
    fields = {"Recovery code": first_code, "New password": PASSWORD}
    await submit(phone, "Set a new password", "Set the password", fields)
    await phone.sees("The name or the recovery code is wrong.")
    await check(phone, "recover")
    await submit(phone, "Set a new password", "Set the password", {"Recovery code": code.upper()})
    assert await code_shown(phone) not in (code, first_code)
    await check(phone, "code")
    await phone.press("I have saved it")
    await phone.press("Revoke all")
    await phone.sees("Race for rating")
    assert (await wire.request(node, "GET", "/api/me", bot)).status_code == 401
    account = await phone.identity()
    assert await history(wire, node, account | (await wire.get(node, "/api/me", account))["player"]) == {race_id}

    await desk.sees("Forgotten your password?")
    await desk.sees("The password was changed, which logged you out.")
    await desk.visit("/")
    await expect(desk.page.locator("#announcements")).to_contain_text("You are a guest until you log in again.")
    # An open dialog keeps the page from following the logout.
    await phone.press("Invite a friend")
    other_tab = await phone.new_tab()
    await other_tab.visit("/account")
    await other_tab.press("Log out")
    await other_tab.sees("Sign up to get a rating")
    # The home page makes a guest, whose cookie must come before the clearing.
    await expect(other_tab.page.locator("[data-my-name]")).not_to_be_empty()
    await other_tab.page.context.clear_cookies()
    await phone.press("Make the room")
    await phone.sees("You are logged out.")


async def test_a_cheat_is_renamed_banned_and_refunded_from_their_profile(chromium, wire, node, other_node):
    chromium.excuse("status of 401")
    who = [await wire.account(node), await wire.account(node), await a_moderator(wire, node)]
    _, _, loser = await wire.match(node, who[:2], "backbone", rated=True)
    await loser.send("resign")
    await loser.until("end")
    await wire.post(node, "/api/reports", who[1], player=who[0]["id"], note="<b>Rude</b>")
    cheat, victim, moderator = people = [await chromium.person(at, PHONE) for at in (other_node, other_node, node)]
    for account, is_told in ((who[2], True), (who[1], False)):
        assert ('href="/moderation"' in (await wire.request(node, "GET", "/", account)).text) == is_told
    for person, account in zip(people, who, strict=True):
        await person.become(account)
        await person.visit(f"/player/{who[0]['id']}")
    await moderator.sees("<b>Rude</b>")
    await check(moderator, "profile")
    await expect(victim.page.get_by_role("region", name="Moderation")).to_have_count(0)

    name = uuid.uuid4().hex[:12]
    await moderator.press("Rename")
    await moderator.page.keyboard.type(f"{name}\n")
    await moderator.sees(f"renamed {who[0]['name']} to {name}.")
    board = cheat.page.locator("#announcements")
    await expect(board).to_contain_text(f"A moderator has changed your name to {name}.")
    async with cheat.page.expect_event("load"):
        await moderator.confirm("Ban")
    await expect(board).to_contain_text("A moderator has banned you")
    await cheat.visit("/")
    await expect(board).to_contain_text("A moderator has banned you")
    await check(cheat, "banned")
    await board.get_by_role("link", name="Your data").click()
    await expect(cheat.page.get_by_role("button", name="Delete me")).to_be_in_viewport()
    await expect(cheat.page.get_by_text("A moderator has banned you")).to_have_count(1)
    stranger = await chromium.person(node)
    await stranger.visit(f"/player/{who[0]['id']}")
    await expect(stranger.page.locator("#approach")).to_have_text("You can't race or follow that player.")

    await moderator.confirm("Give the points back")
    await moderator.sees("gave back the rating points")
    await check(moderator, "refunded")
    await expect(victim.page.locator("#announcements")).to_contain_text("have your rating points back")
    await victim.page.locator("#announcements").get_by_role("button").click()
    await wire.get_once(node, "/api/me", who[1], lambda me: me["memos"] == [])

    await moderator.visit("/moderation")
    ban = moderator.page.locator(f"#bans [data-key='{who[0]['id']}']")
    await expect(ban).to_be_visible()
    await moderator.page.get_by_text("Races today").click()
    await expect(moderator.page.locator("#activity tbody tr")).to_have_count(14)
    await check(moderator, "moderation")
    await ban.get_by_role("button").click()
    await moderator.sees(f"lifted the ban on {name}")


async def test_the_operators_notice_reaches_a_player_and_a_stranger(chromium, wire, own_node):
    node = own_node(IMPATIENCE_CONTACT="https://cards.test/help").start()
    player, stranger = await chromium.person(node), await chromium.person(node, PHONE, locale="ru-RU")
    await player.become(await wire.guest(node))
    for person in (player, stranger):
        await person.visit("/about")
        await expect(person.page.get_by_role("link", name="https://cards.test/help")).to_be_visible()
    await asyncio.to_thread(impatience, "notice", "Down at <20:00>", DATABASE_URL=node.database_url)
    await expect(player.page.locator("#announcements")).to_have_text("Down at <20:00>")
    await expect(stranger.page.locator("#announcements")).to_have_text("Down at <20:00>")
    await check(stranger, "about")
    await asyncio.to_thread(impatience, "notice", "--clear", DATABASE_URL=node.database_url)
    await expect(player.page.locator("#announcements")).to_be_empty()
