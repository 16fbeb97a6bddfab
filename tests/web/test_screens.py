"""An event's overlay and its projector view, in the browser."""

import time

from playwright.async_api import expect

from tests.rig.events import deal, organise, reaches
from tests.rig.views import cards_in

FULL_HD = {"viewport": {"width": 1920, "height": 1080}}
DELAY_S = 2
NAMES = ["Anna", "Boris", "Chidi", "Дарья"]


async def test_one_overlay_follows_a_commentated_delayed_bracket_to_its_champion(wire, own_node, valkey, chromium):
    chromium.excuse("WebSocket connection|net::ERR_")
    first, second = (own_node(REDIS_URL=valkey.url).start() for _ in range(2))
    path, organiser, _ = await organise(wire, first, 0, best_of=3, spectate="commentated", delay_s=DELAY_S)
    entrants = [await wire.guest(first, name=name) for name in NAMES]
    for entrant in entrants:
        await wire.post(first, f"{path}/entrants", entrant)
    await first.sql("INSERT INTO ratings VALUES ($1, 'vegas', 1742, 50, 30, false, false)", entrants[1]["id"])
    key = (await wire.post(first, f"{path}/keys", organiser))["key"]
    address = path.replace("/api/tournaments", "/tournament")

    streamer, spectator = await chromium.person(second, FULL_HD), await chromium.person(first, FULL_HD)
    overlay, overheard = streamer.page, []
    spectator.page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: overheard.append(frame)))
    await streamer.visit(f"{address}/overlay#key={key}")
    await spectator.visit(f"{address}/overlay")
    await streamer.sees("Starting soon")

    async def next_race(number):
        """Has the match's next race dealt, and returns its racers."""
        event = await reaches(wire, first, path, lambda event: event["matches"][number]["live_race"] not in dealt)
        dealt.append(event["matches"][number]["live_race"])
        return await deal(wire, first, event["matches"][number], entrants)

    async def win_with_a_last_move(winner, loser):
        """Returns a time before which no page that is delayed may know of it."""
        began = time.monotonic()
        await winner.send("move", n=1, m="draw")
        await winner.until("ok")
        await loser.send("resign")
        await winner.until("end")
        return began + DELAY_S - 0.1

    # The organiser picks the second semi-final, though the first is on too.
    dealt = [None]
    await wire.post(first, f"{path}/start", organiser)
    await wire.request(first, "PUT", f"{path}/featured", organiser, json={"match": "1"})
    (_, darya), (boris, chidi) = await next_race(0), await next_race(1)
    await expect(overlay.locator(".plate")).to_have_text(["Boris17420", "Chidi0"])
    await streamer.sees("Semi-finals · Best of 3")
    await expect(overlay.locator("#stage [data-face]").first).to_be_visible()
    assert await overlay.locator("#display").bounding_box() == {"x": 0, "y": 0, "width": 1920, "height": 1080}
    for part in ("html", "body", "#display"):
        await expect(overlay.locator(part)).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    await expect(spectator.page.locator("#stage [role=progressbar]")).to_have_count(2)
    await expect(spectator.page.locator("[data-face]")).to_have_count(0)

    await darya.send("resign")
    not_before = await win_with_a_last_move(boris, chidi)
    await overlay.locator(".plate.won, #news:not(:empty), #stage [data-pile=w]").first.wait_for(state="attached")
    assert time.monotonic() > not_before
    await expect(overlay.locator(".plate.won")).to_have_text("Boris17421")
    await expect(overlay.locator("#news")).to_contain_text("Boris wins")
    await expect(overlay.locator("#stage [data-pile=w][data-face]").first).to_be_visible()

    for number in (0, 1, 2):
        _, loser = await next_race(number)
        await loser.send("resign")
    await expect(overlay.locator(".tree .lane.won .name")).to_have_text(["Anna", "Boris"])
    await expect(overlay.locator(".tree")).to_be_visible()

    # The overlay's node dies in the last race.
    anna, boris = await next_race(2)
    await expect(overlay.locator(".plate")).to_have_text(["Anna1", "Boris17420"])
    second.kill()
    second.start()
    not_before = await win_with_a_last_move(anna, boris)
    await overlay.locator(".plate.won, #champion:not([hidden])").first.wait_for(state="attached")
    assert time.monotonic() > not_before
    await expect(overlay.locator("#news")).to_contain_text("Anna wins")
    for person in (streamer, spectator):
        await expect(person.page.locator("#champion")).to_be_visible()
        await expect(person.page.locator("#champion")).to_have_text("ChampionAnna")
    await streamer.assert_accessible()
    assert any('"t":"end"' in frame for frame in overheard)
    assert not cards_in(overheard)


async def test_a_framed_projector_view_has_live_bars_and_the_organiser_picks_a_match(wire, node, other_node, chromium):
    path, organiser, entrants = await organise(wire, node, 4)
    address = path.replace("/api/tournaments", "/tournament")
    match = (await wire.post(node, f"{path}/start", organiser))["matches"][1]
    for page in ("", "/overlay", "/projector"):
        policy = (await wire.request(node, "GET", address + page)).headers["content-security-policy"]
        assert ("frame-ancestors" in policy) == (page == "")

    hall = await chromium.person(other_node, FULL_HD)
    await hall.page.set_content(f'<iframe width="1900" height="1000" src="{hall.url}{address}/projector"></iframe>')
    wall = hall.page.frame_locator("iframe")
    racers = await deal(wire, node, match, entrants)
    await expect(wall.get_by_role("progressbar")).to_have_count(2)
    await expect(wall.locator("a, button, input, form")).to_have_count(0)
    await node.sql(
        """WITH race AS (UPDATE races SET version = version + 1 WHERE id = $1)
           UPDATE seats SET percent = 40 WHERE race_id = $1""",
        match["live_race"],
    )
    await expect(wall.get_by_role("progressbar").first).to_have_attribute("aria-valuenow", "40")
    await racers[0].send("resign")
    await expect(wall.locator(".lane.won")).to_contain_text(racers[1].who["name"])
    await expect(wall.get_by_role("progressbar")).to_have_count(0)

    await hall.become(organiser)
    await hall.visit(address)
    await hall.page.locator(".match.live button").click()
    await hall.press("Follow this match in the overlay")
    await reaches(wire, node, path, lambda event: event["featured"] == "0")
    await hall.press("Overlay and projector")
    await expect(hall.page.get_by_label("Projector view")).to_have_value(f"{hall.url}{address}/projector")
