"""What every kind of user in the mixed run needs."""

import asyncio
import random
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import Any, Final, NamedTuple, TypeAlias

import asyncpg
import httpx
import msgspec

from ..driver import BareSocket

PATIENCE_S: Final = 60

Act: TypeAlias = Callable[[float], Awaitable[None]]
"""What some users do during a measurement of so many seconds."""

_PLAYERS: Final = """
WITH made AS (INSERT INTO players (id, name, bot, account) SELECT id, id, false, $2 FROM unnest($1::text[]) id)
INSERT INTO tokens (hash, player_id) SELECT sha256(id::bytea), id FROM unnest($1::text[]) id
"""


class Site(NamedTuple):
    url: str
    http: httpx.AsyncClient
    database: "asyncpg.Pool[asyncpg.Record]"

    async def new_players(self, count: int, are_accounts: bool = False) -> list[str]:
        """Each one's id is also their token. Signing thousands up would take most of the run."""
        ids = ["".join(secrets.choice("23456789abcdef") for _ in range(14)) for _ in range(count)]
        await self.database.execute(_PLAYERS, ids, are_accounts)
        return ids

    async def post(self, path: str, token: str, **body: object) -> Any:
        answer = await self.http.post(path, json=body, headers={"authorization": f"Bearer {token}"})
        if answer.is_error:
            raise RuntimeError(f"{path} was refused: {answer.text}")
        return answer.json()


class Talker(BareSocket):
    """A socket whose messages are waited for in turn."""

    def __init__(self) -> None:
        super().__init__()
        self._messages: asyncio.Queue[dict[str, Any]] = asyncio.Queue()

    def heard(self, payload: bytes) -> None:
        self._messages.put_nowait(msgspec.msgpack.decode(payload))

    def connection_lost(self, error: Exception | None) -> None:
        self._messages.put_nowait({"t": "error", "message": "the connection was lost"})

    async def until(self, *kinds: str) -> dict[str, Any]:
        async with asyncio.timeout(PATIENCE_S):
            while (message := await self._messages.get())["t"] not in kinds:
                if message["t"] in ("error", "end"):
                    raise RuntimeError(f"expected {' or '.join(kinds)}, but got {message}")
        return message


@asynccontextmanager
async def arrivals(a_second: float, arrive: Callable[[], Coroutine[None, None, None]]) -> AsyncIterator[asyncio.Event]:
    """Starts `arrive` at this rate, while the event is set.

    Those under way at the end are left to finish, and any failure is raised.
    """
    chance, is_on = random.Random(0), asyncio.Event()
    is_on.set()

    async def keep_arriving() -> None:
        loop = asyncio.get_running_loop()
        due = loop.time()
        while True:
            due += 1 / a_second
            await asyncio.sleep(due + chance.random() / a_second - loop.time())
            if is_on.is_set():
                group.create_task(arrive())

    async with asyncio.TaskGroup() as group:
        arriving = group.create_task(keep_arriving())
        yield is_on
        arriving.cancel()
