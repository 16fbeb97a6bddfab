"""The narrowest phone, and text at 200% on an ordinary one, with the longest names."""

import os
import uuid

import pytest
from playwright.async_api import expect

from impatience_server.base.languages import languages
from impatience_server.base.limits import MAX_NAME_LENGTH
from tests.engine.tables import winning_game
from tests.rig.browser import SMALL_PHONE
from tests.rig.events import organise
from tests.rig.leagues import League
from tests.rig.wire import PASSWORD

ORDINARY_PHONE = {"width": 390, "height": 844}
# A browser's setting moves the media queries too, and a style sheet doesn't. Each language tries one way.
LARGE_TEXT = {"ru": {"setting_px": 32}, "en": {"style": "200%"}}
_RESTYLE = """async (size) => {
    document.documentElement.style.fontSize = size;
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    return getComputedStyle(document.documentElement).fontSize;
}"""


def long_name():
    return f"Константин Щедрин-Вышнеземский {uuid.uuid4().int}"[:MAX_NAME_LENGTH]


class Tour:
    """Gathers every misfit, so that one run tells of them all."""

    def __init__(self, person, large_text, large_text_screen=ORDINARY_PHONE):
        self.person, self.page = person, person.page
        self.misfits = {}
        self._devtools = None
        self._large_text, self._large_text_screen = large_text, large_text_screen

    async def look(self, name, at="main"):
        await expect(self.page.locator(at).filter(visible=True).first).to_be_visible()
        await self._note(name, at)
        usual = self.page.viewport_size
        is_upright = usual["width"] < usual["height"]
        await self.page.set_viewport_size(self._large_text_screen if is_upright else {"width": 844, "height": 390})
        await self._set_text(**self._large_text)
        await self._note(f"{name}-large-text", at)
        await self.page.set_viewport_size(usual)
        await self._set_text()

    async def _set_text(self, setting_px=16, style=""):
        self._devtools = self._devtools or await self.page.context.new_cdp_session(self.page)
        await self._devtools.send("Page.setFontSizes", {"fontSizes": {"standard": setting_px}})
        assert await self.page.evaluate(_RESTYLE, style) == ("32px" if style else f"{setting_px}px")

    async def _note(self, name, at):
        if found := await self.person.misfits():
            self.misfits[name] = found
        if folder := os.environ.get("SCREENSHOTS"):
            # A picture of the whole page would reset the browser's size of text.
            is_whole = "dialog" not in at and not name.endswith("large-text")
            language = await self.page.locator("html").get_attribute("lang")
            await self.page.screenshot(path=f"{folder}/narrow-{language}-{name}.png", full_page=is_whole)

    async def visit(self, name, path, at="main"):
        await self.person.visit(path)
        await self.page.locator("details").evaluate_all("(all) => all.forEach((each) => each.open = true)")
        await self.look(name, at)

    async def dialog(self, name, opener):
        await self.page.locator(opener).filter(visible=True).first.click()
        await self.look(name, "dialog[open]")
        await self.page.keyboard.press("Escape")


async def test_the_header_is_one_row_at_any_width(chromium, wire, node):
    who = await wire.guest(node, name=long_name())
    for locale in ("en-GB", "ru-RU"):
        person = await chromium.person(node, locale=locale)
        await person.become(who)
        await person.visit("/about")
        # Each is the narrowest that gets more than the one before.
        for width in (320, 833, 1025):
            await person.page.set_viewport_size({"width": width, "height": 600})
            assert await person.misfits() == []


async def test_a_league_fits_the_narrowest_phone_with_large_text(chromium, wire, node):
    t = languages()["ru"].translate
    entrants = [await wire.guest(node, name=long_name()) for _ in range(2)]
    league = await League.start(wire, node, 0, entrants, name=long_name(), best_of=3)
    person = await chromium.person(node, SMALL_PHONE, locale="ru")
    tour = Tour(person, LARGE_TEXT["ru"], SMALL_PHONE["viewport"])
    await person.become(entrants[0])
    await tour.visit("league", f"/tournament/{league.id}", ".next :text('На очереди')")
    await tour.page.locator("[data-opens=settings]").first.dispatch_event("click")
    await tour.look("push", "dialog[open] #push")
    await tour.page.keyboard.press("Escape")
    await person.press(t("event.play"))
    await tour.look("league-room", "body:has(#room .primary) #billing .rival")
    assert not tour.misfits, "\n".join(f"{name}: {found}" for name, found in tour.misfits.items())


@pytest.mark.long
@pytest.mark.parametrize("language", LARGE_TEXT)
async def test_every_page_and_dialog_fits(chromium, wire, own_node, language):
    t = languages()[language].translate

    def button(phrase, **values):
        return f'button:has-text("{t(phrase, **values)}")'

    # On a shared node, the lists would hold whatever other tests had left.
    node = own_node().start()
    chromium.excuse("status of 404")
    tour = Tour(await chromium.person(node, SMALL_PHONE, locale=language), LARGE_TEXT[language])
    await tour.visit("sign-up", "/account")
    who = await wire.post(node, "/api/accounts", name=long_name(), password=PASSWORD)
    await tour.person.become(who)
    await tour.visit("home", "/")
    await expect(tour.page.locator("#play-alone")).to_be_in_viewport(ratio=1)
    for name in ("invite", "settings", "menu"):
        await tour.dialog(name, f"[data-opens={name}]")

    await tour.visit("solo", "/play/backbone", "#board [data-face]")
    for name in ("new-deal", "statistics"):
        await tour.dialog(name, f"#{name}")
    await tour.person.press(t("lesson.start"))
    await tour.look("lesson", "#lesson")

    seed, moves = winning_game("klondike-3")
    race_id = await wire.room(node, who, variant="klondike-3", seed=seed, seats=8, spectate="open")
    guests = [await wire.guest(node, name=long_name()) for _ in range(7)]
    rivals = [await wire.seat(node, race_id, guest) for guest in guests]
    for rival in rivals:
        await rival.send("ready")
    await tour.person.visit(f"/race/{race_id}")
    await tour.person.press(t("room.join"))
    await tour.look("room", button("room.ready"))
    await tour.person.press(t("room.ready"))
    await rivals[0].until("start")
    await rivals[0].send_moves(moves[:-1])
    await rivals[1].send("resign")
    await tour.person.sees(t("status.resigned"))
    await tour.look("table", "#board [data-face]")
    await tour.page.set_viewport_size({"width": 568, "height": 320})
    await tour.look("table-on-its-side", "#board [data-face]")
    await tour.page.set_viewport_size(SMALL_PHONE["viewport"])
    await tour.dialog("resign", "#resign")
    await tour.dialog("lag", "#round-trip")
    await tour.visit("watch", f"/watch/{race_id}", "#stage [data-face]")
    await rivals[0].send_moves(moves[-1:], first=len(moves))
    for rival in rivals[2:]:
        await rival.send("resign")
    await rivals[0].until("end")
    await tour.visit("result", f"/race/{race_id}", ".review")
    await tour.dialog("report", button("moderation.report"))
    await tour.visit("replay", f"/replay/{race_id}", "#review")
    await tour.dialog("review", "#review")
    await tour.dialog("more", "#more")

    rival = await wire.post(node, "/api/accounts", name=long_name(), password=PASSWORD)
    # The first race gives them the ratings that the second one's table shows.
    _, _, loser = await wire.match(node, [who, rival], rated=True)
    await loser.send("resign")
    await loser.until("end")
    rated_id, winner, loser = await wire.match(node, [who, rival], rated=True)
    for racer in (winner, loser):
        await racer.send_moves(["draw"])
        await racer.until("ok")
    await tour.visit("rated-table", f"/race/{rated_id}", ".rated-at")
    await loser.send("resign")
    await tour.look("win", ".review")
    await tour.dialog("challenging", button("challenge.title", name=""))
    await wire.post(node, "/api/reports", who, player=rival["id"], race=rated_id, note=long_name())
    await node.sql("UPDATE players SET moderator = true")

    event, organiser, _ = await organise(wire, node, 0, name=long_name(), no_show_s=3600)
    for guest in guests[:4]:
        await wire.post(node, f"{event}/entrants", guest)
    for name, path, at in [
        ("challenge", f"/challenge/{race_id}", "main"),
        ("own-profile", f"/player/{who['id']}", f'[href*="{race_id}"]'),
        ("profile", f"/player/{guests[0]['id']}", ".tile"),
        ("account", "/account", "main"),
        ("moderation", "/moderation", "main bdi"),
        ("home-again", "/", "#welcome"),
        ("players", "/players", "main"),
        ("duels", "/duels", "main"),
        ("daily", "/daily/klondike-1", "main"),
        ("leaderboard", "/leaderboard/vegas", ".sheet"),
        ("rules", "/rules/backbone", "main"),
        ("about", "/about", "main"),
        ("file", "/replay", "main"),
        ("nowhere", "/nowhere", "main"),
        ("tournaments", "/tournaments", "main"),
        ("organise", "/tournaments/new", "main"),
    ]:
        await tour.visit(name, path, at)

    await tour.person.become(organiser)
    page = event.replace("api/tournaments", "tournament")
    await tour.visit("roster", f"{page}/roster")
    await tour.visit("entries", page, ".sheet")
    await wire.post(node, f"{event}/start", organiser)
    await tour.look("bracket", ".match")
    await tour.dialog("match", ".match button")
    assert not tour.misfits, "\n".join(f"{name}: {found}" for name, found in tour.misfits.items())
