"""Logging in, and giving a player a history or a role."""

from .wire import PASSWORD, assert_refused


def log_in(wire, node, name, password=PASSWORD, **options):
    return wire.request(node, "POST", "/api/login", json={"name": name, "password": password}, **options)


NEW_PASSWORD = "another password"


def recover(wire, node, account, **changes):
    body = {"name": account["name"], "recovery_code": account["recovery_code"], "password": NEW_PASSWORD}
    return wire.request(node, "POST", "/api/recover", json=body | changes)


async def assert_ended(wire, node, who, reason):
    response = await wire.request(node, "GET", "/api/me", who)
    assert_refused(response, 401, "unauthorized")
    assert response.json()["reason"] == reason


async def start(wire, node, race_id, *players):
    racers = [await wire.seat(node, race_id, who) for who in players]
    for racer in racers:
        await racer.send("ready")
    if (await wire.get(node, f"/api/races/{race_id}"))["countdown_s"]:
        await racers[0].until("state", lambda state: state["race"]["status"] == "countdown")
        await node.pass_time(race_id, 3)
    for racer in racers:
        await racer.until("start")
    return racers


async def play(wire, node, *players, race_id=None):
    race_id = race_id or await wire.room(node, players[0], seats=len(players), deal="any")
    racers = await start(wire, node, race_id, *players)
    for racer in racers:
        await racer.send("stop")
    await racers[0].until("end")
    return race_id


async def history(wire, node, who):
    return {race["id"] for race in (await wire.get(node, f"/api/players/{who['id']}/races", who))["races"]}


async def a_moderator(wire, site):
    moderator = await wire.account(site)
    await site.sql("UPDATE players SET moderator = true WHERE id = $1", moderator["id"])
    return moderator


async def ban(wire, site, who):
    """Returns the moderator who did it."""
    moderator = await a_moderator(wire, site)
    await wire.post(site, "/api/reports", moderator, player=who["id"])
    [(case,)] = await site.sql("SELECT max(id) FROM cases WHERE player_id = $1", who["id"])
    await wire.post(site, f"/api/moderation/cases/{case}", moderator, act="ban")
    return moderator
