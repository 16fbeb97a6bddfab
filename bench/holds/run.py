"""Makes the largest things that a site can hold, and then sends every route and socket its costliest inputs."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from itertools import cycle, islice
from typing import Any, Final
from urllib.parse import urlsplit

import httpx
import msgspec

from impatience_engine.race import MAX_SEATS
from impatience_engine.variants import VARIANTS
from impatience_protocol.messages import MAX_FRAME_BYTES
from impatience_server.base import limits
from impatience_server.web.pages.assets import assets

from ..driver import BINARY, BareSocket, frame
from ..games import scripts
from ..large_events import full_event, start_after
from ..stage import Stage
from .inputs import PASSWORD, SOCKETS, costly_headers, costly_messages, requests_to, targets, topic_labels

LONGEST_HOLD_MS: Final = 50
_DRAWS: Final = ["draw"] * limits.MAX_MOVES_A_SEAT
_UNDOS: Final = [*_DRAWS[:15], *islice(cycle(["draw", "undo"]), limits.MAX_MOVES_A_SEAT - 15)]
"""Each of these undos plays the most moves forward again."""
_ENDINGS: Final = ("/cancel", "/abort", "/leave")
_ENDS_THE_LOGIN: Final = ("/api/logout", "/api/me/delete", "/api/login", "/api/me/password")
_FLOODS: Final = {
    "empty frames": frame(BINARY, b"") * 20_000,
    "pings": frame(9, b"") * 20_000,
    "empty fragments": b"\x02\x80\0\0\0\0" + b"\x00\x80\0\0\0\0" * 20_000 + frame(0, b""),
    "deep msgpack": frame(BINARY, b"\x81\xa1x" + b"\x91" * (MAX_FRAME_BYTES - 3)) * 200,
}


class _Client(BareSocket):
    def __init__(self) -> None:
        super().__init__()
        self._heard: asyncio.Queue[dict[str, Any]] = asyncio.Queue()

    def heard(self, payload: bytes) -> None:
        self._heard.put_nowait(msgspec.msgpack.decode(payload))

    async def until(self, t: str, **fields: object) -> dict[str, Any]:
        async with asyncio.timeout(120):
            while not (fields | {"t": t}).items() <= (message := await self._heard.get()).items():
                if message["t"] == "error" and "topic" in fields:
                    raise RuntimeError(f"a topic was refused: {message}")
        return message

    async def flood(self, frames: bytes) -> None:
        """Returns once the node has read them all."""
        self.transport.write(frames + _framed({"t": "ping"}))
        await self.until("pong")

    async def play(self, moves: list[str]) -> None:
        self.transport.write(b"".join(_framed({"t": "move", "n": n, "m": m}) for n, m in enumerate(moves, 1)))
        await self.until("ok", n=len(moves))


def _framed(message: object) -> bytes:
    return frame(BINARY, msgspec.msgpack.encode(message))


class _Run:
    def __init__(self, stage: Stage, http: httpx.AsyncClient) -> None:
        self.holds: dict[str, tuple[float, str]] = defaultdict(lambda: (0.0, ""))
        """The longest for each route or socket, with the input that caused it."""
        self.never_granted: list[str] = []
        self._stage, self._node, self._http = stage, stage.process, http
        self._accounts = 0

    @asynccontextmanager
    async def measuring(self, subject: str, what: str) -> AsyncIterator[None]:
        self._longest_hold_ms()
        yield
        self.holds[subject] = max(self.holds[subject], (self._longest_hold_ms(), what))

    def _longest_hold_ms(self) -> float:
        assert self._node.stdin
        assert self._node.stdout
        print(file=self._node.stdin, flush=True)
        return float(self._node.stdout.readline())

    async def post(self, path: str, who: dict[str, str] | None = None, **body: object) -> Any:
        self._http.cookies.clear()
        return (await self._http.post(path, json=body, headers=_bearer(who))).raise_for_status().json()

    async def account(self) -> Any:
        self._accounts += 1
        async with self.measuring("POST /api/accounts", "an ordinary request"):
            return await self.post("/api/accounts", name=f"Anna {self._accounts}", password=PASSWORD)

    async def socket(self, path: str, who: dict[str, str]) -> _Client:
        client = _Client()
        await client.connect(self._stage.url, path, who["token"])
        while not client.is_open:  # noqa: ASYNC110
            await asyncio.sleep(0.005)
        return client

    async def deal(self, race_id: str, players: Iterable[dict[str, str]]) -> list[_Client]:
        racers = [await self.socket(f"/ws/race/{race_id}", who) for who in players]
        for racer in racers:
            await racer.until("state")
        for racer in racers:
            racer.send({"t": "ready"})
        for racer in racers:
            await racer.until("start")
        return racers

    async def room(self, host: dict[str, str], seats: int, **more: object) -> str:
        terms = {"variant": "klondike-1", "seed": "1", "countdown_s": 0, "spectate": "open"} | more
        return str((await self.post("/api/races", host, seats=seats, **terms))["id"])

    async def longest_race(self, host: dict[str, str], rival: dict[str, str]) -> str:
        """Plays a full room to the limit of moves, and comes back to it in every way."""
        players = [host, rival, *[await self.post("/api/guests") for _ in range(MAX_SEATS - 2)]]
        race_id = await self.room(host, MAX_SEATS)
        racers = await self.deal(race_id, players)
        for number, racer in enumerate(racers):
            async with self.measuring("/ws/race: move", "10,000 at once"):
                await racer.play(_DRAWS if number else _UNDOS)
        for number, what in enumerate(("10,000 moves and undos", "10,000 moves to undo")):
            async with self.measuring("/ws/race: reconnecting", what):
                racers[number] = await self.socket(f"/ws/race/{race_id}", players[number])
                await racers[number].until("state", n=limits.MAX_MOVES_A_SEAT)
        async with self.measuring("/ws/watch: opening", "8 seats of 10,000 moves"):
            await (await self.socket(f"/ws/watch/{race_id}", host)).until("state")
        async with self.measuring("/ws/race: ending", "8 seats of 10,000 moves"):
            await _stop(racers)
        return race_id

    async def longest_sent_replay(self, host: dict[str, str]) -> str:
        """The topic takes no more moves than those of four full seats."""
        race_id = await self.room(host, 4)
        racers = await self.deal(race_id, [host, *[await self.post("/api/guests") for _ in range(3)]])
        for racer in racers:
            await racer.play(_DRAWS)
        await _stop(racers)
        return race_id

    async def ghosts(self, host: dict[str, str], race_id: str) -> None:
        for seat in (*[1] * 20, 0):
            async with self.measuring("POST /api/races/{race}/ghost", "10,000 moves"):
                ghost_race = await self.post(f"/api/races/{race_id}/ghost", host, seat=seat)
        async with self.measuring("/ws/race: ending", "against a ghost of 10,000 moves"):
            await _stop(await self.deal(ghost_race["id"], [host]))

    async def judged_races(self, host: dict[str, str], rival: dict[str, str]) -> None:
        for who in (host, rival):
            async with self.measuring("POST /api/duels", "a run of 10,000 moves"):
                duel = await self.post("/api/duels", who, variant="klondike-1", rated=True)
            racers = await self.deal(duel["id"], [who])
            await racers[0].play(_UNDOS)
            async with self.measuring("/ws/race: ending", "a rated duel of 10,000 moves"):
                await _stop(racers)

    async def listed_games(self, host: dict[str, str]) -> None:
        for _ in range(limits.MAX_GAMES_LISTED):
            racers = await self.deal(await self.room(host, 1), [host])
            await racers[0].play(_DRAWS[: limits.MAX_MOVES_A_LISTED_GAME])
            await _stop(racers)

    async def longest_position(self, host: dict[str, str]) -> str:
        for moves in (_UNDOS, _DRAWS):
            for path in ("/api/solo/hint", "/api/solo/outlook"):
                async with self.measuring(f"POST {path}", "5,000 moves"):
                    line = moves[: limits.MAX_POSITION_MOVES]
                    answer = await self.post(path, host, variant="klondike-1", seed="1", moves=line)
        return str(answer["id"])

    async def hints(self, host: dict[str, str]) -> None:
        played = [*scripts(9, 150), *((name, "1", []) for name in VARIANTS)]
        for variant, seed, moves in played:
            [racer] = await self.deal(await self.room(host, 1, variant=variant, seed=seed), [host])
            frames = (_framed({"t": "move", "n": n, "m": m}) + _framed({"t": "hint"}) for n, m in enumerate(moves, 1))
            async with self.measuring("/ws/race: hint", f"hundreds at once in {variant}"):
                await racer.flood(b"".join(frames) + _framed({"t": "hint"}) * 200)
            await _stop([racer])

    async def sockets(self, host: dict[str, str], event_id: str) -> None:
        race_id = await self.room(host, 1)
        await self.deal(race_id, [host])
        for subject in SOCKETS:
            path = subject.format(race=race_id, tournament=event_id)
            async with self.measuring(subject, "opening"):
                client = await self.socket(path, host)
                await client.flood(b"")
            floods = _FLOODS | {what: _framed(message) * 50 for what, message in costly_messages()}
            for what, frames in floods.items():
                async with self.measuring(subject, what):
                    await client.flood(frames)
            client.transport.close()
        upgrade = {"connection": "upgrade", "upgrade": "websocket", "sec-websocket-version": "13"}
        upgrade["sec-websocket-key"] = "A" * 22 + "=="
        for what, headers in costly_headers().items():
            async with self.measuring("a socket's handshake", what):
                await self.exchange(_request("GET", "/ws/lobby", upgrade | headers), just_the_status=True)
                await self._http.get("/healthz")

    async def topics(self, host: dict[str, str], made: dict[str, list[str]]) -> None:
        for name, label in (topic_labels(made) | {"replay": f"replay:{await self.longest_sent_replay(host)}"}).items():
            async with self.measuring(f"the topic {name}", "following"):
                client = await self.socket("/ws/lobby", host)
                client.send({"t": "follow", "topic": label})
                # This one sends a spectator's messages, and no update.
                if name == "watch":
                    await client.flood(b"")
                while name != "watch" and (await client.until("update", topic=label)).get("more"):
                    pass
            client.transport.close()

    async def connections(self) -> None:
        chunked = b"POST /api/guests HTTP/1.1\r\nhost: a\r\nconnection: close\r\ntransfer-encoding: chunked\r\n\r\n"
        again = b"GET /api/time HTTP/1.1\r\nhost: a\r\n\r\n"
        for what, sent in {
            "tiny chunks": chunked + b"1\r\n \r\n" * 100_000 + b"0\r\n\r\n",
            "tiny headers after the chunks": chunked + b"0\r\n" + b"a:\n" * 100_000 + b"\r\n",
            "tiny headers": b"GET / HTTP/1.1\r\n" + b"a:\n" * 20_000 + b"\r\n",
            "pipelined requests": again * 2000 + _request("GET", "/api/time", {"connection": "close"}),
        }.items():
            async with self.measuring("an HTTP connection", what):
                await self.exchange(sent)

    async def routes(self, host: dict[str, str], made: dict[str, list[str]]) -> None:
        def is_destructive(method: str, path: str) -> tuple[bool, ...]:
            return path.endswith(_ENDINGS), method == "DELETE", method != "GET"

        for target in sorted(targets(), key=lambda each: is_destructive(each.method, each.path)):
            subject, statuses = f"{target.method} {target.path}", set()
            who = (
                await self.account()
                if target.path in _ENDS_THE_LOGIN
                else None
                if target.path == "/api/accounts"
                else host
            )
            usual = {"connection": "close", "accept-encoding": "gzip", "origin": "http://a", "accept": "text/html"}
            for what, path, body, headers in requests_to(target, made):
                async with self.measuring(subject, what):
                    statuses.add(
                        await self.exchange(_request(target.method, path, usual | _bearer(who) | {**headers}, body))
                    )
            if statuses & {431, 500}:
                raise RuntimeError(f"{subject} answered with {statuses}")
            if min(statuses) >= 400:
                self.never_granted.append(subject)

    async def exchange(self, request: bytes, just_the_status: bool = False) -> int:
        reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(self._stage.url).port)
        writer.write(request)
        status = int((await reader.readline()).split()[1])
        with suppress(ConnectionError):
            await reader.read(0 if just_the_status else -1)
        writer.close()
        return status


async def _stop(racers: list[_Client]) -> None:
    for racer in racers:
        racer.send({"t": "stop"})
    await racers[-1].until("end")


def _bearer(who: dict[str, str] | None) -> dict[str, str]:
    return {"authorization": f"Bearer {who['token']}"} if who else {}


def _request(method: str, target: str, headers: dict[str, str], body: bytes = b"") -> bytes:
    lines = [f"{name}: {value}\r\n" for name, value in ({"host": "a", "content-length": len(body)} | headers).items()]
    return f"{method} {target} HTTP/1.1\r\n{''.join(lines)}\r\n".encode() + body


async def measure(stage: Stage, shown: int) -> bool:
    """Prints the longest holds, and returns whether all were short enough."""
    async with httpx.AsyncClient(base_url=stage.url, trust_env=False, timeout=120) as http:
        run = _Run(stage, http)
        host, rival = await run.account(), await run.account()
        await run.listed_games(host)
        await run.hints(rival)
        await run.judged_races(host, rival)
        race_id = await run.longest_race(host, rival)
        await run.ghosts(host, race_id)
        async with full_event(stage, format="arena", duration_s=3600) as event:
            await event.database.execute("UPDATE players SET moderator = true WHERE id = $1", host["id"])
            await event.database.execute("UPDATE tournaments SET organiser_id = $1", host["id"])
            async with run.measuring("an arena", "1,024 entrants are paired, after 18,000 matches"):
                await start_after(event, "arena", 36)
                while not all(entrant.race for entrant in event.entrants):  # noqa: ASYNC110
                    await asyncio.sleep(0.1)
            terms = {"name": "Club", "format": "swiss", "variant": "klondike-1", "spectate": "commentated"}
            small = (await run.post("/api/tournaments", host, **terms))["id"]
            names = "\n".join(f"Player {number}" for number in range(limits.MAX_INVITATIONS - 50))
            await run.post(f"/api/tournaments/{small}/roster", host, text=names)
            made = {
                "race": [await run.room(host, 2, spectate="commentated"), race_id],
                "tournament": [small, event.id],
                "series": [(await run.post(f"/api/tournaments/{small}/copy", host))["series"]],
                "player": [rival["id"], host["id"]],
                "position": [await run.longest_position(host)],
                "version": [assets().version],
            }
            await run.topics(host, made)
            await run.sockets(rival, event.id)
            await run.connections()
            await run.routes(host, made)
    worst_first = sorted(((ms, subject, what) for subject, (ms, what) in run.holds.items()), reverse=True)
    for ms, subject, what in worst_first[:shown]:
        print(f"{ms:6.1f} ms  {subject}: {what}")
    print("These refused every request, so only their checks were measured:", *run.never_granted, sep="\n  ")
    return worst_first[0][0] < LONGEST_HOLD_MS
