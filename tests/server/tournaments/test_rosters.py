"""Closing a tournament to strangers: the entry code, and the roster with its personal codes."""

import asyncio
import csv
import io
import json

from tests.rig.events import organise
from tests.rig.wire import PASSWORD, assert_refused


def enter(wire, node, path, who, **body):
    return wire.request(node, "POST", f"{path}/entrants", who, json=body)


async def test_an_entry_code_admits_whoever_knows_it_and_only_organisers_read_it(wire, node, other_node):
    path, organiser, _ = await organise(wire, node, 0, entry_code=" Пики  Seven ")
    guest = await wire.guest(node)
    assert_refused(await enter(wire, other_node, path, guest), 403, "needs_code")
    assert_refused(await enter(wire, other_node, path, guest, code="пики\x00"), 403, "wrong_code")
    assert_refused(await wire.request(node, "GET", f"{path}/roster", guest), 403, "not_organiser")
    assert (await wire.post(other_node, f"{path}/entrants", guest, code="\ufeff пИКИ seven\t"))["entrant_count"] == 1
    assert (await wire.post(node, f"{path}/entrants", guest))["needs_code"]
    assert (await wire.get(node, f"{path}/roster", organiser))["entry_code"] == "Пики Seven"
    for public in (path, "/api/tournaments", "/tournaments", path.replace("api/tournaments", "tournament")):
        assert "Seven" not in (await wire.request(node, "GET", public, guest)).text
    assert "seven" not in (node.log + other_node.log).lower()
    await wire.request(node, "PATCH", path, organiser, json={"entry_code": " "})
    assert not (await wire.post(other_node, f"{path}/entrants", await wire.guest(node)))["needs_code"]


async def test_a_personal_code_admits_one_player_whichever_node_they_reach(wire, node, other_node):
    path, organiser, _ = await organise(wire, node, 0)
    roster = await wire.post(node, f"{path}/roster", organiser, text="May 5\r\n\r\n Борис\t\nБОРИС")
    assert ([each["name"] for each in roster["invitations"]], roster["doubled"]) == (["May 5", "Борис"], ["Борис"])
    first, second = (each["code"] for each in roster["invitations"])
    guests = [await wire.guest(node) for _ in range(4)]
    assert await wire.post(node, f"{path}/code", guests[0], code=second) == {"name": "Борис"}
    tries = [
        enter(wire, at, path, who, code=first.upper()) for at, who in zip([node, other_node] * 2, guests, strict=True)
    ]
    answers = await asyncio.gather(*tries)
    assert sorted(answer.json().get("error", "") for answer in answers) == ["", *["code_used"] * 3]
    admitted = guests[[answer.status_code for answer in answers].index(200)]
    await wire.post(node, f"{path}/entrants", admitted, code=second)

    longer = await wire.post(other_node, f"{path}/roster", organiser, text="May 5\nБорис\nClara")
    assert [each["code"] for each in longer["invitations"]][:2] == [first, second]
    assert [each["has_entered"] for each in longer["invitations"]] == [True, False, False]
    assert first not in json.dumps(await wire.get(node, path))
    export = await wire.request(node, "GET", f"{path}/roster/links.csv", organiser)
    link = f"{node.url}{path.replace('api/tournaments', 'tournament')}#code={first}"
    name, exported_link, _, entered_as = list(csv.reader(io.StringIO(export.text)))[1]
    assert (name, exported_link, entered_as) == ("'May 5", link, admitted["name"])

    await wire.request(node, "DELETE", f"{path}/invitations/{longer['invitations'][1]['id']}", organiser)
    assert_refused(await enter(wire, node, path, await wire.guest(node), code=second), 403, "wrong_code")


async def test_a_refused_entry_leaves_its_code_unused_and_a_deleted_account_leaves_the_roster(wire, node):
    path, organiser, _ = await organise(wire, node, 0, rated=True)
    [invitation] = (await wire.post(node, f"{path}/roster", organiser, text="Anna"))["invitations"]
    assert_refused(await enter(wire, node, path, await wire.guest(node), code=invitation["code"]), 403, "needs_account")
    account = await wire.account(node)
    await wire.post(node, f"{path}/entrants", account, code=invitation["code"])
    await wire.post(node, "/api/me/delete", account, password=PASSWORD)
    assert (await wire.get(node, f"{path}/roster", organiser))["invitations"] == []
    assert_refused(await enter(wire, node, path, await wire.account(node)), 403, "needs_code")


async def test_the_largest_roster_and_description_fit_even_as_escapes(wire, node):
    def escaped(method, path, who, **body):
        return wire.request(node, method, path, who, content=json.dumps(body))

    organiser = await wire.guest(node)
    terms = {"name": "Я" * 80, "format": "swiss", "variant": "vegas", "private": True}
    made = await escaped("POST", "/api/tournaments", organiser, **terms, description="Ж" * 4000)
    path = f"/api/tournaments/{made.json()['id']}"
    assert (await escaped("PATCH", path, organiser, description="🂡" * 4000)).json()["description"] == "🂡" * 4000
    assert_refused(await escaped("PATCH", path, organiser, description="Ж" * 4001), 400, "malformed")
    text = "\r\n".join(f"{'Ж' * 36}{number:04}\tmember{number}@example.org" for number in range(1024))
    roster = (await escaped("POST", f"{path}/roster", organiser, text=text)).json()
    assert len({each["code"] for each in roster["invitations"]}) == 1024
    assert_refused(await escaped("POST", f"{path}/roster", organiser, text="One more"), 429, "too_many")


async def test_wrong_codes_are_limited_across_nodes_and_keep_nobody_else_out(wire, own_node):
    nodes = [own_node(IMPATIENCE_RATE_LIMITS="on", IMPATIENCE_SHED_LOAD="off").start() for _ in range(2)]
    path, _, _ = await organise(wire, nodes[0], 0, entry_code="spades")
    guesser, member = await wire.guest(nodes[0]), await wire.guest(nodes[0])
    for number in range(10):
        route = f"{path}/{'code' if number % 3 else 'entrants'}"
        answer = await wire.request(nodes[number % 2], "POST", route, guesser, json={"code": str(number)})
        assert_refused(answer, 403, "wrong_code")
    assert_refused(await enter(wire, nodes[0], path, guesser, code="spades"), 429, "too_fast")
    for _ in range(12):
        await wire.post(nodes[1], f"{path}/entrants", member, code="spades")
