"""A program that follows a release's docs keeps working, unless the changelog gives it an upgrade step."""

import copy
import json
from functools import reduce
from operator import getitem

import pytest

from impatience_server.base.settings import Settings
from tests.rig.events import organise

from . import surface
from .compatibility import breaks_in_http, breaks_in_messages, breaks_in_names, breaks_in_settings
from .recording import SURFACES, documented, shown_in

RELEASED = json.loads((SURFACES / "0.1.0.json").read_text("utf-8"))
WITHDRAWN = {
    "messages": [
        "message challenge is gone",
        "message changed is gone",
        "message hint: the field once is gone",
        "message listen is gone",
        "message ready: the field while_connected is gone",
    ],
    "names": ["impatience_client.Client.create_race: deal has another default"],
    "http": [
        "POST /api/races body.deal has another default",
        "POST /api/tournaments body.deal has another default",
        "the route PUT /api/tournaments/{tournament}/sit-out is gone",
    ],
}
PAGES = """
    / /race/{race} /watch/{race} /overlay/{race} /tv /replay/{race} /replay /retry/{variant} /challenge/{race} /players
    /player/{player} /duels /account /leaderboard/{variant} /moderation /about /tournaments /tournaments/new
    /tournament/{tournament} /tournament/{tournament}/overlay /tournament/{tournament}/projector /daily/{variant}
    /rules /rules/{variant}
"""
FIRST_MESSAGES = {
    "/ws/race/{race}": "state",
    "/ws/watch/{race}": "state",
    "/ws/tournament/{tournament}/updates": "update",
    "/ws/tournament/{tournament}/leaders": "leaders",
    "/ws/lobby": "pong",
}
BREAKS_IN = {
    "names": breaks_in_names,
    "commands": breaks_in_names,
    "settings": breaks_in_settings,
    "messages": breaks_in_messages,
    "http": breaks_in_http,
}


def assert_kept(part, today):
    assert sorted(BREAKS_IN[part](RELEASED[part], today)) == WITHDRAWN.get(part, [])


def test_python_names_keep_their_signatures_and_members():
    assert_kept("names", surface.describe_names())


def test_commands_keep_their_flags():
    assert_kept("commands", surface.describe_commands())


def test_settings_keep_their_names_values_and_defaults():
    assert_kept("settings", surface.describe_settings(Settings))


def test_messages_keep_their_fields():
    assert_kept("messages", surface.describe_messages())


async def test_routes_keep_their_fields_and_errors(wire, node):
    assert_kept("http", surface.describe_http(await wire.get(node, "/api/openapi.json")))


async def test_pages_and_sockets_keep_their_addresses(wire, node):
    race_id, racer = await wire.race(node)
    await racer.send_moves(["draw"])
    await racer.send("stop")
    await racer.until("end")
    await node.sql("UPDATE players SET moderator = true WHERE id = $1", racer.who["id"])
    event_path, _, _ = await organise(wire, node, 0)
    ids = {"race": race_id, "player": racer.who["id"], "tournament": event_path.split("/")[-1], "variant": "vegas"}
    for path in PAGES.split():
        page = await wire.request(node, "GET", path.format(**ids), racer.who, follow_redirects=True)
        assert (page.status_code, page.headers["content-type"]) == (200, "text/html; charset=utf-8"), path
    for path, first_message in FIRST_MESSAGES.items():
        for subprotocol in ("impatience.v1.msgpack", "impatience.v1.json"):
            socket = await wire.socket(node, path.format(**ids), racer.who, subprotocols=[subprotocol])
            assert socket.connection.subprotocol == subprotocol, path
            await socket.connection.close()
        socket = await wire.socket(node, path.format(**ids), racer.who)
        await socket.send("ping")
        await socket.until(first_message)


def test_only_what_the_docs_show_is_recorded():
    today = {"names": surface.describe_names(), "messages": surface.describe_messages()}
    kept = documented(today, shown_in("Call `Client(url).seek(variant)`, or send `seek {rated}`. A Racer may duel."))
    [(name, client)] = kept["names"].items()
    assert (name, list(client["members"])) == ("impatience_client.Client", ["__aenter__", "__aexit__", "seek", "url"])
    assert list(kept["messages"]["schemas"]["Seek"]["properties"]) == ["t", "variant", "rated"]


def changed(part, path, value):
    """The release's description, with the value at a path replaced, or removed if `value` is None."""
    described = copy.deepcopy(RELEASED[part])
    *steps, last = (int(step) if step.isdigit() and len(step) == 1 else step for step in path.split("|"))
    parent = reduce(getitem, steps, described)
    if value is None:
        del parent[last]
    else:
        parent[last] = value
    return described


@pytest.mark.parametrize(
    ("part", "path", "value", "complaint"),
    [
        ("names", "impatience_engine.Game", None, "Game is gone"),
        ("names", "impatience_client.Refused|members|code", None, "Refused.code is gone"),
        ("names", "impatience_client.Refused|bases", [], "the base ClientError is gone"),
        ("names", "impatience_client.Client|members|seek|kind", "function", "seek was a coroutine"),
        ("names", "impatience_client.Client|parameters|0|by_position", False, "by position"),
        ("names", "impatience_client.Client|parameters|1|required", True, "token has become required"),
        ("names", "impatience_client.Client|parameters|2|default", "1", "patience_s has another default"),
        ("commands", "serve|parameters|1", None, "--port is gone"),
        ("commands", "serve|parameters|3|schema|maximum", 8, "--workers has a tighter maximum"),
        ("settings", "properties|IMPATIENCE_WORKER", None, "IMPATIENCE_WORKER is gone"),
        ("settings", "properties|IMPATIENCE_WORKER|default", False, "IMPATIENCE_WORKER has another default"),
        ("settings", "properties|IMPATIENCE_LOG_LEVEL|enum", ["info"], "the value warning is gone"),
        ("messages", "from_clients|0", None, "message hint is gone"),
        ("messages", "schemas|Ok|properties|up", None, "message ok: the field up is gone"),
        ("messages", "schemas|Ok|required", ["t"], "message ok.ms may now be absent"),
        ("messages", "schemas|Seek|required", ["rated"], "seek.rated has become required"),
        ("messages", "close_codes|0", None, "1000 is gone"),
        ("http", "routes|POST /api/guests", None, "POST /api/guests is gone"),
        ("http", "routes|POST /api/guests|needs_token", True, "need a token"),
        ("http", "schemas|Player|properties|bot", None, "seats[].player: the field bot is gone"),
        ("http", "schemas|Race|properties|id", {"anyOf": [{"type": "string"}, {"type": "null"}]}, "and is null"),
        ("http", "schemas|NewGuest|properties|name", {"type": "string"}, "name was null"),
        ("http", "errors|404", [], "not_found is gone"),
    ],
)
def test_a_removal_or_an_incompatible_change_is_caught(part, path, value, complaint):
    assert complaint in "\n".join(BREAKS_IN[part](RELEASED[part], changed(part, path, value)))


@pytest.mark.parametrize(
    ("part", "path", "value"),
    [
        ("names", "impatience_engine.Game|members|later", {"kind": "value"}),
        ("commands", "serve|parameters|3|schema|maximum", 1000),
        ("settings", "properties|IMPATIENCE_LOG_LEVEL|enum", ["debug", "info", "warning"]),
        ("messages", "schemas|Ok|properties|later", {"type": "string"}),
        ("http", "schemas|NewRace|properties|later", {"type": "string"}),
        ("http", "routes|GET /api/later", {}),
    ],
)
def test_an_addition_is_allowed(part, path, value):
    assert list(BREAKS_IN[part](RELEASED[part], changed(part, path, value))) == []
