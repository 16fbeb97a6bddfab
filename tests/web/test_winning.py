"""A win's moment."""

import pytest
from playwright.async_api import expect

from tests.rig.browser import SMALL_PHONE

from .steps import sit_down

HOLD_THE_CARDS_IN_THE_AIR = """() => new MutationObserver(() => {
    for (const flight of document.querySelector(".celebration")?.getAnimations({ subtree: true }) ?? []) {
        flight.pause();
        flight.currentTime = 900;
    }
}).observe(document.body, { childList: true })"""


@pytest.mark.parametrize(("motion", "celebrations"), [("no-preference", 1), ("reduce", 0)])
async def test_a_win_is_celebrated_without_getting_in_the_way(chromium, wire, node, motion, celebrations):
    person = await chromium.person(node, SMALL_PHONE, reduced_motion=motion)
    page = person.page
    game, moves, _, rival = await sit_down(wire, node, person, rivals=1)
    await person.play(game, moves[:1], "keyboard")
    await page.evaluate(HOLD_THE_CARDS_IN_THE_AIR)
    await rival.send("resign")
    rematch = page.get_by_role("button", name="Rematch")
    for first in (page.locator(".won h1"), rematch, page.locator(".review .why")):
        await expect(first).to_be_in_viewport(ratio=1)
    await expect(page.get_by_text("Download the replay")).to_be_hidden()
    await expect(page.locator(".celebration")).to_have_count(celebrations)
    await rematch.click(trial=True)
    await page.evaluate("document.getAnimations().forEach((flight) => flight.finish())")
    await expect(page.locator(".celebration")).to_have_count(0)
