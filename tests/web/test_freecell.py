"""What FreeCell adds to the table and to the room's form."""

from playwright.async_api import expect

from impatience_engine import Game, read_replay, verify_replay
from impatience_engine.game import table_of
from impatience_engine.games.freecell.runs import run_length, run_that_fits
from impatience_engine.moves import MOVES, PILE_NAMES, parse_move
from tests.engine.tables import VECTORS
from tests.rig.browser import PHONE, SCRIPTS

from .steps import invite, sit_down, stored_moves

SMALL_PHONE = PHONE | {"viewport": {"width": 320, "height": 640}}
[WIN] = [vector["moves"].split() for vector in VECTORS if vector["seed"] == "ms:617"]


def way_to(condition):
    """The moves of the win of deal 617 up to the first table that meets a condition, and what the condition gave."""
    game = Game("freecell", "ms:617")
    for count, move in enumerate(WIN):
        if found := condition(table_of(game)):
            return WIN[:count], found
        game.play(move)
    raise AssertionError("no table of the win meets the condition")


async def test_two_browsers_race_deal_617_to_the_end_and_its_replay_verifies(chromium, wire, node, other_node):
    host, friend = await chromium.person(node), await chromium.person(other_node, SMALL_PHONE, locale="ru-RU")
    race_id = await invite(host, "freecell", " #617 ")
    await host.sees("10 minutes · deal 617")
    await friend.visit(f"/race/{race_id}")
    await friend.sees("выбранный расклад")
    await friend.press("Занять место")
    await friend.press("На старт!")
    await host.press("I'm ready")
    await host.skip_countdown(node)
    for person, moves, by in ((host, WIN[:-1], "keyboard"), (friend, WIN, "touch")):
        game = Game("freecell", "ms:617")
        await person.is_at_table()
        await person.assert_accessible()
        await person.play(game, moves, by)
        if not game.is_cleared:
            await person.shows(game)
    await host.sees("FreeCell · deal 617")
    await friend.sees("расклад № 617")

    download = (await wire.request(node, "GET", f"/api/races/{race_id}/replay")).content
    replay = read_replay(download)
    verify_replay(replay)
    assert (replay.seed, replay.time_limit_s) == ("ms:617", 600)
    assert [(seat.status, seat.place, len(seat.moves)) for seat in replay.seats] == [
        ("unfinished", 2, len(WIN) - 1),
        ("cleared", 1, len(WIN)),
    ]
    assert all(any(parse_move(move).count for _, move in seat.moves) for seat in replay.seats)
    await host.visit("/replay")
    file = {"name": "617.json", "mimeType": "application/json", "buffer": download}
    await host.page.locator("input[type=file]").set_input_files(file)
    await host.sees("FreeCell · deal 617")


async def test_the_form_takes_a_deals_number_as_people_type_it(chromium, node):
    person = await chromium.person(node)
    await person.visit("/")
    numbers = dict.fromkeys(["617", "#617", " # 617 ", "№617", "No. 617", "MS:617", "0617", "６１７"], 617)
    numbers |= dict.fromkeys(["FreeCell Game #617", "Deal 617", "расклад № 617"], 617)
    numbers |= dict.fromkeys(["11,982", "11 982"], 11982)
    numbers |= dict.fromkeys(["", "617a", "ms:01", "bus:617", "6.17", "casino 617", "catch-22", "1-2"])
    read = await person.page.evaluate(
        """async ([scripts, texts]) => {
            const { typedNumber } = await import(`${scripts}/engine/deal.js`);
            return texts.map((text) => typedNumber(text, "ms:"));
        }""",
        [SCRIPTS, [*numbers]],
    )
    assert read == [*numbers.values()]

    field = person.page.get_by_label("Seed")
    for variant, complaint in (("freecell", "Deals are numbered from 1 to 2,147,483,647."), ("vegas", "")):
        await person.page.locator(f"input[value={variant}]").check()
        await person.press("Invite a friend")
        for typed in ("0", "ms:0", "#-1", "2147483648", "9" * 64):
            await field.fill(typed)
            assert await field.evaluate("(field) => field.validationMessage") == complaint
        await expect(person.page.locator("select[name=deal]")).to_be_disabled()
        await field.fill(" ")
        await expect(person.page.locator("select[name=deal]")).to_be_enabled()
        await person.press("Cancel")
    race_id = await invite(person, "vegas", "617")
    assert (await node.sql("SELECT seed FROM races WHERE id = $1", race_id))[0]["seed"] == "617"


async def test_a_numbered_deal_is_practised_from_the_rules_and_its_replay_has_no_cards_to_turn_up(chromium, wire, node):
    person = await chromium.person(node, SMALL_PHONE)
    await person.visit("/rules/freecell")
    await person.sees("a program can solve a deal before the first move")
    field = person.page.get_by_label("Deal number")
    await field.fill("0")
    assert "from 1 to" in await field.evaluate("(field) => field.validationMessage")
    await field.fill("#617")
    await field.press("Enter")
    await person.sees("FreeCell · deal 617")
    await person.shows(Game("freecell", "ms:617"))
    game, _, race_id = await sit_down(wire, node, person, "freecell", seed="ms:617")
    (_, top), (_, under) = await person.place_of("t1"), await person.place_of("t1", 2)
    assert top - under >= 24, "a covered card is too thin for a finger"
    await person.play(game, WIN[:1], "touch")
    await person.shows(game)
    await person.confirm("I'm stuck")
    await person.sees("Game over")
    await person.visit(f"/replay/{race_id}")
    await person.sees("FreeCell · deal 617")
    await expect(person.page.locator("#x-ray")).to_be_hidden()


async def test_taps_use_the_cells_and_a_run_that_is_too_long_says_so(chromium, wire, node):
    def run_too_long(table):
        for source, target in ((one, other) for one in range(8) for other in range(8) if one != other):
            run = table.piles[source] and run_that_fits(table.piles[source], table.piles[target])
            if run and run > table.variant.most_that_move(table, target) and table.piles[target]:
                return PILE_NAMES[source], PILE_NAMES[target], run
        return None

    person = await chromium.person(node, SMALL_PHONE)
    game, _, race_id = await sit_down(wire, node, person, "freecell", seed="ms:617")
    await expect(person.page.locator("#waste:visible, #passes:visible")).to_have_count(0)
    idle = next(pile for pile in PILE_NAMES[:8] if sum(move.startswith(pile) for move in game.legal_moves()) == 4)
    await person.page.touchscreen.tap(*await person.place_of(idle, 5))
    await person.page.touchscreen.tap(*await person.place_of(idle))
    await person.drag(await person.place_of("t8"), await person.place_of("e1"), "touch")
    for key in ("8", "e", "u", "u", "u"):
        await person.page.keyboard.press(key)
    tried = [f"{idle}>e1", "t8>e2", "t8>e3", "undo", "undo", "undo"]
    for move in tried:
        game.play(move)

    moves, (source, target, run) = way_to(run_too_long)
    await person.play(game, moves, "keyboard")
    await person.shows(game)
    await person.drag(await person.place_of(source, run), await person.place_of(target), "touch")
    await person.sees("That run is too long")
    await person.page.keyboard.press("h")
    await expect(person.page.locator(".slot.hinted")).to_have_count(1)
    stored = await stored_moves(wire, node, person, race_id)
    assert (stored[: len(tried)], len(stored)) == (tried, game.moves)


async def test_the_browser_and_the_engine_agree_on_every_count(chromium, node):
    def counts_allowed(table):
        moves = [move for move in MOVES if move.count and table.piles[move.source]]
        return sorted(
            move.text
            for move in moves
            if not table.piles[move.target]
            and move.count
            <= min(run_length(table.piles[move.source]), table.variant.most_that_move(table, move.target))
        )

    game, expected = Game("freecell", "ms:617"), []
    for move in WIN:
        game.play(move)
        expected.append(counts_allowed(table_of(game)))
    seeds = ["ms:2147483647", "ms:2147483648", "ms:0", "ms:1e3", "617"]
    person = await chromium.person(node)
    await person.visit("/rules/freecell")
    await person.assert_accessible()
    allowed, dealt = await person.page.evaluate(
        """async ([scripts, win, counted, seeds]) => {
            const { advance, newGame } = await import(`${scripts}/engine/game.js`);
            let position = newGame("freecell", "ms:617");
            const allowed = win.map((move) => {
                position = advance(position, move);
                return counted.filter((each) => advance(position, each)).sort();
            });
            const tables = seeds.map((seed) => newGame("freecell", seed).table);
            return [allowed, tables.map(({ piles, faces }) => piles.t1.map((card) => faces[card]))];
        }""",
        [SCRIPTS, WIN, [move.text for move in MOVES if move.count] + ["t1>e1:1", "t1>f:1", "t1>t2:0"], seeds],
    )
    assert any(expected)
    assert allowed == expected
    assert dealt == [Game("freecell", seed).view().piles["t1"] for seed in seeds]
