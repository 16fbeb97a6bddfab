"""A large event's page opens with an excerpt, and everything else is a press away."""

from datetime import UTC, datetime

import pytest
from playwright.async_api import expect

from bench.features.filling import add_event
from impatience_server.base.ids import new_id
from impatience_server.players.tokens import issue_token
from tests.rig.browser import PHONE

FIELD, ROUNDS = 130, 8


@pytest.fixture
async def large(wire, node):
    """Makes an event whose rounds are played, and returns its path and an entrant who isn't among the leaders."""
    made = []

    async def make(format_name):
        organiser, field = await wire.guest(node), [new_id(14) for _ in range(FIELD - 1)]
        async with node.transaction() as database:
            await database.execute(
                "INSERT INTO players (id, name, bot) SELECT id, 'Racer ' || id, false FROM unnest($1::text[]) id", field
            )
            event_id = await add_event(
                database, format_name, [organiser["id"], *field], ROUNDS, datetime.now(UTC), None
            )
            await database.execute("UPDATE tournaments SET listed = false WHERE id = $1", event_id)
        made.append((path := f"/api/tournaments/{event_id}", organiser))
        standings = (await wire.get(node, path))["standings"]
        last = next(row["player"] for row in reversed(standings) if row["player"] in field)
        async with node.transaction() as database:
            return path, {"id": last, "token": await issue_token(database, last)}

    yield make
    for path, organiser in made:
        await wire.request(node, "POST", f"{path}/cancel", organiser)


async def visitor(chromium, node, who, path):
    person = await chromium.person(node, PHONE)
    await person.become(who)
    await person.visit(path.replace("api/tournaments", "tournament"))
    return person


async def test_an_arena_opens_with_the_leaders_and_ones_own_rows_and_gives_the_rest_on_request(
    chromium, wire, node, large
):
    path, who = await large("arena")
    whole, excerpt = await wire.get(node, path, who), await wire.get(node, f"{path}?excerpt", who)
    own = [match for match in whole["matches"] if who["id"] in match["players"]]
    assert (len(whole["matches"]), len(own), "is_partial" in whole) == (FIELD // 2 * ROUNDS, ROUNDS, False)
    assert excerpt["matches"] == [each for each in whole["matches"] if each in own + whole["matches"][-60:]]
    assert who["id"] in {entrant["player"] for entrant in excerpt["entrants"]} & excerpt["players"].keys()

    person = await visitor(chromium, node, who, path)
    page = person.page
    await expect(page.locator(".sheet tbody tr")).to_have_count(51)
    await page.get_by_text("Your matches").click()
    await expect(page.locator("details .match")).to_have_count(ROUNDS)
    await person.press("Sit out")
    await expect(page.get_by_role("button", name="Play on")).to_be_visible()
    # Only the player's own rows can tell the page of this.
    await wire.post(node, f"{path}/sit-out", who, paused=False)
    await expect(page.get_by_role("button", name="Sit out")).to_be_visible()
    await expect(page.locator(".sheet tbody tr")).to_have_count(51)

    rival = next(player for player in own[0]["players"] if player != who["id"])
    await page.get_by_role("searchbox").fill(whole["players"][rival]["name"])
    await expect(page.locator(".match")).to_have_count(ROUNDS)
    await expect(page.locator(".sheet tbody tr")).to_have_count(FIELD)


async def test_a_swiss_opens_with_its_last_round_and_a_press_brings_the_others(chromium, node, large):
    path, who = await large("swiss")
    person = await visitor(chromium, node, who, path)
    await expect(person.page.locator("details .match")).to_have_count(ROUNDS)
    await expect(person.page.locator(".rounds")).to_have_count(0)
    await person.press("All the matches")
    await person.press("Round 1")
    await expect(person.page.locator(".match")).to_have_count(FIELD // 2)
