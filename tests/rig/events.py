"""Entrants who play their tournament races by themselves."""

import asyncio
from contextlib import asynccontextmanager, suppress

from websockets.exceptions import WebSocketException

from .wire import eventually


async def organise(wire, node, count, **terms):
    """An open tournament, seeded in order of entry. Returns its path, its organiser and its entrants."""
    organiser = await wire.guest(node)
    usual = {"name": "Cup", "format": "single", "variant": "vegas", "countdown_s": 0, "seeding": "organiser"}
    path = f"/api/tournaments/{(await wire.post(node, '/api/tournaments', organiser, **usual | terms))['id']}"
    entrants = [await wire.guest(node) for _ in range(count)]
    for entrant in entrants:
        await wire.post(node, f"{path}/entrants", entrant)
    return path, organiser, entrants


async def reaches(wire, node, path, condition=lambda event: event["status"] == "over"):
    async def probe():
        event = await wire.get(node, path)
        return condition(event) and event

    return await eventually(probe)


async def deal(wire, node, match, entrants):
    """Have the match's live race dealt. Returns its players' sockets."""
    by_id = {who["id"]: who for who in entrants}
    racers = [await wire.seat(node, match["live_race"], by_id[player]) for player in match["players"]]
    for racer in racers:
        await racer.send("ready")
    for racer in racers:
        await racer.until("start")
    return racers


async def _race(wire, node, race_id, who, strength):
    socket = await wire.socket(node, f"/ws/race/{race_id}", who)
    while (message := await socket.next())["t"] != "end":
        race = message.get("race") or {}
        if message["t"] == "state" and race["status"] in ("over", "aborted"):
            break
        if message["t"] == "state" and race["status"] == "waiting" and len(socket.heard) == 1:
            await socket.send("ready")
        weakest = race and min(strength.get(seat["player"]["id"], 1) for seat in race["seats"])
        if race.get("status") == "running" and strength[who["id"]] == weakest:
            await socket.send("resign")
    await socket.connection.close()


async def _attend(wire, node, who, strength):
    while True:
        with suppress(OSError, WebSocketException, TimeoutError):
            lobby = await wire.socket(node, "/ws/lobby", who)
            while True:
                if (message := await lobby.next())["t"] == "matched":
                    await _race(wire, node, message["race"], who, strength)
        await asyncio.sleep(0.2)


@asynccontextmanager
async def attending(wire, nodes, entrants):
    """In each race, whichever of these is later in the list resigns. They come back after a crash."""
    strength = {who["id"]: -number for number, who in enumerate(entrants)}
    tasks = [
        asyncio.create_task(_attend(wire, nodes[number % len(nodes)], who, strength))
        for number, who in enumerate(entrants)
    ]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        outcomes = await asyncio.gather(*tasks, return_exceptions=True)
        assert all(isinstance(outcome, asyncio.CancelledError) for outcome in outcomes), outcomes


def updated(old, update):
    """A document after an update, as docs/programming/websockets.md describes it."""
    new = ({} if update.get("anew") else old) | update.get("fields", {})
    for name, items in update.get("merged", {}).items():
        new[name] = old[name] | items
    for name, steps in update.get("spliced", {}).items():
        new[name] = []
        for step in steps:
            if isinstance(step, list):
                start, count, shift = step
                rows = old[name][start : start + count]
                new[name] += [row | {"place": row["place"] + shift} if shift else row for row in rows]
            else:
                new[name].append(step)
    return new


class Page:
    """Follows a tournament's updates."""

    @classmethod
    async def open(cls, wire, node, path):
        page = cls()
        page.socket, page.event = (
            await wire.socket(node, path.replace("api/tournaments", "ws/tournament") + "/updates"),
            {},
        )
        return page

    async def until(self, condition):
        while True:
            update = await self.socket.until("update")
            self.event = updated(self.event, update)
            if not update.get("more") and condition(self.event):
                return self.event

    async def until_version(self, version):
        """Changes that come close together are sent as one, so a follower may skip a version."""
        return await self.until(lambda event: event["version"] >= version)


def order(event):
    return [row["player"] for row in event["standings"]]


def ids(players):
    return [player["id"] for player in players]


def live(event):
    return [match for match in event["matches"] if match["live_race"]]
