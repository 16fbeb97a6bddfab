"""Scenarios of each way into a race."""

import random
from typing import Final

from .filling import VARIANT
from .site import Login, Site, Socket

_ROOM: Final = {"variant": VARIANT, "countdown_s": 0}


async def deal(site: Site, race_id: str, players: list[Login], kind: str) -> list[Socket]:
    """Returns each player's socket, after one move."""
    racers = []
    for who in players:
        with site.measuring("socket", "/ws/race/{race}", "taking a seat"):
            racers.append(await site.socket("/ws/race/{race}", who, race=race_id))
            await racers[-1].until("state")
    with site.measuring("socket", "/ws/race/{race}", f"getting ready for {kind}"):
        for racer in racers:
            await racer.send("ready")
        while (message := await racers[0].receive()).get("race", {}).get("status") not in ("countdown", "running"):
            pass
    for racer in racers[message["t"] == "start" :]:
        await racer.until("start")
    for racer in racers:
        with site.measuring("socket", "/ws/race/{race}", "a move"):
            await racer.send("move", n=1, m="draw")
            await racer.until("ok")
    return racers


async def play(site: Site, race_id: str, players: list[Login], kind: str) -> None:
    await end(site, await deal(site, race_id, players, kind), kind)


async def end(site: Site, racers: list[Socket], kind: str) -> None:
    with site.measuring("socket", "/ws/race/{race}", f"ending {kind}"):
        for racer in racers:
            await racer.send("stop")
        await racers[-1].until("end")


async def _someone(site: Site) -> Login:
    return await site.log_in(random.randrange(site.size.accounts // 10, site.size.accounts))


async def host_a_room(site: Site) -> None:
    host, friend, stranger = site.regular, await site.guest(), await site.guest()
    race = (await site.ask("POST /api/races", host, _ROOM | {"seats": 4}))["id"]
    racers = [await site.socket("/ws/race/{race}", who, race=race) for who in (host, friend, stranger)]
    for racer in racers:
        await racer.until("state")
    await site.ask("DELETE /api/races/{race}/seats/{player}", host, race=race, player=stranger["id"])
    for racer in racers[:2]:
        await racer.send("ready")
    await site.until("SELECT bool_and(status = 'ready') FROM seats WHERE race_id = $1", race)
    await site.ask("POST /api/races/{race}/start", host, {}, race=race)
    await racers[0].until("start")
    with site.measuring("socket", "/ws/watch/{race}", "opening"):
        await (await site.socket("/ws/watch/{race}", None, race=race)).until("state")
    with site.measuring("socket", "/ws/race/{race}", "a hint"):
        await racers[0].send("hint")
        await racers[0].until("hint")
    await racers[0].send("move", n=1, m="draw")
    await end(site, racers[:2], "a room's race")
    await site.ask("POST /api/races/{race}/analysis", host, {}, race=race)
    rematch = (await site.ask("POST /api/races/{race}/rematch", host, {}, race=race))["id"]
    await site.ask("POST /api/races/{race}/abort", host, {}, race=rematch)
    ghost = (await site.ask("POST /api/races/{race}/ghost", friend, {"seat": 0}, race=race))["id"]
    await site.ask("POST /api/races/{race}/leave", friend, {}, race=ghost)


async def commentate(site: Site) -> None:
    host = site.regular
    race = (await site.ask("POST /api/races", host, _ROOM | {"spectate": "commentated"}))["id"]
    await site.ask("GET /api/races/{race}/key-makers", None, race=race)
    key = await site.ask("POST /api/races/{race}/keys", host, {}, race=race)
    await site.ask("GET /api/races/{race}/keys", host, race=race)
    await site.ask("DELETE /api/races/{race}/keys/{key}", host, race=race, key=key["id"])
    await site.ask("POST /api/races/{race}/abort", host, {}, race=race)


async def race_the_clock(site: Site) -> None:
    race = await site.ask("POST /api/races", site.regular, _ROOM | {"seats": 1})
    await play(site, race["id"], [site.regular], "a race against the clock")


async def race_the_daily(site: Site) -> None:
    guest = await site.guest()
    await play(site, (await site.ask("POST /api/daily/{variant}", guest, {}))["id"], [guest], "a daily deal")


async def queue_up(site: Site) -> None:
    players = [await _someone(site), await _someone(site)]
    lobbies = [await site.socket("/ws/lobby", who) for who in players]
    with site.measuring("socket", "/ws/lobby", "seeking"):
        await lobbies[0].send("seek", variant=VARIANT, rated=True)
        await lobbies[0].until("seeking")
    seek = await site.database.fetchval("SELECT id FROM seeks WHERE player_id = $1", players[0]["id"])
    race = await site.ask("POST /api/seeks/{seek}/accept", players[1], {"rated": True}, seek=seek)
    await play(site, race["id"], players, "a rated race")


async def challenge(site: Site) -> None:
    sender, rival = await site.guest(), await site.guest()
    for who in (sender, rival):
        await (lobby := await site.socket("/ws/lobby", who)).send("ping")
        await lobby.until("pong")
    for route, who in (("DELETE {}", sender), ("POST {}/decline", rival), ("POST {}/accept", rival)):
        made = await site.ask("POST /api/challenges", sender, {"player": rival["id"], "variant": VARIANT})
        race = await site.ask(route.format("/api/challenges/{challenge}"), who, challenge=made["id"])
    await site.ask("POST /api/races/{race}/leave", sender, {}, race=race["id"])


async def duel(site: Site) -> None:
    players, races = [await _someone(site), await _someone(site)], []
    for who, kind in zip(players, ("a duel's run", "a duel's answer"), strict=True):
        races.append(await site.ask("POST /api/duels", who, {"variant": VARIANT, "rated": True}, note=kind))
        await play(site, races[-1]["id"], [who], kind)
    await site.ask("PUT /api/duels/{race}/seen", players[0], race=races[0]["id"])
