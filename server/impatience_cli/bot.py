"""`impatience bot`."""

import asyncio
import errno
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final
from urllib.parse import unquote_plus

import msgspec

from impatience_client import Client, ClientError, Racer, RaceStatus
from impatience_engine.bots import Level

from .display import console, play_and_show, result_table
from .interrupts import interrupt_once
from .options import USUAL_URL

_LINK: Final = re.compile(r"(?P<server>(\w+://)?[^/]+)/([^?#]*/)?(?P<id>[^/?#]+)/*([?#]|$)")
_CODE: Final = re.compile(r"[?#&]code=([^&#]+)")


@dataclass(frozen=True)
class Orders:
    """What the command line asks of the bot."""

    url: str | None
    token: str | None = field(repr=False)
    variant: str
    room: str | None
    tournament: str | None
    code: str | None
    name: str | None
    pace_s: float
    level: Level
    save: Path | None


async def run_bot(orders: Orders) -> None:
    interrupt_once()
    url, target, code = orders.url or USUAL_URL, orders.tournament or orders.room, orders.code
    if target and (link := _LINK.match(target.strip())):
        if orders.token and orders.url and _host(orders.url) != _host(link["server"]):
            raise ClientError(f"the link leads to {link['server']}, but the token is for {orders.url}")
        in_link = _CODE.search(target.strip())
        url, target, code = link["server"], link["id"], code or (unquote_plus(in_link[1]) if in_link else None)
    if orders.save:
        _check_writable(orders.save)
    async with Client(url, token=orders.token) as client:
        name = "The bot"
        if not orders.token:
            wanted = orders.name and os.fsencode(orders.name).decode(errors="replace")
            name = (await client.become_guest(wanted, bot=True)).name
        if orders.tournament and target:
            await _play_tournament(client, orders, name, target, code)
        else:
            await _play_one_race(client, orders, name, target)


def _host(url: str) -> str:
    return url.strip().rstrip("/").lower().rpartition("://")[2]


async def _play_one_race(client: Client, orders: Orders, name: str, room: str | None) -> None:
    while True:
        if room is None:
            console.print(f"{name} is waiting for a {orders.variant} rival.")
        if await _play(client, orders, room if room is not None else await client.seek(orders.variant)):
            return
        if room is not None:
            raise ClientError("the race was called off")
        console.print("The rival didn't turn up.")


async def _play_tournament(client: Client, orders: Orders, name: str, tournament_id: str, code: str | None) -> None:
    event = await client.enter(tournament_id, code=code)
    console.print(f"{name} has entered {event.name}, and waits to be called to a race.")
    async for race_id in client.tournament_races(event.id):
        if not await _play(client, orders, race_id):
            console.print("The race was called off.")
    console.print(f"{name} has no more races. Standings: {client.url}/tournament/{event.id}")


async def _play(client: Client, orders: Orders, race_id: str) -> bool:
    """Returns whether the race came to a result."""
    async with client.join(race_id) as racer:
        console.print(f"{racer.race.seats[racer.seat].player.name} has a seat in race {racer.race.id}.")
        try:
            race = await play_and_show([racer], orders.pace_s, orders.level)
        except asyncio.CancelledError:
            await _give_up_seat(racer)
            raise
    if race.status is not RaceStatus.OVER:
        return False
    console.print(result_table(race))
    console.print(f"Replay: {client.url}/api/races/{race.id}/replay")
    if orders.save:
        _write(orders.save, msgspec.json.encode(await client.replay(race.id)))
    return True


async def _give_up_seat(racer: Racer) -> None:
    """Gives up the seat, so that its rivals don't wait in vain."""
    with suppress(ClientError, TimeoutError):
        async with asyncio.timeout(2):
            await (racer.leave() if racer.race.status.is_before_start else racer.resign())


def _check_writable(path: Path) -> None:
    """Raises `OSError` now if the replay couldn't be saved, so that this isn't found out after the race."""
    if path.is_dir() or not path.parent.is_dir():
        code = errno.EISDIR if path.is_dir() else errno.ENOENT
    elif not os.access(path if path.exists() else path.parent, os.W_OK):
        code = errno.EACCES
    else:
        return
    raise OSError(code, os.strerror(code), str(path))


def _write(path: Path, replay: bytes) -> None:
    path.write_bytes(replay)
    console.print(f"Saved as {path}")
