"""The court cards' portraits, which are an image of their own."""

import re

import pytest
from playwright.async_api import Error

from impatience_server.web.pages.assets import assets
from tests.rig.browser import SCRIPTS
from tests.rig.wire import eventually

SHOW_A_KING = """async ([scripts, suit, deck]) => {
    document.documentElement.dataset.deck = deck;
    const card = (await import(`${scripts}/board/card.js`)).looseCard(`K${suit}`);
    const image = card.querySelector("image");
    document.body.append(card);
    await new Promise((onload, onerror) => Object.assign(image, { onload, onerror }));
    const top = image.parentNode.viewBox.baseVal.y - new DOMMatrix(getComputedStyle(image).transform).f;
    return [top, getComputedStyle(image).color];
}"""
NOTE_LOADS = """window.loaded = [];
    document.body.addEventListener("load", ({ target }) => loaded.push(target.tagName), true);"""


async def test_portraits_have_their_suits_colours_and_need_no_more_network(chromium, wire, node):
    chromium.excuse("ERR_|WebSocket connection to")
    sheet = await wire.request(node, "GET", f"/static/{assets().version}/courts.svg")
    rows = {
        int(top): f"rgb{tuple(bytes.fromhex(colour))}"
        for colour, top in re.findall(r'color="#(\w+)" transform="translate\(50 (\d+)\)"', sheet.text)
    }
    person = await chromium.person(node)
    await person.visit("/about")
    await person.page.evaluate(SHOW_A_KING, [SCRIPTS, "S", "two"])
    await person.page.context.set_offline(True)
    for deck in ("two", "four"):
        for suit in "SHCD":
            top, colour = await person.page.evaluate(SHOW_A_KING, [SCRIPTS, suit, deck])
            assert rows[top] == colour


async def test_portraits_that_failed_to_come_appear_later(chromium, node):
    chromium.excuse("ERR_")
    person = await chromium.person(node)
    await person.page.route("**/courts.svg", lambda route: route.abort())
    await person.visit("/about")
    with pytest.raises(Error, match="Event"):
        await person.page.evaluate(SHOW_A_KING, [SCRIPTS, "S", "two"])
    await person.page.evaluate(NOTE_LOADS)
    await person.page.unroute("**/courts.svg")
    await eventually(lambda: person.page.evaluate("window.loaded.includes('image')"))
