"""From the home page to a result and a rematch."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from impatience_engine import Game, read_replay, verify_replay
from tests.engine.tables import winning_game
from tests.rig.browser import PHONE
from tests.rig.wire import eventually

from .steps import invite, sit_down


@pytest.mark.long
async def test_two_friends_race_a_whole_game_by_mouse_and_by_touch(chromium, node, other_node):
    seed, moves = winning_game("klondike-3")
    host = await chromium.person(node)
    friend = await chromium.person(other_node, PHONE, locale="ru-RU", reduced_motion="no-preference")
    race_id = await invite(host, "klondike-3", seed)
    assert not await host.page.evaluate("isSecureContext")
    await host.press("Copy")
    await host.sees("Copied.")
    await friend.visit(f"/race/{race_id.upper()}")
    await friend.press("Занять место")
    await friend.press("На старт!")
    await host.press("I'm ready")
    await friend.sees("Приготовьтесь")
    await host.is_at_table()
    await friend.is_at_table()

    games = Game("klondike-3", seed), Game("klondike-3", seed)
    await asyncio.gather(host.play(games[0], moves[:-1], "mouse"), friend.play(games[1], moves[:-1], "touch"))
    await host.shows(games[0])
    await expect(host.page.get_by_role("progressbar").last).to_have_attribute("aria-valuenow", str(games[1].percent))
    await friend.play(games[1], moves[-1:], "touch")
    await friend.sees("Вы победили!")
    await host.sees("First to clear the table")
    await host.page.get_by_text("Seed and replay file").click()
    await host.sees(f"The seed matches the commitment: {seed}")
    await expect(host.page.locator(".plot path")).to_have_count(2)
    async with host.page.expect_download() as download:
        await host.page.get_by_role("link", name="Download the replay").click()
    replay = read_replay((await (await download.value).path()).read_bytes())
    verify_replay(replay)
    assert [[move for _, move in seat.moves] for seat in replay.seats] == [moves[:-1], moves]

    await host.page.get_by_role("link", name="Finish my table").click()
    await host.shows(games[0])
    await host.play(games[0], moves[-1:], "mouse")
    await host.sees("You have won!")
    await host.page.go_back()
    await host.sees("Finish my table")
    await friend.press("Реванш")
    await host.sees("wants a rematch")
    assert await host.race_id(other_than=race_id) == await friend.race_id(other_than=race_id)
    await host.press("I'm ready")
    await friend.skip_countdown(node)


@pytest.mark.parametrize("variant", ["klondike-1", "vegas", "backbone"])
async def test_strangers_are_matched_race_and_have_a_rematch(chromium, wire, own_node, variant):
    node = own_node().start()
    people = [await chromium.person(node), await chromium.person(node, PHONE)]
    for person in people:
        await person.visit("/")
        await person.page.locator(f"input[value={variant}]").check()
        await person.press("Race")
    [race_id] = {await person.race_id() for person in people}
    [(seed,)] = await node.sql("SELECT seed FROM races WHERE id = $1", race_id)
    await people[0].skip_countdown(node)
    await people[0].play(Game(variant, seed), ["draw"] * 2, "mouse")
    for control in ("Undo", "Restart"):
        await expect(people[0].page.get_by_role("button", name=control)).to_have_count(int(variant != "vegas"))
    await people[1].press("Resign")
    await people[1].press("Cancel")
    await people[1].confirm("Resign")
    await people[0].sees(" resigned.")
    for person in people:
        await person.page.get_by_role("button", name="Rematch").click()
    [rematch] = {await person.race_id(other_than=race_id) for person in people}
    await people[1].skip_countdown(node)
    assert (await wire.get(node, f"/api/races/{rematch}"))["variant"] == variant


async def test_the_queue_can_be_left(chromium, own_node):
    node = own_node().start()
    person = await chromium.person(node)
    await person.visit("/")
    await person.press("Race")
    await person.sees(re.compile(r"^0:(?!00)\d\d$"))
    await eventually(lambda: node.sql("SELECT FROM seeks"))
    await person.press("Cancel")
    await eventually(lambda: node.sql("SELECT WHERE NOT EXISTS (SELECT FROM seeks)"))


async def test_leaving_a_match_leads_home(chromium, wire, node):
    person = await chromium.person(node)
    await person.visit("/")
    await person.press("Race")
    rival = await wire.socket(node, "/ws/lobby", await wire.guest(node))
    await rival.send("seek", variant="klondike-1")
    await person.race_id()
    await person.press("Leave")
    await person.page.wait_for_url(person.url + "/")


@pytest.mark.parametrize(("variant", "by"), [("backbone", "mouse"), ("klondike-1", "keyboard")])
async def test_a_whole_game_alone(chromium, wire, node, variant, by):
    person = await chromium.person(node)
    game, moves, _ = await sit_down(wire, node, person, variant)
    await person.play(game, moves, by)
    await person.sees("Cleared!")
    await person.page.get_by_role("link", name="Practise this deal").press("Enter")
    await person.page.wait_for_url(f"**/play/{variant}")
    await person.is_at_table()
    await person.shows(Game(variant, winning_game(variant)[0]))


async def test_a_race_against_the_clock_is_one_press_and_is_offered_back(chromium, node):
    person = await chromium.person(node, PHONE)
    await person.visit("/")
    await person.press("Race the clock")
    await person.is_at_table()
    race_id = await person.race_id()
    await person.visit("/")
    await person.page.get_by_role("link", name="Return to it").click()
    await person.is_at_table()
    assert await person.race_id() == race_id


async def test_a_visitor_takes_no_seat_until_they_ask_and_the_host_runs_the_room(chromium, wire, node):
    host, visitor = await chromium.person(node), await chromium.person(node)
    race_id = await invite(host, "vegas", seats=3)
    await visitor.visit(f"/race/{race_id}")
    await host.press("I'm ready")
    await visitor.sees("ready")
    assert len((await wire.get(node, f"/api/races/{race_id}"))["seats"]) == 1
    assert not await visitor.page.context.cookies()
    await visitor.press("Take a seat")
    await expect(host.page.get_by_role("button", name="Start with those here")).to_be_disabled()
    await host.confirm("Remove")
    await visitor.sees("You no longer have a seat")
    await host.press("Start with those here")
    await host.skip_countdown(node)


async def test_a_hostile_name_stays_text_everywhere(chromium, wire, node):
    name = "</script><img src=x onerror=f()>{n}'\""
    person = await chromium.person(node)
    rival = await wire.guest(node, name=name[::-1])
    race_id = await invite(person, "vegas", seed=name)
    socket = await wire.seat(node, race_id, rival)
    await person.press("Change your name")
    await person.page.get_by_role("textbox", name="Name").fill(name)
    await person.page.keyboard.press("Enter")
    await socket.until("state", lambda state: name in [seat["player"]["name"] for seat in state["race"]["seats"]])
    await socket.send("ready")
    await person.press("I'm ready")
    await person.skip_countdown(node)
    await person.sees(name[::-1])
    await socket.send("resign")
    await person.sees("You won!")
    for path in (f"/race/{race_id}", "/"):
        await person.visit(path)
        await person.sees(name)
        await expect(person.page.locator("img")).to_have_count(0)


async def test_an_idle_seat_is_warned_and_a_move_puts_that_off(chromium, wire, node):
    person = await chromium.person(node)
    game, _, race_id, rival = await sit_down(wire, node, person, rivals=1)
    await rival.send("stop")
    await rival.until("done")
    await expect(person.page.locator("#rivals")).to_contain_text("stuck")
    await node.pass_time(race_id, 61)
    await person.page.reload()
    await person.sees("or your play ends")
    await person.play(game, ["draw"], "mouse")
    await expect(person.page.locator("#warning")).to_be_empty()
