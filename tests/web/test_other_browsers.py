"""Firefox and WebKit, and what only a secure page has: the wake lock, notifications and the service worker."""

import asyncio

import pytest

from tests.rig.events import organise
from tests.rig.other_browsers import firefox, webkit
from tests.rig.speaker import running_speaker
from tests.rig.wire import eventually

pytestmark = [
    pytest.mark.other_browsers,
    # Selenium's driver for WebKit calls Selenium in an outdated way.
    pytest.mark.filterwarnings("ignore:setting .* in RemoteConnection:DeprecationWarning"),
]

CALL_HZ, TICK_HZ, GO_HZ = 880, 520, 1040

NOTE_LOCKS = """window.locks = [];
    const request = navigator.wakeLock.request.bind(navigator.wakeLock);
    navigator.wakeLock.request = (type) => request(type).then((lock) => locks.push(lock) && lock);"""
IS_AWAKE = "locks.some((lock) => !lock.released)"
# A tone ends only once the browser has played it through.
NOTE_TONES = """window.played = [];
    const start = window.OscillatorNode.prototype.start;
    window.OscillatorNode.prototype.start = function (at) {
        this.onended = () => window.played.push(this.frequency.value);
        start.call(this, at);
    };"""
NOTE_SOCKETS = """window.sockets = [];
    window.WebSocket = class extends window.WebSocket { constructor(url) { super(url); window.sockets.push(url); } };"""
TIMES_ASKED = """window.asked = 0;
    const send = window.fetch.bind(window);
    window.fetch = (path, options) => { window.asked += path === "/api/time"; return send(path, options); };"""
NOTIFICATIONS = """return navigator.serviceWorker.ready.then((worker) => worker.getNotifications())
    .then((all) => all.map(({ title, body, data }) => [title, body, data.path]))"""


@pytest.fixture
def speaker():
    with running_speaker() as speaker:
        yield speaker


async def match_with(wire, node):
    """A rival joins the queue that the visitor is in. Returns the race's id and the rival's socket."""
    rival = await wire.guest(node)
    lobby = await wire.socket(node, "/ws/lobby", rival)
    await lobby.send("seek", variant="klondike-1")
    race_id = (await lobby.until("matched"))["race"]
    return race_id, await wire.seat(node, race_id, rival)


@pytest.mark.long
@pytest.mark.parametrize("browser", [firefox, webkit])
async def test_a_race_from_the_queue_is_heard_and_outlasts_an_outage(wire, own_node, speaker, browser):
    node = own_node().start()
    with browser(speaker) as visitor:
        await visitor.visit(node, "/")
        await visitor.run(NOTE_LOCKS + NOTE_TONES + NOTE_SOCKETS + TIMES_ASKED)
        assert await visitor.run("return getComputedStyle(document.querySelector('#level')).appearance") == "none"
        await visitor.keep_picture("home")
        await visitor.click("#race")
        await visitor.until(IS_AWAKE)
        await visitor.until("'audible' in document.documentElement.dataset")
        await visitor.keep_picture("queue")
        race_id, rival = await match_with(wire, node)
        await visitor.until(f"played.includes({CALL_HZ})")
        await rival.send("ready")
        await visitor.until(f"played.includes({TICK_HZ})")
        await visitor.until(f"played.includes({GO_HZ})")
        await visitor.type("dd")
        await visitor.until("document.querySelector('#moves').textContent === '2'")
        await visitor.until(IS_AWAKE)
        await visitor.keep_picture("table")

        await visitor.run("sockets.length = 0")
        node.kill()
        await visitor.until("window.asked >= 3")
        assert len([url for url in await visitor.run("return sockets") if race_id in url]) == 1
        await visitor.type("d")
        await asyncio.to_thread(node.start)
        await visitor.until("document.querySelector('#reconnecting').hidden")
        await visitor.until("document.querySelectorAll('[data-pile=w][data-face]').length === 3")
        await (await wire.seat(node, race_id, rival.who)).send("resign")
        await visitor.sees("Finish my table")
        await visitor.until(f"!{IS_AWAKE}")
        await visitor.keep_picture("result")
        assert await visitor.run("return errors") == []
        replay = await wire.get(node, f"/api/races/{race_id}/replay")
        assert sorted([move for _, move in seat["moves"]] for seat in replay["seats"]) == [[], ["draw"] * 3]

        await visitor.until("navigator.serviceWorker.controller !== null")
        node.kill()
        await visitor.visit(node, f"/replay/{race_id}")
        await visitor.sees("The server can't be reached")
        await asyncio.to_thread(node.start)
        await visitor.sees("More")
        await visitor.keep_picture("replay")
        await visitor.visit(node, "/play/backbone")
        await visitor.until("document.querySelector('#board [data-face]') !== null")
        await visitor.run("document.querySelector('[data-slot=s]').click()")
        await eventually(lambda: visitor.run("return caches.match('/offline.json').then(Boolean, () => false)"))
        node.kill()
        await visitor.visit(node, "/play/freecell")
        await visitor.sees("FreeCell · fair deal")


@pytest.mark.long
async def test_a_hidden_tab_tells_of_a_match_and_a_call(wire, node, other_node, speaker):
    path, organiser, _ = await organise(wire, node, 1, name="Friday cup")
    with firefox(speaker) as visitor:
        await visitor.visit(node, "/")
        await visitor.until("navigator.serviceWorker.controller !== null")
        await visitor.run(NOTE_LOCKS)
        await visitor.click("#race")
        await visitor.click(".notify")
        await visitor.sees("You will be notified")
        visitor.allow("notifications")
        await visitor.until(IS_AWAKE)

        async with visitor.in_another_tab(node, "/rules/vegas"):
            race_id, rival = await match_with(wire, other_node)
            [[title, body, about]] = await eventually(lambda: visitor.run(NOTIFICATIONS))
            assert (title, about) == ("A rival is found", f"/race/{race_id}")
            assert "Klondike" in body
        await visitor.sees(rival.who["name"])
        await visitor.until(f"locks[0].released && {IS_AWAKE}")
        await visitor.until(f"{NOTIFICATIONS.removeprefix('return ')}.then((all) => all.length === 0)")
        await rival.send("leave")
        await visitor.until(f"!{IS_AWAKE}")

        await visitor.visit(node, path.replace("/api/tournaments", "/tournament"))
        await visitor.run(NOTE_LOCKS)
        await visitor.click("[data-key='event.enter']")
        await visitor.until(IS_AWAKE)
        async with visitor.in_another_tab(node, "/rules/vegas"):
            await wire.post(other_node, f"{path}/start", organiser)
            [[title, body, _]] = await eventually(lambda: visitor.run(NOTIFICATIONS))
            assert (title, body) == ("Your tournament race is ready.", "Friday cup")
        assert await visitor.run("return errors") == []
