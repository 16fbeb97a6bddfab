"""`impatience bot`."""

import errno
import os
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from impatience_client import Client, ClientError, RaceStatus

from .display import console, play_and_show, result_table


async def run_bot(url: str, variant: str, room: str | None, name: str | None, pace_s: float, save: Path | None) -> None:
    if room and "://" in room:
        link = urlsplit(room.strip())
        url, room = f"{link.scheme}://{link.netloc}", link.path.rstrip("/").rpartition("/")[2]
    if save:
        _check_writable(save)
    async with Client(url) as client:
        guest = await client.become_guest(name and os.fsencode(name).decode(errors="replace"), bot=True)
        while True:
            if room is None:
                console.print(f"{guest.name} is waiting for a {variant} rival.")
            async with client.join(room if room is not None else await client.seek(variant)) as racer:
                console.print(f"{guest.name} has a seat in race {racer.race.id}.")
                race = await play_and_show([racer], pace_s)
            if race.status is RaceStatus.OVER:
                break
            if room is not None:
                raise ClientError("the race was called off")
            console.print("The rival didn't turn up.")
        console.print(result_table(race))
        console.print(f"Replay: {client.url}/api/races/{race.id}/replay")
        if save:
            _write(save, msgspec.json.encode(await client.replay(race.id)))


def _check_writable(path: Path) -> None:
    """Before the race, rather than after it."""
    if path.is_dir() or not path.parent.is_dir():
        code = errno.EISDIR if path.is_dir() else errno.ENOENT
        raise OSError(code, os.strerror(code), str(path))


def _write(path: Path, replay: bytes) -> None:
    path.write_bytes(replay)
    console.print(f"Saved as {path}")
