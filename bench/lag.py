"""What distance costs an honest racer, and what late pongs gain, with real delay between network namespaces."""

import asyncio
import json
import random
import time
from statistics import median
from typing import Any, Final, NamedTuple
from urllib.parse import urlsplit

from websockets.asyncio.client import ClientConnection, connect
from websockets.frames import Frame, Opcode
from websockets.protocol import State

from impatience_engine import Game

from .api import Api
from .delay import distant_socket, enter_new_namespace
from .games import Script, winning_script
from .stage import stage

_LOOK_S: Final = 0.5
"""Long enough that neither the least reaction nor a quick play of a new card limits the credit."""
_TAP_S: Final = 0.15


class Racer(NamedTuple):
    name: str
    round_trip_ms: int
    jitter_ms: int = 0
    """Each way."""
    pongs_late_ms: tuple[int, int] = (0, 0)


_RACERS: Final = (
    Racer("Honest, at 10 ms", 10),
    Racer("Honest, at 200 ms", 200),
    Racer("Honest, at 200 ms ± 20 each way", 200, 20),
    Racer("Honest, at 200 ms ± 40 each way", 200, 40),
    Racer("Pongs 300 ms late, at 10 ms", 10, pongs_late_ms=(300, 300)),
    Racer("Pongs 300 ms late, at 200 ms", 200, pongs_late_ms=(300, 300)),
    Racer("Pongs 0 to 600 ms late, at 10 ms", 10, pongs_late_ms=(0, 600)),
    Racer("Pongs 0 to 600 ms late, at 200 ms", 200, pongs_late_ms=(0, 600)),
)


def measure(variant: str, races: int) -> None:
    enter_new_namespace()
    with stage(("impatience_cli", "serve", "--host", "0.0.0.0", "--port", "0")) as ready:
        asyncio.run(_compare(urlsplit(ready.url).port or 0, winning_script(variant), races))


async def _compare(port: int, script: Script, races: int) -> None:
    async with Api(f"http://127.0.0.1:{port}") as api:
        runs = [_race(api, port, script, racer, number) for number, racer in enumerate(_RACERS * races)]
        losses_s = await asyncio.gather(*runs)
    print(f"Seconds lost against a racer with no delay at all, in {races} clears each of {script.variant}\n")
    print("| Racer | Least | Median | Most |\n|---|---|---|---|")
    for number, racer in enumerate(_RACERS):
        own = losses_s[number :: len(_RACERS)]
        print(f"| {racer.name} | {min(own):+.2f} | {median(own):+.2f} | {max(own):+.2f} |")


async def _race(api: Api, port: int, script: Script, racer: Racer, number: int) -> float:
    """Returns the time on the seat's clock, less the time that the racer itself took."""
    token = (await api.post("/api/guests"))["token"]
    race = await api.post("/api/races", token, variant=script.variant, seed=script.seed, seats=1)
    with distant_socket(number, racer.round_trip_ms, racer.jitter_ms) as (connection, host):
        await asyncio.get_running_loop().sock_connect(connection, (host, port))
        url, headers = f"ws://{host}:{port}/ws/race/{race['id']}", {"authorization": f"Bearer {token}"}
        async with connect(url, sock=connection, additional_headers=headers, max_queue=None) as socket:
            if any(racer.pongs_late_ms):
                _delay_pongs(socket, racer.pongs_late_ms, random.Random(number))
            await socket.send(json.dumps({"t": "ready"}))
            await _until(socket, "start")
            game, waited_s, began = Game(script.variant, script.seed), 0.0, time.monotonic()
            for move in script.moves:
                if game.showed_new_card and game.moves:
                    asked_at = time.monotonic()
                    await _until(socket, "ok", game.moves)
                    waited_s += time.monotonic() - asked_at
                await asyncio.sleep(_LOOK_S if game.showed_new_card else _TAP_S)
                game.play(move)
                await socket.send(json.dumps({"t": "move", "n": game.moves, "m": move}))
            own_s = time.monotonic() - began - waited_s
            return float((await _until(socket, "ok", game.moves))["ms"]) / 1000 - own_s


async def _until(socket: ClientConnection, kind: str, n: int | None = None) -> dict[str, Any]:
    async with asyncio.timeout(30):
        while True:
            message: dict[str, Any] = json.loads(await socket.recv())
            if message["t"] == kind and (n is None or message["n"] == n):
                return message


def _delay_pongs(socket: ClientConnection, late_ms: tuple[int, int], chance: random.Random) -> None:
    send_frame = socket.protocol.send_frame

    def send_if_open(pong: bytes) -> None:
        if socket.state is State.OPEN:
            socket.transport.write(pong)

    def send(frame: Frame) -> None:
        if frame.opcode is Opcode.PONG:
            pong = frame.serialize(mask=True)
            asyncio.get_running_loop().call_later(chance.uniform(*late_ms) / 1000, send_if_open, pong)
        else:
            send_frame(frame)

    socket.protocol.send_frame = send  # type: ignore[method-assign]


if __name__ == "__main__":
    measure("backbone", races=3)
