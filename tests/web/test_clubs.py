"""A club's organiser and its players, in a real browser."""

from playwright.async_api import expect

from tests.rig.browser import PHONE
from tests.rig.clipboard import copied_by
from tests.rig.events import attending, organise, reaches


def page_of(path):
    return path.replace("api/tournaments", "tournament")


async def test_an_organiser_makes_and_edits_an_event_and_its_page_shows_every_term(chromium, wire, node):
    organiser = await chromium.person(node, PHONE, timezone_id="Asia/Tokyo")
    page = organiser.page
    await organiser.visit("/tournaments/new")
    await page.get_by_role("textbox", name="Name").fill("Fridays")
    await page.get_by_label("Description").fill("<b>Tea</b>\nand cake")
    await page.get_by_label("Start by itself").fill(
        await page.evaluate("new Date(Date.now() + 2e8).toISOString().slice(0, 16)")
    )
    await page.get_by_label("Start by itself").blur()
    await page.get_by_label("Repeat").select_option("monthly")
    await page.get_by_text("Rounds and play-off").click()
    await page.get_by_label("Break between rounds").fill("1.5")
    await page.get_by_label("Play-off for the best").select_option("double")
    await page.get_by_text("Who can enter").click()
    await page.get_by_label("Entry code").fill("Spades")
    await organiser.assert_accessible()
    await organiser.press("Create it")
    for term in ("<b>Tea</b>", "90 seconds", "The best 4", "takes a code", "by the clock in Asia/Tokyo", "up to 1024"):
        await organiser.sees(term)
    await organiser.assert_accessible()
    path = f"/api/tournaments/{page.url.rpartition('/')[2]}"
    before = await wire.get(node, path)

    await page.get_by_role("link", name="Edit").click()
    await expect(page.get_by_label("Entry code")).to_have_value("Spades")
    await page.locator("[name=format]").select_option("round_robin")
    await organiser.press("Save")
    await organiser.sees("The organiser edited")
    after = await wire.get(node, path)
    assert {key for key in before if before[key] != after[key]} - {"version", "log", "traits"} == {
        "format",
        "max_entrants",
    }


async def test_back_to_the_form_leaves_it_in_step_with_its_format(chromium, node):
    organiser = await chromium.person(node)
    page = organiser.page
    await organiser.visit("/tournaments/new")
    await page.get_by_role("textbox", name="Name").fill("Cup")
    await page.locator("[name=format]").select_option("swiss")
    await page.locator("[name=rounds]").fill("3")
    await organiser.press("Create it")
    await organiser.sees("Entries are open")
    await page.go_back()
    await expect(page.locator("[name=format]")).to_have_value("swiss")
    await expect(page.locator("[name=rounds]")).to_be_visible()
    await expect(page.locator("[name=rounds]")).to_have_value("3")
    await expect(page.locator("[name=third_place]")).to_be_hidden()
    await organiser.sees("Buchholz")


async def test_from_a_pasted_roster_to_a_player_who_hears_an_announcement(chromium, wire, node, other_node):
    chromium.excuse("status of 40[03]")
    path, who, _ = await organise(wire, node, 0, private=True)
    organiser = await chromium.person(node)
    await organiser.become(who)
    await organiser.visit(page_of(path))
    await organiser.page.get_by_role("link", name="Roster").click()
    await organiser.page.get_by_label("Names, one on each line").fill(f"Вера\n{'x' * 41}")
    await organiser.sees("Line 2")
    await organiser.page.get_by_label("Names, one on each line").fill(
        "Имя\tEmail\n\nВера\tv@example.org\nГлеб\t\nвера "
    )
    await organiser.sees("Named twice, or on the roster already: Вера.")
    await organiser.press("Add 2 names")
    await organiser.sees("0 of 2 have come")
    await organiser.assert_accessible()
    link = (await copied_by(organiser, "Copy the link for Вера")).removeprefix(organiser.url)
    code = link.partition("#code=")[2]

    vera, stranger = await chromium.person(other_node, PHONE, locale="ru-RU"), await chromium.person(node)
    requests = []
    vera.page.on("request", requests.append)
    await vera.visit(link)
    await vera.press("Участвовать")
    await vera.sees("Вы в списке")
    await expect(vera.page.locator(".sheet")).to_contain_text("Вера")
    await organiser.sees("1 of 2 have come")
    await vera.follow("Турниры")
    assert not [each.url for each in requests if code in each.url + each.headers.get("referer", "")]

    await stranger.visit(link)
    await stranger.sees("Вера has entered already")
    await stranger.visit(f"{page_of(path)}#code=madeup")
    await stranger.sees("That code is wrong")
    await stranger.press("Enter")
    await stranger.page.get_by_label("Code").fill(await copied_by(organiser, "Copy the link for Глеб"))
    await stranger.press("Enter")
    await organiser.sees("2 of 2 have come")

    await organiser.visit(page_of(path))
    await organiser.press("Announce")
    await organiser.page.get_by_role("dialog").get_by_role("textbox").fill("Чай в <восемь>")
    await organiser.press("Send")
    notice = vera.page.locator("#announcements")
    await expect(notice).to_contain_text("Чай в <восемь>")
    await vera.visit("/rules/vegas")
    await expect(notice).to_contain_text("Чай в <восемь>")
    await vera.assert_accessible()
    await notice.get_by_role("button").click()
    await vera.visit("/")
    await wire.post(node, f"{path}/announcements", who, text="Начинаем")
    await expect(notice.locator("p")).to_have_text(["Начинаем"])


async def test_a_co_organiser_is_picked_by_name_and_gets_the_controls_at_once(chromium, wire, node, other_node):
    path, who, _ = await organise(wire, node, 0, private=True)
    account = await wire.account(node)
    maker, helper = await chromium.person(node, PHONE), await chromium.person(other_node)
    for person, identity in ((maker, who), (helper, account)):
        await person.become(identity)
        await person.visit(page_of(path))
    await maker.press("Organisers")
    await maker.page.get_by_label("Add a co-organiser").fill(account["name"][:-2].lower())
    await maker.press(f"Add: {account['name']}")
    await helper.sees("Start now")
    await maker.assert_accessible()
    await maker.press(f"Remove: {account['name']}")
    await expect(helper.page.get_by_role("button", name="Start now")).to_be_hidden()


async def test_from_a_break_through_the_cut_to_the_season_and_a_podium(chromium, wire, node, other_node):
    path, who, entrants = await organise(wire, node, 3, break_s=3, then={"format": "single", "top": 2})
    organiser = await chromium.person(other_node, PHONE)
    page = organiser.page
    await organiser.become(who)
    await organiser.visit(page_of(path))
    async with attending(wire, [node], entrants):
        await organiser.press("Start now")
        await organiser.sees("A break. Play goes on in 0:0")
        await page.get_by_role("link", name="To the play-off").click()
        await reaches(wire, node, f"/api/tournaments/{(await wire.get(node, path))['next']}")
    await expect(page.get_by_role("link", name="The qualifying stage")).to_have_attribute("href", page_of(path))
    results = (await copied_by(organiser, "Copy the results")).splitlines()
    assert results[2:] == [f"🥇 {entrants[0]['name']}", f"🥈 {entrants[1]['name']}", page.url]
    await organiser.press("Run it again")
    await organiser.sees("Nobody has entered yet")
    await organiser.sees("The best 2 go on")
    await page.get_by_role("link", name="The series").click()
    await expect(page.locator(".sheet tbody strong")).to_have_text(["3", "2", "1"])
    await organiser.assert_accessible()
    await page.locator(".sheet tbody a").first.click()
    await expect(page.locator("#podiums li")).to_have_count(1)
    await organiser.sees("First place")


async def test_a_moderator_renames_and_cancels_an_event_from_its_page(chromium, wire, node):
    path, _, _ = await organise(wire, node, 0, name="Rude", entry_code="Spades")
    account = await wire.account(node)
    await node.sql("UPDATE players SET moderator = true WHERE id = $1", account["id"])
    moderator = await chromium.person(node)
    await moderator.become(account)
    await moderator.visit(page_of(path))
    await moderator.page.get_by_role("link", name="Rename").click()
    await moderator.page.get_by_role("textbox", name="Name").fill("Polite")
    assert "Spades" not in await moderator.page.content()
    await moderator.press("Save")
    await expect(moderator.page.locator("h1")).to_have_text("Polite")
    await moderator.confirm("Cancel the tournament")
    await moderator.sees("A moderator cancelled")
    await moderator.visit("/moderation")
    await moderator.sees("renamed the tournament “Rude”")


async def test_an_announcement_in_mid_race_covers_no_card_and_waits_for_the_result(chromium, wire, node):
    path, who, [entrant] = await organise(wire, node, 1, private=True)
    racer = await chromium.person(node, PHONE)
    await racer.become(entrant)
    await racer.visit("/")
    await racer.press("Race the clock")
    await racer.is_at_table()
    await wire.post(node, f"{path}/announcements", who, text="Five minutes to go")
    await expect(racer.page.locator("#toast")).to_have_text("Five minutes to go")
    await expect(racer.page.locator("#announcements")).to_be_hidden()
    await racer.confirm("I'm stuck")
    await expect(racer.page.locator("#announcements").get_by_text("Five minutes to go")).to_be_visible()


async def test_the_form_drops_what_a_time_trial_does_not_take(chromium, wire, node):
    path, who, _ = await organise(wire, node, 0, best_of=3, rated=True, time_limit_s=100, no_show_s=5)
    organiser = await chromium.person(node)
    await organiser.become(who)
    await organiser.visit(f"{page_of(path)}/edit")
    await organiser.page.locator("[name=format]").select_option("time_trial")
    await expect(organiser.page.get_by_role("group", name="Races in a match")).to_be_hidden()
    await organiser.press("Save")
    await organiser.sees("The organiser edited")
    event = await wire.get(node, path)
    assert [event[term] for term in ("best_of", "rated", "time_limit_s", "no_show_s")] == [1, False, 100, 5]


async def test_an_unclear_paste_is_shown_as_a_table_and_a_member_moves_to_another_device(chromium, wire, node):
    chromium.excuse("status of 400")
    path, who, _ = await organise(wire, node, 0, private=True)
    organiser, phone, desktop = [await chromium.person(node, *device) for device in ([PHONE], [PHONE], [])]
    await organiser.become(who)
    await organiser.visit(f"{page_of(path)}/roster")
    page = organiser.page
    await page.get_by_label("Names, one on each line").fill("Ines,Theo,Maya")
    await organiser.sees("Tick the columns")
    await page.get_by_label("Every cell is a different person").click()
    await organiser.sees("Add 3 names")
    await page.get_by_label("Names, one on each line").fill("Nachname;Vorname;Ort\nSmith;Anna;Bonn\nLi;Bo;Köln")
    await organiser.sees("Tick the columns")
    await page.get_by_label("Column 2").click()
    await expect(page.locator(".previewed li")).to_have_text(["Anna", "Bo"])
    await page.get_by_label("Column 1").click()
    await expect(page.locator(".previewed li")).to_have_text(["Anna Smith", "Bo Li"])
    await organiser.assert_accessible()
    await organiser.press("Add 2 names")
    link = (await copied_by(organiser, "Copy the link for Anna Smith")).removeprefix(organiser.url)
    await organiser.visit(link)
    await organiser.sees("This is the personal link for Anna Smith")
    await page.get_by_role("button", name="Enter", exact=True).click()
    await organiser.sees("Withdraw")
    await phone.visit(link)
    await phone.sees("You are invited as Anna Smith")
    await phone.press("Enter")
    await phone.sees("Withdraw")
    await desktop.visit(link)
    await desktop.press("Play here instead")
    await desktop.page.get_by_role("dialog").get_by_role("button", name="Play here instead").click()
    await desktop.sees("Withdraw")
    await phone.sees("Your entry has moved")
    assert (await wire.get(node, path))["entrant_count"] == 2

    await organiser.visit(f"{page_of(path)}/roster")
    await organiser.press("New link for Anna Smith")
    await organiser.press("Make a new link")
    await organiser.sees("The new link is ready")
    assert not (await copied_by(organiser, "Copy the link for Anna Smith")).endswith(link)
