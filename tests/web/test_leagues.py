"""A league, as its players follow it on their phones."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from impatience_server.races.kinds import Origin
from tests.rig.browser import PHONE
from tests.rig.events import organise, reaches
from tests.rig.leagues import DAY_S, League
from tests.rig.node_tools import ROOT
from tests.rig.wire import PASSWORD


def test_pages_know_every_kind_of_race_and_ask_none_for_its_name():
    scripts = ROOT / "client/web/static/js"
    assert set(re.findall(r"(?m)^  (\w+): \{", (scripts / "net/kinds.js").read_text("utf-8"))) == set(Origin)
    named = re.compile(rf'origin [=!]== "({"|".join(Origin)})"')
    assert [path.name for path in scripts.rglob("*.js") if named.search(path.read_text("utf-8"))] == []


async def race_alone(person):
    """From the home page to the end of a run."""
    await person.visit("/")
    await person.sees("Your league matches")
    await person.press("Play now")
    await person.sees("You race this deal alone, and only once.")
    await person.press("I'm ready")
    await person.is_at_table()
    await person.confirm("I'm stuck")


@pytest.mark.long
async def test_a_league_of_four_who_are_never_online_together(chromium, wire, own_node, valkey, chat, push):
    settings = {"REDIS_URL": valkey.url, "IMPATIENCE_OUTBOUND_HOSTS": f"{chat.host},{push.host}"}
    nodes = [each.wait_until_up() for each in [own_node(**settings).launch() for _ in range(2)]]
    terms = {"format": "single", "third_place": True, "name": "Winter league", "webhook_url": chat.url}
    league = await League.start(wire, nodes[0], 4, **terms)
    ann, bob, cat, dan = league.entrants
    due = (await league.match())["due_at"][:16].replace("T", " ")
    assert f"Pairings, to play by {due} (UTC)" in (await chat.until(kind="pairings"))["text"]
    for who in (ann, cat):
        await push.subscribe(wire, nodes[1], who)

    async def comes(who):
        person = await chromium.person(nodes[league.entrants.index(who) % 2], PHONE)
        await person.become(who)
        return person

    async def plays(who, outcome):
        person = await comes(who)
        await race_alone(person)
        await person.sees(outcome)
        await person.page.close()

    await plays(ann, "Your run stays secret until your rival has raced this deal.")
    await plays(bob, "Your run stays secret until your rival has raced this deal.")
    await asyncio.gather(*(asyncio.to_thread(node.stop) for node in nodes))
    for node in [node.launch() for node in nodes]:
        node.wait_until_up()

    person = await chromium.person(nodes[1], PHONE)
    # Only a secure origin can be pushed to.
    person.url = f"http://localhost:{nodes[1].port}"
    await push.stand_in(person.page.context)
    await person.become(dan)
    await person.visit(f"/tournament/{league.id}")
    await person.sees("Yet to play")
    await person.sees(f"Your match against \u2068{ann['name']}\u2069 is open until")
    await person.assert_accessible()
    await person.press("Notify me while the site is closed")
    await person.sees("You will be notified on this device")
    await expect(person.page.get_by_role("button", name="Notify me")).to_be_hidden()
    await person.page.close()
    await league.play(dan, (), "resign", seed=None, node=nodes[1])
    await push.until(title=f"You won your race against {dan['name']}.")
    await push.until(title=f"You lost your race against {ann['name']}.")

    person = await comes(ann)
    await person.visit("/")
    await person.sees(f"You won your race against {dan['name']}.")
    await person.page.get_by_role("link", name="Result", exact=True).click()
    await person.sees(f"{dan['name']} resigned.")
    await person.page.get_by_role("link", name="Watch the replay").click()
    await person.page.wait_for_url(re.compile("/replay/"))
    await person.page.close()

    await league.pass_time(6.5 * DAY_S)
    await push.until(title=f"Your match against {bob['name']} is nearly due", path=f"/tournament/{league.id}")
    assert cat["name"] in (await chat.until(kind="unplayed"))["text"]
    await league.pass_time(DAY_S)
    await league.match(lambda match: match["outcome"] == "forfeit", 1)
    event = await wire.get(nodes[0], league.path)
    final, third = (
        next(int(m["id"]) for m in event["matches"] if who["id"] in m["players"] and m["status"] == "running")
        for who in (ann, cat)
    )
    await league.play(bob, (), "resign", seed=None, match=final)
    await plays(ann, "You won!")
    await league.play(dan, (), "resign", seed=None, match=third)
    person = await comes(cat)
    await person.visit("/")
    await person.sees(f"You didn't play in time, so you forfeited the match against {bob['name']}.")
    await race_alone(person)
    await person.sees("You won!")
    event = await reaches(wire, nodes[1], league.path)
    assert [row["player"] for row in event["standings"]] == [who["id"] for who in (ann, bob, cat, dan)]
    await chat.until(kind="podium")
    assert [each["outcome"] for each in chat.items("results")] == ["played", "forfeit", "played", "played"]


async def test_a_league_says_whom_its_start_leaves_out_and_then_a_link_only_moves_an_entry(chromium, wire, node):
    path, who, [entrant] = await organise(wire, node, 1, format="round_robin", window_s=DAY_S)
    page = path.replace("api/tournaments", "tournament")
    roster = await wire.post(node, f"{path}/roster", who, text="Theo\nOlu")
    theo, olu = (f"{page}#code={each['code']}" for each in roster["invitations"])
    phone, other = await chromium.person(node, PHONE), await chromium.person(node, PHONE)
    await phone.visit(theo)
    await phone.sees("play each match when it suits you")
    await phone.press("Enter")
    await phone.sees("can close this page")

    await phone.become(who)
    await phone.visit(page)
    await phone.press("Start now")
    await expect(phone.page.get_by_role("dialog")).to_contain_text(re.compile(r"Not entered yet: \W?Olu\W?\."))
    await phone.press("Start now")
    await phone.sees("Yet to play")
    late = await other.new_tab()
    await late.visit(olu)
    await late.sees("This tournament has already started.")
    await other.visit(theo)
    await other.sees("has been playing on another device")
    await other.press("Play here instead")
    await other.page.get_by_role("dialog").get_by_role("button", name="Play here instead").click()
    await other.sees("Your match against")
    await other.visit(page)
    await other.press("Play now")
    await expect(other.page.locator("#billing .rival")).to_contain_text(entrant["name"])


async def test_a_member_is_told_where_their_entry_is_and_is_led_on_to_the_next_league(chromium, wire, node):
    path, who, _ = await organise(wire, node, 1, format="round_robin", window_s=DAY_S, best_of=3, private=True)
    page = path.replace("api/tournaments", "tournament")
    [invitation] = (await wire.post(node, f"{path}/roster", who, text="Theo"))["invitations"]
    code, guest, account = invitation["code"], await wire.guest(node, name="Theo"), await wire.account(node)
    await wire.post(node, f"{path}/entrants", guest, code=code)
    await wire.post(node, f"{path}/start", who)
    following = await wire.post(node, f"{path}/copy", who)
    phone = await chromium.person(node, PHONE)
    await phone.become(guest)
    await phone.visit(f"{page}#code={code}")
    await phone.sees("Next is deal 1.")
    to_next = phone.page.get_by_role("link", name="To the next tournament")
    await expect(to_next).to_have_attribute("href", f"/tournament/{following['id']}#code={code}")
    await phone.press("Play now")
    await phone.sees("I'm ready")

    await wire.post(node, f"{path}/entrants", await wire.guest(node), code=code, claim=True)
    await phone.sees("This race has moved to another device")
    await phone.page.get_by_role("link", name="Back to the tournament").click()
    await phone.sees("Your entry has moved")
    await phone.confirm("Play here instead")
    await phone.sees("Your match against")
    await expect(phone.page.locator("#announcements")).not_to_contain_text("Your entry has moved")

    await wire.post(node, f"{path}/entrants", account, code=code, claim=True)
    await phone.page.locator(".next").get_by_role("link", name="Log in").click()
    await phone.page.wait_for_url(re.compile("/account"))
    await phone.page.locator("#log-in [name=name]").fill(account["name"])
    await phone.page.locator("#log-in [name=password]").fill(PASSWORD)
    await phone.press("Log in")
    await phone.sees("Your match against")
    assert phone.page.url == phone.url + page
