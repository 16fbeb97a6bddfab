"""The solo game, at leisure and with no network."""

import asyncio
import json
from urllib.parse import urlencode

import pytest
from playwright.async_api import expect

from impatience_engine import Game
from impatience_engine.variants import VARIANTS
from tests.engine.tables import winning_game
from tests.rig.browser import PHONE, SCRIPTS, SMALL_PHONE
from tests.rig.house import WITH_A_WORKER
from tests.rig.solo_seeds import SEEDS
from tests.rig.wire import eventually

from .planted import after, dead_end

NO_NETWORK = "ERR_|WebSocket connection to|status of 503|FetchEvent"
SEED, WIN = winning_game("klondike-1")


async def saved(person, name="klondike-1"):
    return json.loads(await person.page.evaluate("(key) => localStorage.getItem(key)", f"solo:{name}") or "null")


async def figures(person):
    tally = person.page.locator("dialog[open] .tally div")
    return dict(await tally.evaluate_all("(all) => all.map((each) => [...each.children].map((e) => e.textContent))"))


async def has_figures(person, wanted):
    async def is_so():
        return wanted.items() <= (await figures(person)).items()

    await eventually(is_so)


async def deal(person, kind, **typed):
    await person.page.locator("#new-deal").click()
    await person.page.locator("#kind").select_option(kind)
    for field, text in typed.items():
        await person.page.locator(f"#{field}").fill(text)
    await person.press("Deal")


async def test_a_game_is_won_offline_the_next_day_and_reaches_a_second_device(chromium, wire, own_node):
    chromium.excuse(NO_NETWORK)
    node = own_node().start()
    who, first = await wire.account(node), await chromium.person(node, PHONE)
    # Unlike the usual name, this one counts as secure.
    first.url = f"http://localhost:{node.port}"
    await first.become(who)
    await first.visit("/")
    await first.press("Play alone")
    await first.is_at_table()
    await deal(first, "seed", seed=SEED)
    await eventually(lambda: first.page.evaluate("navigator.serviceWorker.controller !== null"))
    assert await first.page.evaluate("caches.keys()") == []
    game = Game("klondike-1", SEED)
    await first.play(game, WIN[:5], "touch")
    await eventually(lambda: first.page.evaluate("caches.match('/offline.json').then(Boolean)"))
    await (await first.page.context.new_cdp_session(first.page)).send("Network.clearBrowserCache")
    node.kill()
    await first.page.context.set_offline(True)
    await first.page.close()

    await first.page.context.clock.install()
    await first.page.context.clock.fast_forward("24:00:00")
    later = await first.new_tab()
    for variant in VARIANTS.keys() - {"klondike-1"}:
        await later.visit(f"/play/{variant}")
        await later.is_at_table()
        seed = (await saved(later, variant))["seed"]
        assert int(seed.removeprefix("solo-")) in SEEDS[variant]["fair"]
        await later.shows(Game(variant, seed))
    await later.page.evaluate(f"Object.assign(new Image(), {{ src: '{SCRIPTS}/../courts.svg' }}).decode()")
    await later.visit("/rules/backbone")
    await later.sees("The coccyx lies across")
    await later.visit("/")
    await later.page.get_by_role("link", name="Continue Klondike").click()
    await later.shows(game)
    await later.press("Hint")
    await later.sees("This needs the server")
    await later.play(game, WIN[5:], "keyboard")
    await later.sees("You have won!")
    tally = {"Played": "1", "Won": "100%", "Wins in a row": "1", "Best score": str(game.score)}
    await has_figures(later, tally | {"Moves": str(len(WIN)), "Hints": "0"})
    time = (await figures(later))["Time"]
    assert int(time.partition(":")[0]) < 5

    await asyncio.to_thread(node.start)
    await later.page.context.set_offline(False)
    await wire.get_once(node, "/api/me/solo", who, lambda found: found["variants"])
    second = await chromium.person(node)
    await second.become(who)
    await second.visit("/play/klondike-1")
    await second.press("Statistics")
    await has_figures(second, tally | {"Best time": time})


async def test_leaving_makes_the_copy_and_a_silent_server_shows_it_with_the_latest_login_and_settings(
    chromium, wire, own_node
):
    chromium.excuse(NO_NETWORK)
    node = own_node().start()
    who, person = await wire.account(node), await chromium.person(node, PHONE)
    person.url = f"http://localhost:{node.port}"
    await person.become(who)
    await person.visit("/")
    await eventually(lambda: person.page.evaluate("navigator.serviceWorker.controller !== null"))
    [worker] = person.page.context.service_workers
    await person.page.goto("about:blank")
    accounts_copy = await eventually(lambda: worker.evaluate("wholeCopy()"))
    assert who["id"] in accounts_copy

    await person.become(await wire.guest(node))
    await person.visit("/about")
    await eventually(lambda: worker.evaluate("async (old) => !(await caches.has(old))", accounts_copy))
    await person.press("Settings")
    await person.page.locator("input[name=deck][value=four]").check()
    node.kill()
    held = []
    async with await asyncio.start_server(lambda _, writer: held.append(writer), "127.0.0.1", node.port):
        await person.visit("/play/backbone")
        await person.is_at_table()
        for writer in held:
            writer.close()
    await expect(person.page.locator("html")).to_have_attribute("data-deck", "four")
    assert who["name"] not in await person.page.content()


async def test_undo_redo_restart_a_second_tab_and_a_result_whose_answer_is_lost(chromium, wire, node):
    chromium.excuse(NO_NETWORK)
    who, person = await wire.guest(node), await chromium.person(node)
    await person.become(who)
    await person.visit(f"/play/klondike-1#seed={SEED}")
    await person.is_at_table()
    game = Game("klondike-1", SEED)
    await person.play(game, WIN[:6], "keyboard")
    await person.press("Hint")
    await expect(person.page.locator("#toast")).to_contain_text("Draw" if game.hint() == "draw" else "This ")
    await person.confirm("Restart")
    await person.shows(Game("klondike-1", SEED))
    other = await person.new_tab()
    await other.visit("/")
    await other.page.get_by_role("link", name="Continue Klondike").click()
    await other.is_at_table()
    for key in "yyyu":
        await other.page.keyboard.press(key)
    await person.shows(after("klondike-1", SEED, WIN[:2]))
    await other.page.close()

    await person.visit("/play/klondike-1#seed=another")
    await person.sees("Leave your saved game?")
    await person.press("Cancel")
    await person.shows(after("klondike-1", SEED, WIN[:2]))

    async def lose_the_answer(route):
        await wire.post(node, "/api/me/solo", who, **route.request.post_data_json)
        await route.abort()

    await person.page.route("**/api/me/solo", lose_the_answer)
    await deal(person, "easy")
    await wire.get_once(node, "/api/me/solo", who, lambda found: found["variants"])
    await person.press("Statistics")
    await has_figures(person, {"Played": "1"})
    await person.assert_accessible()
    await person.page.unroute_all(behavior="wait")
    await person.page.reload()

    async def is_sent():
        return await saved(person, "unsent") == []

    await eventually(is_sent)
    [result] = (await wire.get(node, "/api/me/export", who))["solo_games"]
    assert (result["won"], result["moves"], result["hints"], result["undos"]) == (False, 11, 1, 2)


async def test_a_page_that_outlived_its_login_gives_its_result_to_nobody_else(chromium, wire, node):
    who, next_one, person = await wire.account(node), await wire.guest(node), await chromium.person(node)
    await person.become(who)
    await person.visit(f"/play/klondike-1#seed={SEED}")
    await person.is_at_table()
    await person.play(Game("klondike-1", SEED), WIN[:1], "keyboard")
    await person.become(next_one)
    async with person.page.expect_response("**/api/me"):
        await deal(person, "easy")
    await person.become(who)
    await person.page.reload()
    await wire.get_once(node, "/api/me/solo", who, lambda found: found["variants"])
    assert (await wire.get(node, "/api/me/solo", next_one))["variants"] == {}


@pytest.mark.parametrize("is_deleted", [False, True])
async def test_the_next_person_at_a_device_inherits_no_login_and_no_loss(chromium, wire, node, is_deleted):
    who, person = await (wire.guest if is_deleted else wire.account)(node), await chromium.person(node)
    person.url = f"http://localhost:{node.port}"
    await person.become(who)
    await person.visit(f"/play/klondike-1#seed={SEED}")
    await person.is_at_table()
    await person.play(Game("klondike-1", SEED), WIN[:1], "keyboard")
    await eventually(lambda: saved(person, "statistics"))
    await person.visit("/account")
    await person.page.evaluate("caches.open('theirs').then(() => {})")
    await person.page.locator("#erase" if is_deleted else "#log-out").click()
    if is_deleted:
        await person.page.locator("dialog[open] button:is(.danger, .primary)").click()
    await person.page.wait_for_url(f"{person.url}/")
    assert not await person.page.evaluate("caches.has('theirs')")
    assert await saved(person, "statistics") is None
    assert (await saved(person) is None) == is_deleted

    await person.visit("/play/klondike-1")
    await person.is_at_table()
    await deal(person, "easy")
    await person.press("Statistics")
    await expect(person.page.locator("dialog[open] h3")).to_be_visible()
    assert await figures(person) == {}


async def test_a_late_hint_does_not_bring_back_a_game_that_was_left(chromium, node):
    person, held = await chromium.person(node), asyncio.Queue()
    await person.visit(f"/play/klondike-1#seed={SEED}")
    await person.is_at_table()
    await person.page.route("**/api/solo/hint", lambda route: held.put_nowait(route))
    await person.press("Hint")
    route = await held.get()
    await deal(person, "seed", seed="another")
    async with person.page.expect_request_finished(lambda request: request.url.endswith("/hint")):
        await route.fulfill(json={"move": "draw"})
    await person.shows(Game("klondike-1", "another"))
    assert (await saved(person))["seed"] == "another"


async def test_the_clock_runs_only_while_the_player_looks_and_a_bot_is_offered_once(chromium, node):
    person = await chromium.person(node)
    await person.page.clock.install()
    await person.visit(f"/play/klondike-1#seed={SEED}")
    await person.is_at_table()
    await person.play(Game("klondike-1", SEED), WIN[:1], "keyboard")
    await person.page.clock.run_for(70_000)
    await expect(person.page.locator("#clock")).to_contain_text("1:1")
    await person.page.evaluate("Object.defineProperty(document, 'hidden', {value: true, configurable: true})")
    await person.page.clock.run_for(60_000)
    await expect(person.page.locator("#clock")).to_contain_text("1:1")
    await person.press("Settings")
    await person.page.locator("input[name=clock][value=off]").check()
    await expect(person.page.locator("#clock")).to_be_hidden()

    for is_offered in (True, False):
        almost = await saved(person) | {"id": str(is_offered), "seed": SEED, "line": WIN[:-1], "moves": len(WIN)}
        await person.visit("/about")
        await person.page.evaluate("(game) => localStorage.setItem('solo:klondike-1', game)", json.dumps(almost))
        await person.visit("/play/klondike-1")
        await person.page.locator("#auto").click()
        await has_figures(person, {"Played": "1" if is_offered else "2"})
        await expect(person.page.get_by_role("button", name="Race a bot")).to_be_visible(visible=is_offered)
        await expect(person.page.locator("#clock")).to_be_hidden()
        await person.press("New deal")
        await expect(person.page.locator("#moves")).to_have_text("0")


async def test_a_past_daily_deal_is_played_and_a_coming_one_stays_secret(chromium, own_node):
    node = own_node().start()
    days = await node.sql(
        """INSERT INTO dailies SELECT (now() AT TIME ZONE 'UTC')::date - n, 'vegas', 'day ' || n
           FROM (VALUES (-1), (2)) AS ago (n) RETURNING day"""
    )
    chromium.excuse("status of 404")
    person = await chromium.person(node, SMALL_PHONE)
    await person.visit("/play/vegas")
    await deal(person, "daily", day=str(days[0]["day"]))
    await person.sees("That day has no deal to play")
    await person.assert_accessible()
    await person.press("Cancel")
    await deal(person, "daily", day=str(days[1]["day"]))
    await person.shows(Game("vegas", "day 2"))


async def test_a_player_with_no_move_left_is_told_and_offered_a_new_deal(chromium, node):
    person, (seed, moves) = await chromium.person(node), dead_end("klondike-3")
    await person.visit(f"/play/klondike-3#{urlencode({'seed': seed, 'moves': ' '.join(moves)})}")
    await person.sees("No move is left")
    await person.page.locator("#ending").get_by_role("button", name="New deal").click()
    await person.press("Deal")
    await expect(person.page.locator("#ending")).to_be_empty()
    assert not await saved(person, "unsent")


async def test_the_coach_leads_back_to_the_last_position_that_could_be_won(chromium, own_node):
    node = own_node(**WITH_A_WORKER).start()
    seed, _ = winning_game("vegas")
    person = await chromium.person(node, PHONE)
    await person.visit(f"/play/vegas#seed={seed}&moves={'+'.join(['draw'] * 24)}")
    await eventually(lambda: node.sql("SELECT 1 FROM nodes WHERE has_worker"))
    await person.press("Can I still win?")
    await person.sees("Not from here. It could still be won")
    await person._click(person.page.get_by_role("button", name="Go back"))
    await expect(person.page.locator("#moves")).to_have_text("25")
    await person.shows(after("vegas", seed, (await saved(person, "vegas"))["line"]))
    await person.press("Can I still win?")
    await person.sees("Yes, this game can still be won.")


@pytest.mark.parametrize("variant", {variant.family: name for name, variant in VARIANTS.items()}.values())
async def test_a_lesson_is_won_by_tapping_what_it_marks_and_leaves_the_game_alone(chromium, node, variant):
    person = await chromium.person(node, SMALL_PHONE, locale="ru-RU")
    await person.visit(f"/play/{variant}")
    await person.press("Научиться за минуту")
    words, auto = person.page.locator("#lesson-words"), person.page.locator("#auto")
    await expect(words).to_contain_text("1 из")
    await person.assert_accessible()
    for step in range(2, 9):
        pile, count = await person.page.evaluate(
            """() => { const cards = document.querySelectorAll(".card.hinted");
                       return [cards[0]?.dataset.pile ?? "s", cards.length || 1]; }"""
        )
        await person.page.touchscreen.tap(*await person.place_of(pile, count))
        await expect(words).to_contain_text(f"{step} из")
        assert await person.misfits() == []
        if await auto.is_visible():
            break
        await asyncio.sleep(0.05)
    await person.press("Дособрать")
    await person.sees("Пасьянс сошёлся!")
    await expect(person.page.locator("#board [data-pile^=f]")).to_have_count(52 * VARIANTS[variant].decks)
    await person.press("Играть")
    await person.shows(Game(variant, (await saved(person, variant))["seed"]))
    await person.page.reload()
    await person.is_at_table()
    await expect(person.page.locator("#start-lesson")).to_be_hidden()
