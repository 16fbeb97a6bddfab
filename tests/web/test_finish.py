"""Lag credit, photo finishes, and what the bars and the result say of who leads."""

import asyncio
import os
import re
from pathlib import Path

import pytest
from playwright.async_api import expect

from impatience_engine import Game
from tests.engine.tables import winning_game
from tests.rig.browser import DESKTOP, PHONE

from .steps import sit_down

SEED, WIN = winning_game("klondike-3")

_KEEP_WARNINGS = """() => {
    const warning = document.querySelector("#warning");
    window.warnings = [];
    new MutationObserver(() => warnings.push(warning.textContent)).observe(warning, { childList: true });
}"""


async def photograph(person, name):
    """With SCREENSHOTS set to a directory, keep a picture to look at."""
    if directory := os.environ.get("SCREENSHOTS"):
        await person.page.screenshot(path=Path(directory) / f"{name}.png")


async def round_trip_ms(person):
    await expect(person.page.locator("#round-trip-ms")).to_have_text(re.compile(r"\d"))
    return int((await person.page.locator("#round-trip-ms").inner_text()).split()[0])


async def play_as_a_person(person, game, moves):
    """Only a racer who stops to look at a new card earns credit for it."""
    for move in moves:
        if game.showed_new_card:
            await asyncio.sleep(0.15)
        await person.play(game, [move], "keyboard")


@pytest.mark.long
async def test_browsers_at_10_and_200_ms_race_to_a_photo_finish(chromium, wire, own_node):
    # A link delays no acknowledgement of TCP's, so it earns credit only as a proxy.
    node = own_node(IMPATIENCE_TRUSTED_PROXIES="127.0.0.1").start()
    near_link, far_link = await chromium.link_to(node), await chromium.link_to(node)
    near = await chromium.person(near_link, DESKTOP)
    far = await chromium.person(far_link, PHONE, locale="ru-RU")
    guests = [await wire.guest(node, name=name) for name in ("Ann", "Борис")]
    race_id = await wire.room(node, guests[0], variant="klondike-3", seed=SEED)
    for person, guest in zip((near, far), guests, strict=True):
        await wire.seat(node, race_id, guest)
        await person.become(guest)
    near_link.round_trip_s, far_link.round_trip_s = 0.01, 0.2
    await asyncio.gather(near.visit(f"/race/{race_id}"), far.visit(f"/race/{race_id}"))
    overlay = await chromium.person(node)
    await overlay.visit(f"/overlay/{race_id}")
    await near.press("I'm ready")
    await far.press("На старт!")
    await asyncio.gather(near.is_at_table(), far.is_at_table())

    games = Game("klondike-3", SEED), Game("klondike-3", SEED)
    await asyncio.gather(near.play(games[0], WIN[:-1], "keyboard"), play_as_a_person(far, games[1], WIN[:-1]))
    assert 10 <= await round_trip_ms(near) < 200 <= await round_trip_ms(far)
    await near.play(games[0], WIN[-1:], "keyboard")
    await near.sees("Борис has waited longer for the network")
    await near.sees(re.compile(r"About \d+ seconds to go"))
    await far.sees(re.compile(r"Фотофиниш! .* у вас ещё \d+\sс"))
    await overlay.sees("Lag credit leaves Борис")
    await asyncio.gather(photograph(near, "leading"), photograph(far, "chasing"))
    notice, board = [await far.page.locator(each).bounding_box() for each in ("#warning", "#board")]
    assert notice["y"] + notice["height"] <= board["y"]
    stopped_at = await near.page.locator("#clock").inner_text()
    await far.play(games[1], WIN[-1:], "keyboard")

    await far.sees("Вы победили!")
    await near.sees("Борис wins")
    for person in (near, overlay):
        await person.sees(re.compile(r"Ann played the last card [\d.]+\ss earlier, but Борис had waited"))
    seats = (await wire.get(node, f"/api/races/{race_id}"))["seats"]
    [ann, boris] = [(seat["time_ms"], seat["time_ms"] + seat["credit_ms"]) for seat in seats]
    assert boris[0] < ann[0]
    assert ann[1] < boris[1]
    assert stopped_at == f"{ann[0] // 60_000}:{ann[0] // 1000 % 60:02}.{ann[0] // 100 % 10}"
    shown = re.findall(r"lag credit ([\d.]+)", await near.page.locator(".standings").inner_text())
    given = [float(each) for each in shown]
    assert all(given), "credit that rounds to nothing is left out"
    assert [*given, 0][:2] == pytest.approx([s["credit_ms"] / 1000 for s in seats[::-1]], abs=0.006)
    await asyncio.gather(photograph(near, "result-lost"), photograph(far, "result-won"))
    await far.assert_accessible()


async def test_a_chaser_whose_clock_runs_out_loses_only_then(chromium, wire, node, other_node):
    race_id, own, rival = await wire.race(node, node, variant="klondike-3", seed=SEED)
    await node.pass_time(race_id, 40)
    await node.sql("UPDATE seats SET credit_ms = 30000 WHERE race_id = $1 AND player_id = $2", race_id, own.who["id"])
    rival = await wire.seat(node, race_id, rival.who)
    person = await chromium.person(other_node, PHONE)
    await person.become(own.who)
    await person.visit(f"/race/{race_id}")
    await expect(person.page.locator("#clock")).to_have_text(re.compile(r"0:[12]\d"))
    await person.press(re.compile("Round trip"))
    await person.sees(re.compile(r"given back 30.0\ss so far"))
    await person.press("Close")
    await rival.send_moves(WIN)
    await person.sees(re.compile(r"Lag credit leaves you \d+\ss on your own clock to beat"))
    await person.assert_accessible()
    await node.pass_time(race_id, 30)
    await person.sees("First to clear the table")


async def test_an_ordinary_finish_has_no_photo_finish(chromium, wire, node):
    person = await chromium.person(node)
    _, moves, _, rival = await sit_down(wire, node, person, rivals=1)
    await person.page.evaluate(_KEEP_WARNINGS)
    await rival.send_moves(moves)
    await person.sees("First to clear the table")
    assert not [each for each in await person.page.evaluate("warnings") if "Photo" in each]


async def test_bars_show_percent_and_the_cards_are_said_to_decide_once_someone_stops(chromium, wire, node):
    person = await chromium.person(node, PHONE)
    game, moves, race_id, rival = await sit_down(wire, node, person, rivals=1)
    spectator = await chromium.person(node)
    await spectator.visit(f"/watch/{race_id}")
    await person.sees("Bar: how near a win")
    await rival.send_moves(moves[:60])
    for move in moves[:60]:
        game.play(move)
    for each in (person, spectator):
        await expect(each.page.get_by_role("progressbar").last).to_have_attribute("aria-valuenow", str(game.percent))
        await expect(each.page.locator(".progress .count").last).to_have_text(f"{game.foundation}/52")
    await rival.send("stop")
    for each in (person, spectator):
        await each.sees("If nobody clears, most cards home wins")
    await person.confirm("I'm stuck")
    await person.sees(f"Nobody cleared, so the cards on the foundations decide: {game.peak} to 0")
    line = await person.page.locator(".plot path").last.get_attribute("d")
    assert re.findall(r"V(\d+)", line)[-1] == str(100 - game.percent)
