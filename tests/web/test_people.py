"""Finding a rival in the browser. With SCREENSHOTS set to a folder, it keeps a picture of each step."""

import os
from pathlib import Path

from playwright.async_api import expect

from tests.engine.tables import winning_game
from tests.rig.browser import PHONE
from tests.rig.wire import PASSWORD

from .steps import sit_down


async def look(person, name):
    await person.assert_accessible()
    if folder := os.environ.get("SCREENSHOTS"):
        await person.page.screenshot(path=Path(folder) / f"{name}.png", full_page="home" in name)


async def test_one_finds_follows_and_challenges_another_and_they_rematch_rated(chromium, wire, node, other_node):
    anns, bens = await wire.account(node), await wire.account(node)
    ann, ben = await chromium.person(node), await chromium.person(other_node, PHONE, color_scheme="dark")
    await ann.become(anns)
    await ben.become(bens)
    await ben.visit("/rules/vegas")
    await ann.visit("/")
    await ann.page.get_by_role("link", name="Find a player").click()
    await ann.page.get_by_role("searchbox").fill(f" {bens['name'].upper()[:-2]}")
    await ann.press("Follow")
    await ann.sees("Online")
    await look(ann, "search")
    await ann.page.get_by_role("link", name=bens["name"]).first.click()
    await ann.page.wait_for_url("**/player/*")

    async def challenge():
        await expect(ann.page.get_by_role("button", name="Unfollow")).to_have_count(1)
        await ann.press("Challenge")
        await ann.page.get_by_label("Game").select_option("vegas")
        await ann.press("Send the challenge")
        await expect(ann.page.locator("#challenges")).to_contain_text("Waiting for")
        await expect(ben.page.locator("#challenges")).to_contain_text(f"{anns['name']} challenges you")

    await challenge()
    await look(ann, "challenging")
    await look(ben, "challenged")
    await ben.press("Decline")
    await expect(ann.page.locator("#challenges")).to_contain_text("declined your challenge")
    await ann.press("Close")
    await challenge()
    await ann.press("Withdraw")
    await ben.sees("withdrew the challenge")
    await challenge()
    await ann.visit("/")
    await expect(ann.page.locator("#followed")).to_contain_text("Online")
    await ben.page.reload()
    await ben.press("Accept")
    first = await ann.race_id()
    await ben.skip_countdown(node)
    await ben.confirm("Resign")

    await ben.press("Rated rematch")
    await expect(ann.page.locator("#challenges")).to_contain_text("offers a rematch")
    await look(ben, "rematch")
    await ann.press("Rated rematch")
    second = await ann.race_id(other_than=first)
    assert await ben.race_id(other_than=first) == second
    assert (await wire.get(node, f"/api/races/{second}"))["rated"]


async def test_a_newcomer_races_whoever_waits_with_one_press(chromium, wire, node, other_node):
    anns = await wire.account(node)
    ann, guest = await chromium.person(node), await chromium.person(other_node, PHONE)
    await ann.become(anns)
    await ann.visit("/")
    await ann.page.locator("input[value=backbone]").check()
    await ann.press("Race")
    await guest.visit("/")
    row = guest.page.locator("#waiting li", has_text=anns["name"])
    await expect(row).to_contain_text("Backbone · unrated")
    await guest.sees("players online")
    await look(guest, "home-waiting")
    await row.get_by_role("button").tap()
    assert await guest.race_id() == await ann.race_id()


async def test_a_guest_who_hasnt_raced_keeps_their_follows_at_login(chromium, wire, node):
    guest, account, followed = await wire.guest(node), await wire.account(node), await wire.guest(node)
    await wire.request(node, "PUT", f"/api/me/follows/{followed['id']}", guest)
    person = await chromium.person(node)
    await person.become(guest)
    await person.visit("/account")
    await person.page.locator("#log-in [name=name]").fill(account["name"])
    await person.page.locator("#log-in [name=password]").fill(PASSWORD)
    await person.press("Log in")
    await person.sees("Race for rating")
    follows = (await wire.get(node, "/api/me/follows", account))["follows"]
    assert [each["player"]["id"] for each in follows] == [followed["id"]]


async def test_a_personal_best_and_a_guests_daily_result(chromium, wire, own_node, not_near_midnight):
    node = own_node().start()
    seed, moves = winning_game("klondike-1")
    who = await wire.guest(node)
    person = await chromium.person(node, PHONE)
    await person.become(who)
    for is_best, seconds in ((True, 200), (False, 400)):
        await node.sql("INSERT INTO deals (variant, grade, seed) VALUES ('klondike-1', 'easy', $1)", seed)
        race_id = await wire.room(node, who, seats=1)
        racer = await wire.seat(node, race_id, who)
        await racer.send("ready")
        await racer.until("start")
        await node.pass_time(race_id, seconds)
        await node.sql("UPDATE players SET bot = true WHERE id = $1", who["id"])  # No hand is this quick.
        racer = await wire.seat(node, race_id, who)
        await racer.send_moves(moves)
        await racer.until("end")
        await node.sql("UPDATE players SET bot = false WHERE id = $1", who["id"])
        await person.page.goto(f"{person.url}/race/{race_id}", wait_until="networkidle" if not is_best else "load")
        await expect(person.page.get_by_text("A personal best: 3:2")).to_have_count(int(is_best))
        await look(person, f"best-{is_best}")
    await person.visit(f"/player/{who['id']}")
    await person.sees("Personal best: 3:2")

    await person.visit("/daily/vegas")
    await person.press("Play today's deal")
    await person.skip_countdown(node)
    await person.confirm("I'm stuck")
    await person.sees("You would be #1 of 1")
    await person.sees("Streak: 1 day")
    line = await person.page.locator("#share-line").inner_text()
    assert line.endswith(f"0/52 · 0:00 · {person.url}/daily/vegas")
    await look(person, "daily")
    await person.page.get_by_role("link", name="Sign up, and this result goes on the board.").click()
    form = person.page.locator("#sign-up")
    await form.locator("[name=name]").fill("Dee")
    await form.locator("[name=password]").fill(PASSWORD)
    async with person.page.expect_response("**/api/accounts"):
        await form.locator("[name=password]").press("Enter")
    tab = await person.new_tab()
    await tab.visit("/")
    await expect(tab.page.locator("#welcome")).to_contain_text("Vegas: #1 of 1 Days")
    await look(tab, "home-returning")
    await tab.visit("/daily/vegas")
    await tab.sees("#1 of 1")


async def test_a_challenge_waits_for_a_races_end_and_an_acceptance_calls_from_practice(chromium, wire, node):
    person, stranger = await chromium.person(node, PHONE), await wire.guest(node, name="<b>Cy</b>")
    *_, rival = await sit_down(wire, node, person, rivals=1)
    who = await person.identity()
    own = await wire.post(node, "/api/me", who)
    await wire.post(node, "/api/challenges", stranger, player=own["id"], variant="vegas")
    bar = person.page.locator("#challenges")
    await expect(bar).to_contain_text("<b>Cy</b> (guest) challenges you")
    await expect(bar).to_be_hidden()
    await rival.send("resign")
    await person.press("Decline")

    await person.press(f"Challenge {rival.who['name']}")
    await person.press("Send the challenge")
    await expect(bar).to_contain_text("Waiting for")
    await person.visit("/")
    await person.press("Race the clock")
    await person.is_at_table()
    practice = await person.race_id()
    await wire.post(node, "/api/challenges", stranger, player=own["id"], variant="vegas")
    await expect(bar.get_by_role("button", name="Accept")).to_be_visible()
    await look(person, "practice")
    [sent] = (await wire.get(node, "/api/challenges", rival.who))["challenges"]
    race = await wire.post(node, f"/api/challenges/{sent['id']}/accept", rival.who)
    await person.press("Play now")
    assert await person.race_id(other_than=practice) == race["id"]


async def test_whoever_accepts_an_absent_players_challenge_is_told_how_long_and_who(chromium, wire, node):
    who, absent = await wire.guest(node), await wire.guest(node, name="<b>Cy</b>")
    await wire.post(node, "/api/challenges", absent, player=who["id"], variant="vegas")
    person = await chromium.person(node, PHONE)
    await person.become(who)
    await person.visit("/")
    await person.press("Accept")
    race_id = await person.race_id()
    await person.sees("Waiting for the others")
    await expect(person.page.locator("#room").get_by_role("timer")).to_contain_text("0:")
    await node.pass_time(race_id, 60)
    await person.page.reload()
    await person.sees("<b>Cy</b> didn't turn up")
    await expect(person.page.get_by_role("button", name="New rival")).to_be_visible()
    await person.become(absent)
    await person.page.reload()
    await person.sees("You weren't there for the start")
