"""Spectators, replays and ghosts."""

import io
import json
import os
import re
from contextlib import suppress

from playwright.async_api import expect
from rich.console import Console
from websockets import ConnectionClosed

from bench.mixed.visitors import HOME_TOPICS
from impatience_cli import replay as terminal
from impatience_engine import Game, read_replay
from tests.engine.tables import winning_game
from tests.rig.browser import DESKTOP, NARROW, PHONE
from tests.rig.stored import V1
from tests.rig.wire import eventually

from .steps import sit_down

SEED, WIN = winning_game("klondike-3")
FIRST, SECOND = "#stage section:first-child .board", "#stage section:last-child .board"


async def keep_picture(person, name):
    if folder := os.environ.get("SCREENSHOTS"):
        await person.page.screenshot(path=f"{folder}/{name}-narrow.png")
        await person.page.set_viewport_size(DESKTOP["viewport"])
        await person.page.wait_for_timeout(400)
        await person.page.screenshot(path=f"{folder}/{name}-wide.png")
        await person.page.set_viewport_size(NARROW["viewport"])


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
    await person.skip_countdown(node)
    await expect(person.page.locator("#rivals [data-seat='1']")).to_contain_text("ghost")
    ghost_percent = str(after(WIN[:80]).percent)
    await expect(person.page.get_by_role("progressbar").last).to_have_attribute("aria-valuenow", ghost_percent)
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


async def test_a_delayed_race_is_given_away_nowhere_until_it_has_played_to_its_end(chromium, wire, node, other_node):
    race_id, _, winner = await wire.race(node, node, variant="klondike-3", seed=SEED, spectate="open", delay_s=60)
    await winner.send_moves(WIN[:80])
    await winner.until("ok", n=80)
    person = await chromium.person(other_node, PHONE)
    await person.visit(f"/overlay/{race_id}")
    await expect(person.page.locator("#watch-clock")).to_contain_text("−")
    await expect(person.page.locator(".board:visible")).to_have_count(2)
    await node.pass_time(race_id, 70)
    await person.visit(f"/watch/{race_id}")
    await person.sees("1 minute behind")

    async def assert_held():
        clock = person.page.locator("#watch-clock")
        await expect(clock).to_contain_text("0:")
        await expect(clock).not_to_have_text(await clock.inner_text())
        await person.shows(after(WIN[:80]), SECOND)
        bar = person.page.locator("#stage [role=progressbar]").last
        await expect(bar).to_have_attribute("aria-valuenow", str(after(WIN[:80]).percent))
        await expect(person.page.locator("#stage .runner").first).to_have_attribute("aria-pressed", "true")
        assert not re.search("wins|[Cc]lear|Move", await person.page.locator("main").inner_text())

    winner = await wire.seat(node, race_id, winner.who)
    await winner.send_moves(WIN[80:], 81)
    await winner.until("end")
    await assert_held()
    # The device's clock is years out, and the link is the racers' own.
    await person.page.add_init_script("const now = Date.now; Date.now = () => now() + 1e11")
    await person.visit(f"/race/{race_id}")
    await assert_held()
    clock = await wire.get(node, f"/api/races/{race_id}/clock")
    await node.pass_time(race_id, (clock["end_ms"] - clock["ms"]) // 1000 - 2)
    await person.page.reload()
    await person.sees("First to clear the table")
    await person.shows(after(WIN), SECOND)


async def test_an_overlay_plays_a_delayed_finish_and_then_names_the_winner(chromium, wire, node):
    race_id, winner, _ = await wire.race(node, node, variant="klondike-3", seed=SEED, spectate="open", delay_s=2)
    person = await chromium.person(node)
    await person.visit(f"/overlay/{race_id}")
    await person.shows(after([]), FIRST)
    await winner.send_moves(WIN)
    await person.sees("First to clear the table")
    clock = await wire.get(node, f"/api/races/{race_id}/clock")
    assert clock["ms"] >= clock["end_ms"]
    await person.shows(after(WIN), FIRST)


async def test_moves_that_lie_after_the_real_end_are_hurried_through(chromium, wire, node):
    race_id, winner, _ = await wire.race(node, node, variant="klondike-3", seed=SEED, spectate="open", delay_s=60)
    await node.pass_time(race_id, 600)
    winner = await wire.seat(node, race_id, winner.who)
    await winner.send_moves(WIN)
    await winner.until("end")
    person = await chromium.person(node)
    # As a house bot leaves it: the race ended at 0:10, a delay ago, and the last move is timed at 10:00.
    await node.sql(
        "UPDATE races SET started_at = service_now() - interval '69 s', ended_at = service_now() - interval '59 s' "
        "WHERE id = $1",
        race_id,
    )
    await person.visit(f"/overlay/{race_id}")
    await person.sees("First to clear the table")
    clock = await wire.get(node, f"/api/races/{race_id}/clock")
    assert clock["ms"] >= 12_900
    await person.shows(after(WIN), FIRST)


async def test_tv_shows_a_live_race_then_its_cards_and_home_has_a_small_view(chromium, wire, own_node):
    node = own_node().start()
    person = await chromium.person(node, NARROW)
    await person.visit("/tv")
    await person.sees("Nobody has raced here")
    race_id, racer, _ = await wire.match(node, [await wire.guest(node, name=name) for name in ("Ann", "Ben")])
    await racer.send_moves(["draw"])
    await racer.until("ok", n=1)
    await person.page.reload()
    await expect(person.page.locator(".on-air")).to_have_text("Live")
    await person.sees("Ben")
    await expect(person.page.locator(".card")).to_have_count(0)
    await keep_picture(person, "tv-live")
    await racer.send("resign")
    await person.sees("Ben wins")
    await expect(person.page.locator(".on-air")).to_have_text("Recording")
    await expect(person.page.locator(".board:visible")).to_have_count(1)
    await person.assert_accessible()
    await keep_picture(person, "tv-recording")
    said = []
    person.page.on("websocket", lambda socket: socket.on("framesent", lambda frame: said.append(json.loads(frame))))
    await person.visit("/")
    await expect(person.page.locator("#small-tv .on-air")).to_have_text("Recording")
    await expect(person.page.get_by_role("link", name="Open this race")).to_have_attribute("href", f"/replay/{race_id}")
    await person.page.locator("#small-tv").scroll_into_view_if_needed()
    await keep_picture(person, "home")

    def follows(*labels):
        async def is_so():
            latest = {each["topic"]: each["t"] for each in said if "topic" in each}
            return {label for label, kind in latest.items() if kind == "follow"} == set(labels)

        return eventually(is_so)

    await person.page.locator("#showcase").scroll_into_view_if_needed()
    await follows(*HOME_TOPICS)
    open_id, racer, _ = await wire.race(node, node, variant="klondike-3", seed=SEED, spectate="open")
    await node.sql("UPDATE races SET listed = true WHERE id = $1", open_id)
    await person.page.reload()
    await person.page.locator("#small-tv").scroll_into_view_if_needed()
    await person.shows(after([]), FIRST)
    await person.page.locator("#showcase").scroll_into_view_if_needed()
    await racer.send_moves(WIN[:20])
    await person.shows(after(WIN[:20]), FIRST)
    watching = {*HOME_TOPICS, f"watch:{open_id}"} - {"tv"}
    await follows(*watching)

    # The tab is hidden for a minute, which passes at once.
    await person.page.evaluate("""() => {
        const now = performance.now.bind(performance);
        performance.now = () => now() + 60_000;
        Object.defineProperty(document, "hidden", { value: true, configurable: true });
    }""")
    await follows(*watching - {"seeks", "races", f"watch:{open_id}"})
    await racer.send_moves(WIN[20:30], 21)
    await person.page.evaluate("delete document.hidden")
    await person.shows(after(WIN[:30]), FIRST)
    await follows(*watching)


async def test_a_replay_of_eight_fits_a_narrow_phone_and_opens_on_the_readers_seat(chromium, wire, node):
    guests = [await wire.guest(node, name=f"Alexandra Konstantinova {n}") for n in range(8)]
    race_id = await wire.room(node, guests[0], seats=8, variant="klondike-3", seed=SEED)
    sockets = [await wire.seat(node, race_id, guest) for guest in guests]
    for socket in sockets:
        await socket.send("ready")
    await sockets[0].until("start")
    await sockets[1].send_moves(WIN[:40])
    await sockets[1].until("ok", n=40)
    await node.pass_time(race_id, 45)
    winner = await wire.seat(node, race_id, guests[0])
    await winner.send_moves(WIN)
    await winner.until("ok", n=len(WIN))
    for guest in guests[1:]:
        with suppress(ConnectionClosed):
            await (await wire.seat(node, race_id, guest)).send("resign")
    await winner.until("end")
    person = await chromium.person(node, NARROW, locale="ru-RU")
    await person.become(guests[1])
    await person.visit(f"/player/{(await wire.get(node, f'/api/races/{race_id}'))['seats'][1]['player']['id']}")
    await person.page.locator(".races a").click()
    runners = person.page.locator("#stage .runner")
    await expect(runners.nth(1)).to_have_attribute("aria-pressed", "true")
    await person.press("Пауза")
    await person.page.get_by_role("button", name="Konstantinova 0 выходит вперёд").click()
    await expect(runners.first).to_have_attribute("aria-pressed", "true")
    await expect(person.page.locator("#watch-clock")).to_have_text(re.compile("0:[45]"))
    await expect(person.page.get_by_role("button", name="застревает")).to_have_count(3)
    await keep_picture(person, "replay")
    assert await person.page.locator("#stage bdi").evaluate_all(
        "(all) => all.every((x) => x.scrollWidth <= x.clientWidth)"
    )
    fits = "(all) => all.map((x) => x.getBoundingClientRect()).every((box) => box.left >= 0 && box.right <= 320)"
    assert await person.page.locator("#transport :is(button, select)").evaluate_all(fits)
    await person.assert_accessible()

    await person.visit(f"/race/{race_id}")
    link = await person.page.get_by_label("Бросьте вызов другу").input_value()
    assert link.endswith(f"/challenge/{race_id}?seat=1")
    await person.page.get_by_label("Бросьте вызов другу").scroll_into_view_if_needed()
    await keep_picture(person, "result")
    await person.press("Гонка с призраком победителя")
    await expect(person.page.locator("#rivals [data-seat='1']")).to_contain_text("Konstantinova 0")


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
    await friend.skip_countdown(node)
    await friend.shows(game)


async def test_an_open_room_warns_before_anyone_is_ready(chromium, wire, node):
    person = await chromium.person(node)
    await person.visit(f"/race/{await wire.room(node, await wire.guest(node), spectate='open', delay_s=60)}")
    await person.sees("a rival could peek")


def test_a_terminal_too_narrow_for_both_tables_still_shows_both_seats(monkeypatch):
    screen = Console(file=io.StringIO(), force_terminal=True, width=80, height=24, _environ={})
    monkeypatch.setattr(terminal, "console", screen)
    terminal.show_replay(read_replay((V1 / "backbone.json").read_bytes()), 1000, None, None)
    assert "--seat 1:" in screen.file.getvalue()
