"""The review on a result, a replay, a file and a profile, and practice from one of its positions."""

import asyncio
import json
from itertools import pairwise

import pytest
from playwright.async_api import expect

from tests.rig.browser import NARROW, PHONE
from tests.rig.phrases import own_phrases
from tests.rig.wire import eventually

from .planted import SEED, WIN, after, paced, replay_of

VARIANT = "klondike-1"
OPEN = "Splits, pauses and more"
PLAYS = [count for count, move in enumerate(WIN) if move.startswith("w>")]


async def play_with_stalls(wire, node, race_id, socket, moves, stalls):
    """`stalls` has the seconds to wait before the move with that index. Returns the seat's latest socket."""
    for start, end in pairwise([0, *sorted(stalls), len(moves)]):
        if start in stalls:
            await node.pass_time(race_id, stalls[start])
            socket = await wire.seat(node, race_id, socket.who)
        await socket.send_moves(moves[start:end], start + 1)
        await socket.until("ok", n=end)
    return socket


async def clear_a_secret_deal(wire, node, who, stalls):
    race_id = await wire.room(node, who, seats=1)
    # The test must know a deal that the player didn't choose.
    await node.sql("UPDATE races SET seed = $2 WHERE id = $1", race_id, SEED)
    socket = await wire.seat(node, race_id, who)
    await socket.send("ready")
    await socket.until("start")
    await (await play_with_stalls(wire, node, race_id, socket, WIN, stalls)).until("end")
    return race_id


async def test_the_review_of_a_race_with_planted_stalls_points_at_exactly_those(chromium, wire, node, other_node):
    stalls = {PLAYS[1]: 4, PLAYS[3]: 40, PLAYS[6]: 20}
    race_id, winner, loser, third = await wire.race(node, other_node, node, seed=SEED)
    # With a seat that has stopped, the race goes on after the first clear.
    await third.send("stop")
    await loser.until("progress", status="stopped")
    await play_with_stalls(wire, node, race_id, winner, WIN, {})
    await (await play_with_stalls(wire, other_node, race_id, loser, WIN, stalls)).until("end")
    best_id = await clear_a_secret_deal(wire, node, loser.who, {})
    replay = await wire.get(node, f"/api/races/{race_id}/replay")
    times = [0, *(ms for ms, _ in replay["seats"][1]["moves"])]
    gaps = {count: later - ms for count, (ms, later) in enumerate(pairwise(times))}

    person = await chromium.person(other_node, NARROW)
    await person.become(loser.who)
    await person.visit(f"/race/{race_id}")
    await person.sees("Lost on pauses")
    await expect(person.page.get_by_role("button", name="Rematch")).to_be_in_viewport(ratio=1)
    await person.page.get_by_text(OPEN).click()
    links = person.page.locator(".pauses a")
    found = [int(href.rpartition("=")[2]) for href in await links.evaluate_all("(all) => all.map((a) => a.href)")]
    # A busy machine can add a real stall of its own, which the review must then show too.
    assert set(found) == stalls.keys() | {count for count, ms in gaps.items() if ms >= 2500}
    assert found == sorted(found, key=gaps.get, reverse=True)
    await expect(person.page.locator(".splits").get_by_role("link", name="Best")).to_have_attribute(
        "href", f"/replay/{best_id}"
    )
    await person.sees("The deciding stretch")
    await expect(person.page.locator(".splits thead th")).to_have_text(["You", winner.who["name"], "Best"])
    await person.assert_accessible()

    await links.first.click()
    game = after(VARIANT, SEED, WIN[: found[0]])
    await person.shows(game, "#stage section:nth-child(2) .board")
    await person.sees("There to be made")
    await expect(person.page.locator(".card.hinted")).to_have_attribute("data-face", game.view().piles["w"][-1])
    await person.page.keyboard.press("ArrowRight")
    await expect(person.page.locator(".card.hinted")).to_have_count(0)
    await person.press("Review")
    await expect(person.page.get_by_text("Lost on pauses")).to_be_in_viewport()
    await person.assert_accessible()
    await person.page.locator(".pauses a").nth(1).click()
    await person.shows(after(VARIANT, SEED, WIN[: found[1]]), "#stage section:nth-child(2) .board")


@pytest.mark.parametrize("locale", ["en-GB", "ru-RU"])
async def test_the_move_that_lost_is_never_advised_and_is_tried_again_from_before(chromium, wire, node, locale):
    words, at = own_phrases(locale[:2]), PLAYS[1]
    race_id, winner, loser = await wire.race(node, node, seed=SEED)
    await play_with_stalls(wire, node, race_id, loser, WIN[: at + 3], {at: 20})
    await (await play_with_stalls(wire, node, race_id, winner, WIN, {})).until("end")
    verdicts = [("cleared", None, len(WIN), []), ("lost", at + 1, at, [])]
    seats = [dict(zip(("verdict", "lost_by", "winnable_after", "line"), each, strict=True)) for each in verdicts]
    await node.sql("INSERT INTO analyses (race_id, seats) VALUES ($1, $2::text::jsonb)", race_id, json.dumps(seats))
    person = await chromium.person(node, PHONE, locale=locale)
    await person.visit(f"/replay/{race_id}?t=0")
    await person.press(words["coach.ask"])
    await expect(person.page.locator("#coach bdi")).to_have_text(loser.who["name"])

    # Asking makes a guest, whose cookie must not come after the loser's.
    await eventually(person.page.context.cookies)
    await person.become(loser.who)
    await person.visit(f"/replay/{race_id}?seat=1&move={at}")
    await person.sees(words["review.losing_next"])
    await expect(person.page.locator(".card.hinted")).to_have_count(0)
    await person.visit(f"/race/{race_id}")
    await expect(person.page.locator(".pauses li", has_text=words["review.losing_next"])).to_have_count(1)
    await expect(person.page.locator(".outcome")).to_contain_text(words["deal.cleared"])
    await person.page.get_by_role("link", name=words["coach.show_move"]).click()
    await person.shows(after(VARIANT, SEED, WIN[: at + 1]), "#stage section:nth-child(2) .board")
    await expect(person.page.locator("#coach bdi")).to_be_visible()
    await person.page.locator("#more").click()
    await person.page.get_by_role("dialog").get_by_role("link", name=words["review.retry"]).click()
    await person.shows(after(VARIANT, SEED, WIN[:at]))


async def test_a_file_is_reviewed_and_tried_again_without_a_word_to_the_server(chromium, node):
    at = PLAYS[2]
    replay = replay_of(VARIANT, SEED, paced(WIN), paced([*WIN[:at], "draw"]), endings={1: "stopped"})
    replay["seats"][1]["name"] = "<b>Анна</b>"
    person = await chromium.person(node, NARROW, locale="ru-RU")
    await person.visit("/replay")
    asked = []
    person.page.on("request", lambda request: asked.append(request.url.partition("#")[0]))
    person.page.on("websocket", lambda socket: asked.append(socket.url))
    file = {"name": "replay.json", "mimeType": "application/json", "buffer": json.dumps(replay).encode()}
    await person.page.locator("#file").set_input_files(file)
    await person.page.locator(".runner").last.click()
    await person.press("Разбор")
    await person.sees("<b>Анна</b> Гонка проиграна из-за остановки")
    await expect(person.page.locator(".parting")).to_contain_text(f"Ход {at + 1},")
    retry = person.page.get_by_role("link", name="Переиграть отсюда")
    await retry.click()

    game = after(VARIANT, SEED, WIN[:at])
    await person.shows(game)
    await person.play(game, WIN[at : at + 5], "keyboard")
    await person.page.reload()
    await person.shows(game)
    await person.assert_accessible()
    await person.page.go_back()
    await person.page.locator(".runner").last.click()
    await person.press("Разбор")
    await retry.click()
    await person.shows(after(VARIANT, SEED, WIN[:at]))

    await person.visit(f"/retry/{VARIANT}#seed={SEED}&moves={'+'.join(WIN[:-1])}")
    game = after(VARIANT, SEED, WIN[:-1])
    await person.shows(game)
    await person.play(game, WIN[-1:], "keyboard")
    await person.sees("Пасьянс сошёлся!")
    assert [url for url in asked if "/api/races" in url or "/ws/race" in url or SEED in url] == []
    for damaged in ("seed=x&moves=t1>t1", "moves=draw", "seed=x&moves=constructor>f+draw:3"):
        await person.visit("/rules")
        await person.visit(f"/retry/{VARIANT}#{damaged}")
        await person.sees("Ссылка повреждена")


async def test_a_race_that_was_called_off_is_reviewed_as_neither_won_nor_lost(chromium, wire, node):
    race_id, host, _ = await wire.race(node, node, seed=SEED)
    await play_with_stalls(wire, node, race_id, host, WIN[:20], {9: 30})
    await node.sql("UPDATE races SET is_void = true WHERE id = $1", race_id)
    await wire.socket(node, f"/ws/race/{race_id}", host.who)
    await eventually(lambda: node.sql("SELECT 1 FROM races WHERE id = $1 AND status = 'aborted'", race_id))
    person = await chromium.person(node)
    await person.visit(f"/replay/{race_id}")
    await person.press("Review")
    await person.sees("nobody won or lost")
    await expect(person.page.locator(".pauses a").first).to_contain_text("(move 10)")


async def test_a_profile_shows_the_figures_over_time(chromium, wire, node, other_node):
    who = await wire.guest(node)
    for stalls in ({5: 600}, {5: 300}, {}):
        await clear_a_secret_deal(wire, node, who, stalls)
    person = await chromium.person(other_node, NARROW)
    await person.visit(f"/player/{who['id']}")
    await expect(person.page.locator("#history")).not_to_be_empty()
    await expect(person.page.locator("#trend")).to_be_hidden()
    await person.become(who)
    await person.page.reload()
    await person.sees("From the last 3 games")
    pauses = person.page.get_by_role("img", name="Time in pauses").locator("path")
    heights = [float(point.split()[1]) for point in (await pauses.get_attribute("d")).split("L")]
    assert heights[0] < 10 < heights[2] == 100
    await person.assert_accessible()
    await person.page.get_by_label("Game", exact=True).select_option("vegas")
    await person.sees("no game of this kind")


async def test_a_review_that_comes_late_leaves_open_what_the_reader_has_opened(chromium, wire, node):
    who = await wire.guest(node)
    race_id = await clear_a_secret_deal(wire, node, who, {})
    person, may_come = await chromium.person(node), asyncio.Event()

    async def hold(route):
        await may_come.wait()
        await route.continue_()

    await person.page.route("**/review/review.js", hold)
    await person.become(who)
    await person.page.goto(f"{person.url}/race/{race_id}", wait_until="domcontentloaded")
    await person.page.locator(".record summary").click()
    await person.sees(SEED)
    may_come.set()
    await person.sees(OPEN)
    await person.sees(SEED)
