"""Settings of the table, and what a tap may not do."""

import asyncio

import pytest
from playwright.async_api import expect

from impatience_engine.cards import NAMES, SUITS
from impatience_engine.fair_play import judge
from impatience_engine.fair_play.knowledge import sends_a_safe_card
from impatience_engine.game import table_of
from impatience_engine.games.notation import FOUNDATION
from impatience_engine.moves import PILE_NAMES, parse_move
from impatience_engine.variants import VARIANTS
from tests.engine.endgames import can_be_won, endgame
from tests.engine.tables import table
from tests.rig.browser import PHONE
from tests.rig.javascript import evaluate
from tests.rig.wire import PASSWORD, eventually

from .steps import allows, deal_where, sit_down, stored_moves

SEVERAL_BEATS_S = 0.6


async def choose(person, **settings):
    cookies = [{"name": f"impatience_{name}", "value": value, "url": person.url} for name, value in settings.items()]
    await person.page.context.add_cookies(cookies)


def safe_piles(tables):
    """What the browser would play by itself on each of these tables."""

    def described(each):
        piles = {name: [NAMES[card] for card in cards] for name, cards in zip(PILE_NAMES, each.piles, strict=False)}
        for index, height in enumerate(each.foundations):
            piles[f"f{index + 1}"] = [name for name in NAMES if name[1] == SUITS[index % 4]][:height]
        return [each.variant.name, piles]

    return evaluate(
        """async (scripts, tables) => {
            const { safePiles } = await import(`${scripts}/play/autoplay.js`);
            const { dealtFrom } = await import(`${scripts}/engine/deal.js`);
            const { VARIANTS } = await import(`${scripts}/engine/variants.js`);
            return tables.map(([name, piles]) => safePiles({ ...dealtFrom(VARIANTS[name], piles, []), faceDown: {} }));
        }""",
        [described(each) for each in tables],
    )


def test_a_card_that_could_be_needed_is_not_safe():
    cases = [
        (table("klondike-1", [2, 2, 1, 0], t1="3C", t2="AS", t3="2H"), ["t2", "t3"]),
        (table("klondike-1", [2, 2, 2, 0], t1="3C", w="3D"), ["t1"]),
        (table("klondike-1", w="AS"), ["w"]),
        (table("vegas", w="AS"), ["w"]),
        (table("klondike-3", t1="AC", w="AS", s="5D"), ["t1"]),
        (table("freecell", [2, 2, 2, 0], t1="3C", t2="3D", e3="AS"), ["t1", "e3"]),
        (table("backbone", [1, 1, 0, 0, 0, 1, 0, 0], t1="2C", t2="2D", t3="AC", b1="AS", c="AH"), ["t2", "t3", "c"]),
    ]
    assert safe_piles([each for each, _ in cases]) == [safe for _, safe in cases]


def test_a_safe_card_never_loses_a_game_and_fair_play_knows_it():
    tables = [endgame(variant, seed) for variant in VARIANTS.values() for seed in range(150)]
    checked = dict.fromkeys(VARIANTS, 0)
    for before, piles in zip(tables, safe_piles(tables), strict=True):
        for move in (parse_move(f"{pile}>f") for pile in piles):
            assert sends_a_safe_card(before, move)
            if can_be_won(before, 300):
                assert can_be_won(before.play(move)[0], 3000) is not False, before
                checked[before.variant.name] += 1
    assert min(checked.values()) >= 10, checked


def plays_home(game):
    return any(move.endswith(">f") for move in game.legal_moves())


def two_aces_in_one_column(game):
    return allows("t6>f", "t6>f")(game) and not plays_home(game) and allows("draw")(game) and not plays_home(game)


async def test_safe_cards_go_home_once_chosen_but_not_straight_after_going_back(chromium, wire, node):
    person = await chromium.person(node, PHONE)
    _, _, race_id = await sit_down(wire, node, person, seed=deal_where(two_aces_in_one_column))
    made = person.page.locator("#moves")

    async def rests_at(moves):
        await expect(made).to_have_text(str(moves))
        await asyncio.sleep(SEVERAL_BEATS_S)
        assert await made.text_content() == str(moves)

    await rests_at(0)
    await person.press("Settings")
    await person.page.locator("[name=safe][value=on]").check()
    await person.press("Close")
    await expect(made).to_have_text("2")
    await person.press("Undo")
    await rests_at(3)
    await person.page.reload()
    await rests_at(3)
    await person.page.keyboard.press("d")
    await expect(made).to_have_text("5")
    await person.confirm("Restart")
    await rests_at(6)
    assert await stored_moves(wire, node, person, race_id) == ["t6>f", "t6>f", "undo", "draw", "t6>f", "restart"]


async def test_a_tap_that_is_too_late_for_a_safe_card_plays_nothing(chromium, wire, node):
    person = await chromium.person(node, PHONE)
    await choose(person, safe="on")
    seed = deal_where(lambda game: not plays_home(game) and allows("draw", "draw", "w>f", "w>t3")(game))
    await person.page.clock.install()
    game, _, race_id = await sit_down(wire, node, person, "vegas", seed=seed)
    await expect(person.page.locator("#round-trip-ms")).to_contain_text("ms")
    # The moment must still be to come when the page hears of it, but before a socket would give up on an answer.
    await person.page.clock.pause_at(await person.page.evaluate("Date.now()") / 1000 + 4)
    await person.play(game, ["draw", "draw"], "touch")
    await person.page.clock.run_for(200)
    await person.page.touchscreen.tap(*await person.place_of("w"))
    await person.page.clock.resume()
    assert await stored_moves(wire, node, person, race_id) == ["draw", "draw", "w>f"]


async def test_a_run_of_automatic_moves_raises_no_flag_and_auto_finish_follows(chromium, wire, node):
    person = await chromium.person(node, PHONE)
    game, moves, race_id = await sit_down(wire, node, person)
    seat = await wire.seat(node, race_id, await person.identity())
    line = moves[: next(n for n, move in enumerate(moves) if "auto" in game.legal_moves() or game.play(move) is None)]
    await seat.send_moves(line)
    await seat.until("ok", n=len(line))
    await choose(person, safe="on")
    await person.page.reload()
    await person.page.wait_for_function("(n) => document.querySelector('#moves').textContent >= n", arg=len(line) + 3)
    await person.page.evaluate("document.querySelector('[name=finish][value=on]').click()")
    await person.sees("Cleared")
    replay = await wire.get(node, f"/api/races/{race_id}/replay")
    timed = replay["seats"][0]["moves"]
    assert timed[-1][1] == "auto"
    assert all(move.endswith(">f") for _, move in timed[len(line) : -1])
    # The moves that this test sent in one burst are given a person's times.
    by_hand = [(1000 * n + n * n * 37 % 600, move) for n, move in enumerate(line)]
    by_page = [(ms + by_hand[-1][0], move) for ms, move in timed[len(line) :]]
    assert judge("klondike-1", replay["seed"], by_hand + by_page).flags == []


@pytest.mark.parametrize("variant", VARIANTS)
async def test_either_hand_has_the_stock_under_its_thumb(chromium, wire, node, variant):
    person = await chromium.person(node, PHONE)
    await choose(person, stock="right", reach="low", speed="off")
    game, moves, _ = await sit_down(wire, node, person, variant)
    handy = "s" if VARIANTS[variant].cards_a_draw else "e2"
    for side, played in (("right", moves[:6]), ("left", moves[6:12])):
        await person.page.evaluate(f"document.querySelector('[name=stock][value={side}]').click()")
        x, y = await person.place_of(handy)
        assert (x > 180, y > 500) == (side == "right", True)
        await person.play(game, played, "touch")
        await person.shows(game)


def test_no_piles_overlap_or_leave_the_board_however_it_is_held():
    faults = evaluate(
        """async (scripts) => {
            const { layOut } = await import(`${scripts}/board/layout.js`);
            const { VARIANTS } = await import(`${scripts}/engine/variants.js`);
            const sizes = [[310, 400], [310, 490], [380, 690], [740, 800], [570, 350], [990, 760]];
            const faults = [];
            for (const variant of Object.values(VARIANTS)) for (const [width, height] of sizes)
            for (const stock of ["left", "right"]) for (const reach of ["high", "low"]) {
                const { slots, cardWidth, cardHeight } = layOut(variant, width, height, { stock, reach });
                const fanned = (variant.cardsADraw - 1) * 0.48 * cardWidth;
                const boxes = Object.entries(slots).map(([pile, { x, y, floor, fan, liesOnTop }]) => ({
                    pile, x, y, liesOnTop,
                    right: x + cardWidth + (fan === "x" ? fanned : 0),
                    bottom: floor ?? y + cardHeight + (fan === "y" ? fanned : 0),
                }));
                const meet = (a, b) => a !== b && !a.liesOnTop && !b.liesOnTop &&
                    a.x < b.right - 1 && b.x < a.right - 1 && a.y < b.bottom - 1 && b.y < a.bottom - 1;
                for (const box of boxes) {
                    const isOutside = box.x < 0 || box.y < 0 || box.right > width + 1 || box.bottom > height + 1;
                    if (isOutside || boxes.some((other) => meet(box, other)))
                        faults.push([variant.name, width, height, stock, reach, box.pile].join());
                }
                if (cardWidth !== layOut(variant, width, height).cardWidth) faults.push(`${variant.name} shrank`);
            }
            return faults;
        }"""
    )
    assert faults == []


async def test_settings_follow_a_guest_into_an_account_and_to_other_devices(chromium, wire, node, other_node):
    chromium.excuse("ERR_FAILED")
    phone, laptop = (
        await chromium.person(node, PHONE),
        await chromium.person(other_node, reduced_motion="no-preference"),
    )
    await choose(phone, theme="dark", speed="fast")
    await choose(laptop, theme="light", deck="four")
    await phone.visit("/account")
    name = f"Thumb {(await wire.guest(node))['id']}"
    await phone.page.locator("#sign-up [name=name]").fill(name)
    await phone.page.locator("#sign-up [name=password]").fill(PASSWORD)
    await phone.page.keyboard.press("Enter")
    await phone.press("I have saved it")
    await phone.page.wait_for_url(phone.url + "/")

    await phone.page.route("**/api/me/preferences", lambda route: route.abort())
    await phone.press("Settings")
    await phone.page.get_by_role("radio", name="Right").check()
    await phone.page.reload()
    await expect(phone.page.locator("html")).to_have_attribute("data-stock", "right")
    await phone.page.unroute("**/api/me/preferences")
    await phone.page.evaluate("document.querySelector('[name=language][value=ru]').click()")
    account = await wire.post(node, "/api/login", name=name, password=PASSWORD)

    async def is_saved():
        chosen = (await wire.get(node, "/api/me/preferences", account))["chosen"]
        return chosen == {"theme": "dark", "speed": "fast", "stock": "right", "language": "ru"}

    await eventually(is_saved)
    await laptop.become(account)
    await laptop.visit("/rules/vegas")
    for attribute, value in {"lang": "ru", "data-theme": "dark", "data-stock": "right", "data-deck": "four"}.items():
        await expect(laptop.page.locator("html")).to_have_attribute(attribute, value)
    await expect(laptop.page.locator(".board .card").first).to_have_css("transition-duration", "0.07s, 0.07s")


async def test_the_settings_and_the_tables_buttons_fit_a_narrow_phone_in_russian(chromium, wire, node):
    person = await chromium.person(node, PHONE | {"viewport": {"width": 320, "height": 640}}, locale="ru-RU")
    await sit_down(wire, node, person)
    await person.press("Настройки")
    overflowing = await person.page.locator("#settings, #settings .choice > div, #table .controls").evaluate_all(
        "(all) => all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.textContent)"
    )
    assert overflowing == []


async def test_new_deal_ends_a_practice_game_and_starts_another(chromium, wire, node):
    person = await chromium.person(node, PHONE)
    game, _, race_id = await sit_down(wire, node, person, "vegas")
    await expect(person.page.locator("#passes")).to_be_hidden()
    await person.press("I'm stuck")
    await person.sees("This game ends")
    await person.press("Cancel")
    await person.play(game, ["draw"], "touch")
    await person.confirm("New deal")
    new_id = await person.race_id(other_than=race_id)
    await person.is_at_table()
    assert (await wire.get(node, f"/api/races/{new_id}"))["variant"] == "vegas"

    async def has_ended():
        return (await wire.get(node, f"/api/races/{race_id}"))["status"] == "over"

    await eventually(has_ended)


async def test_a_rated_table_shows_ratings_waits_for_a_first_move_and_names_who_won(chromium, wire, node):
    accounts = [await wire.account(node), await wire.account(node)]
    await node.sql("INSERT INTO ratings VALUES ($1, 'vegas', 1623, 60, 30, false, false)", accounts[1]["id"])
    race_id, _, rival = await wire.match(node, accounts, rated=True)
    await node.sql("UPDATE races SET seed = $2 WHERE id = $1", race_id, deal_where(allows("t6>f")))
    await rival.send_moves(["draw"])
    person = await chromium.person(node, PHONE)
    await choose(person, safe="on")
    await person.become(accounts[0])
    await person.visit(f"/race/{race_id}")
    await expect(person.page.locator(".progress", has_text=accounts[1]["name"])).to_contain_text("1623")
    await asyncio.sleep(SEVERAL_BEATS_S)
    await expect(person.page.locator("#moves")).to_have_text("0")
    await expect(person.page.locator("#new-deal")).to_be_hidden()
    await person.page.keyboard.press("d")
    await expect(person.page.locator("#board [data-pile^=f]").first).to_be_visible()
    await rival.send("resign")
    await expect(person.page.locator(".standings li").first.get_by_text("won")).to_be_visible()
    assert "unfinished" in [seat["status"] for seat in (await wire.get(node, f"/api/races/{race_id}"))["seats"]]


async def test_a_tap_plays_no_card_but_the_one_that_it_is_on(chromium, wire, node):
    def has_a_run_whose_top_alone_can_move(game):
        if not allows("t3>t6", "t6>f")(game):
            return False
        game.play("undo")
        plays = [move for move in table_of(game).plays() if move.source == 5]
        return all(move.target == FOUNDATION for move in plays)

    person = await chromium.person(node, PHONE)
    seed = deal_where(has_a_run_whose_top_alone_can_move)
    game, _, race_id = await sit_down(wire, node, person, "vegas", seed=seed)
    for depth in (2, 3):
        x, y = await person.place_of("t3", depth)
        await person.page.touchscreen.tap(x, y - 3)
    await expect(person.page.locator("#moves")).to_have_text("0")
    await person.play(game, ["t3>t6"], "touch")
    for depth in (2, 4):
        x, y = await person.place_of("t6", depth)
        await person.page.touchscreen.tap(x, y - 3)
        await person.page.mouse.click(x, y - 3, button="right")
    assert await stored_moves(wire, node, person, race_id) == ["t3>t6"]
