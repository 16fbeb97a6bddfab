"""`impatience demo`."""

import asyncio
import os
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from impatience_client import Client, ClientError
from impatience_engine import verify_replay

from .display import console, play_and_show, result_table
from .interrupts import interrupt_once


async def run_demo(variant: str, pace_s: float) -> None:
    interrupt_once()
    console.print("Starting a server with a throwaway Postgres.")
    async with _throwaway_server() as url, Client(url) as tortoise, Client(url) as hare:
        await tortoise.become_guest("Tortoise", bot=True)
        await hare.become_guest("Hare", bot=True)
        race_id, _ = await asyncio.gather(tortoise.seek(variant), hare.seek(variant))
        console.print(f"Two bots are matched in race {race_id}, at {url}.")
        async with tortoise.join(race_id) as first, hare.join(race_id) as second:
            await play_and_show([first, second], pace_s)
        console.print(result_table(await hare.race(race_id)))
        replay = await hare.replay(race_id)
    verify_replay(replay)
    moves = sum(len(seat.moves) for seat in replay.seats)
    console.print(f"Verified: the stored replay's {moves} moves give this result from the seed {replay.seed}.")


@asynccontextmanager
async def _throwaway_server() -> AsyncIterator[str]:
    # A demo must not leave its bots in an operator's database.
    environment = {name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "REDIS_URL")}
    with tempfile.TemporaryDirectory(prefix="impatience-demo-") as data_dir:
        # Without -P, a random.py in the working directory would be imported in place of Python's.
        command = [sys.executable, "-P", "-m", "impatience_cli", "serve", "--port", "0", "--data-dir", data_dir]
        server = await asyncio.create_subprocess_exec(
            *command,
            stdout=asyncio.subprocess.PIPE,
            env=environment | {"IMPATIENCE_LOG_LEVEL": "warning", "IMPATIENCE_DEAL_POOL": "0"},
        )
        try:
            assert server.stdout
            if not (announcement := await server.stdout.readline()):
                raise ClientError("the demo's server didn't start")
            yield announcement.decode().split()[-1]
        finally:
            with suppress(ProcessLookupError):
                server.terminate()
            await server.wait()
