"""Spectators, replays and ghosts."""

import json

from playwright.async_api import expect

from impatience_engine import Game
from tests.engine.tables import winning_game
from tests.engine.test_replay import REPLAY, TEXT, changed
from tests.rig.browser import PHONE
from tests.stored.test_stored import V1

from .steps import sit_down

SEED, WIN = winning_game("klondike-3")
FIRST, SECOND = "#stage section:first-child .board", "#stage section:last-child .board"


def after(moves):
    game = Game("klondike-3", SEED)
    for move in moves:
        game.play(move)
    return game


async def test_a_spectator_follows_an_open_race_scrubs_its_replay_and_races_the_ghost(chromium, wire, node, other_node):
    race_id, winner, loser = await wire.race(node, node, variant="klondike-3", seed=SEED, spectate="open")
    await winner.send_moves(WIN[:80])
    await loser.send_moves(WIN[:30])
    person = await chromium.person(other_node)
    await person.visit(f"/race/{race_id}")
    await person.sees("1 watching")
    await person.shows(after(WIN[:80]), FIRST)
    await loser.send_moves(["undo"] * 9 + WIN[21:25], 31)
    await person.shows(after(WIN[:25]), SECOND)
    await person.assert_accessible()
    await node.pass_time(race_id, 600)
    winner = await wire.seat(node, race_id, winner.who)
    await winner.send_moves(WIN[80:], 81)
    await person.sees("First to clear the table")
    await person.shows(after(WIN), FIRST)

    await person.page.get_by_role("slider").click()
    await person.shows(after(WIN[:80]), FIRST)
    for key in ["ArrowRight"] * 3 + ["ArrowLeft"]:
        await person.page.keyboard.press(key)
    await person.shows(after(WIN[:82]), FIRST)
    await person.page.keyboard.press("Home")
    await person.press("Show the face-down cards (X)")
    await expect(person.page.locator(f"{FIRST} [data-face]")).to_have_count(52)
    await person.page.get_by_role("slider").click()
    await person.press("More")
    await person.page.goto(await person.page.get_by_label("A link to this moment").input_value())
    await person.sees("More")
    await person.shows(after(WIN[:80]), FIRST)
    await person.page.keyboard.press("Shift+ArrowRight")
    await person.page.get_by_label("Speed").select_option("16")
    await person.press("Play")
    before = await person.page.locator("#watch-clock").inner_text()
    await expect(person.page.locator("#watch-clock")).not_to_have_text(before)

    await person.press("More")
    await person.page.get_by_role("button", name="Race the ghost of").first.click()
    await person.is_at_table()
    await expect(person.page.locator("#rivals [data-seat='1']")).to_contain_text("ghost")
    ghost_cards = str(after(WIN[:80]).foundation)
    await expect(person.page.get_by_role("progressbar").last).to_have_attribute("aria-valuenow", ghost_cards)
    await person.confirm("Resign")
    await person.sees("The ghost of")


async def test_a_sealed_race_is_found_from_home_and_shows_no_table(chromium, wire, own_node):
    node = own_node().start()
    race_id, racer, _ = await wire.match(node, [await wire.guest(node, name=name) for name in ("Ann", "Ben")])
    person = await chromium.person(node, PHONE)
    await person.visit("/")
    await person.page.get_by_role("link", name="Ann").click()
    await person.sees("The cards are sealed")
    await expect(person.page.get_by_role("progressbar")).to_have_count(2)
    await expect(person.page.locator(".card")).to_have_count(0)
    overlay = await person.new_tab()
    await overlay.visit(f"/overlay/{race_id}")
    await overlay.sees("Ben")
    await expect(overlay.page.locator("html")).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    await racer.send("resign")
    await overlay.sees("resigned")
    await expect(person.page.locator(".board:visible")).to_have_count(1)


async def test_a_practice_game_becomes_a_challenge(chromium, wire, node):
    player, friend = await chromium.person(node), await chromium.person(node, PHONE)
    game, *_ = await sit_down(wire, node, player)
    await player.confirm("I'm stuck")
    await friend.page.goto(await player.page.get_by_label("Challenge a friend").input_value())
    await friend.press("Race the ghost")
    await friend.is_at_table()
    await friend.shows(game)


async def test_an_open_room_warns_before_anyone_is_ready(chromium, wire, node):
    person = await chromium.person(node)
    await person.visit(f"/race/{await wire.room(node, await wire.guest(node), spectate='open', delay_s=60)}")
    await person.sees("a rival could peek")


async def test_a_file_is_verified_before_it_plays(chromium, node):
    person = await chromium.person(node)

    async def choose(data):
        await person.page.get_by_label("Replay file").set_input_files({"name": "r", "mimeType": "", "buffer": data})

    await person.visit("/replay")
    for data, cause in [
        (b" ", "is empty"),
        (TEXT.encode("utf-16")[:501], "cut off"),
        (b"[" * 100_000, "nested too deeply"),
        (b"<html>", "not JSON"),
        (b"[]", "not a replay"),
        (TEXT.encode("cp1251"), "UTF-8 or UTF-16"),
        (changed(["version"], 2), "newer version"),
        (changed(["variant"], "constructor"), "“variant” is missing or wrong"),
        (changed(["seed"], "other"), "commitment doesn't match"),
        (changed(["seats", 1, "moves", 3, 1], "t1>t1"), "Bo: move 4"),
        (changed(["seats", 1, "status"], "cleared"), "“status”"),
        *((changed(["seats", 0, field], 7), f"“{field}”") for field in ("peak", "time_ms", "score", "undos", "place")),
    ]:
        await choose(data)
        await person.sees(cause)
    for data in [
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        *(TEXT.encode(encoding) for encoding in ("utf-16", "utf-16-be")),
        json.dumps(REPLAY, sort_keys=True).encode(),
        *(path.read_bytes() for path in V1.glob("*.json") if path.stem != "moves"),
    ]:
        await person.visit("/replay")
        await choose(data)
        await person.sees("Verified")
