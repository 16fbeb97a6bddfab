"""The check of what older browsers lack, and the home screen."""

import asyncio
import re
import struct
import subprocess

from playwright.async_api import expect

from tests.rig.browser import SCRIPTS
from tests.rig.node_tools import ROOT, install_node_tools
from tests.rig.wire import eventually

from .steps import sit_down

TOO_NEW = {
    "css": {
        "a { --ink: light-dark(#000, #fff); }": "light-dark()",
        "a:has(b) { color: red; }": ":has",
        "a { & b { color: red; } }": "nesting",
        "a { b { color: red; } }": "nesting",
        "a { user-select: none; }": "user-select",
        "a { height: 2rlh; }": "rlh",
        "a { color: rgb(from red r g b); }": "a relative colour",
        "a { grid-template-columns: subgrid; text-wrap: balance; }": "text-wrap",
        "@starting-style { a { opacity: 0; } }": "@starting-style",
    },
    "js": {
        "[].toSorted();": "Array.toSorted",
        "new Intl.Segmenter();": "Intl.Segmenter",
        "Object.groupBy([], String);": "Object.groupBy",
        "Promise.withResolvers();": "Promise.withResolvers",
        "new Set().union(new Set());": "Set.union",
        "new Map().keys().map(String);": "IteratorObject.map",
        "AbortSignal.any([]);": "AbortSignal.any",
        "document.body.showPopover();": "HTMLElement.showPopover",
        "requestIdleCallback(() => {});": "requestIdleCallback",
    },
}
FINE = {
    "css": "@supports selector(:has(*)) { a:has(b) { top: 0; } } a { -webkit-user-select: none; user-select: none; }",
    "js": "// Optional: Navigator.share.\nnavigator.share?.(); [].map(String); ({ union() {} }).union();",
}


def test_the_check_names_what_is_too_new_and_nothing_else(tmp_path):
    wanted = set()
    for kind, samples in TOO_NEW.items():
        (tmp_path / f"fine.{kind}").write_text(FINE[kind])
        for number, (source, name) in enumerate(samples.items()):
            (tmp_path / f"{number}.{kind}").write_text(source)
            wanted.add((f"{number}.{kind}", name))
    command = [install_node_tools() / "node", ROOT / "scripts/compatibility/check.js", "."]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    found = set(re.findall(r"(\S+):1: (.+) is missing from (?:Safari on iOS 16.4|Firefox 115|Chrome 103)", done.stderr))
    assert done.returncode == 1
    assert wanted - found == set()
    assert "fine." not in done.stderr


async def test_the_manifest_and_the_icons_are_what_a_home_screen_needs(wire, node):
    page = (await wire.request(node, "GET", "/")).text
    links = dict(re.findall(r'<link rel="(manifest|apple-touch-icon)" href="([^"]+)"', page))
    manifest = (await wire.request(node, "GET", links["manifest"], headers={"accept-language": "ru"})).json()
    assert [manifest[key] for key in ("name", "start_url", "display", "lang")] == [
        "Impatience",
        "/",
        "standalone",
        "ru",
    ]
    offered = {(icon["sizes"], icon["purpose"]) for icon in manifest["icons"]}
    assert offered == {(sizes, purpose) for sizes in ("192x192", "512x512") for purpose in ("any", "maskable")}
    for icon in [*manifest["icons"], {"src": links["apple-touch-icon"], "sizes": "180x180"}]:
        response = await wire.request(node, "GET", icon["src"])
        width, height, _, colour_type = struct.unpack(">IIBB", response.content[16:26])
        opaque = 2
        assert (response.headers["content-type"], f"{width}x{height}", colour_type) == (
            "image/png",
            icon["sizes"],
            opaque,
        )
    assert (await wire.request(node, "GET", "/icons/source.png")).status_code == 404


async def test_a_name_is_cut_only_between_letters(chromium, node):
    person = await chromium.person(node)
    await person.visit("/rules/vegas")
    letters = ["a", "й", "🇺🇦", "🇵🇱", "👩🏽‍🚀", "👨‍👩‍👧", "1️⃣", "q̣̇", "กิ", "한", " "]
    split = "async ([path, text]) => (await import(path)).lettersOf(text)"
    assert await person.page.evaluate(split, [f"{SCRIPTS}/site/text.js", "".join(letters)]) == letters


async def test_a_race_takes_the_home_pages_place_and_back_leads_home(chromium, node):
    person = await chromium.person(node)
    await person.page.clock.install()
    await person.visit("/")
    await person.page.evaluate("window.isSameDocument = true")
    await person.press("Race the clock")
    await person.is_at_table()
    assert await person.page.evaluate("window.isSameDocument")
    asked = []
    person.page.on("request", lambda request: asked.append(request.url.removeprefix(person.url)))
    await person.page.clock.fast_forward(11_000)
    await person.press("Settings")
    await person.sees("Four colours")
    await person.assert_accessible()
    assert [path for path in asked if path.startswith("/api/")] == []
    await person.page.go_back()
    await expect(person.page.locator("#race-clock")).to_be_visible()


async def test_a_race_of_another_release_gets_a_document_of_its_own(chromium, node):
    person = await chromium.person(node)
    await person.visit("/")
    await person.page.evaluate(
        """window.isSameDocument = true;
           document.getElementById("entry").src = "/static/0123456789ab/js/pages/home.js";"""
    )
    await person.press("Race the clock")
    await person.is_at_table()
    assert not await person.page.evaluate("window.isSameDocument")


async def test_a_reload_behind_a_proxy_whose_server_is_down_says_so_and_comes_back(chromium, wire, own_node):
    chromium.excuse("status of 50[23]|WebSocket connection to")
    node = own_node().start()
    person = await chromium.person(node, locale="ru-RU")
    # Unlike the usual name, this one counts as secure.
    person.url = f"http://localhost:{node.port}"
    game, *_ = await sit_down(wire, node, person)
    await eventually(lambda: person.page.evaluate("navigator.serviceWorker.controller !== null"))
    node.kill()

    async def answer_as_a_proxy(reader, writer):
        await reader.read(65536)
        writer.write(b"HTTP/1.1 502 Bad Gateway\r\ncontent-length: 0\r\nconnection: close\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(answer_as_a_proxy, "127.0.0.1", node.port):
        await person.page.reload()
        await person.sees("Нет связи с сервером")
    await asyncio.to_thread(node.start)
    await person.is_at_table()
    await person.shows(game)
