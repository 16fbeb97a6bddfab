"""Racers that cost as little as possible, so that the figures are the server's."""

import asyncio
import random
import time
from collections import deque
from collections.abc import Iterator
from typing import Any, cast
from urllib.parse import urlsplit

import httpx
import msgspec

from .games import Script

_HANDSHAKE = (
    "GET {path} HTTP/1.1\r\nHost: bench\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n{headers}\r\n"
)
TEXT, BINARY, _PING, PONG = 1, 2, 9, 10
AT_ONCE = 8


class _Heard(msgspec.Struct):
    t: str
    n: int = 0
    message: str = ""


_DECODER = msgspec.msgpack.Decoder(_Heard)


def frame(opcode: int, payload: bytes) -> bytes:
    """Frames a payload with a mask of zeros, which leaves it as it is."""
    size = len(payload)
    if size < 126:
        return bytes((0x80 | opcode, 0x80 | size, 0, 0, 0, 0)) + payload
    return bytes((0x80 | opcode, 0x80 | 126, size >> 8, size & 0xFF, 0, 0, 0, 0)) + payload


class BareSocket(asyncio.Protocol):
    transport: asyncio.Transport
    headers = "Sec-WebSocket-Protocol: impatience.v1.msgpack\r\nAuthorization: Bearer {token}\r\n"

    def __init__(self) -> None:
        self.fault: str | None = None
        self._unread = b""
        self.is_open = False
        self.opened = asyncio.Event()

    async def connect(self, url: str, path: str, token: str = "") -> None:
        address = urlsplit(url)
        await asyncio.get_running_loop().create_connection(lambda: self, address.hostname or "", address.port or 80)
        self.transport.write(_HANDSHAKE.format(path=path, headers=self.headers.format(token=token)).encode())

    def heard(self, payload: bytes) -> None: ...

    def send(self, message: dict[str, Any]) -> None:
        self.transport.write(frame(BINARY, msgspec.msgpack.encode(message)))

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def connection_lost(self, error: Exception | None) -> None:
        self.fault = self.fault or "the connection was lost"

    def data_received(self, data: bytes) -> None:
        data, at = self._unread + data, 0
        if not self.is_open:
            self.is_open = b"\r\n\r\n" in data
            if self.is_open:
                at = data.index(b"\r\n\r\n") + 4
                self.opened.set()
        while self.is_open and len(data) - at >= 2:
            opcode, size = data[at] & 0x0F, data[at + 1]
            start = at + {126: 4, 127: 10}.get(size, 2)
            end = start + (size if size < 126 else int.from_bytes(data[at + 2 : start]))
            if end > len(data):
                break
            if opcode in (BINARY, TEXT):
                self.heard(data[start:end])
            elif opcode == _PING:
                self.transport.write(frame(PONG, data[start:end]))
            at = end
        self._unread = data[at:]


class Racer(BareSocket):
    def __init__(self, race_id: str, script: Script) -> None:
        super().__init__()
        self.race_id = race_id
        self.has_started = asyncio.Event()
        self.latencies_s: list[float] = []
        self.unanswered: deque[float] = deque()
        self.script = script
        self.answered = 0
        self.progress_heard = 0
        self._moves = enumerate(script.moves, start=1)
        self._is_ready = False

    def move(self, due: float) -> None:
        """Its latency counts from when it was due, so a late driver can't flatter the server."""
        n, move = next(self._moves)
        self.unanswered.append(due)
        self.send_move(n, move)

    def send_move(self, n: int, move: str) -> None:
        self.send({"t": "move", "n": n, "m": move})

    def acknowledged(self, n: int) -> None:
        self.answered += 1
        if n != self.answered:
            self.fault = self.fault or f"move {n} was acknowledged in place of move {self.answered}"
        self.latencies_s.append(time.monotonic() - self.unanswered.popleft())

    def heard(self, payload: bytes) -> None:
        message = _DECODER.decode(payload)
        if message.t == "ok":
            self.acknowledged(message.n)
        elif message.t == "progress":
            self.progress_heard += 1
        elif message.t == "state" and not self._is_ready:
            self._is_ready = True
            self.send({"t": "ready"})
        elif message.t == "start":
            self.has_started.set()
        elif message.t in ("error", "end"):
            self.fault = self.fault or f"{message.t} {message.message}"


async def seat_racers(url: str, count: int, scripts: list[Script], seats: int = 2, **settings: object) -> list[Racer]:
    """Start races until there are this many racers."""
    racers: list[Racer] = []
    races = iter(range(count // seats))

    async def start_races(http: httpx.AsyncClient) -> None:
        for number in races:
            script = scripts[number % len(scripts)]
            tokens = [(await http.post("/api/guests")).json()["token"] for _ in range(seats)]
            room = {"variant": script.variant, "seed": script.seed, "countdown_s": 0, "time_limit_s": 3600}
            room |= {"seats": seats, **settings}
            race = await http.post("/api/races", json=room, headers={"authorization": f"Bearer {tokens[0]}"})
            rivals = [Racer(race.json()["id"], script) for _ in tokens]
            for racer, token in zip(rivals, tokens, strict=True):
                await racer.connect(url, f"/ws/race/{racer.race_id}", token)
            await asyncio.wait_for(asyncio.gather(*(racer.has_started.wait() for racer in rivals)), 30)
            racers.extend(rivals)

    async with httpx.AsyncClient(base_url=url, trust_env=False, timeout=30) as http:
        await asyncio.gather(*(start_races(http) for _ in range(AT_ONCE)))
    return racers


def schedule(racers: list[Racer], moves_a_second: float, seconds: float) -> Iterator[tuple[float, Racer]]:
    """When each move is due, and whose it is. Each racer moves at this pace from a random phase."""
    chance = random.Random(0)
    turns = sorted(((chance.random() / moves_a_second, racer) for racer in racers), key=lambda turn: turn[0])
    began = time.monotonic()
    for round_number in range(round(moves_a_second * seconds)):
        for phase, racer in turns:
            yield began + round_number / moves_a_second + phase, racer


async def drive(racers: list[Racer], moves_a_second: float, seconds: float) -> list[float]:
    """Returns every acknowledgement's latency, sorted."""
    for due, racer in schedule(racers, moves_a_second, seconds):
        while due > time.monotonic():  # noqa: ASYNC110
            await asyncio.sleep(0.001)
        racer.move(due)
    return await settle(racers)


async def burst(racers: list[Racer], moves: int) -> None:
    """Each racer makes this many moves at once, and they are answered."""
    for racer in racers:
        for _ in range(moves):
            racer.move(time.monotonic())
    await settle(racers)


async def settle(racers: list[Racer]) -> list[float]:
    """Wait for every answer. Any refusal or lost connection spoils the run."""
    async with asyncio.timeout(120):
        for racer in racers:
            while racer.unanswered and not racer.fault:  # noqa: ASYNC110
                await asyncio.sleep(0.005)
            if racer.fault:
                raise RuntimeError(f"a racer failed: {racer.fault}")
    latencies = sorted(latency for racer in racers for latency in racer.latencies_s)
    for racer in racers:
        racer.latencies_s.clear()
    return latencies


def percentile_ms(latencies_s: list[float], percent: int) -> float:
    """The list must already be sorted."""
    return latencies_s[len(latencies_s) * percent // 100] * 1000
