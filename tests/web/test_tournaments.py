from playwright.async_api import expect

from tests.rig.browser import PHONE
from tests.rig.events import organise


async def test_from_making_an_event_to_its_podium(chromium, node, other_node):
    organiser, friend = await chromium.person(node), await chromium.person(other_node, PHONE, timezone_id="Asia/Tokyo")
    await organiser.visit("/tournaments")
    await organiser.assert_accessible()
    await organiser.page.get_by_role("link", name="Organise a tournament").click()
    await organiser.page.get_by_role("textbox", name="Name").fill("<b>Кубок</b>")
    await organiser.page.get_by_label("Start by itself").fill(
        await organiser.page.evaluate("new Date(Date.now() + 2e8).toISOString().slice(0, 16)")
    )
    await organiser.page.get_by_text("Time limits, deals, spectators").click()
    await organiser.page.get_by_label("Cards", exact=True).check()
    await organiser.sees("It rests on trust")
    await organiser.assert_accessible()
    await organiser.press("Create it")
    await organiser.press("Enter")

    await friend.visit("/tournaments")
    await friend.page.get_by_role("link", name="<b>Кубок</b>").click()
    await friend.sees("GMT+9")
    await friend.press("Enter")
    await friend.sees("You are in.")
    await friend.assert_accessible()
    await friend.visit("/rules/vegas")
    await expect(organiser.page.locator(".sheet tbody tr")).to_have_count(2)
    await organiser.confirm("Start now")
    await organiser.sees("Your next match")
    for person in (organiser, friend):
        await person.page.locator("#call").get_by_role("button", name="Play now").click()
        await person.sees("a rival could peek")
        await person.press("I'm ready")
    await organiser.is_at_table()
    await organiser.confirm("Resign")
    await friend.page.get_by_role("link", name="Back to the tournament").click()
    await expect(friend.page.locator(".podium li").first).to_contain_text("you")
    await friend.assert_accessible()
    await friend.page.get_by_role("link", name="Watch the replay").click()
    await friend.sees("More")


async def test_the_form_offers_the_terms_that_the_chosen_format_takes(chromium, node):
    organiser = await chromium.person(node)
    await organiser.visit("/tournaments/new")
    page = organiser.page
    optional = page.locator("input:is([name=rounds], [name=duration], [name=third_place]):visible")
    for label, offered, most in [
        ("Swiss", ["rounds"], "1024"),
        ("Arena", ["duration"], "1024"),
        ("Round robin", [], "32"),
        ("Double elimination", [], "1024"),
        ("Single elimination", ["third_place"], "1024"),
    ]:
        await page.locator("[name=format]").select_option(label=label)
        assert await optional.evaluate_all("(all) => all.map((input) => input.name)") == offered
        await expect(page.locator("[name=max_entrants]")).to_have_attribute("max", most)


async def test_a_bracket_of_128_is_readable_on_a_phone_and_the_organiser_can_correct_it(chromium, wire, node):
    path, who, entrants = await organise(wire, node, 128, no_show_s=3600, private=True)
    await wire.post(node, f"{path}/start", who)
    organiser = await chromium.person(node, PHONE)
    await organiser.become(who)
    await organiser.visit(path.replace("api/tournaments", "tournament"))
    boxes = await organiser.page.locator(".match").evaluate_all(
        "(all) => all.map((each) => each.getBoundingClientRect().toJSON())"
    )
    assert len({(box["x"], box["y"] // box["height"]) for box in boxes}) == 127
    assert await organiser.page.evaluate("document.documentElement.scrollWidth") == 360
    await organiser.page.locator(".match button").first.click()
    await organiser.page.get_by_role("button", name="Award it to").last.click()
    await organiser.press("Confirm")
    await organiser.sees("The organiser awarded")
    assert (await organiser.page.get_by_role("group", name="Bracket").bounding_box())["height"] < 740
    await organiser.press("Round 2")
    await expect(organiser.page.locator(".match").first).to_contain_text(entrants[-1]["name"])
    await wire.post(node, f"{path}/cancel", who)


async def test_a_call_counts_down_and_goes_when_its_race_is_called_off(chromium, wire, node):
    path, who, entrants = await organise(wire, node, 2, no_show_s=600)
    await wire.post(node, f"{path}/start", who)
    entrant = await chromium.person(node, PHONE)
    await entrant.become(entrants[0])
    await entrant.visit("/tournaments")
    await expect(entrant.page.locator("#call").get_by_role("timer")).to_contain_text("9:")
    await expect(entrant.page.locator(f'a[href$="{path.rpartition("/")[2]}"]')).to_have_count(1)
    await wire.post(node, f"{path}/cancel", who)
    await expect(entrant.page.locator("#call")).to_be_empty()
    assert "●" not in await entrant.page.title()


async def test_a_seed_being_typed_survives_updates_and_starting_warns_of_those_left_out(chromium, wire, node):
    path, who, entrants = await organise(wire, node, 5, format="swiss", check_in=True, private=True)
    organiser = await chromium.person(node, PHONE)
    await organiser.become(who)
    await organiser.visit(path.replace("api/tournaments", "tournament"))
    await organiser.page.locator(".seed").last.fill("1")
    for entrant in entrants[1:]:
        await wire.post(node, f"{path}/check-in", entrant)
    await expect(organiser.page.get_by_text("checked in")).to_have_count(4)
    await organiser.page.keyboard.press("Enter")
    await expect(organiser.page.locator(".sheet tbody tr").first).to_contain_text(entrants[-1]["name"])
    await organiser.press("Start now")
    await organiser.sees("1 entrant didn't check in")
    await organiser.press("Start now")
    await organiser.sees("Round 1/2")
    table = organiser.page.get_by_role("group", name="Standings")
    assert await table.evaluate("(table) => table.scrollWidth <= table.clientWidth")
    await wire.post(node, f"{path}/cancel", who)
