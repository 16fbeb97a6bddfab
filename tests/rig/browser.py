"""People at a real Chromium. They reach nodes by a name over plain HTTP, as on a home network."""

import asyncio
import re
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import cache
from pathlib import Path

from playwright.async_api import Error, async_playwright, expect

from impatience_engine.game import table_of
from impatience_engine.games.freecell.runs import run_length
from impatience_engine.games.notation import FOUNDATION
from impatience_engine.moves import parse_move
from impatience_server.web.pages.assets import assets

from .balancer import balancer_before
from .link import link_to
from .node_tools import ROOT, install_node_tools
from .programs import needed
from .wire import PATIENCE_S, eventually

HOST = "cards.test"
SCRIPTS = f"/static/{assets().version}/js"
DOUBLE_TAP_S = 0.5
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
NARROW = PHONE | {"viewport": {"width": 320, "height": 640}}
SMALL_PHONE = PHONE | {"viewport": {"width": 320, "height": 568}}
PHONE_ON_ITS_SIDE = PHONE | {"viewport": {"width": 740, "height": 360}}

_SPELL_MS = 2000
_HUNG_UP_WHILE_OPENING = "WebSocket is closed before the connection is established."
_KEYS = {"w": "w", "b1": "b", "b2": "n", "c": "c", "f": "f", "draw": "d", "undo": "u", "auto": "a"}
_KEYS |= {"e1": "x", "e2": "c", "e3": "v", "e4": "b"}

# Where cards are bound, whatever an animation shows.
_PLACES = """(cards) => {
    const board = document.querySelector("#board"), origin = board.getBoundingClientRect();
    const width = parseFloat(board.style.getPropertyValue("--card-width"));
    return cards.map(([pile, depth]) =>
        [board.querySelector(`[data-slot=${pile}]`), ...board.querySelectorAll(`[data-pile=${pile}]`)]
            .map((element) => new DOMMatrix(element.style.transform))
            .map(({ e, f }) => [origin.x + e + width / 2, origin.y + f + width / 8])
            .sort((one, other) => one[1] - other[1] || one[0] - other[0])
            .at(-depth));
}"""
# Playwright's own waits poll, which costs more than the move.
_UNTIL_SHOWN = """([face, moves]) => new Promise((resolve) => {
    const observer = new MutationObserver(look);
    function look() {
        if (face && !document.querySelector(`#board [data-face="${face}"]`)) return;
        if (moves && document.querySelector("#moves").textContent !== moves) return;
        resolve(observer.disconnect());
    }
    observer.observe(document, { subtree: true, childList: true, characterData: true });
    look();
})"""
_PILES = """(board) => {
    const piles = Object.fromEntries([...board.querySelectorAll("[data-slot]")].map((slot) => [slot.dataset.slot, []]));
    for (const card of board.querySelectorAll("[data-pile]")) piles[card.dataset.pile].push(card.dataset.face ?? null);
    return piles;
}"""
_NOTE_PRESSES = 'addEventListener("pointerdown", (press) => { window.lastPress = press; }, true)'
# After a click on a link, the next page shows before its scripts have run. Playwright waits for what is disabled.
_DISABLE_UNTIL_LOADED = """new MutationObserver((_, observer) => {
    const root = document.documentElement;
    if (!root) return;
    observer.disconnect();
    if (document.readyState !== "loading") return;
    root.setAttribute("aria-disabled", "true");
    document.addEventListener("DOMContentLoaded", () => root.removeAttribute("aria-disabled"));
}).observe(document, { childList: true })"""
_MS_SINCE_A_PRESS_THERE = """(button) => {
    const press = window.lastPress, box = button.getBoundingClientRect();
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    const isThere = press && (Math.hypot(x - press.clientX, y - press.clientY) < 48 || button.contains(press.target));
    return isThere ? Math.max(new Event("now").timeStamp - press.timeStamp, 0) : Infinity;
}"""

expect.set_options(timeout=PATIENCE_S * 1000)


@cache
def _axe():
    install_node_tools()
    return (ROOT / "node_modules" / "axe-core" / "axe.min.js").read_text("utf-8")


async def _appears(locator):
    """Waits in short spells, in which Playwright looks ten times a second instead of twice."""
    for _ in range(PATIENCE_S * 1000 // _SPELL_MS - 1):
        with suppress(AssertionError):
            return await expect(locator).to_be_visible(timeout=_SPELL_MS)
    return await expect(locator).to_be_visible(timeout=_SPELL_MS)


class Person:
    def __init__(self, page, url, complaints):
        self.page, self.url = page, url
        self._complaints = complaints
        self._touch = None
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("console", self._hear)

    def _hear(self, said):
        # A page whose socket has failed asks for the time until the server answers, and Chromium logs each try.
        # It also warns when a page hangs up a socket that is still opening, as every page must when it is left.
        is_routine = said.location["url"].endswith("/api/time") or said.text.endswith(_HUNG_UP_WHILE_OPENING)
        if said.type in ("error", "warning") and not is_routine:
            self._complaints.append(f"{said.text} ({said.location['url']})")

    async def visit(self, path):
        await self.page.goto(self.url + path)

    async def new_tab(self):
        return Person(await self.page.context.new_page(), self.url, self._complaints)

    async def press(self, name):
        await self._click(self.page.get_by_role("button", name=name, exact=True).last)

    async def _click(self, button):
        """A person reads a new button first. Pressed at once, it would be ignored as half of a double tap."""
        button = button.and_(self.page.locator(":not([aria-busy], [aria-busy] *)"))
        # The page may be on its way out, and then the next one has had no press.
        with suppress(Error):
            await asyncio.sleep(max(DOUBLE_TAP_S - await button.evaluate(_MS_SINCE_A_PRESS_THERE) / 1000, 0))
        await button.click()

    async def follow(self, name):
        """A link of the header, which a phone keeps in its menu."""
        if await (menu := self.page.locator("[data-opens=menu]")).is_visible():
            await menu.click()
        await self.page.get_by_role("navigation").get_by_role("link", name=name, exact=True).click()

    async def confirm(self, name):
        await self.press(name)
        await self._click(self.page.get_by_role("dialog").get_by_role("button", name=name, exact=True))
        if name == "Restart":
            # Its dialog stays for a frame, unseen.
            await self.page.locator("dialog.answered").wait_for(state="detached")

    async def sees(self, text):
        places = self.page.locator("#announcements, main, dialog[open], #toast")
        await _appears(places.get_by_text(text).filter(visible=True).first)
        await self._has_run_its_scripts()

    async def _has_run_its_scripts(self):
        await self.page.wait_for_load_state("domcontentloaded")

    async def is_at_table(self):
        await _appears(self.page.locator("#board [data-face]").first)

    async def skip_countdown(self, node):
        """Waits for a countdown of 3 s to begin, and goes to the table without sitting through it."""
        await _appears(self.page.locator("#countdown:visible, #table:visible").first)
        await node.pass_time(await self.race_id(), 3)
        await self.is_at_table()

    async def race_id(self, other_than=None):
        await self.page.wait_for_url(lambda url: "/race/" in url and not url.endswith(str(other_than)))
        return self.page.url.rpartition("/")[2]

    async def identity(self):
        [token] = [each["value"] for each in await self.page.context.cookies() if each["name"] == "impatience_token"]
        return {"token": token}

    async def become(self, who):
        await self.page.context.add_cookies([{"name": "impatience_token", "value": who["token"], "url": self.url}])

    async def place_of(self, pile, depth=1):
        """A point on the card so far from the pile's top, or on the empty pile."""
        return (await self.page.evaluate(_PLACES, [[pile, depth]]))[0]

    async def shows(self, game, board="#board"):
        """Each pile on the board has the cards that it has in this game."""
        wanted = {pile: sorted(cards, key=str) for pile, cards in game.view().piles.items()}

        async def is_so():
            shown = await self.page.locator(board).evaluate(_PILES)
            return {pile: sorted(cards, key=str) for pile, cards in shown.items()} == wanted

        await eventually(is_so)

    async def play(self, game, moves, by):
        """Make these moves on the page, by mouse, touch or keyboard, and in `game`."""
        for move in moves:
            await (self._type(table_of(game), move) if by == "keyboard" else self._gesture(table_of(game), move, by))
            turned = game.play(move)
            is_counted = move.endswith(">f") or move in ("undo", "auto")
            if turned or is_counted:
                wanted = [turned[-1] if turned else None, str(game.moves) if is_counted else None]
                try:
                    async with asyncio.timeout(PATIENCE_S):
                        await self.page.evaluate(_UNTIL_SHOWN, wanted)
                except TimeoutError:
                    raise AssertionError(f"the page never showed move {game.moves}, {move}") from None

    async def _type(self, table, move):
        keys = [_KEYS.get(word, word[-1]) for word in move.partition(":")[0].split(">")]
        if (parsed := parse_move(move)).count:
            keys[1:1] = ["-"] * (run_length(table.piles[parsed.source]) - parsed.count)
        for key in keys:
            await self.page.keyboard.press(key)

    async def _gesture(self, table, move, by):
        tap = self.page.mouse.click if by == "mouse" else self.page.touchscreen.tap
        source, _, target = move.partition(":")[0].partition(">")
        parsed = parse_move(move)
        if move == "draw":
            await tap(*await self.place_of("s"))
        elif not target:
            await self.page.locator(f"#{move}").click()
        elif parsed.target == FOUNDATION:
            await tap(*await self.place_of(source))
        else:
            count = table.variant.cards_moved_by(table, parsed)
            await self.drag(*await self.page.evaluate(_PLACES, [[source, count], [target, 1]]), by)

    async def drag(self, start, end, by="mouse"):
        if by == "mouse":
            await self.page.mouse.move(*start)
            await self.page.mouse.down()
            await self.page.mouse.move(*end)
            await self.page.mouse.up()
            return
        self._touch = self._touch or await self.page.context.new_cdp_session(self.page)
        for kind, points in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
            touches = [{"x": x, "y": y} for x, y in points]
            await self._touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})

    async def misfits(self):
        """What is cut off, squeezed or run together, in the open dialog or else on the page."""
        await self._has_run_its_scripts()
        script = Path(__file__).with_name("misfits.js").read_text("utf-8")
        return await self.page.evaluate(f"() => {{ {script}; return misfits(); }}")

    async def assert_accessible(self):
        """axe finds nothing serious, and the page needs no scrolling sideways."""
        await self._has_run_its_scripts()
        await self.page.evaluate(f"() => {{ if (!window.axe) {{ {_axe()} }} }}")
        found = (await self.page.evaluate("axe.run({resultTypes: ['violations'], preload: false})"))["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert not [(each["id"], [node["html"] for node in each["nodes"]]) for each in serious]
        ids = await self.page.locator("[id]").evaluate_all("(all) => all.map((each) => each.id)")
        assert len(ids) == len(set(ids))
        assert await self.page.evaluate("document.documentElement.scrollWidth") <= self.page.viewport_size["width"]


class Chromium:
    def __init__(self, browser, links):
        self._browser = browser
        self._links = links
        self._complaints = []
        self._excused = []

    async def person(self, node, device=DESKTOP, **options):
        context = await self._browser.new_context(**{"locale": "en-GB", "reduced_motion": "reduce"} | device | options)
        context.set_default_timeout(PATIENCE_S * 1000)
        await context.add_init_script(f"{_NOTE_PRESSES}; {_DISABLE_UNTIL_LOADED}")
        return Person(await context.new_page(), f"http://{HOST}:{node.port}", self._complaints)

    async def link_to(self, node):
        """It stays up until the pages have closed, since they would complain of losing it."""
        return await self._links.enter_async_context(link_to(node))

    async def balancer_before(self, node):
        return await self._links.enter_async_context(balancer_before(node))

    def excuse(self, pattern):
        """Chromium logs a failed connection or a refused request by itself, and no page can stop that."""
        self._excused.append(pattern)

    def assert_console_is_clean(self):
        assert not [said for said in self._complaints if not any(re.search(each, said) for each in self._excused)]


@asynccontextmanager
async def launched_browser():
    async with async_playwright() as playwright:
        hosts = f"MAP {HOST} 127.0.0.1, MAP localhost 127.0.0.1, MAP * ~NOTFOUND"
        flags = [f"--host-resolver-rules={hosts}", "--no-proxy-server", "--disable-gpu"]
        browser = await playwright.chromium.launch(executable_path=needed("chromium"), args=flags)
        try:
            yield browser
        finally:
            await browser.close()


@asynccontextmanager
async def visiting(browser):
    """Each person has a browser context of their own, so nothing of theirs is left for the next test."""
    async with AsyncExitStack() as links:
        chromium = Chromium(browser, links)
        try:
            yield chromium
            chromium.assert_console_is_clean()
        finally:
            for context in browser.contexts:
                await context.close()


@asynccontextmanager
async def running_chromium():
    """For a script, which has no fixtures."""
    async with launched_browser() as browser, visiting(browser) as chromium:
        yield chromium
