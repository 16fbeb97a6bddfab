"""Running out of moves or of time, and going on to the next race."""

import os
import time

import pytest
from playwright.async_api import expect

from tests.rig.browser import NARROW, PHONE
from tests.rig.wire import eventually

from .planted import dead_end
from .steps import sit_down


async def check(person, name):
    assert await person.misfits() == []
    if folder := os.environ.get("SCREENSHOTS"):
        await person.page.screenshot(path=f"{folder}/ending-{name}.png")


async def test_a_stuck_player_is_told_stops_races_again_and_gets_the_result(chromium, wire, node):
    person, (seed, moves) = await chromium.person(node, NARROW), dead_end("klondike-3")
    game, _, race_id, rival = await sit_down(wire, node, person, "klondike-3", rivals=1, seed=seed)
    offer = person.page.locator("#ending")
    await person.play(game, moves, "keyboard")
    await person.sees("No move is left")
    await check(person, "stuck")
    await person.assert_accessible()
    await offer.get_by_role("button", name="Undo").tap()
    await expect(offer).to_be_empty()
    game.play("undo")
    await person.play(game, moves[-1:], "keyboard")
    await person.press("Stop here")
    await person.sees("You needn't wait")
    await check(person, "done")

    other = await wire.guest(node)
    await wire.post(
        node, "/api/challenges", other, player=rival.state["race"]["seats"][0]["player"]["id"], variant="vegas"
    )
    await person.press("Decline")
    await person.press("Next race")
    await person.sees("Your rival will be Snail")
    await check(person, "queue")
    await rival.send("stop")
    await expect(person.page.locator("#result")).to_be_visible()
    await (await wire.socket(node, "/ws/lobby", other)).send("seek", variant="klondike-3")
    next_id = await person.race_id(other_than=race_id)
    banner = person.page.locator("#announcements")
    await expect(banner.get_by_role("link", name="Result")).to_have_attribute("href", f"/race/{race_id}")
    await check(person, "news")
    await wire.post(node, f"/api/races/{next_id}/leave", other)
    await banner.get_by_role("link").click()
    await eventually(lambda: has_read(node, race_id))


async def test_the_next_race_after_one_with_a_bot_is_with_that_bot(chromium, wire, own_node):
    node = own_node().start()
    # No worker plays the bot, so its race goes on.
    await node.sql("UPDATE nodes SET has_worker = true")
    person, who = await chromium.person(node, PHONE), await wire.guest(node)
    race_id = await wire.room(node, who, deal="any", bots=["hard"])
    racer = await wire.seat(node, race_id, who)
    await racer.send("ready")
    await racer.until("start")
    await person.become(who)
    await person.visit(f"/race/{race_id}")
    await person.confirm("I'm stuck")
    await person.press("Next race")
    race = await wire.get(node, f"/api/races/{await person.race_id(other_than=race_id)}")
    assert race["seats"][0]["player"]["level"] == "hard"


async def has_read(node, race_id):
    return not await node.sql("SELECT FROM inbox WHERE kind = 'race_ended' AND subject = $1", race_id)


async def test_whoever_is_done_in_a_match_is_free_and_only_they_are_told(wire, node, other_node):
    early, late, third = [await wire.guest(node) for _ in range(3)]
    race_id, first, _ = await wire.match(node, [early, late])
    await first.send("stop")
    await first.until("done")
    _, *racers = await wire.match(other_node, [early, third])
    for racer in racers:
        await racer.send("stop")
    await racers[0].until("end")
    challenge = await wire.post(node, "/api/challenges", third, player=early["id"], variant="vegas")
    accepted = await wire.post(node, f"/api/challenges/{challenge['id']}/accept", early)
    await wire.post(node, f"/api/races/{accepted['id']}/leave", early)
    await node.pass_time(race_id, 5)
    await (await wire.seat(node, race_id, late)).send("resign")
    news = await (await wire.socket(other_node, "/ws/lobby", early)).until("race_ended")
    assert (news["race"]["id"], news["race"]["status"]) == (race_id, "over")
    told = await node.sql("SELECT player_id FROM inbox WHERE kind = 'race_ended' AND subject = $1", race_id)
    assert [row["player_id"] for row in told] == [early["id"]]


@pytest.mark.parametrize(("rivals", "headline"), [(0, "Time's up"), (1, "Time's up. A tie")])
async def test_a_race_that_ran_out_of_time_says_so(chromium, wire, node, rivals, headline):
    person = await chromium.person(node, PHONE)
    _, _, race_id, *_ = await sit_down(wire, node, person, rivals=rivals, time_limit_s=60)
    await node.pass_time(race_id, 60)
    await expect(person.page.locator("#result h1")).to_have_text(headline)
    await check(person, f"time-{rivals}")


async def test_keys_stop_and_start_races_and_back_goes_home(chromium, node):
    person = await chromium.person(node)
    page = person.page

    async def is_home_after_back():
        await page.evaluate("history.back()")
        await expect(page.locator("#race-clock")).to_be_visible()
        assert page.url == f"{person.url}/"

    await person.visit("/")
    await page.locator("input[value=freecell]").check()
    for link in await page.locator("nav a[href^='/daily'], nav a[href^='/leaderboard'], nav a[href^='/rules']").all():
        assert (await link.get_attribute("href")).endswith("/freecell")
    await person.press("Race the clock")
    await person.is_at_table()
    await page.reload()
    await person.is_at_table()
    await is_home_after_back()
    await page.evaluate("history.forward()")
    await person.is_at_table()
    first = await person.race_id()
    await page.keyboard.press("s")
    await page.get_by_role("dialog").get_by_role("button", name="I'm stuck").press("Enter")
    await page.get_by_role("link", name="Watch the replay").click()
    await page.wait_for_url("**/replay/*")
    await page.go_back()
    await person.sees("Game over")
    await check(person, "key")
    await page.keyboard.press("n")
    await person.race_id(other_than=first)
    await person.is_at_table()
    await is_home_after_back()


async def test_a_tap_on_undo_counts_just_after_a_quick_drag(chromium, wire, node):
    person = await chromium.person(node, PHONE)
    game, *_ = await sit_down(wire, node, person)
    await person.play(game, ["draw"], "keyboard")
    (x, y), box = await person.place_of("t7"), await person.page.locator("#undo").bounding_box()
    session, began = await person.page.context.new_cdp_session(person.page), time.time()
    drag = [("touchMove" if step else "touchStart", [{"x": x - 40 * step, "y": y + 30 * step}]) for step in range(6)]
    tap = [("touchStart", [{"x": box["x"] + 20, "y": box["y"] + 20}]), ("touchEnd", [])]
    for step, (kind, points) in enumerate([*drag, ("touchEnd", []), *tap]):
        await session.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": began + step / 60}
        )
    await expect(person.page.locator("#moves")).to_have_text("2")
