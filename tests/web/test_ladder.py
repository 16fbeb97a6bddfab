from playwright.async_api import expect

from tests.rig.browser import PHONE
from tests.rig.scripted import SCOUTED, daily, finish, scripted_clear
from tests.rig.wire import PASSWORD


async def test_two_guests_sign_up_race_for_rating_and_reach_the_leaderboard(chromium, own_node):
    node = own_node().start()
    people = {"Аня": await chromium.person(node), "<Ben>": await chromium.person(node, PHONE, color_scheme="dark")}
    for name, person in people.items():
        await person.visit("/")
        await person.page.get_by_role("link", name="Sign up to get a rating").click()
        form = person.page.get_by_role("form", name="Sign up")
        await form.get_by_label("Name").fill(name)
        await form.get_by_label("Password").fill(PASSWORD)
        await person.assert_accessible()
        await person.press("Sign up")
        await person.press("I have saved it")
        await expect(person.page.get_by_label("Race for rating")).to_be_checked()
        await person.press("Race")
        if name == "Аня":
            await person.sees("Klondike, draw one · rated")
    ann, ben = people.values()
    await ben.skip_countdown(node)
    await expect(ben.page.get_by_role("button", name="Hint")).to_have_count(0)
    await ben.confirm("Resign")
    await expect(ann.page.locator(".change").first).to_contain_text("(+")
    await ann.sees("<Ben> resigned.")
    await ann.sees("“Rematch” opens an unrated room.")
    await ben.press("Report")
    await ben.page.keyboard.press("Enter")
    await ben.sees("A moderator will look.")

    await ben.follow("Leaderboards")
    await expect(ben.page.locator(".sheet tbody tr")).to_contain_text(list(people))
    await ben.assert_accessible()
    await ben.page.get_by_role("link", name="Аня").click()
    await ben.sees("Won against you")
    await ben.press("Block")
    await ben.sees("Unblock")
    await ben.assert_accessible()

    await node.sql("UPDATE players SET moderator = true WHERE name = '<Ben>'")
    await ben.visit("/account")
    await ben.sees("Blocked players")
    await ben.assert_accessible()
    await ben.page.get_by_role("link", name="Moderation").click()
    await ben.sees("Their play was reported by")
    await ben.assert_accessible()
    replay = await ben.page.get_by_role("link", name="Watch the replay").get_attribute("href")
    await ben.press("Dismiss")
    await ben.sees("<Ben> dismissed a case about Аня.")
    [[ben_id]] = await node.sql("SELECT id FROM players WHERE name = '<Ben>'")
    await ben.visit(f"{replay.partition('?player=')[0]}?player={ben_id}")
    await expect(ben.page.locator(".runner[aria-pressed=true]")).to_contain_text("<Ben>")
    await node.sql("INSERT INTO cases (kind, player_id) VALUES ('name', $1)", ben_id)
    await ben.visit("/moderation")
    await ben.sees("There is nothing to look at.")

    await ann.visit("/account")
    await ann.press("Log out")
    await ann.page.get_by_role("link", name="Sign up to get a rating").click()
    form = ann.page.get_by_role("form", name="Log in")
    await form.get_by_label("Name").fill(" АНЯ ")
    await form.get_by_label("Password").fill(PASSWORD)
    await ann.press("Log in")
    await ann.sees("Race for rating")


async def test_a_flagged_player_is_told_and_a_moderator_reads_why(chromium, wire, own_node, not_near_midnight):
    node = own_node().start()
    script, moderator = await wire.account(node), await wire.account(node)
    await node.sql("UPDATE players SET moderator = true WHERE id = $1", moderator["id"])
    race_id = await scripted_clear(wire, node, script)
    await finish((await daily(wire, node, script))[1], SCOUTED)
    person = await chromium.person(node, PHONE)
    await person.become(script)
    for path in (f"/race/{race_id}", "/leaderboard/backbone", "/daily/backbone", f"/player/{script['id']}"):
        await person.visit(path)
        await person.sees("is waiting for a moderator")
    await person.become(moderator)
    await person.visit("/moderation")
    await person.sees("Faster than a hand")
    await person.sees("having seen 73 of the 73 hidden cards")
    await person.sees("with no wasted move")
    await person.assert_accessible()
    await person.press("Dismiss")
    await person.sees("dismissed a case")
    await person.visit("/daily/backbone")
    await person.sees(script["name"])


async def test_a_refusal_stays_in_its_form_and_a_token_is_revoked_only_on_purpose(chromium, wire, node):
    chromium.excuse("401")
    who = await wire.account(node)
    person = await chromium.person(node, PHONE)
    await person.visit("/account")
    form = person.page.get_by_role("form", name="Log in")
    await form.get_by_label("Name").fill(who["name"])
    await form.get_by_label("Password").fill("a guess")
    await person.press("Log in")
    await expect(form.get_by_role("alert")).to_have_text("The name or the password is wrong.")

    await person.become(who)
    await person.visit("/account")
    await person.press("Delete me")
    await person.page.keyboard.type("a guess\n")
    await expect(person.page.get_by_role("dialog").get_by_role("alert")).to_have_text("The password is wrong.")
    await person.press("Cancel")

    await person.press("Add a bot account")
    await person.page.keyboard.type(f"Bot {who['id']}\n")
    token = await person.page.get_by_role("textbox", name="The bot's token").input_value()
    assert (await wire.get(node, "/api/me", {"token": token}))["player"]["bot"]
    await person.press("Close")
    await person.confirm("Revoke")
    await expect(person.page.get_by_role("button", name="Revoke")).to_have_count(0)


async def test_a_dodger_is_told_how_long_to_wait(chromium, wire, node):
    who = await wire.account(node)
    await node.sql("INSERT INTO dodges (player_id) SELECT $1 FROM generate_series(1, 5)", who["id"])
    person = await chromium.person(node)
    await person.become(who)
    await person.visit("/")
    await person.press("Race")
    await person.sees("Wait 4 minutes")
