"""Every route that changes something or needs a caller, tried as nobody, a guest, another player and the owner."""

import itertools
import uuid
from datetime import UTC, datetime, timedelta

from impatience_server.web.app import ROUTES
from impatience_server.web.routes import api_operations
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
    "POST /api/recover": (ANYONE, None, "recovery"),
    "POST /api/accounts": (("nobody", "guest"), None, "new name"),
    "PUT /api/me/name": (("guest",), None, "new name"),
    "PUT /api/me/name/language": (PLAYERS, None, {"language": "ru"}),
    "POST /api/logout": (PLAYERS, None, {}),
    "POST /api/me/delete": (PLAYERS, None, {"password": PASSWORD}),
    "PUT /api/me/password": (ACCOUNTS, None, {"old_password": PASSWORD, "new_password": PASSWORD}),
    "POST /api/me/recovery-code": (ACCOUNTS, None, {"password": PASSWORD}),
    "DELETE /api/me/memos/{memo}": (PLAYERS, None, {}),
    "DELETE /api/me/bot-tokens": (ACCOUNTS, None, {}),
    "POST /api/me/bots": (ACCOUNTS, None, "new name"),
    "POST /api/me/bots/{player}/tokens": (OWNER, "bot", {}),
    "DELETE /api/me/bots/{player}/tokens/{token}": (OWNER, "bot", {}),
    "PATCH /api/me/preferences": (ACCOUNTS, None, {"chosen": {"theme": "dark"}}),
    "PUT /api/me/push": (PLAYERS, None, "subscription"),
    "DELETE /api/me/push": (PLAYERS, None, {}),
    "PUT /api/me/blocks/{player}": (PLAYERS, None, {}),
    "DELETE /api/me/blocks/{player}": (PLAYERS, None, {}),
    "PUT /api/me/follows/{player}": (PLAYERS, None, {}),
    "DELETE /api/me/follows/{player}": (PLAYERS, None, {}),
    "POST /api/me/solo": (PLAYERS, None, {"games": []}),
    "POST /api/solo/hint": (PLAYERS, None, {"variant": "vegas", "seed": "x", "moves": []}),
    "POST /api/solo/outlook": (PLAYERS, None, {"variant": "vegas", "seed": "x", "moves": []}),
    "POST /api/seeks/{seek}/accept": (PLAYERS, "seek", {}),
    "POST /api/challenges": (PLAYERS, None, "challenge"),
    "POST /api/challenges/{challenge}/accept": (OWNER, "challenged", {}),
    "POST /api/challenges/{challenge}/decline": (OWNER, "challenged", {}),
    "DELETE /api/challenges/{challenge}": (OWNER, "challenging", {}),
    "POST /api/reports": (PLAYERS, None, "about"),
    "POST /api/moderation/cases/{case}": (OWNER, "case", {"act": "dismiss"}),
    "POST /api/moderation/players/{player}": (OWNER, "case", {"act": "ban"}),
    "DELETE /api/moderation/bans/{player}": (OWNER, "case", {}),
    "POST /api/races": (PLAYERS, None, {"variant": "vegas"}),
    "POST /api/daily/{variant}": (PLAYERS, None, {}),
    "POST /api/duels": (PLAYERS, None, {"variant": "vegas"}),
    "PUT /api/duels/{race}/seen": (OWNER, "duel", {}),
    f"POST {RACE}/start": (OWNER, "room", {}),
    f"POST {RACE}/abort": (OWNER, "room", {}),
    f"POST {RACE}/leave": (OWNER, "room", {}),
    f"POST {RACE}/bots": (OWNER, "room", {}),
    f"DELETE {RACE}/seats/{{player}}": (OWNER, "room", {}),
    f"POST {RACE}/keys": (OWNER, "keys of races", {}),
    f"DELETE {RACE}/keys/{{key}}": (OWNER, "keys of races", {}),
    f"POST {EVENT}/keys": (OWNER, "keys of tournaments", {}),
    f"DELETE {EVENT}/keys/{{key}}": (OWNER, "keys of tournaments", {}),
    f"POST {RACE}/rematch": (OWNER, "result", {}),
    f"POST {RACE}/ghost": (PLAYERS, "result", {}),
    f"POST {RACE}/analysis": (PLAYERS, "result", {}),
    "POST /api/tournaments": (PLAYERS, None, {"name": "Cup", "format": "single", "variant": "vegas"}),
    f"POST {EVENT}/entrants": (PLAYERS, "open event", {}),
    f"POST {EVENT}/code": (ANYONE, "open event", {}),
    f"PATCH {EVENT}": (OWNER, "open event", {"name": "Plate"}),
    f"PUT {EVENT}/organisers/{{player}}": (OWNER, "open event", {}),
    f"DELETE {EVENT}/organisers/{{player}}": (OWNER, "open event", {}),
    f"POST {EVENT}/announcements": (OWNER, "open event", {"text": "Tea"}),
    f"POST {EVENT}/roster": (OWNER, "open event", {"text": "Anna"}),
    f"PATCH {EVENT}/roster": (OWNER, "open event", {"is_closed": True}),
    f"POST {EVENT}/roster/preview": (OWNER, "open event", {"text": "Anna"}),
    f"DELETE {EVENT}/invitations/{{invitation}}": (OWNER, "roster", {}),
    f"POST {EVENT}/invitations/{{invitation}}/renew": (OWNER, "roster", {}),
    f"POST {EVENT}/webhook/trial": (OWNER, "chat", {}),
    f"POST {EVENT}/copy": (OWNER, "open event", {}),
    f"POST {EVENT}/withdraw": (OWNER, "open event", {}),
    f"POST {EVENT}/check-in": (OWNER, "open event", {}),
    f"POST {EVENT}/start": (OWNER, "open event", {}),
    f"POST {EVENT}/cancel": (OWNER, "open event", {}),
    f"PUT {EVENT}/seeds": (OWNER, "open event", {"players": []}),
    f"DELETE {EVENT}/entrants/{{player}}": (OWNER, "open event", {}),
    f"PUT {EVENT}/featured": (OWNER, "running event", {"match": "0"}),
    f"POST {EVENT}/pause": (OWNER, "running event", {}),
    f"POST {EVENT}/sit-out": (OWNER, "running event", {}),
    f"POST {EVENT}/matches/{{match}}/award": (OWNER, "running event", "about"),
    f"POST {EVENT}/matches/{{match}}/replay": (OWNER, "running event", {}),
    f"POST {EVENT}/matches/{{match}}/play": (OWNER, "league", {}),
    f"POST {EVENT}/matches/{{match}}/extend": (OWNER, "league", "later"),
}
# Who may read these paths, by what their ids stand for.
READERS = {
    (ANYONE, None): ["/api/lobby", "/api/seeks", "/api/players", "/api/notice", "/api/daily/{variant}"],
    (PLAYERS, None): [
        f"/api/{part}"
        for part in (
            "me",
            "me/export",
            "me/follows",
            "me/preferences",
            "me/races",
            "me/solo",
            "me/matches",
            "duels",
            "challenges",
        )
    ],
    (OWNER, "case"): [f"/api/moderation{part}" for part in ("", "/log", "/bans", "/activity", "/players/{player}")],
    (OWNER, "keys of races"): [f"{RACE}/keys"],
    (OWNER, "keys of tournaments"): [f"{EVENT}/keys"],
    (OWNER, "roster"): [f"{EVENT}/roster", f"{EVENT}/roster/links.csv", f"{EVENT}/webhook"],
}


def test_every_route_that_changes_something_has_a_rule():
    assert {f"{method} {route.path}" for route in ROUTES for method in route.methods - {"GET", "HEAD"}} == RULES.keys()


def test_every_route_that_reads_for_a_caller_has_a_rule():
    private = {each.path for each in api_operations() if each.method == "GET" and each.needs_caller}
    assert private == {path for (allowed, _), paths in READERS.items() if allowed is not ANYONE for path in paths}


async def set_scene(wire, node, scene, owner, bystander, listener=None):
    if scene == "bot":
        await wire.post(node, "/api/me/bots", owner, name=uuid.uuid4().hex)
        [bot] = (await wire.get(node, "/api/me", owner))["bots"]
        return {"player": bot["player"]["id"], "token": bot["tokens"][0]["id"]}
    if scene == "seek":
        lobby = await wire.socket(node, "/ws/lobby", await wire.guest(node))
        await lobby.send("seek", variant="vegas")
        await lobby.until("seeking")
        return {"seek": (await wire.get(node, "/api/seeks"))["seeks"][0]["id"]}
    if scene in ("challenged", "challenging"):
        sender, recipient = (bystander, owner) if scene == "challenged" else (owner, bystander)
        sent = await wire.post(node, "/api/challenges", sender, player=recipient["id"], variant="vegas")
        return {"challenge": sent["id"]}
    if scene == "case":
        await node.sql("UPDATE players SET moderator = true WHERE id = $1", owner["id"])
        await wire.post(node, "/api/reports", owner, player=bystander["id"])
        return {"case": (await node.sql("SELECT id FROM cases WHERE player_id = $1", bystander["id"]))[0][0]}
    if scene in ("keys of races", "keys of tournaments"):
        path = f"/api/{scene.split()[-1]}"
        made = await wire.post(node, path, owner, name="Cup", format="single", variant="vegas", spectate="commentated")
        key = await wire.post(node, f"{path}/{made['id']}/keys", owner)
        return {"race": made["id"], "tournament": made["id"], "key": key["id"]}
    if scene == "duel":
        return {"race": (await wire.post(node, "/api/duels", owner, variant="vegas"))["id"]}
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
        terms = {"format": "single", "window_s": 600} if scene == "league" else {"format": "arena"}
        event = await wire.post(
            node, "/api/tournaments", owner, name="Cup", variant="vegas", seeding="organiser", **terms
        )
        for who, act in [
            (owner, "entrants"),
            (bystander, "entrants"),
            *[(owner, "start")] * (scene in ("running event", "league")),
        ]:
            await wire.post(node, f"/api/tournaments/{event['id']}/{act}", who)
        if scene == "chat":
            await wire.request(
                node, "PATCH", f"/api/tournaments/{event['id']}", owner, json={"webhook_url": listener.url}
            )
        if scene == "roster":
            roster = await wire.post(node, f"/api/tournaments/{event['id']}/roster", owner, text="Anna")
            return {"tournament": event["id"], "invitation": roster["invitations"][0]["id"]}
        return {"tournament": event["id"]}
    return {}


async def test_each_is_open_to_exactly_those_who_may(wire, push, own_node, not_near_midnight):
    node = own_node(IMPATIENCE_OUTBOUND_HOSTS=push.host).start()
    await node.sql("UPDATE nodes SET has_worker = true")
    await node.sql("INSERT INTO deals (variant, grade, seed) VALUES ('vegas', 'fair', 'daily')")
    for route, (allowed, scene, body) in sorted(RULES.items(), key=lambda rule: "daily" not in rule[0]):
        callers = {
            "nobody": None,
            "guest": await wire.guest(node),
            "other": await wire.account(node),
            "owner": await wire.account(node),
        }
        bystander = await wire.guest(node)
        ids = {"player": bystander["id"], "match": 0, "memo": 1, "variant": "vegas"} | await set_scene(
            wire, node, scene, callers["owner"], bystander, push
        )
        for role, who in callers.items():
            if scene == "seek" and role in ACCOUNTS:
                # The last caller has taken it.
                ids |= await set_scene(wire, node, scene, callers["owner"], bystander)
            method, path = route.format(**ids).split()
            bodies = {
                "login": {"name": callers["owner"]["name"], "password": PASSWORD},
                "new name": {"name": uuid.uuid4().hex, "password": PASSWORD},
                "subscription": push.subscription(),
                "challenge": {"player": bystander["id"], "variant": "vegas"},
                "later": {"due_at": (datetime.now(UTC) + timedelta(days=1)).isoformat()},
                "about": {"player": bystander["id"], "winner": bystander["id"]},
            }
            if body == "recovery":
                bodies[body] = await wire.account(node) | {"password": PASSWORD}
            response = await wire.request(
                node, method, path, who, json=body if isinstance(body, dict) else bodies[body]
            )
            expected = (200, 201) if role in allowed else (401,) if role == "nobody" else (403, 404, 409)
            assert response.status_code in expected, (route, role, response.text)


async def test_each_can_be_read_by_exactly_those_who_may(wire, node):
    bystander, callers = await wire.guest(node), {"nobody": None, "guest": await wire.guest(node)}
    callers |= {role: await wire.account(node) for role in ACCOUNTS}
    for (allowed, scene), paths in READERS.items():
        ids = {"player": bystander["id"], "variant": "vegas"}
        ids |= await set_scene(wire, node, scene, callers["owner"], bystander)
        for path, (role, who) in itertools.product(paths, callers.items()):
            response = await wire.request(node, "GET", path.format(**ids), who)
            expected = (200,) if role in allowed else (401,) if role == "nobody" else (403,)
            assert response.status_code in expected, (path, role, response.text)
