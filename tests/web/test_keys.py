"""Making, using and revoking a commentator's key in the browser."""

from playwright.async_api import expect

from tests.rig.browser import PHONE
from tests.rig.events import organise


async def make_key(person, label):
    await person.press("Commentators' keys")
    await person.press("Make a key")
    return (await person.page.get_by_label(label).input_value()).removeprefix(person.url)


async def test_a_rooms_maker_gives_a_commentator_the_cards_and_takes_them_back(wire, node, other_node, chromium):
    host, commentator = await chromium.person(node, PHONE), await chromium.person(other_node)
    await host.visit("/")
    await host.press("Invite a friend")
    await host.page.get_by_label("Cards, with a key").check()
    await host.page.get_by_label("Delay of the cards").fill("7")
    await host.page.get_by_label("Seed").fill("any")
    await host.press("Make the room")
    race_id = await host.race_id()
    await host.sees("with a delay of 7 seconds")
    link = await make_key(host, "Link for a commentator")
    await host.assert_accessible()

    page, _, key = link.partition("#key=")
    asked = []
    commentator.page.on("request", lambda request: asked.append(f"{request.url} {request.headers.get('referer')}"))
    await commentator.visit(link)
    for racer in [await wire.seat(node, race_id, await wire.guest(node)) for _ in range(2)]:
        await racer.send("ready")
    await expect(commentator.page.locator("#stage [data-face]").first).to_be_visible()
    await commentator.sees("You are 7 seconds behind")
    assert asked
    assert key not in str(asked)
    assert (await wire.request(node, "GET", f"{page}?key={key}")).headers["referrer-policy"] == "no-referrer"

    await host.sees("The cards are sealed")
    await host.press("Commentators' keys")
    await host.press("Revoke")
    await host.sees("Its links stop showing")
    await host.press("Revoke")
    await commentator.sees("This key is wrong, or has been revoked")
    await expect(commentator.page.locator("#stage [data-face]")).to_have_count(0)
    await commentator.sees("The cards are sealed")


async def test_a_racer_is_told_who_makes_keys_and_an_events_link_opens_its_races(wire, node, other_node, chromium):
    path, organiser, entrants = await organise(wire, node, 2, spectate="commentated")
    page = path.replace("/api/tournaments", "/tournament")
    maker, racer, commentator = [await chromium.person(each) for each in (node, node, other_node)]
    for person, who in ((maker, organiser), (racer, entrants[0])):
        await person.become(who)
        await person.visit(page)
    await commentator.visit(await make_key(maker, "Link for a commentator"))
    [match] = (await wire.post(node, f"{path}/start", organiser))["matches"]
    await racer.page.locator("#call button").click()
    await racer.race_id()
    await expect(racer.page.locator("#room .notice", has_text="Commentators")).to_contain_text(organiser["name"])
    rival = await wire.seat(node, match["live_race"], entrants[1])
    await rival.send("ready")
    await racer.page.locator("#room button.primary[aria-disabled=false]").click()
    await commentator.page.locator(".match.live a").click()
    await expect(commentator.page.locator("#stage [data-face]").first).to_be_visible()
