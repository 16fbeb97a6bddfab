"""Pages that stay open through an upgrade, and files that fail to come."""

import asyncio
import itertools
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from playwright.async_api import expect

import impatience_server
from impatience_server.base.bundle import bundled
from impatience_server.web.pages.assets import assets
from tests.rig.processes import Node
from tests.rig.wire import PASSWORD, eventually

from .steps import sit_down

STATIC = f"/static/{assets().version}"


@pytest.fixture(scope="module")
def newer(shared_nodes, tmp_path_factory):
    """A node of another release, beside the shared ones."""
    folder = tmp_path_factory.mktemp("release")
    package = shutil.copytree(Path(impatience_server.__file__).parent, folder / "impatience_server")
    for part in ("sql", "client/web"):
        shutil.copytree(bundled(part), package / "bundled" / part, dirs_exist_ok=True)
    (package / "bundled/client/web/static/js/site/added.js").write_text("export {};")
    node = Node(folder, **shared_nodes[0]._settings, PYTHONPATH=str(folder)).start()
    yield node
    node.stop()
    node.assert_log_is_clean()


@pytest.fixture
async def site(chromium, node):
    chromium.excuse("status of (404|502)|WebSocket connection to")
    return await chromium.balancer_before(node)


@pytest.fixture
async def person(chromium, site):
    person = await chromium.person(site)
    person.loads = []
    person.page.on("domcontentloaded", lambda page: person.loads.append(page.url))
    return person


async def arrive(wire, node, person, path):
    who = await wire.guest(node)
    await person.become(who)
    await person.visit(path)
    return who


async def challenge(wire, node, who):
    await wire.post(node, "/api/challenges", await wire.guest(node, name="Cy"), player=who["id"], variant="vegas")


async def sees_the_challenge(person):
    await expect(person.page.locator("#challenges")).to_contain_text("Cy (guest) challenges you")


async def stays(person):
    """The page knows that it is outdated, and lets a chance to reload go by. It looks for one twice a second."""
    await expect(person.page.locator("#outdated")).to_be_attached()
    loads = len(person.loads)
    await asyncio.sleep(0.7)
    assert len(person.loads) == loads


def fail_once(site, node, endings):
    """Returns the failures that are still to come."""
    failing = list(endings)

    def choose(path):
        if failed := next((ending for ending in failing if path.endswith(ending)), None):
            failing.remove(failed)
        return None if failed else node

    site.choose = choose
    return failing


def answer_in_turn(site, *nodes):
    asked = Counter()

    def choose(path):
        asked[path] += 1
        return nodes[(asked[path] - 1) % len(nodes)]

    site.choose = choose


async def test_a_challenge_reaches_a_page_that_was_open_before_the_upgrade(wire, node, newer, site, person):
    who = await arrive(wire, node, person, "/rules/vegas")
    site.switch_to(newer)
    await challenge(wire, newer, who)
    await sees_the_challenge(person)
    assert len(person.loads) == 2
    assert STATIC not in await person.page.content()


async def test_a_race_is_played_to_its_end_and_then_reviewed(wire, node, newer, site, person):
    game, moves, _, rival = await sit_down(wire, node, person, rivals=1)
    await person.play(game, moves[:3], "keyboard")
    site.switch_to(newer)
    await challenge(wire, newer, await wire.post(node, "/api/me", await person.identity()))
    await stays(person)
    await person.play(game, moves[3:6], "keyboard")
    await person.shows(game)
    assert len(person.loads) == 1
    await rival.send("resign")
    await sees_the_challenge(person)
    await person.sees("Won against a rival who")
    await person.sees(f"Challenge {rival.who['name']}")
    assert len(person.loads) == 2


async def test_the_daily_place_appears(wire, node, newer, site, person, not_near_midnight):
    await arrive(wire, node, person, "/daily/klondike-3")
    await person.press("Play today's deal")
    await person.skip_countdown(node)
    site.switch_to(newer)
    await eventually(lambda: person.page.evaluate("document.querySelector('#reconnecting').hidden"))
    await person.confirm("I'm stuck")
    await person.sees(re.compile(r"You would be #\d+ of \d+"))


async def test_a_half_filled_form_and_an_unread_recovery_code_are_kept(wire, node, newer, site, person):
    who = await arrive(wire, node, person, "/account")
    form = person.page.locator("#sign-up")
    await form.locator("[name=name]").fill(f"Player {who['id']}")
    site.switch_to(newer)
    await challenge(wire, newer, who)
    await expect(person.page.get_by_text("The site has been updated")).to_be_visible()
    await person.assert_accessible()
    await stays(person)
    await form.locator("[name=password]").fill(PASSWORD)
    await form.locator("[name=password]").press("Enter")
    await expect(person.page.get_by_role("dialog")).to_contain_text("recovery code")
    await form.evaluate("(form) => form.reset()")
    await stays(person)
    assert len(person.loads) == 1


async def test_an_import_that_fails_is_tried_again_and_so_is_what_it_imports(wire, node, site, person):
    *_, rival = await sit_down(wire, node, person, rivals=1)
    late = ["/afterwards.js", "/daily_result.js", "/review.js", "/verdict.js", "/en-rest.js", "/review.css"]
    failing = fail_once(site, node, late)
    await rival.send("resign")
    await person.sees("Won against a rival who")
    await person.sees(f"Challenge {rival.who['name']}")
    assert (failing, len(person.loads)) == ([], 1)


@pytest.mark.parametrize(("file", "loads"), [("/dom.js", 2), ("/en.js", 2), ("/all.css", 1)])
async def test_a_page_whose_own_file_fails_recovers(chromium, wire, node, site, person, file, loads):
    # Without its phrases, the page's first try can't get far.
    chromium.excuse("Cannot read properties of undefined")
    # A browser that has preloaded a file in vain may ask once more by itself.
    failing = fail_once(site, node, [file] * 3)
    await person.page.goto(person.url, wait_until="commit")
    await expect(person.page.locator("[data-my-name]")).not_to_be_empty()
    await expect(person.page.locator("header.site")).to_have_css("display", "flex")
    await person.page.wait_for_load_state()
    assert (failing, len(person.loads)) == ([], loads)


async def test_a_page_goes_on_working_while_two_releases_answer_in_turn(wire, node, newer, site, person):
    *_, rival = await sit_down(wire, node, person, rivals=1)
    answer_in_turn(site, newer, newer, node)
    await challenge(wire, node, await wire.post(node, "/api/me", await person.identity()))
    await rival.send("resign")
    await sees_the_challenge(person)
    await person.sees("Won against a rival who")
    assert len(person.loads) == 1


async def test_a_reload_that_brings_the_same_release_is_not_repeated_at_once(wire, node, newer, site, person):
    site.choose = lambda path: newer if path.endswith("/inbox/challenges.js") else node
    await challenge(wire, node, await arrive(wire, node, person, "/rules/vegas"))
    await eventually(lambda: asyncio.sleep(0, len(person.loads) == 2))
    await stays(person)


async def test_a_page_that_imports_only_once_is_given_its_module_or_reloaded(wire, node, newer, site, person):
    """As the pages of release 0.1.0 do."""
    await arrive(wire, node, person, "/rules/vegas")
    answers = itertools.chain([newer, newer], itertools.repeat(node))
    site.choose = lambda path: next(answers) if "/autoplay.js" in path else node
    script = f"import('{STATIC}/js/play/autoplay.js').then((module) => module.Autoplay.name)"
    assert await person.page.evaluate(script) == "Autoplay"

    site.switch_to(newer)
    async with person.page.expect_event("load"):
        await person.page.evaluate(f"void import('{STATIC}/js/race/afterwards.js')")
    assert STATIC not in await person.page.content()


async def test_no_cache_may_keep_an_answer_for_another_release(wire, newer):
    for path, status in (("js/site/challenge_bar.js", 200), ("js/site/dom.js", 404), ("all.css", 404)):
        response = await wire.request(newer, "GET", f"{STATIC}/{path}")
        assert (response.status_code, response.headers["cache-control"]) == (status, "no-store")
