"""What a tournament's player is told, on whatever page they have open."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest
from playwright.async_api import expect

from tests.rig.browser import DESKTOP, PHONE
from tests.rig.events import deal, live, organise, reaches
from tests.rig.phrases import own_phrases
from tests.rig.restoring import go_down

NAME = "Кубок клуба любителей пасьянса"
WEEK_HENCE = (datetime.now(UTC) + timedelta(days=7)).isoformat()
WORDS = {
    "en-GB": {
        "play": "Play now",
        "resign": "Resign",
        "opener": "Winners' round 1, 0–0 against",
        "goes on": "The match goes on",
        "final": "Grand final, 0–1",
        "to final": "Next for you: grand final",
        "second": "a second grand final decides it",
        "champion": "You are the champion!",
    },
    "ru-RU": {
        "play": "Играть",
        "resign": "Сдаться",
        "opener": "Верхняя сетка, тур 1, 0–0 соперник:",
        "goes on": "Матч продолжается",
        "final": "Суперфинал, 0–1",
        "to final": "Дальше у вас суперфинал",
        "second": "всё решит второй суперфинал",
        "champion": "Вы выиграли турнир!",
    },
}


def page_of(path):
    return path.replace("api/tournaments", "tournament")


async def visitor(chromium, node, who, path, device=PHONE, **options):
    person = await chromium.person(node, device, **options)
    await person.become(who)
    await person.visit(path)
    return person


@pytest.mark.parametrize(("locale", "device"), [("ru-RU", PHONE), ("en-GB", DESKTOP)], ids=["phone", "desktop"])
async def test_the_call_the_table_and_the_result_say_where_a_series_stands(
    chromium, wire, node, other_node, locale, device
):
    words = WORDS[locale]
    path, organiser, [rival, who] = await organise(wire, node, 2, format="double", best_of=3, name=NAME)
    player = await visitor(chromium, other_node, who, "/rules/vegas", device, locale=locale)
    call, billing = player.page.locator("#call"), player.page.locator("#billing")
    await wire.post(node, f"{path}/start", organiser)
    await expect(call).to_contain_text(f"{words['opener']} {rival['name']}")
    await expect(call).to_contain_text(NAME)
    await player.assert_accessible()

    async def race(is_won, shown=NAME):
        await player.press(words["play"])
        [match] = live(await wire.get(node, path))
        await player.page.wait_for_url(f"**/{match['live_race']}")
        socket = await wire.seat(node, match["live_race"], rival)
        await socket.send("ready")
        await player.is_at_table()
        await expect(billing).to_contain_text(shown)
        if shown != NAME:
            await player.assert_accessible()
        await (socket.send("resign") if is_won else player.confirm(words["resign"]))
        await expect(player.page.locator("#result")).to_be_visible()

    await race(is_won=False)
    await player.sees(words["goes on"])
    await player.assert_accessible()
    await race(is_won=False)
    await player.sees(words["to final"])
    await race(is_won=False)
    await race(is_won=True, shown=words["final"])
    await race(is_won=True)
    await player.sees(words["second"])
    await player.assert_accessible()
    await wire.post(node, f"{path}/withdraw", rival)
    await player.sees(words["champion"])
    await expect(call).to_be_empty()
    await player.assert_accessible()


async def test_a_tab_older_than_the_entry_calls_and_the_room_keeps_the_deadline_in_sight(chromium, wire, node):
    path, organiser, _ = await organise(wire, node, 1, spectate="open", no_show_s=600)
    old_tab = await chromium.person(node, PHONE)
    await old_tab.page.clock.set_fixed_time("2099-01-01")
    await old_tab.visit("/rules/vegas")
    new_tab = await old_tab.new_tab()
    await new_tab.visit(page_of(path))
    await new_tab.press("Enter")
    await new_tab.sees("You are in.")
    await new_tab.page.close()
    [match] = live(await wire.post(node, f"{path}/start", organiser))
    await expect(old_tab.page.locator("#call").get_by_role("timer")).to_contain_text("9:")
    await old_tab.press("Play now")
    await old_tab.sees("Get ready, or you forfeit in 9:")
    await old_tab.assert_accessible()
    await node.pass_time(match["live_race"], 600)
    await old_tab.sees("so you forfeited the match against")
    await old_tab.sees("You lose by forfeit")
    await old_tab.assert_accessible()
    await old_tab.visit(page_of(path))
    await old_tab.sees("didn't play")
    await expect(old_tab.page.locator(".podium a")).to_have_count(0)


async def test_a_call_outlasts_an_outage_and_shows_the_time_given_back(chromium, wire, own_node):
    chromium.excuse("WebSocket|ERR_CONNECTION")
    node = own_node().start()
    path, organiser, [ann, _] = await organise(wire, node, 2)
    [match] = live(await wire.post(node, f"{path}/start", organiser))
    await go_down(node, 100, match["live_race"])
    player = await visitor(chromium, node, ann, "/")
    clock = player.page.locator("#call").get_by_role("timer")
    await expect(clock).to_contain_text(":")
    minutes, seconds = map(int, (await clock.inner_text()).split(":"))
    assert 30 < 60 * minutes + seconds < 70


async def test_an_arena_has_a_clock_and_its_result_offers_sitting_out(chromium, wire, node):
    path, organiser, [who, rival] = await organise(wire, node, 2, format="arena", duration_s=7200)
    [match] = live(await wire.post(node, f"{path}/start", organiser))
    player = await chromium.person(node, PHONE)
    await player.page.clock.set_fixed_time("2099-01-01")
    await player.become(who)
    await player.visit(page_of(path))
    await player.sees("Time left: 1:59:")
    await player.assert_accessible()
    await player.press("Play now")
    socket = await wire.seat(node, match["live_race"], rival)
    await socket.send("ready")
    await player.is_at_table()
    await player.confirm("Resign")
    await player.press("Sit out")
    await player.sees("You are sitting out")
    await expect(player.page.locator("#call")).to_be_empty()
    await player.assert_accessible()
    assert [row["points"] for row in (await wire.get(node, path))["standings"]] == [2, 0]


async def test_a_missed_check_in_a_removal_and_a_correction_are_explained_on_any_page(chromium, wire, node, other_node):
    path, organiser, [late, ann, ben, _] = await organise(wire, node, 4, check_in=True, format="round_robin")
    for entrant in (await wire.get(node, path))["entrants"][1:]:
        await node.sql("UPDATE entrants SET checked_in = true WHERE player_id = $1", entrant["player"])
    left_out = await visitor(chromium, other_node, late, "/")
    await wire.post(node, f"{path}/start", organiser)
    await left_out.sees("You didn't check in before the start")
    await left_out.assert_accessible()
    await left_out.press("Close")
    await left_out.visit("/tournaments")

    player = await visitor(chromium, other_node, ann, page_of(path))
    [match] = [each for each in (await wire.get(node, path))["matches"] if each["players"] == [ann["id"], ben["id"]]]
    await wire.post(node, f"{path}/matches/{match['id']}/award", organiser, winner=ben["id"])
    await player.sees(f"The organiser awarded your match to {ben['name']}")
    await wire.request(node, "DELETE", f"{path}/entrants/{ann['id']}", organiser)
    await player.sees("has removed you")
    await expect(player.page.locator(".sheet tbody tr").last).to_contain_text("removed")
    await player.assert_accessible()
    await expect(left_out.page.locator("#announcements")).to_be_empty()
    await wire.post(node, f"{path}/cancel", organiser)


async def test_the_page_explains_a_match_that_waits_for_a_busy_player_and_a_bye(chromium, wire, node, other_node):
    path, organiser, [who, busy, odd] = await organise(wire, node, 3, format="swiss", no_show_s=600)
    _, racer, _ = await wire.match(node, [busy, await wire.guest(node)])
    player = await visitor(chromium, other_node, who, page_of(path))
    event = await wire.post(node, f"{path}/start", organiser)
    assert set(event["booked"]) == {who["id"], busy["id"]}
    await player.sees(f"Your match against {busy['name']} waits until you are both free")
    await player.sees(f"to finish another race: {who['name']} – {busy['name']}")
    await racer.send("resign")
    await player.sees(f"Your next match is against {busy['name']}")
    await expect(player.page.get_by_text("to finish another race")).to_be_hidden()
    await player.become(odd)
    await player.visit(page_of(path))
    await player.sees("You have no rival in this round")
    await wire.post(node, f"{path}/cancel", organiser)


async def test_a_double_tap_does_not_press_the_button_that_takes_the_first_ones_place(chromium, wire, node):
    path, who, _ = await organise(wire, node, 2, format="round_robin", no_show_s=600)
    await wire.post(node, f"{path}/start", who)
    organiser = await visitor(chromium, node, who, page_of(path))
    box = await organiser.page.get_by_role("button", name="Pause", exact=True).bounding_box()
    touch = await organiser.page.context.new_cdp_session(organiser.page)
    began = await organiser.page.evaluate("Date.now() / 1000")

    async def tap(at_s):
        """A tap carries its own time, so a slow machine doesn't make two taps of a double one."""
        for kind, points in (("touchStart", [{"x": box["x"] + 20, "y": box["y"] + 20}]), ("touchEnd", [])):
            await touch.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": began + at_s}
            )

    await tap(0)
    await organiser.sees("Resume")
    await tap(0.3)
    await asyncio.sleep(0.3)
    assert (await wire.get(node, path))["paused"]
    await tap(2)
    event = await reaches(wire, node, path, lambda event: not event["paused"])
    assert [entry["act"] for entry in event["log"]] == ["started", "paused", "resumed"]
    await wire.post(node, f"{path}/cancel", who)


async def test_the_organiser_reaches_every_entrant_and_is_told_which_match_is_in_the_way(chromium, wire, node):
    chromium.excuse("409")
    path, who, entrants = await organise(wire, node, 4, no_show_s=600)
    for match in live(await wire.post(node, f"{path}/start", who)):
        event = await wire.post(node, f"{path}/matches/{match['id']}/award", who, winner=match["players"][0])
    await deal(wire, node, live(event)[0], entrants)
    organiser = await visitor(chromium, node, who, page_of(path))
    await expect(organiser.page.locator(".sheet").get_by_role("button", name="Remove")).to_have_count(4)
    await organiser.page.locator(".match button").first.click()
    await organiser.press("Have it played again")
    await organiser.press("Confirm")
    await organiser.sees(f"“{entrants[0]['name']} – {entrants[1]['name']}” (Final) depends on it")
    await wire.post(node, f"{path}/cancel", who)


async def test_an_arenas_old_matches_can_be_reached_and_corrected(chromium, wire, node):
    path, who, entrants = await organise(wire, node, 124, format="arena", no_show_s=600, private=True)
    first = (await wire.post(node, f"{path}/start", who))["matches"][0]
    await wire.request(node, "PUT", "/api/me/name", entrants[0], json={"name": "Ёжик"})
    await wire.post(node, f"{path}/pause", who)
    organiser = await visitor(chromium, node, who, page_of(path))
    await organiser.press("Earlier matches")
    await expect(organiser.page.locator(".match")).to_have_count(62)
    await organiser.page.get_by_role("searchbox", name="Find a player's matches").fill(" ёж")
    await expect(organiser.page.locator(".match")).to_have_attribute("data-key", first["id"])
    await organiser.assert_accessible()
    await organiser.page.locator(".match button").click()
    await organiser.sees("Award it to Ёжик")
    await wire.post(node, f"{path}/cancel", who)


@pytest.mark.parametrize("locale", ["en-GB", "ru-RU"])
async def test_results_follow_a_postponement_a_pause_a_final_and_a_removal(chromium, wire, node, locale):
    def said(key):
        return own_phrases(locale[:2])[key].partition("{")[0].strip()

    path, organiser, entrants = await organise(wire, node, 4, third_place=True, check_in=True, name=NAME)
    one, two, three, _ = entrants
    player = await visitor(chromium, node, one, "/rules/vegas", locale=locale)
    await wire.request(node, "PATCH", path, organiser, json={"starts_at": WEEK_HENCE})
    for key in ("event.why_rescheduled", "event.then_start_at", "event.check_in_before"):
        await player.sees(said(key))
    await wire.request(node, "PATCH", path, organiser, json={"check_in": False})
    await wire.post(node, f"{path}/start", organiser)
    for match, winner in enumerate([one, two]):
        event = await wire.post(node, f"{path}/matches/{match}/award", organiser, winner=winner["id"])
    await player.visit(f"/race/{live(event)[0]['live_race']}")
    await wire.post(node, f"{path}/pause", organiser)
    billing = player.page.locator("#billing")
    await expect(billing).to_contain_text(said("event.why_paused"))
    final, third = live(await wire.post(node, f"{path}/pause", organiser, paused=False))
    await expect(billing).not_to_contain_text(said("event.why_paused"))
    await (await deal(wire, node, final, entrants))[1].send("resign")
    await player.visit(f"/race/{final['live_race']}")
    await expect(billing).to_contain_text(said("event.then_champion"))
    await player.visit(page_of(path))
    await player.sees(said("event.then_champion"))

    await deal(wire, node, third, entrants)
    await player.become(three)
    await player.visit(f"/race/{third['live_race']}")
    await player.is_at_table()
    await wire.request(node, "DELETE", f"{path}/entrants/{three['id']}", organiser)
    await expect(billing).to_contain_text(said("event.why_removed"))
    await player.sees(said("result.event_aborted"))
    await expect(player.page.locator("main")).not_to_contain_text("Nobody lost")
