"""Scenarios of the Python client and the commands."""

import asyncio
from collections.abc import Awaitable
from contextlib import aclosing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import msgspec

from impatience_client import Client

from .filling import VARIANT, account_id
from .people import PASSWORD
from .site import Site

T = TypeVar("T")


async def _timed(site: Site, method: str, call: Awaitable[T]) -> T:
    with site.measuring("python", f"Client.{method}"):
        return await call


async def read_in_python(site: Site) -> None:
    race, stranger = site.parts["race"], account_id(site.size.accounts - 1)
    with site.measuring("python", "Client", "making one, and its first request"):
        client = await site.leftovers.enter_async_context(Client(site.stage.url, token=site.regular["token"]))
        await client.lobby()
    for method, *arguments in (
        ("lobby",), ("race", race), ("replay", race), ("duels",), ("follows",), ("find_players", "player 12"),
        ("follow", stranger), ("unfollow", stranger), ("tournament", site.parts["tournament"]),
        ("enter", site.parts["tournament"]),
    ):  # fmt: skip
        await _timed(site, method, getattr(client, method)(*arguments))


async def enter_in_python(site: Site) -> None:
    terms = {"name": "Bots", "format": "swiss", "variant": VARIANT, "private": True, "check_in": True}
    event_id = (await site.ask("POST /api/tournaments", site.regular, terms))["id"]
    await site.ask("POST /api/accounts", None, {"name": (name := f"Boris {event_id}"), "password": PASSWORD})
    async with Client(site.stage.url) as client:
        await _timed(site, "log_in", client.log_in(name, PASSWORD))
        await client.enter(event_id)
        await _timed(site, "check_in", client.check_in(event_id))
    await site.ask(
        "POST /api/tournaments/{tournament}/cancel", site.regular, {}, "before the start", tournament=event_id
    )


async def stream_in_python(site: Site) -> None:
    async with Client(site.stage.url) as client:
        with site.measuring("python", "Client.player_replays"):
            async for _ in client.player_replays(site.regular["id"]):
                pass


async def race_in_python(site: Site) -> None:
    async with Client(site.stage.url) as one, Client(site.stage.url) as other:
        rival, _ = [await _timed(site, "become_guest", client.become_guest()) for client in (other, one)]
        race = await _timed(site, "create_race", one.create_race(VARIANT, seats=1, countdown_s=0))
        racer = await _timed(site, "join", site.leftovers.enter_async_context(one.join(race.id)))
        with site.measuring("python", "Racer.ready"):
            await racer.ready()
        async with aclosing(other.watch(race.id)) as scenes:
            await _timed(site, "watch", anext(scenes))
        with site.measuring("python", "Racer.play", "100 moves in turn"):
            for _ in range(100):
                await racer.play("draw")
        await racer.stop()
        await racer.result()
        await site.leftovers.aclose()
        async with aclosing(other.challenges()) as incoming:
            asking = asyncio.create_task(one.challenge(rival.id, VARIANT))
            challenge = await _timed(site, "challenges", anext(incoming))
            await _timed(site, "accept", other.accept(challenge.id))
            await _leave(one, await _timed(site, "challenge", asking))
        race_id, _ = await _timed(site, "seek", asyncio.gather(one.seek("vegas"), other.seek("vegas")))
        await _leave(one, race_id)
        await _leave(one, (await _timed(site, "duel", one.duel("vegas"))).id)


async def _leave(client: Client, race_id: str) -> None:
    async with client.join(race_id) as racer:
        await racer.leave()


async def use_commands(site: Site) -> None:
    async with Client(site.stage.url) as client:
        await client.become_guest()
        race = await client.create_race(VARIANT, seats=1, countdown_s=0, seed="1")
        with TemporaryDirectory() as folder:
            await site.command("bot", "--url", site.stage.url, "--race", race.id, "--pace", "0")
            file = Path(folder, "replay.json")
            await asyncio.to_thread(file.write_bytes, msgspec.json.encode(await client.replay(race.id)))
            await site.command("verify", str(file))
            await site.command("replay", str(file), "--at", "1")
    await site.command("--version")
    await site.command("solve", "1")


async def operate(site: Site) -> None:
    for name, *arguments in (
        ("migrate",), ("activity",), ("notice", "--clear"), ("moderator", "Player 0"), ("reset-password", "Player 1"),
        ("serve", "--port", "0"),
    ):  # fmt: skip
        await site.command(name, *arguments)
