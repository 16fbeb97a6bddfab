"""A filled site, and ways to use it that each note their cost."""

import asyncio
import json
import os
import resource
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import httpx
from websockets.asyncio.client import ClientConnection, connect

from impatience_server.base.database import Connection
from impatience_server.players.tokens import issue_token

from ..stage import Stage
from .filling import SERIES, VARIANT, Size, account_id, race_id

Login: TypeAlias = dict[str, str]
"""A player's `id` and `token`."""


class Case(NamedTuple):
    interface: str
    subject: str
    """A route, a socket, a topic, a method or a command, as the application names it."""
    note: str = ""


class Cost(NamedTuple):
    node_ms: float
    postgres_ms: float
    own_ms: float
    """The processor time of the Python client or the command."""
    time_ms: float
    kb: float


class Refused(Exception):
    pass


class Socket:
    def __init__(self, site: "Site", connection: ClientConnection) -> None:
        self._site, self._connection = site, connection

    async def send(self, t: str, **fields: object) -> None:
        await self._connection.send(json.dumps({"t": t, **fields}))

    async def receive(self) -> dict[str, Any]:
        self._site.received += len(data := await self._connection.recv(decode=False))
        message: dict[str, Any] = json.loads(data)
        if message["t"] == "error":
            raise Refused(message["message"])
        return message

    async def until(self, t: str, **fields: object) -> None:
        """Waits for such a message. Of a document in pieces, it waits for the last."""
        while not (fields | {"t": t}).items() <= (message := await self.receive()).items() or message.get("more"):
            pass


class Site:
    regular: Login
    parts: dict[str, str]
    """What fills in a path, unless a request says otherwise."""

    def __init__(self, size: Size, stage: Stage, database: Connection, http: httpx.AsyncClient) -> None:
        self.size, self.stage, self.database, self._http = size, stage, database, http
        self.costs: defaultdict[Case, list[Cost]] = defaultdict(list)
        self.received = 0
        self.leftovers = AsyncExitStack()
        """What is to be closed when a scenario ends."""

    async def look_around(self) -> None:
        self.regular = await self.log_in(0)
        arena = await self.database.fetchval("SELECT id FROM tournaments WHERE terms->>'name' = 'Arena'")
        self.parts = {"variant": VARIANT, "player": account_id(0), "race": race_id(3), "series": SERIES}
        self.parts |= {"tournament": arena, "day": str(await self.database.fetchval("SELECT max(day) FROM dailies"))}

    async def log_in(self, number: int) -> Login:
        return {"id": account_id(number), "token": await issue_token(self.database, account_id(number))}

    async def guest(self) -> Login:
        guest: Login = await self.ask("POST /api/guests", None, {})
        return guest

    @contextmanager
    def measuring(self, interface: str, subject: str, note: str = "") -> Iterator[None]:
        """What raises is not noted."""
        before = self._meters()
        yield
        cost = Cost(*(now - then for now, then in zip(self._meters(), before, strict=True)))
        self.costs[Case(interface, subject, note)].append(
            cost if interface in ("python", "command") else cost._replace(own_ms=0)
        )

    def _meters(self) -> Cost:
        postmaster = self.stage.postmaster
        backends = Path(f"/proc/{postmaster.pid}/task/{postmaster.pid}/children").read_text().split()
        postgres_s = sum(postmaster.cpu_times()[2:4]) + sum(_cpu_s(int(pid)) for pid in backends)
        own_s = time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        seconds = _cpu_s(self.stage.server.pid), postgres_s, own_s, time.perf_counter()
        return Cost._make([*(1000 * each for each in seconds), self.received / 1000])

    async def ask(self, route: str, who: Login | None, body: object = None, note: str = "", **parts: str) -> Any:
        """Takes a route such as `GET /api/races/{race}`, with any query, and returns the answer's JSON or text."""
        subject, _, query = route.partition("?")
        method, path = route.format(**self.parts | parts).split()
        self._http.cookies.clear()
        with self.measuring("route" if path.startswith("/api/") else "page", subject, note or query):
            answer = await self._http.request(method, path, json=body, headers=_headers(who))
            if answer.is_error:
                raise Refused(f"{route}: {answer.status_code} {answer.text[:300]}")
            self.received += answer.num_bytes_downloaded
        return answer.json() if answer.headers.get("content-type") == "application/json" else answer.text

    async def until(self, condition: str, *arguments: object) -> None:
        """Waits until this SQL gives true."""
        while not await self.database.fetchval(condition, *arguments):  # noqa: ASYNC110
            await asyncio.sleep(0.05)

    async def socket(self, path: str, who: Login | None, **parts: str) -> Socket:
        url = self.stage.url.replace("http", "ws") + path.format(**self.parts | parts)
        opening = connect(url, additional_headers=_headers(who), proxy=None, max_size=None)
        return Socket(self, await self.leftovers.enter_async_context(opening))

    async def command(self, name: str, *arguments: str) -> None:
        """A server is stopped once it has said where it is."""
        environment = os.environ | {
            "DATABASE_URL": self.stage.database_url,
            "REDIS_URL": "",
            "IMPATIENCE_WORKER": "off",
        }
        with self.measuring("command", f"impatience {name}"):
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", "impatience_cli", name, *arguments),
                env=environment,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.PIPE,
            )
            if name == "serve" and process.stdout and await process.stdout.readline():
                process.terminate()
            _, complaint = await process.communicate()
            if process.returncode:
                raise Refused(f"impatience {name}: {complaint.decode()[-300:]}")


def _headers(who: Login | None) -> dict[str, str]:
    return {"authorization": f"Bearer {who['token']}"} if who else {}


def _cpu_s(pid: int) -> float:
    """Reads the clock that Linux's clock_getcpuclockid names. psutil's times come in steps of 10 ms."""
    with suppress(OSError):
        return time.clock_gettime(~pid << 3 | 2)
    return 0
