"""Playing with a screen reader, in large print and on other keyboards, and being told why a move is refused."""

import re

import pytest
from playwright.async_api import Error, expect

from impatience_engine import Game
from impatience_engine.game import table_of
from impatience_engine.games.freecell.runs import run_length
from impatience_engine.games.notation import FOUNDATION
from impatience_engine.moves import parse_move
from tests.engine.tables import winning_game
from tests.rig.browser import PHONE
from tests.rig.javascript import evaluate
from tests.rig.wire import eventually

from .steps import deal_where, sit_down

TABLET = PHONE | {"viewport": {"width": 820, "height": 1180}}
RANKS = ["ace", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king"]
CARD = re.compile(rf"({'|'.join(RANKS)}) of (clubs|diamonds|hearts|spades)")

# Like a reader, it hears only what is added to a live region that was there before, and that no dialog covers.
_LISTEN = """
window.heard = [];
new MutationObserver((changes) => {
    for (const { target, addedNodes, type } of changes) {
        const region = (target.closest ? target : target.parentElement)
            ?.closest("[role=log], [role=status], [role=alert], [aria-live=assertive], [aria-live=polite]");
        const cover = document.querySelector("dialog[open]");
        if (!region?.checkVisibility() || (cover && !cover.contains(region))) continue;
        for (const node of type === "characterData" ? [target] : addedNodes) heard.push(node.textContent);
    }
}).observe(document, { subtree: true, childList: true, characterData: true });
"""


class Listener:
    """Someone who has the keyboard, the live regions and the accessibility tree, and nothing else."""

    def __init__(self, page, devtools):
        self.page, self._devtools = page, devtools

    @classmethod
    async def at(cls, person):
        await person.page.add_init_script(_LISTEN)
        return cls(person.page, await person.page.context.new_cdp_session(person.page))

    async def hears(self, pattern):
        """Returns the first such line, and forgets it."""
        take = """(pattern) => {
            const index = heard.findIndex((line) => new RegExp(pattern).test(line));
            return index >= 0 && heard.splice(index, 1)[0];
        }"""
        try:
            return await (await self.page.wait_for_function(take, arg=pattern, polling=10)).json_value()
        except Error:
            pytest.fail(f"nothing like {pattern} in {await self.page.evaluate('heard')}")

    async def presses(self, *keys):
        for key in keys:
            await self.page.keyboard.press(key)

    async def asks(self, *keys, answer):
        await self.page.evaluate("heard.length = 0")
        await self.presses(*keys)
        return await self.hears(answer)

    async def focus(self):
        """The roles and names from the focused node up to the page."""
        nodes = {node["nodeId"]: node for node in (await self._devtools.send("Accessibility.getFullAXTree"))["nodes"]}
        *_, node = (n for n in nodes.values() if any(each["name"] == "focused" for each in n.get("properties", [])))
        path = []
        while node:
            path.append((node["role"]["value"], node.get("name", {}).get("value", "")))
            node = nodes.get(node.get("parentId"))
        return path

    async def tabs_to(self, name):
        for _ in range(30):
            if (await self.focus())[0][1] == name:
                return
            await self.presses("Tab")
        pytest.fail(f"Tab never reaches {name}")


def spoken(face):
    suit = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}[face[1]]
    return f"{RANKS['A23456789TJQK'.index(face[0])]} of {suit}"


@pytest.mark.long
async def test_a_race_is_played_to_its_end_by_ear(chromium, wire, node):
    seed, moves = winning_game("freecell")
    person = await chromium.person(node)
    ear = await Listener.at(person)
    who = await wire.guest(node)
    race_id = await wire.room(node, who, variant="freecell", seed=seed, seats=2, countdown_s=3, time_limit_s=300)
    await person.become(who)
    await person.visit(f"/race/{race_id}")
    await ear.tabs_to("Take a seat")
    await ear.presses("Enter")
    await person.page.get_by_role("button", name="I'm ready").wait_for()
    rival = await wire.seat(node, race_id, await wire.guest(node, name="Rival"))
    await rival.send("ready")
    await ear.hears("^Rival: ready")
    await ear.tabs_to("I'm ready")
    await ear.presses("Space")
    await ear.hears("^[123]$")
    await node.pass_time(race_id, 3)

    dealt = await ear.hears("^The cards are dealt")
    assert len(set(CARD.findall(dealt))) == 52
    # In an application, a reader's browse mode passes every key on.
    assert (await ear.focus())[0] == ("application", "Your table")
    assert await ear.asks("q", "3", answer="^Column 3: ") in dealt
    assert dealt.endswith(await ear.asks("t", answer="^Column 1: "))
    assert "Moves: 0" in await ear.asks("k", answer=r"^\d:\d\d of 5:00")

    await rival.until("start")
    await rival.send_moves(moves[:-1])
    await ear.hears(r"^Rival is \d+% of the way")
    await ear.asks("p", answer=r"^Rival: \d+% of the way.* 0% of the way")

    # The line is planned as cards to play. Where each one lies is learnt only by listening.
    game = Game("freecell", seed)
    for move in moves[:-1]:
        parsed, table = parse_move(move), table_of(game)
        count = table.variant.cards_moved_by(table, parsed) if ">t" in move else 1
        source, target = move.partition(":")[0].split(">")
        card = spoken(game.view().piles[source][-count])
        heard = await ear.asks("t", answer="^Column 1: ")
        kind, number = re.search(rf"(Column|Cell) (\d): [^.]*{card}", heard).groups()
        fewer = ["-"] * (run_length(table.piles[parsed.source]) - count) if parsed.count else []
        onto = "f" if parsed.target == FOUNDATION else "xcvb"[int(target[1]) - 1] if target[0] == "e" else target[1]
        await ear.asks(number if kind == "Column" else "xcvb"[int(number) - 1], *fewer, onto, answer=f"^{card} to ")
        game.play(move)
    await ear.hears("^The win is certain")
    assert ("application", "Your table") in await ear.focus()
    await ear.presses("a")

    async def is_at_the_result():
        return (await ear.focus())[0][0] == "heading"

    await eventually(is_at_the_result)
    assert "You w" in (await ear.focus())[0][1]

    await ear.tabs_to("Watch the replay")
    await ear.presses("Enter")
    await person.page.get_by_role("button", name="Pause").wait_for()
    await ear.presses("k", "Home")
    await ear.asks("ArrowRight", answer=rf"^Move 1 of \d+\. {CARD.pattern} to ")
    assert len(set(CARD.findall(await ear.asks("t", answer="^Column 1: ")))) == 52


async def test_the_last_minute_is_heard(chromium, wire, node):
    person = await chromium.person(node)
    ear = await Listener.at(person)
    await sit_down(wire, node, person, time_limit_s=60)
    await ear.hears(r"^\d\d seconds left")


async def test_what_appears_by_itself_is_heard_even_over_a_dialog(chromium, node):
    person = await chromium.person(node)
    ear = await Listener.at(person)
    await person.visit("/about")
    await person.press("Settings")
    await person.page.locator("main").evaluate(
        """(main) => {
            const news = Object.assign(document.createElement("p"), { textContent: "News" });
            news.setAttribute("role", "status");
            main.append(news);
        }"""
    )
    await ear.hears("^News$")


async def test_keys_follow_their_letters(chromium, wire, node):
    person = await chromium.person(node)
    await sit_down(wire, node, person)
    devtools = await person.page.context.new_cdp_session(person.page)
    waste = person.page.locator("#board [data-pile=w]")

    async def press(key, code, ctrl=False):
        for kind in ("rawKeyDown", "keyUp"):
            await devtools.send(
                "Input.dispatchKeyEvent", {"type": kind, "key": key, "code": code, "modifiers": 2 * ctrl}
            )

    # German, French and Russian.
    for draw, undo, place in (("d", "z", "KeyY"), ("d", "z", "KeyW"), ("в", "я", "KeyZ")):
        for ctrl in (True, False):
            await press(draw, "KeyD")
            await expect(waste).to_have_count(1)
            await press(undo, place, ctrl)
            await expect(waste).to_have_count(0)
    await press("d", "KeyD")
    await expect(waste).to_have_attribute("data-face", re.compile(".."))
    for key, code, pile in (("w", "KeyZ", "w"), ("-", "Digit6", "t6"), ("&", "Digit1", "t1")):
        await press(key, code)
        await expect(person.page.locator("#board .chosen")).to_have_attribute("data-pile", pile)
        await person.page.keyboard.press("Escape")
    await press(",", "KeyM")
    await expect(person.page.locator("html")).to_have_attribute("data-sound", "on")
    await press("m", "Semicolon")
    await expect(person.page.locator("html")).to_have_attribute("data-sound", "off")


REFUSALS = [
    ("klondike-1", "t1=5H", "t1", 1, ["t2"], "Only a king goes on an empty column."),
    ("klondike-1", "t1=5H t2=9S", "t1", 1, ["t2"], "This one takes the eight of diamonds or eight of hearts."),
    ("klondike-1", "t1=5H t2=AS", "t1", 1, ["t2"], "Nothing goes on an ace."),
    ("klondike-1", "t1=5H", "t1", 1, ["f"], "A foundation starts with an ace."),
    ("klondike-1", "t1=5H f3=AH", "t1", 1, ["f"], "the two of hearts comes first."),
    ("klondike-1", "t1=5H,4S", "t1", 2, ["f"], "Only one card at a time"),
    ("klondike-1", "t1=5H,4S", "t1", 2, None, "The five of hearts has nowhere to go. It needs the six of clubs or"),
    ("klondike-1", "t1=KH", "t1", 1, None, "Moving a whole column"),
    ("klondike-1", "w=KH " + " ".join(f"t{n}={n + 1}H" for n in range(1, 8)), "w", 1, None, "needs an empty column"),
    ("klondike-1", "f3=AH t1=2S", "f3", 1, ["t1"], "never comes back"),
    ("klondike-1", "t1=5H", "w", 1, ["t1"], "no card there"),
    ("vegas", "t1=5H", "t1", 1, ["w"], "No card can be put there."),
    ("backbone", "t1=5H t2=6S", "t1", 1, ["t2"], "down in suit. This one takes the five of spades."),
    ("backbone", "b1=5H c=6S", "b1", 1, ["t2"], "Play the coccyx first"),
    ("backbone", "t1=5H c=6H", "t1", 1, ["c"], "No card can be put there."),
    ("backbone", "t1=3H f3=AH,2H,3H f7=AH", "t1", 1, ["f"], "the two of hearts comes first."),
    ("freecell", "t1=5H e1=2S", "t1", 1, ["e1"], "that one is taken"),
    ("freecell", "t1=5H e1=2S e2=3S e3=4S e4=5S", "t1", 1, ["e1", "e2"], "Every cell is taken."),
    ("freecell", "e1=2S", "e1", 1, ["e2"], "in a cell already"),
    ("freecell", "t1=5H,4S", "t1", 2, ["e1"], "Only one card at a time"),
]


def test_each_refusal_has_its_reason():
    reasons = evaluate(
        """async (scripts, cases) => {
            const { whyNotPlayed } = await import(`${scripts}/play/refusals.js`);
            const { dealtFrom } = await import(`${scripts}/engine/deal.js`);
            const { VARIANTS } = await import(`${scripts}/engine/variants.js`);
            return cases.map(([name, lying, source, count, targets]) => {
                const piles = lying.split(" ").map((pile) => pile.split("="));
                const dealt = Object.fromEntries(piles.map(([pile, faces]) => [pile, faces.split(",")]));
                const table = { ...dealtFrom(VARIANTS[name], dealt, []), faceDown: {} };
                return whyNotPlayed(table, source, count, targets ?? undefined);
            });
        }""",
        REFUSALS,
    )
    assert [(case, said) for case, said in zip(REFUSALS, reasons, strict=True) if case[-1] not in said] == []


async def test_a_refusal_is_shown_for_any_gesture_until_the_next_move(chromium, wire, node):
    person = await chromium.person(node, PHONE)
    seed = deal_where(lambda game: game.legal_moves() == ["draw"])
    await sit_down(wire, node, person, "vegas", seed=seed)
    tap = person.page.touchscreen.tap
    await tap(*await person.place_of("t7", 7))
    await person.sees("A card turns up once")
    await tap(*await person.place_of("t7"))
    await person.sees("has nowhere to go")
    await person.drag(await person.place_of("t7"), await person.place_of("f4"), "touch")
    await person.sees("A foundation starts with an ace")
    for keys, reason in (("12", "alternating colours"), ("u", "no undo"), ("a", "win is certain"), ("w", "no card")):
        await person.page.keyboard.type(keys)
        await person.sees(reason)
    await person.page.keyboard.press("d")
    await expect(person.page.locator("#toast")).to_be_empty()


async def test_cards_fill_a_tablet_and_large_print_is_larger(chromium, wire, node):
    person = await chromium.person(node, TABLET)
    await sit_down(wire, node, person, "backbone")
    card = person.page.locator("#board [data-pile=t1]")
    assert (await card.bounding_box())["width"] >= 88
    usual = await card.locator("text").first.bounding_box()
    await person.press("Settings")
    await person.page.get_by_label("Large print").check()
    await person.page.reload()
    assert (await card.locator("text").first.bounding_box())["height"] > 1.7 * usual["height"]
