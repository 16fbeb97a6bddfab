"""What an event of 1,024 costs: to follow, for each result, and to a stranger who is racing beside it."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import asyncpg
import httpx
import msgspec
import uvloop

from impatience_engine import tournaments as engine
from impatience_protocol.tournaments import TournamentStatus
from impatience_server.tournaments.record import read_tournament, save_tournament
from impatience_server.tournaments.storage import EventCopy

from .driver import TEXT, BareSocket, drive, frame, seat_racers
from .games import scripts
from .stage import Stage

FIELD = 1024
RESULTS_A_SECOND = 4
"""As when 512 races last about two minutes each."""
_AT_ONCE = 16


class _Entrant(BareSocket):
    """A lobby socket, and the race that it was last called to."""

    def __init__(self, guest: dict[str, str]) -> None:
        super().__init__()
        self.id, self.token = guest["id"], guest["token"]
        self.race: str | None = None

    def heard(self, payload: bytes) -> None:
        if (message := msgspec.msgpack.decode(payload))["t"] == "matched":
            self.race = message["race"]


class _Seat(BareSocket):
    """Gets ready at once."""

    def __init__(self) -> None:
        super().__init__()
        self.said: set[str] = set()
        self.is_seated = asyncio.Event()

    def heard(self, payload: bytes) -> None:
        if not self.said:
            self.send({"t": "ready"})
            self.is_seated.set()
        message = msgspec.msgpack.decode(payload)
        self.said.add(message["t"])
        if message["t"] == "error":
            self.fault = message["message"]
        elif message["t"] == "end" and "start" not in self.said:
            self.fault = "the race was called off before its deal"


class _Page(BareSocket):
    """Follows an event as an entrant's page does, and counts the bytes of JSON that it gets."""

    headers = "Authorization: Bearer {token}\r\n"

    def __init__(self, event_id: str) -> None:
        super().__init__()
        self.bytes = 0
        self.is_whole = asyncio.Event()
        self._id = event_id

    async def open(self) -> None:
        await _until(lambda: self.is_open)
        self._follow("excerpt")
        await self.is_whole.wait()

    def _follow(self, topic: str) -> None:
        self.transport.write(frame(TEXT, msgspec.json.encode({"t": "follow", "topic": f"{topic}:{self._id}"})))

    def heard(self, payload: bytes) -> None:
        self.bytes += len(payload)
        if b'"is_partial":true' in payload:
            self._follow("my_rows")
        elif payload.startswith(b'{"t":"update"') and b'"more":true' not in payload:
            self.is_whole.set()


class _Event(NamedTuple):
    stage: Stage
    id: str
    entrants: list[_Entrant]
    database: "asyncpg.Connection[asyncpg.Record]"
    act: Callable[[str], Awaitable[None]]

    async def seat(self, entrants: list[_Entrant]) -> list[_Seat]:
        """Take these entrants to the races that they are called to, and wait for the deal."""
        await _until(lambda: all(entrant.race for entrant in entrants))
        seats = [_Seat() for _ in entrants]
        unseated = zip(seats, entrants, strict=True)

        async def seat_some() -> None:
            for seat, entrant in unseated:
                await seat.connect(self.stage.url, f"/ws/race/{entrant.race}", entrant.token)
                await seat.is_seated.wait()

        await asyncio.gather(*(seat_some() for _ in range(_AT_ONCE)))
        await _until(lambda: all("start" in seat.said for seat in seats) or any(seat.fault for seat in seats))
        if faults := {seat.fault for seat in seats if seat.fault}:
            raise RuntimeError(f"an entrant failed: {faults}")
        return seats


async def _until(condition: Callable[[], bool]) -> None:
    async with asyncio.timeout(120):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


@asynccontextmanager
async def full_event(stage: Stage, **terms: object) -> AsyncIterator[_Event]:
    async with httpx.AsyncClient(base_url=stage.url, trust_env=False, timeout=120) as http:
        guests = [(await http.post("/api/guests")).json() for _ in range(FIELD + 1)]
        http.cookies.clear()
        http.headers["authorization"] = f"Bearer {guests.pop()['token']}"
        asked = {"name": "Bench", "variant": "klondike-1", "countdown_s": 0, "no_show_s": 3600, **terms}
        event_id = (await http.post("/api/tournaments", json=asked)).raise_for_status().json()["id"]
        entrants = [_Entrant(guest) for guest in guests]
        for entrant in entrants:
            await entrant.connect(stage.url, "/ws/lobby", entrant.token)

        async def act(name: str) -> None:
            (await http.post(f"/api/tournaments/{event_id}/{name}")).raise_for_status()

        database = await asyncpg.connect(stage.database_url)
        try:
            await database.execute(
                "INSERT INTO entrants (tournament_id, player_id) SELECT $1, unnest($2::text[])",
                event_id,
                [entrant.id for entrant in entrants],
            )
            yield _Event(stage, event_id, entrants, database, act)
        finally:
            await database.close()


async def start_after(event: _Event, format_name: str, rounds_played: int) -> None:
    """Start the event as if so many rounds had been played, with one more paired. Nobody meets anyone twice."""
    chance, players = random.Random(0), [entrant.id for entrant in event.entrants]
    state = engine.start(engine.Rules(format_name, rounds=rounds_played + 2), players)
    upper, lower = players[: FIELD // 2], players[FIELD // 2 :]
    for number in range(rounds_played + 1):
        round_number = number + 1 if engine.FORMATS[format_name].traits.has_rounds else 1
        for first, second in zip(upper, lower[number:] + lower[:number], strict=True):
            match = state.add_match(round_number, first, second)
            if number < rounds_played:
                engine.race_started(state, match.id, f"{match.id:010}")
                engine.race_ended(state, match.id, chance.choice([first, second]))
    async with event.database.transaction():
        await event.database.execute("SELECT FROM tournaments WHERE id = $1 FOR NO KEY UPDATE", event.id)
        tournament = await read_tournament(event.database, event.id, copy := EventCopy())
        tournament.event, tournament.status, tournament.started_at = state, TournamentStatus.RUNNING, datetime.now(UTC)
        await save_tournament(event.database, tournament, copy)
        await event.database.execute("INSERT INTO tournament_deadlines VALUES ($1, '-infinity')", event.id)


async def _open_pages(event: _Event) -> list[_Page]:
    pages = [_Page(event.id) for _ in range(FIELD)]
    unopened = zip(pages, event.entrants, strict=True)

    async def open_some() -> None:
        for page, entrant in unopened:
            await page.connect(event.stage.url, "/ws/lobby", entrant.token)
            await page.open()

    await asyncio.gather(*(open_some() for _ in range(_AT_ONCE)))
    return pages


class Cost(NamedTuple):
    """Of one result, with all else that the node and Postgres did meanwhile."""

    node_ms: float
    postgres_ms: float
    wal_kb: float


async def results(stage: Stage, format_name: str, rounds_played: int, seconds: int) -> Cost:
    async with full_event(stage, format=format_name, duration_s=3600) as event:
        await start_after(event, format_name, rounds_played)
        await _until(lambda: all(entrant.race for entrant in event.entrants))
        count = RESULTS_A_SECOND * seconds
        seats = await event.seat(sorted(event.entrants, key=lambda entrant: entrant.race or "")[: 2 * count])
        opening_began_s = stage.server_cpu_s()
        pages = await _open_pages(event)
        opening_ms = 1000 * (stage.server_cpu_s() - opening_began_s) / FIELD
        # The history was written all at once, and tidying up after that is no result's cost.
        await event.database.execute("VACUUM ANALYZE")
        await asyncio.sleep(2)

        async def figures() -> tuple[float, ...]:
            wal = await event.database.fetchval("SELECT (pg_current_wal_insert_lsn() - '0/0')::float8")
            sent = sum(page.bytes for page in pages)
            return time.monotonic(), stage.server_cpu_s(), stage.postgres_cpu_s(), wal, sent

        before = await figures()
        for number, seat in enumerate(seats[::2], start=1):
            seat.send({"t": "resign"})
            await asyncio.sleep(before[0] + number / RESULTS_A_SECOND - time.monotonic())
        await _until(lambda: all("end" in seat.said for seat in seats))
        await asyncio.sleep(1.5)
        took_s, node_s, postgres_s, wal, sent = (now - then for now, then in zip(await figures(), before, strict=True))
        counted = await event.database.fetchval(
            "SELECT count(*) FROM tournament_matches WHERE state->>'outcome' = 'played'"
        )
        if counted != rounds_played * FIELD // 2 + count or any(page.fault for page in pages):
            raise RuntimeError("a result wasn't counted, or a page was dropped")
    cost = Cost(1000 * node_s / count, 1000 * postgres_s / count, wal / count / 1000)
    print(
        f"{format_name}, {(rounds_played + 1) * FIELD // 2:,} matches, {FIELD:,} pages: "
        f"the node uses {node_s / took_s:.0%} of a core. A result costs {cost.node_ms:.1f} ms there, "
        f"{cost.postgres_ms:.1f} ms in Postgres, {cost.wal_kb:.0f} kB of WAL and {sent / FIELD / count / 1000:.1f} kB "
        f"a page. Opening a page costs {opening_ms:.1f} ms and {before[-1] / FIELD / 1000:,.0f} kB."
    )
    return cost


def _race_beside(url: str, signals: Path) -> list[tuple[float, float]]:
    """In a process that the crowd's sockets can't delay. Gives each second's end and its worst latency."""

    async def race() -> list[tuple[float, float]]:
        racers, worst = await seat_racers(url, 20, scripts(10, 4000)), []
        (signals / "racing").touch()
        while not (signals / "stop").exists():
            latencies = await drive(racers, 5, 1)
            worst.append((time.monotonic(), latencies[-1]))
        return worst

    return uvloop.run(race())


async def acts(stage: Stage, format_name: str) -> None:
    spans: dict[str, tuple[float, float]] = {}

    @asynccontextmanager
    async def timing(name: str) -> AsyncIterator[None]:
        began = time.monotonic()
        yield
        spans[name] = began, time.monotonic()
        await asyncio.sleep(3)

    async with full_event(stage, format=format_name) as event:
        pages = await _open_pages(event)
        with TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as process:
            signals = Path(folder)
            beside: Awaitable[Any] = asyncio.wrap_future(process.submit(_race_beside, stage.url, signals))
            try:
                await _until((signals / "racing").exists)
                async with timing("nothing"):
                    await asyncio.sleep(2)
                async with timing("starting"):
                    await event.act("start")
                    await _until(lambda: all(entrant.race for entrant in event.entrants))
                async with timing("getting ready and dealing"):
                    seats = await event.seat(event.entrants)
                async with timing("cancelling"):
                    await event.act("cancel")
                    await _until(lambda: all("end" in seat.said for seat in seats))
            finally:
                (signals / "stop").touch()
            worst = await beside
        if any(page.fault for page in pages):
            raise RuntimeError("a page was dropped")
        dealt = "SELECT max(started_at) - min(started_at) FROM races WHERE heat IS NOT NULL"
        if spread := await event.database.fetchval(dealt):
            print(f"{format_name}: the last table was dealt {spread.total_seconds():.1f} s after the first")
    for name, (began, ended) in spans.items():
        slowest = max(latency for at, latency in worst if began < at < ended + 3)
        print(f"{format_name}, {name}: took {ended - began:.1f} s. A stranger's slowest move: {slowest * 1000:.0f} ms")
