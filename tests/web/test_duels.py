"""Duels, as two people who are never online together see them."""

from playwright.async_api import expect

from impatience_engine import Game
from tests.rig.browser import PHONE
from tests.rig.duels import SEED, WIN, clear_the_offers, play


async def arrive(chromium, site, who, *device):
    person = await chromium.person(site, *device)
    await person.become(who)
    await person.visit("/")
    return person


async def take_the_duel(person):
    await person.press("Race")
    await person.press("Don't wait: play a duel")
    return await person.race_id()


async def test_two_accounts_that_are_never_online_together_duel_and_then_one_challenges_the_other(
    chromium, wire, own_node
):
    site = own_node().start()
    accounts = [await wire.account(site) for _ in range(2)]
    await site.sql("INSERT INTO deals (variant, grade, seed) VALUES ('klondike-1', 'easy', $1)", SEED)

    ann = await arrive(chromium, site, accounts[0], PHONE)
    await take_the_duel(ann)
    await ann.is_at_table()
    await ann.sees("Your run will wait for a rival.")
    await ann.play(
        Game("klondike-1", SEED), WIN[: WIN.index(next(move for move in WIN if ">f" in move)) + 1], "keyboard"
    )
    await ann.confirm("I'm stuck")
    await ann.sees("Your run is waiting for a rival")
    await ann.assert_accessible()
    await ann.page.get_by_role("link", name="Your duels").click()
    await ann.sees("Your run waits for a rival until")
    await ann.assert_accessible()
    await ann.visit("/")
    await expect(ann.page.get_by_role("link", name="Duels 1 waiting")).to_be_in_viewport()
    await ann.page.context.close()

    site.kill()
    site.start()

    ben = await arrive(chromium, site, accounts[1])
    answer_id = await take_the_duel(ben)
    await ben.is_at_table()
    await ben.sees(f"A duel with the run of {accounts[0]['name']}.")
    await ben.confirm("I'm stuck")
    await ben.sees(f"The ghost of {accounts[0]['name']} wins")
    await expect(ben.page.locator(".standings .change")).to_have_count(2)
    await expect(ben.page.locator(".outcome .change")).to_have_text("1389 (−111)")
    await ben.page.context.close()

    ann = await arrive(chromium, site, accounts[0], PHONE)
    await ann.sees("You won your duel with")
    await ann.assert_accessible()
    await expect(ann.page.get_by_role("link", name="Rating 1611?")).to_be_in_viewport()
    news = ann.page.locator("#announcements")
    await expect(news.get_by_role("link", name="Watch the replay")).to_have_attribute("href", f"/replay/{answer_id}")
    await news.get_by_role("link", name="Result").click()
    await expect(ann.page.locator("#result h1")).to_contain_text("You won")
    await expect(ann.page.locator(".standings .tag")).to_have_text(["you"])
    [duel] = (await wire.get_once(site, "/api/duels", accounts[0], lambda own: not own["duels"][0]["unseen"]))["duels"]
    assert (duel["rated"], duel["rating_change"] > 0, duel["unseen"]) == (True, True, False)

    await ann.visit("/players")
    await ann.page.get_by_role("searchbox").fill(accounts[1]["name"].lower())
    await ann.press("Challenge")
    await ann.press("Send the challenge")
    await expect(ann.page.locator("#challenges")).to_contain_text("They aren't online now.")
    ben = await arrive(chromium, site, accounts[1])
    await ben.press("Accept")
    assert await ben.race_id() == await ann.race_id()


async def test_a_stranger_with_the_link_sees_nothing_and_the_owner_hears_of_the_answer(chromium, wire, node):
    chromium.excuse("status of 409")
    await clear_the_offers(node)
    # Nobody judges a bot's pace.
    run = await play(wire, node, who := await wire.guest(node, bot=True), WIN, None)
    person = await chromium.person(node)
    for page in ("race", "replay"):
        await person.visit(f"/{page}/{run['id']}")
        await person.sees("This run is waiting for a rival, so its cards are secret.")
        await expect(person.page.locator(".standings")).to_have_count(0)
    await person.become(who)
    await person.visit(f"/race/{run['id']}")
    await person.sees("Your run is waiting for a rival")
    await expect(person.page.locator(".best")).to_contain_text("It goes on your profile when the duel ends.")
    tab = await person.new_tab()
    await tab.visit("/rules/vegas")
    await play(wire, node, await wire.guest(node, bot=True), last_word="resign")
    await person.sees("You won your duel with")
    await tab.sees("You won your duel with")
    await person.sees("This run is no longer waiting.")
