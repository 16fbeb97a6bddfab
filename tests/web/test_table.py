"""Gestures, and the table's shape."""

import time
from itertools import product

import pytest
from playwright.async_api import expect

from impatience_engine import Game
from impatience_engine.bots import Bot, Level
from impatience_engine.bots.chance import seeded_chance
from impatience_engine.bots.games import turns
from impatience_engine.game import table_of
from impatience_engine.seeds import clean_seed
from impatience_engine.variants import VARIANTS
from tests.engine.tables import VECTORS
from tests.rig.browser import DESKTOP, PHONE, PHONE_ON_ITS_SIDE, SCRIPTS
from tests.rig.javascript import evaluate

from .steps import allows, deal_where, sit_down, stored_moves


def test_the_browser_and_the_engine_agree_on_every_variants_play_and_percent():
    lines = [(vector["variant"], clean_seed(vector["seed"]), vector["moves"].split()) for vector in VECTORS]
    for variant, seed in product(VARIANTS, "123"):
        bot = Bot(Level.MEDIUM, seeded_chance(seed))
        lines.append((variant, seed, [move.text for _, move in turns(Game(variant, seed), bot)]))
    results = evaluate(
        """async (scripts, lines) => {
            const { follow, newGame } = await import(`${scripts}/engine/game.js`);
            const { canDraw, percentOf } = await import(`${scripts}/engine/table.js`);
            return lines.map(([variant, seed, moves]) => {
                const positions = [newGame(variant, seed)];
                for (const move of moves) positions.push(follow(positions.at(-1), move));
                return positions.map(({ table }) => [percentOf(table), table.score, canDraw(table)].join()).join(" ");
            });
        }""",
        lines,
    )

    def figures(game):
        return f"{game.percent},{game.score},{str(table_of(game).can_draw).lower()}"

    for (variant, seed, moves), result in zip(lines, results, strict=True):
        game = Game(variant, seed)
        expected = [figures(game)]
        for move in moves:
            game.play(move)
            expected.append(figures(game))
        assert result.split() == expected, (variant, seed)


def test_the_browsers_rules_pass_the_vectors():
    results = evaluate(
        """async (scripts, vectors) => {
            const { advance, newGame } = await import(`${scripts}/engine/game.js`);
            const { commitmentOf } = await import(`${scripts}/engine/deal.js`);
            const { hiddenIn } = await import(`${scripts}/engine/table.js`);
            const piles = "t1 t2 t3 t4 t5 t6 t7 t8 b1 b2 c e1 e2 e3 e4 w s f".split(" ");
            const all = ["draw", "undo", "restart", "auto", ...piles.flatMap((a) => piles.map((b) => `${a}>${b}`))];
            return vectors.map((vector) => {
                const seed = vector.seed.trim().toLowerCase().normalize("NFC");
                const positions = [newGame(vector.variant, seed)];
                for (const move of vector.moves.split(" ")) positions.push(advance(positions.at(-1), move));
                const legal = (count) => all.filter((move) => advance(positions[count], move)).sort();
                const { table } = positions.at(-1);
                const shown = ([pile, cards]) =>
                    [pile, cards.map((card, index) => (index < hiddenIn(table, pile) ? null : table.faces[card]))];
                const { score, recycles } = table;
                return {
                    commitment: commitmentOf(vector.variant, seed),
                    legal: Object.fromEntries(Object.keys(vector.legal_after).map((count) => [count, legal(count)])),
                    view: { piles: Object.fromEntries(Object.entries(table.piles).map(shown)), score, recycles },
                };
            });
        }""",
        VECTORS,
    )
    for vector, result in zip(VECTORS, results, strict=True):
        legal = {count: sorted(moves.split()) for count, moves in vector["legal_after"].items()}
        assert result == {"commitment": vector["commitment"], "legal": legal, "view": vector["view"]}


async def test_clicks_and_drops_do_what_was_meant(chromium, wire, node):
    person = await chromium.person(node)
    seed = deal_where(allows("t6>f", "t6>f", "t7>t2"))
    game, _, race_id = await sit_down(wire, node, person, seed=seed)
    mouse = person.page.mouse

    x, y = await person.place_of("t6")
    await mouse.dblclick(x, y + 30, delay=60)
    game.play("t6>f")
    await person.shows(game)
    await mouse.click(*await person.place_of("t6"), button="right")
    game.play("t6>f")
    await person.shows(game)

    start, (x, y) = await person.place_of("t7"), await person.place_of("t2")
    await person.drag(start, await person.place_of("s"))
    await person.drag(start, (x + 70, y + 250))
    await person.press("Undo")
    await mouse.click(*await person.place_of("t7"))
    await expect(person.page.locator("#announcer")).to_contain_text("to Column")
    *moves, tapped = await stored_moves(wire, node, person, race_id)
    assert moves == ["t6>f", "t6>f", "t7>t2", "undo"]
    assert tapped.startswith("t7>")


async def test_a_card_put_back_stays_and_a_hasty_click_plays(chromium, wire, node):
    person = await chromium.person(node, PHONE)
    _, _, race_id = await sit_down(wire, node, person, seed=deal_where(allows("t3>t2")))
    x, y = await person.place_of("t3")
    devtools = await person.page.context.new_cdp_session(person.page)

    for kind, down in (("touchStart", [0]), ("touchMove", [200]), ("touchMove", [3]), ("touchEnd", [])):
        touches = [{"x": x, "y": y + each} for each in down]
        await devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
    await person.drag((x, y), (x, y + 200))
    await expect(person.page.locator("#moves")).to_have_text("0")

    click = {"y": y, "button": "left", "clickCount": 1, "timestamp": time.time()}
    for kind, slip in (("mousePressed", 0), ("mouseMoved", 12), ("mouseReleased", 12)):
        await devtools.send("Input.dispatchMouseEvent", click | {"type": kind, "x": x + slip})
    [move] = await stored_moves(wire, node, person, race_id)
    assert move.startswith("t3>")


async def test_a_double_tap_or_a_held_key_makes_one_move(chromium, wire, node):
    person = await chromium.person(node, PHONE)
    seed = deal_where(lambda game: allows("t6>f", "t6>t2")(game) and allows("undo")(game) and not allows("t6>f")(game))
    _, _, race_id = await sit_down(wire, node, person, seed=seed)
    x, y = await person.place_of("t6")
    devtools = await person.page.context.new_cdp_session(person.page)

    now = time.time()
    for kind, touches in [("touchStart", [{"x": x, "y": y + 10}]), ("touchEnd", [])] * 2:
        await devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches, "timestamp": now})
    for _ in range(3):
        await person.page.keyboard.down("d")
    # The draw waits behind the second tap, which waits for a face. Stopping sooner would drop both.
    await expect(person.page.locator("#moves")).to_have_text("2")
    assert await stored_moves(wire, node, person, race_id) == ["t6>f", "draw"]


async def test_a_tap_deep_in_a_spine_plays_nothing(chromium, wire, node):
    person = await chromium.person(node, PHONE)
    game, moves, _ = await sit_down(wire, node, person, "backbone")
    first = next(index for index, move in enumerate(moves) if move.startswith("b"))
    await person.play(game, moves[:first], "keyboard")
    spine, made = moves[first][:2], person.page.locator("#moves")
    await person.page.touchscreen.tap(*await person.place_of(spine, 5))
    await expect(made).to_have_text(str(first))
    await person.page.touchscreen.tap(*await person.place_of(spine, 2))
    await expect(made).to_have_text(str(first + 1))


async def test_arrows_and_enter_play_and_the_helps_work(chromium, wire, node):
    person = await chromium.person(node)
    game, _, race_id = await sit_down(wire, node, person, seed=deal_where(allows("draw", "w>t3")))
    await person.page.get_by_role("button", name="Stock: 24 cards face down").focus()
    await person.page.keyboard.press("Space")
    [face] = game.play("draw")
    await person.shows(game)
    await expect(person.page.locator("#announcer")).to_contain_text("Turned up")
    await person.page.keyboard.press("v")
    await expect(person.page.get_by_role("dialog").get_by_role("img")).to_have_count(1)
    for key in ("Escape", "ArrowRight", "Enter", "ArrowDown", "ArrowRight", "Enter", "h"):
        await person.page.keyboard.press(key)
    await expect(person.page.locator(f'[data-pile=t3][data-face="{face}"]')).to_be_visible()
    await expect(person.page.locator(".slot.hinted")).to_have_count(1)
    await person.confirm("Restart")
    assert await stored_moves(wire, node, person, race_id) == ["draw", "w>t3", "restart"]


@pytest.mark.parametrize("variant", ["klondike-3", "backbone"])
async def test_the_fullest_table_fits_every_screen(chromium, wire, node, variant):
    person = await chromium.person(node, PHONE, locale="ru-RU")
    await sit_down(wire, node, person, variant, rivals=7)
    await person.page.evaluate(
        """async ([scripts, variant]) => {
            const { Board } = await import(`${scripts}/board/board.js`);
            const { table } = (await import(`${scripts}/engine/game.js`)).newGame(variant, "1");
            const { piles } = table;
            for (const pile of variant === "klondike-3" ? ["t7"] : ["t1", "t3", "t8"]) {
                piles[pile].push(...piles.s.splice(0, 12));
            }
            piles.w.push(...piles.s.splice(0, 3));
            const element = document.querySelector("#board").cloneNode();
            document.querySelector("#board").replaceWith(element);
            new Board(element, table.variant).show(table);
        }""",
        [SCRIPTS, variant],
    )
    for size in (
        PHONE["viewport"],
        PHONE_ON_ITS_SIDE["viewport"],
        DESKTOP["viewport"],
        {"width": 2560, "height": 1080},
    ):
        await person.page.set_viewport_size(size)
        await person.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        boxes = await person.page.locator("#table :is(.card, .controls button, .progress):visible").evaluate_all(
            "(all) => all.map((each) => ({...each.getBoundingClientRect().toJSON(), ...each.dataset}))"
        )
        for box in boxes:
            assert 0 <= box["left"] <= box["right"] <= size["width"], (size, box)
            assert 0 <= box["top"] <= box["bottom"] <= size["height"], (size, box)
        cards = [box for box in boxes if "pile" in box]
        controls_top = min(box["top"] for box in boxes if "pile" not in box and "seat" not in box)
        assert min(card["width"] for card in cards) >= 44
        assert max(box["bottom"] for box in boxes if "seat" in box) <= controls_top
        longest = "t7" if variant == "klondike-3" else "b1"
        tops = sorted(card["top"] for card in cards if card["pile"] == longest and "face" in card)
        assert (tops[-1] - tops[0]) / (len(tops) - 1) >= 0.26 * cards[0]["width"]


REDRAW = """async ([scripts, variant, moves]) => {
    const { Board } = await import(`${scripts}/board/board.js`);
    const { follow, newGame } = await import(`${scripts}/engine/game.js`);
    const [kept, fresh] = [0, 1].map(() => document.body.appendChild(document.createElement("div")));
    for (const element of [kept, fresh]) element.style.cssText = "width: 800px; height: 600px";
    const looks = (element) => [...element.children].map(({ dataset, style, ariaLabel, classList }) =>
        [dataset.pile, dataset.face, style.transform, ariaLabel,
         ["up", "dimmed", "spent"].filter((name) => classList.contains(name))].join());
    let position = newGame(variant, "1");
    const board = new Board(kept, position.table.variant), wrong = [];
    for (const [count, move] of moves.entries()) {
        position = follow(position, move);
        board.show(position.table);
        if (count % 7 && move !== "restart") continue;
        new Board(fresh, position.table.variant).show(position.table);
        if (looks(kept).join() !== looks(fresh).join()) wrong.push(count);
    }
    return wrong;
}"""


@pytest.mark.parametrize("variant", ["klondike-3", "backbone"])
async def test_a_table_that_is_drawn_move_by_move_looks_like_a_fresh_one(chromium, node, variant):
    moves = [move.text for _, move in turns(Game(variant, "1"), Bot(Level.MEDIUM, seeded_chance("1")))][:-1][:120]
    person = await chromium.person(node)
    await person.visit("/play/vegas")
    assert await person.page.evaluate(REDRAW, [SCRIPTS, variant, [*moves, "undo", "undo", "restart"]]) == []
    await expect(person.page.locator("body > .board .card[aria-label]:empty")).to_have_count(0)
