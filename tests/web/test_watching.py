"""Spectators, replays and ghosts."""

import io
import json

from playwright.async_api import expect
from rich.console import Console

from impatience_cli import replay as terminal
from impatience_engine import Game, read_replay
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
    await person.sees(f"Move 82 of {len(WIN)}")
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


async def test_a_delayed_spectator_waits_for_the_start_and_still_sees_the_finish(chromium, wire, node):
    race_id, winner, _ = await wire.race(node, node, variant="klondike-3", seed=SEED, spectate="open", delay_s=60)
    await winner.send_moves(WIN[:80])
    await winner.until("ok", n=80)
    person = await chromium.person(node, PHONE)
    await person.visit(f"/overlay/{race_id}")
    await expect(person.page.locator("#watch-clock")).to_contain_text("−")
    await expect(person.page.locator(".board:visible")).to_have_count(2)
    await node.pass_time(race_id, 100)
    await person.visit(f"/watch/{race_id}")
    await person.sees("1 minute behind")
    winner = await wire.seat(node, race_id, winner.who)
    await winner.send_moves(WIN[80:], 81)
    await person.sees(f"Move 80 of {len(WIN)}")
    await expect(person.page.get_by_role("button", name="Pause")).to_be_visible()
    await expect(person.page.locator("#caption")).to_be_empty()


async def test_a_drag_lights_the_pile_that_would_take_it(chromium, wire, node):
    person = await chromium.person(node)
    game, moves, _ = await sit_down(wire, node, person, "vegas")
    await expect(person.page.locator("#score")).to_have_text("−52")
    index = next(index for index, move in enumerate(moves) if ">t" in move)
    await person.play(game, moves[:index], "keyboard")
    source, target = moves[index].split(">")
    mouse, lit = person.page.mouse, person.page.locator(".aimed-at")
    await mouse.move(*await person.place_of(source))
    await mouse.down()
    await mouse.move(*await person.place_of(target))
    await expect(lit).to_have_attribute("data-slot", target)
    await mouse.move(1, 1)
    await expect(lit).to_have_count(0)
    await mouse.move(*await person.place_of(target))
    await mouse.up()
    await expect(lit).to_have_count(0)


async def test_a_practice_game_becomes_a_challenge(chromium, wire, node):
    player, friend = await chromium.person(node), await chromium.person(node, PHONE)
    game, *_ = await sit_down(wire, node, player)
    await player.confirm("I'm stuck")
    await friend.page.goto(await player.page.get_by_label("Challenge a friend").input_value())
    await expect(player.page.locator(".standings .place")).to_have_count(0)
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


def test_a_terminal_too_narrow_for_both_tables_still_shows_both_seats(monkeypatch):
    screen = Console(file=io.StringIO(), force_terminal=True, width=80, height=24, _environ={})
    monkeypatch.setattr(terminal, "console", screen)
    terminal.show_replay(read_replay((V1 / "backbone.json").read_bytes()), 1000, None, None)
    assert "--seat 1:" in screen.file.getvalue()
