"""Bots, the coach and the daily deal."""

from playwright.async_api import expect

from impatience_engine import Game
from tests.engine.tables import winning_game
from tests.rig.browser import PHONE
from tests.server.test_house import WITH_A_WORKER

from .steps import invite


async def test_a_newcomer_races_a_bot_on_a_winnable_deal_loses_and_is_shown_where(chromium, own_node):
    node = own_node(**WITH_A_WORKER).start()
    seed, _ = winning_game("vegas")
    await node.sql("INSERT INTO deals (variant, grade, seed) VALUES ('vegas', 'easy', $1)", seed)
    person = await chromium.person(node, PHONE)
    await person.visit("/")
    await person.page.locator("input[value=vegas]").check()
    await person.page.get_by_label("The bot's level").select_option("hard")
    await person.press("Race a bot")
    await person.is_at_table()
    await person.sees("hard bot")
    await person.play(Game("vegas", seed), ["draw"] * 24, "touch")
    await person.confirm("I'm stuck")
    await person.sees("Falcon wins")
    await person.sees("winnable, easy")
    await person.sees("The deal was lost at move")
    await person.assert_accessible()

    await person.page.get_by_role("link", name="Watch the replay").click()
    await person.page.get_by_role("button", name="lost the deal at move").last.click()
    await person.assert_accessible()
    await person.page.get_by_role("link", name="Show a winning line").click()
    await person.sees("these are the solver's moves")
    await person.page.keyboard.press("End")
    await expect(person.page.get_by_role("progressbar")).to_have_attribute("aria-valuenow", "52")


async def test_a_bot_is_offered_in_an_empty_queue_and_a_host_can_add_one(chromium, own_node):
    node = own_node().start()
    await node.sql("UPDATE nodes SET has_worker = true")
    person = await chromium.person(node)
    await invite(person, "vegas")
    await person.press("Add a bot")
    await person.press("Easy")
    await person.sees("easy bot")
    await person.page.clock.install()
    await person.visit("/")
    await person.press("Race")
    await person.sees("Looking for a rival")
    await expect(person.page.get_by_role("button", name="Race a bot instead")).to_be_hidden()
    await person.page.clock.fast_forward(10_000)
    await person.page.get_by_role("button", name="Race a bot instead").click()
    await person.race_id()
    assert await node.sql("SELECT FROM seats JOIN players ON players.id = player_id WHERE level = 'medium'")


async def test_the_daily_deal_is_played_once(chromium, node, not_near_midnight):
    person = await chromium.person(node, PHONE)
    await person.visit("/daily/backbone")
    await person.press("Play today's deal")
    await person.is_at_table()
    await person.confirm("I'm stuck")
    await person.sees("open when the day is over")
    await person.page.get_by_role("link", name="Leaderboard").click()
    await person.sees("Your attempt")
    await person.assert_accessible()
