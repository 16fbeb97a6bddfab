"""`impatience bot`."""

import asyncio
import errno
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Final

import msgspec

from impatience_client import Client, ClientError, Racer, RaceStatus
from impatience_engine.bots import Level

from .display import console, play_and_show, result_table
from .interrupts import interrupt_once

_LINK: Final = re.compile(r"(?P<server>(\w+://)?[^/]+)/([^?#]*/)?(?P<id>[^/?#]+)/*([?#]|$)")


async def run_bot(
    url: str, variant: str, room: str | None, name: str | None, pace_s: float, level: Level, save: Path | None
) -> None:
    interrupt_once()
    if room and (link := _LINK.match(room.strip())):
        url, room = link["server"], link["id"]
    if save:
        _check_writable(save)
    async with Client(url) as client:
        guest = await client.become_guest(name and os.fsencode(name).decode(errors="replace"), bot=True)
        while True:
            if room is None:
                console.print(f"{guest.name} is waiting for a {variant} rival.")
            async with client.join(room if room is not None else await client.seek(variant)) as racer:
                console.print(f"{guest.name} has a seat in race {racer.race.id}.")
                try:
                    race = await play_and_show([racer], pace_s, level)
                except asyncio.CancelledError:
                    await _bow_out(racer)
                    raise
            if race.status is RaceStatus.OVER:
                break
            if room is not None:
                raise ClientError("the race was called off")
            console.print("The rival didn't turn up.")
        console.print(result_table(race))
        console.print(f"Replay: {client.url}/api/races/{race.id}/replay")
        if save:
            _write(save, msgspec.json.encode(await client.replay(race.id)))


async def _bow_out(racer: Racer) -> None:
    """The bot's token goes with it, so the others would wait for a seat that nobody can return to."""
    with suppress(ClientError, TimeoutError):
        async with asyncio.timeout(2):
            await (racer.leave() if racer.race.status.is_before_start else racer.resign())


def _check_writable(path: Path) -> None:
    """Before the race, rather than after it."""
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
