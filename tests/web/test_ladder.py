from playwright.async_api import expect

from tests.rig.browser import PHONE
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
        await expect(person.page.get_by_label("Race for rating")).to_be_checked()
        await person.press("Race")
    ann, ben = people.values()
    await ben.is_at_table()
    await expect(ben.page.get_by_role("button", name="Hint")).to_have_count(0)
    await ben.confirm("Resign")
    await expect(ann.page.locator(".change").first).to_contain_text("(+")
    await ben.press("Report")
    await ben.page.keyboard.press("Enter")
    await ben.sees("A moderator will look.")

    await ben.page.get_by_role("link", name="Leaderboards").click()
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
    await ben.press("Dismiss")
    await ben.sees("<Ben> dismissed a case about Аня.")

    await ann.visit("/account")
    await ann.press("Log out")
    await ann.page.get_by_role("link", name="Sign up to get a rating").click()
    form = ann.page.get_by_role("form", name="Log in")
    await form.get_by_label("Name").fill(" АНЯ ")
    await form.get_by_label("Password").fill(PASSWORD)
    await ann.press("Log in")
    await ann.sees("Race for rating")
