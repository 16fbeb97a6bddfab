"""Every route that changes something, tried as nobody, a guest, another player and the owner."""

import uuid

from impatience_server.app import ROUTES
from tests.rig.wire import PASSWORD

ANYONE, PLAYERS, ACCOUNTS, OWNER = (
    ("nobody", "guest", "other", "owner"),
    ("guest", "other", "owner"),
    ("other", "owner"),
    ("owner",),
)
RACE, EVENT = "/api/races/{race}", "/api/tournaments/{tournament}"

# Who may, what the path's ids stand for, and the body.
RULES = {
    "POST /api/guests": (ANYONE, None, {}),
    "POST /api/me": (ANYONE, None, {}),
    "POST /api/login": (ANYONE, None, "login"),
    "POST /api/accounts": (("nobody", "guest"), None, "new name"),
    "PUT /api/me/name": (("guest",), None, "new name"),
    "POST /api/logout": (PLAYERS, None, {}),
    "POST /api/me/delete": (PLAYERS, None, {"password": PASSWORD}),
    "PUT /api/me/password": (ACCOUNTS, None, {"old_password": PASSWORD, "new_password": PASSWORD}),
    "POST /api/me/bots": (ACCOUNTS, None, "new name"),
    "POST /api/me/bots/{player}/tokens": (OWNER, "bot", {}),
    "DELETE /api/me/bots/{player}/tokens/{token}": (OWNER, "bot", {}),
    "PUT /api/me/blocks/{player}": (PLAYERS, None, {}),
    "DELETE /api/me/blocks/{player}": (PLAYERS, None, {}),
    "POST /api/reports": (PLAYERS, None, "about"),
    "POST /api/moderation/cases/{case}": (OWNER, "case", {"act": "dismiss"}),
    "DELETE /api/moderation/bans/{player}": (OWNER, "case", {}),
    "POST /api/races": (PLAYERS, None, {"variant": "vegas"}),
    "POST /api/daily/{variant}": (PLAYERS, None, {}),
    f"POST {RACE}/start": (OWNER, "room", {}),
    f"POST {RACE}/abort": (OWNER, "room", {}),
    f"POST {RACE}/bots": (OWNER, "room", {}),
    f"DELETE {RACE}/seats/{{player}}": (OWNER, "room", {}),
    f"POST {RACE}/rematch": (OWNER, "result", {}),
    f"POST {RACE}/ghost": (PLAYERS, "result", {}),
    f"POST {RACE}/analysis": (PLAYERS, "result", {}),
    "POST /api/tournaments": (PLAYERS, None, {"name": "Cup", "format": "single", "variant": "vegas"}),
    f"POST {EVENT}/entrants": (PLAYERS, "open event", {}),
    f"POST {EVENT}/withdraw": (OWNER, "open event", {}),
    f"POST {EVENT}/check-in": (OWNER, "open event", {}),
    f"POST {EVENT}/start": (OWNER, "open event", {}),
    f"POST {EVENT}/cancel": (OWNER, "open event", {}),
    f"PUT {EVENT}/seeds": (OWNER, "open event", {"players": []}),
    f"DELETE {EVENT}/entrants/{{player}}": (OWNER, "open event", {}),
    f"POST {EVENT}/pause": (OWNER, "running event", {}),
    f"POST {EVENT}/sit-out": (OWNER, "running event", {}),
    f"POST {EVENT}/matches/{{match}}/award": (OWNER, "running event", "about"),
    f"POST {EVENT}/matches/{{match}}/replay": (OWNER, "running event", {}),
}


def test_every_route_that_changes_something_has_a_rule():
    assert {f"{method} {route.path}" for route in ROUTES for method in route.methods - {"GET", "HEAD"}} == RULES.keys()


async def set_scene(wire, node, scene, owner, bystander):
    if scene == "bot":
        await wire.post(node, "/api/me/bots", owner, name=uuid.uuid4().hex)
        [bot] = (await wire.get(node, "/api/me", owner))["bots"]
        return {"player": bot["player"]["id"], "token": bot["tokens"][0]["id"]}
    if scene == "case":
        await node.sql("UPDATE players SET moderator = true WHERE id = $1", owner["id"])
        await wire.post(node, "/api/reports", owner, player=bystander["id"])
        return {"case": (await node.sql("SELECT id FROM cases WHERE player_id = $1", bystander["id"]))[0][0]}
    if scene in ("room", "result"):
        race_id = await wire.room(node, owner, seats=3 if scene == "room" else 1, deal="any")
        racer = await wire.seat(node, race_id, bystander if scene == "room" else owner)
        await racer.send("ready")
        await racer.next()
        if scene == "result":
            await racer.send("stop")
            await racer.until("end")
        return {"race": race_id}
    if scene:
        event = await wire.post(
            node, "/api/tournaments", owner, name="Cup", format="arena", variant="vegas", seeding="organiser"
        )
        for who, act in [
            (owner, "entrants"),
            (bystander, "entrants"),
            *[(owner, "start")] * (scene == "running event"),
        ]:
            await wire.post(node, f"/api/tournaments/{event['id']}/{act}", who)
        return {"tournament": event["id"]}
    return {}


async def test_each_is_open_to_exactly_those_who_may(wire, own_node, not_near_midnight):
    node = own_node().start()
    await node.sql("UPDATE nodes SET has_worker = true")
    await node.sql("INSERT INTO deals (variant, grade, seed) VALUES ('vegas', 'easy', 'daily')")
    for route, (allowed, scene, body) in sorted(RULES.items(), key=lambda rule: "daily" not in rule[0]):
        callers = {
            "nobody": None,
            "guest": await wire.guest(node),
            "other": await wire.account(node),
            "owner": await wire.account(node),
        }
        bystander = await wire.guest(node)
        ids = {"player": bystander["id"], "match": 0, "variant": "vegas"} | await set_scene(
            wire, node, scene, callers["owner"], bystander
        )
        method, path = route.format(**ids).split()
        for role, who in callers.items():
            bodies = {
                "login": {"name": callers["owner"]["name"], "password": PASSWORD},
                "new name": {"name": uuid.uuid4().hex, "password": PASSWORD},
                "about": {"player": bystander["id"], "winner": bystander["id"]},
            }
            response = await wire.request(
                node, method, path, who, json=body if isinstance(body, dict) else bodies[body]
            )
            expected = (200, 201) if role in allowed else (401,) if role == "nobody" else (403, 404, 409)
            assert response.status_code in expected, (route, role, response.text)
