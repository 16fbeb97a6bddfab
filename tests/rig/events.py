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


async def _race(wire, node, race_id, who, strength):
    socket = await wire.socket(node, f"/ws/race/{race_id}", who)
    while (message := await socket.next())["t"] != "end":
        race = message.get("race") or {}
        if message["t"] == "state" and race["status"] in ("over", "aborted"):
            break
        if message["t"] == "state" and race["status"] == "waiting" and len(socket.heard) == 1:
            await socket.send("ready")
        weakest = race and min(strength[seat["player"]["id"]] for seat in race["seats"])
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
