"""Bots, the coach and the daily deal."""

import json

from playwright.async_api import expect

from impatience_engine import Game
from tests.engine.tables import winning_game
from tests.rig.browser import PHONE, PHONE_ON_ITS_SIDE
from tests.rig.house import WITH_A_WORKER

from .planted import after
from .steps import invite


async def test_a_newcomer_races_a_bot_on_a_fair_deal_loses_and_is_shown_where(chromium, own_node):
    node = own_node(**WITH_A_WORKER).start()
    seed, _ = winning_game("vegas")
    await node.sql("INSERT INTO deals (variant, grade, seed) VALUES ('vegas', 'fair', $1)", seed)
    person = await chromium.person(node, PHONE)
    await person.visit("/")
    await person.page.locator("input[value=vegas]").check()
    await person.page.get_by_label("The bot's level").select_option("hard")
    await person.press("Race a bot")
    await person.skip_countdown(node)
    await person.sees("hard bot")
    await person.play(Game("vegas", seed), ["draw"] * 24, "touch")
    await person.confirm("I'm stuck")
    await person.sees("Falcon wins")
    await person.sees("what their own pace would have given")
    await person.sees("fair deal")
    await person.sees("The deal was lost at move")
    await person.assert_accessible()

    await person.page.get_by_role("link", name="Show the move").click()
    await person.sees("a draw from the stock")
    await person.page.get_by_role("button", name="lost the deal at move").last.click()
    await person.assert_accessible()
    await person.page.get_by_role("link", name="Show a winning line").click()
    await person.sees("these are the coach's moves")
    await person.page.keyboard.press("End")
    await expect(person.page.get_by_role("progressbar")).to_have_attribute("aria-valuenow", "100")


async def test_a_race_that_waits_for_its_deal_says_so(chromium, own_node):
    node = own_node().start()
    await node.sql("UPDATE nodes SET has_worker = true")
    person = await chromium.person(node, PHONE)
    await person.visit("/")
    await person.press("Race a bot")
    await person.sees("The server is still choosing this race's deal")
    await person.sees("Waiting for the deal")
    await node.sql("INSERT INTO deals (variant, grade, seed) VALUES ('klondike-1', 'fair', 'late')")
    await node.sql("UPDATE deadlines SET due_at = '-infinity'")
    await person.sees("Get ready")


async def test_the_coach_says_what_is_proved_of_the_chosen_seat(chromium, node, wire):
    seed, moves = winning_game("vegas")
    race_id, *racers = await wire.race(*[node] * 4, variant="vegas", seed=seed)
    for racer in racers[1:]:
        await racer.send_moves(moves[:20])
        await racer.send("stop")
    await racers[0].send_moves(moves)
    await racers[0].until("end")
    home = next(n for n, move in enumerate(moves, 1) if move.endswith(">f"))
    said = {
        ("cleared", None, len(moves)): "Cleared",
        ("lost", home, home - 1): f"lost at move {home}: ace of",
        ("unknown", 13, 5): "lost at one of moves 6 to 13",
        ("unknown", None, 5): "could still be won after move 5",
    }
    seats = [dict(zip(("verdict", "lost_by", "winnable_after"), each, strict=True), line=[]) for each in said]
    await node.sql("INSERT INTO analyses (race_id, seats) VALUES ($1, $2::text::jsonb)", race_id, json.dumps(seats))
    person = await chromium.person(node, PHONE_ON_ITS_SIDE)
    await person.visit(f"/replay/{race_id}?t=0")
    for number, words in enumerate(said.values()):
        await person.page.locator(".runner").nth(number).click()
        await person.sees(words)
        await expect(person.page.locator("#more")).to_be_in_viewport(ratio=1)
    await expect(person.page.get_by_role("img", name="one of moves 6 to 13")).to_be_visible()
    await person.page.locator(".runner").nth(1).click()
    await person.press("Review")
    await person.sees(f"Lost at move {home},")
    await person.page.locator(".losing").get_by_role("link", name="Try again from here").click()
    await person.shows(after("vegas", seed, moves[: home - 1]))


async def test_a_bot_is_offered_in_an_empty_queue_and_a_host_can_add_one(chromium, wire, own_node):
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
    statement = "SELECT FROM seats JOIN players ON players.id = player_id WHERE level = 'easy' AND race_id = $1"
    assert await node.sql(statement, await person.race_id())

    await person.become(await wire.guest(node))
    await person.visit("/")
    await person.page.get_by_label("The bot's level").select_option("easy")
    await person.press("Race a bot")
    assert await node.sql("SELECT FROM races WHERE id = $1 AND deal = 'fair'", await person.race_id())


async def test_the_daily_deal_is_played_once(chromium, node, not_near_midnight):
    chromium.excuse("409")
    person = await chromium.person(node, PHONE)
    await person.visit("/daily/backbone")
    await person.press("Play today's deal")
    await person.skip_countdown(node)
    await person.confirm("I'm stuck")
    await person.sees("open when the day is over")
    await person.visit(f"/replay/{await person.race_id()}")
    await person.sees("open when the day is over")
    await person.page.get_by_role("link", name="Leaderboard", exact=True).click()
    await person.sees("Your attempt")
    await person.assert_accessible()
    await person.page.get_by_role("link", name="The day before").click()
    await person.page.get_by_role("link", name="Vegas").click()
    await person.sees("no results that day")
