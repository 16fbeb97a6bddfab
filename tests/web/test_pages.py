"""What holds for every page."""

import re

import pytest
from playwright.async_api import expect

from impatience_engine import SeatStatus
from impatience_engine.variants import VARIANTS
from impatience_server.base.bundle import bundled
from impatience_server.base.errors import Code
from impatience_server.base.languages import languages, read_languages
from tests.rig.browser import DESKTOP, PHONE
from tests.rig.phrases import own_phrases

from .steps import invite, sit_down

WEB = bundled("client/web")
PLURAL_FORMS = {"en": {"one", "other"}, "ru": {"one", "few", "many"}}


def forms_of(phrase):
    return [phrase] if isinstance(phrase, str) else list(phrase.values())


@pytest.mark.parametrize("code", PLURAL_FORMS)
def test_english_and_russian_have_every_phrase_with_its_plurals(code):
    assert own_phrases(code).keys() == own_phrases("en").keys()
    for key, phrase in own_phrases(code).items():
        assert isinstance(phrase, str) or phrase.keys() == PLURAL_FORMS[code], key
        for form in forms_of(phrase):
            assert bool(re.search("[а-я]", form, re.I)) == (code == "ru") or form.startswith("{"), key


@pytest.mark.parametrize("code", languages())
def test_a_phrase_takes_the_same_values_in_every_language(code):
    english = own_phrases("en")
    for key, phrase in own_phrases(code).items():
        assert isinstance(phrase, type(english[key])), key
        assert (
            len({frozenset(re.findall(r"\{\w+\}", form)) for form in forms_of(phrase) + forms_of(english[key])}) == 1
        ), key


def test_english_fills_in_what_a_language_leaves_out():
    files = {"en": (WEB / "locales" / "en.toml").read_text("utf-8"), "de": '[site]\nclose = "Schließen"'}
    english, german = read_languages(files).values()
    assert (english.translate("site.close"), german.translate("site.close")) == ("Close", "Schließen")
    assert (german.name, german.guest_names) == ("de", english.guest_names)
    assert german.phrases | {"site.close": "Close"} == english.phrases


def test_every_key_that_a_page_can_ask_for_has_a_phrase():
    sources = "".join(path.read_text("utf-8") for path in [*WEB.glob("static/js/**/*.js"), *WEB.glob("templates/*")])
    files = "|".join({key.partition(".")[0] for key in own_phrases("en")})
    named = set(re.findall(rf'"((?:{files})\.(?!html")[\w-]+(?<!_))"', sources))
    named |= {f"error.{code.text}" for code in Code} | {f"status.{status}" for status in SeatStatus}
    named |= {f"variant.{variant}{part}" for variant in VARIANTS for part in ("", "_short", "_about")}
    for name, variant in VARIANTS.items():
        parts = {"goal", "foundations", "tableau", "tactics", *(pile[0] for pile in variant.reserve_names)}
        named |= {f"guide.{variant.family}_{part}" for part in parts} | {f"guide.{name}_score"}
        named |= {f"guide.{name}_stock"} if variant.cards_a_draw else set()
        named |= {f"keys.{variant.family}"} if variant.reserve else set()
    named |= {f"guide.{name}_tactic" for name, variant in VARIANTS.items() if variant.family == "klondike"}
    assert len(named) > 150
    assert named - own_phrases("en").keys() == set()


def test_the_server_can_tell_which_phrases_a_script_asks_for():
    for path in WEB.glob("static/js/**/*.js"):
        source = path.read_text("utf-8")
        assert not re.search(r"\bt\(\s*`\$\{[^}]*\}\w*\.", source), f"{path.name}: write out a key's section"
        unwritten = r'\bload\((?!import\.meta\.resolve\(("|`[./]*phrases/))'
        if path.name != "loading.js":
            assert not re.search(unwritten, source), f"{path.name}: write out the path to load"
            assert not re.search(r"\bimport\(", re.sub(r"(?s)/\*.*?\*/", "", source)), f"{path.name}: use load()"


@pytest.mark.parametrize(
    ("accepted", "language"), [("ru-RU,ru;q=0.9,en;q=0.8", "ru"), ("uk, RU;q=0.7, en;q=0.5", "ru"), ("zz,ru;q=x", "en")]
)
async def test_the_browsers_language_is_used(wire, node, accepted, language):
    for path in ("/", "/nowhere", "/race/2222", *(f"/rules/{variant}" for variant in VARIANTS)):
        response = await wire.request(node, "GET", path, headers={"accept-language": accepted, "accept": "text/html"})
        assert f'<html lang="{language}"' in response.text
        assert response.status_code == (404 if path in ("/nowhere", "/race/2222") else 200)
        assert "default-src 'self'" in response.headers["content-security-policy"]
        assert "unsafe" not in response.headers["content-security-policy"]


async def test_settings_are_kept(chromium, node):
    person = await chromium.person(node)
    await person.visit("/")
    await person.press("Settings")
    for choice in ("Dark", "Four colours", "Off"):
        await person.page.get_by_label(choice).check()
    await person.press("Close")
    await person.press("Русский")
    await person.sees("Позвоночник")
    await expect(person.page.locator("html")).to_have_css("color-scheme", "dark")
    await expect(person.page.locator("html")).to_have_attribute("data-sound", "off")
    colours = await person.page.locator(".face").evaluate_all(
        "(all) => all.map((face) => getComputedStyle(face).color)"
    )
    assert len(set(colours)) == 4
    assert "impatience_token" not in await person.page.evaluate("document.cookie")


@pytest.mark.parametrize("way", ["Гонка на время", "Играть одному"], ids=["race", "solo"])
async def test_home_and_table_are_small_and_cached_by_content(chromium, wire, node, way):
    person = await chromium.person(node, locale="ru-RU")
    responses = []
    person.page.on("response", lambda response: responses.append(response))
    await person.visit("/")
    await person.press(way)
    await person.is_at_table()
    assert all(response.url.startswith(person.url) for response in responses)
    paths = {response.url.removeprefix(person.url) for response in responses if "/api/" not in response.url}
    fetched = {path: await wire.request(node, "GET", path, headers={"accept-language": "ru"}) for path in paths}
    assert sum(response.num_bytes_downloaded for response in fetched.values()) < 150_000
    for path, response in fetched.items():
        assert response.headers["content-encoding"] == "gzip"
        assert ("immutable" in response.headers["cache-control"]) == path.startswith("/static/")
    assert (await wire.request(node, "GET", "/static/0123456789ab/all.css")).status_code == 404


@pytest.mark.parametrize(("device", "theme"), [(DESKTOP, "light"), (PHONE, "dark")], ids=["desktop", "phone"])
async def test_every_page_is_accessible(chromium, wire, node, device, theme):
    chromium.excuse("status of 404")
    person = await chromium.person(node, device, color_scheme=theme)
    for path in ("/rules/klondike-3", "/rules/backbone", "/nowhere", "/replay", "/"):
        await person.visit(path)
        await person.assert_accessible()
    await person.press("Invite a friend")
    await person.assert_accessible()
    await invite(person, "vegas", "x")
    await person.sees("Leave")
    await person.assert_accessible()
    game, moves, race_id, rival = await sit_down(wire, node, person, rivals=1)
    await person.play(game, moves[:10], "keyboard")
    await person.assert_accessible()
    await rival.send("resign")
    await person.sees("Finish my table")
    await person.assert_accessible()
    await person.page.get_by_role("link", name="Watch the replay").click()
    await person.sees("More")
    await person.assert_accessible()
    await person.visit(f"/challenge/{race_id}")
    await person.assert_accessible()
    await person.follow("My races")
    await person.sees("#1")
    await person.assert_accessible()
