"""This release beside an earlier one: what its migrations cost that one's visitors, and what each writes when idle."""

import asyncio
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from pathlib import Path

import asyncpg
import httpx

from .archive import store_races
from .releases import install_release
from .services import Node, Postgres

_BETWEEN_REQUESTS_S = 0.05
_BACKUP_S = 10
_WRITTEN = "SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint, pg_current_wal_lsn()"
_MORE_PLAYERS = """
WITH made AS (INSERT INTO players (id, name, bot) SELECT 'guest' || i, 'Bold Fox', false FROM generate_series(1, $1) i
              RETURNING id)
INSERT INTO tokens (hash, player_id) SELECT sha256(id::bytea), id FROM made
"""


@asynccontextmanager
async def _site(commit: str | None) -> AsyncIterator[tuple[Node, str]]:
    """A node of that release, or of this checkout, and its database."""
    async with AsyncExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="impatience-bench-")))
        postgres = stack.enter_context(closing(Postgres(home)))
        await postgres.start()
        node = stack.enter_context(
            closing(Node(home, postgres.url, python=install_release(commit, home) if commit else None))
        )
        await node.start()
        yield node, postgres.url


async def measure_upgrade(commit: str, races: int) -> None:
    async with _site(commit) as (old, url), httpx.AsyncClient(base_url=old.url, trust_env=False, timeout=60) as http:
        guest = (await http.post("/api/guests")).json()
        http.headers["authorization"] = f"Bearer {guest['token']}"
        await store_races(url, races, guest["id"], in_first=30)
        backup = await asyncpg.connect(url)
        await backup.execute(_MORE_PLAYERS, races // 10)
        await backup.execute("VACUUM ANALYZE")
        await backup.execute("CHECKPOINT")
        paths = ["/", "/api/races", f"/api/players/{guest['id']}/races", "/api/tournaments", "/api/me"]
        waits_s: list[float] = []
        statuses: Counter[int] = Counter()

        async def ask(method: str, path: str) -> None:
            while migration.returncode is None:
                began = time.monotonic()
                answer = await http.request(method, path, json={"variant": "vegas"} if method == "POST" else None)
                statuses[answer.status_code] += 1
                waits_s.append(time.monotonic() - began)
                await asyncio.sleep(_BETWEEN_REQUESTS_S)

        # This takes the locks that pg_dump does.
        tables = await backup.fetchval("SELECT string_agg(tablename, ', ') FROM pg_tables WHERE schemaname = 'public'")
        await backup.execute(f"BEGIN; LOCK {tables} IN ACCESS SHARE MODE")
        asyncio.get_running_loop().call_later(_BACKUP_S, backup.terminate)
        began = time.monotonic()
        migration = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "impatience_cli", "migrate", env={"DATABASE_URL": url}, stdout=subprocess.DEVNULL
        )
        await asyncio.gather(migration.wait(), ask("POST", "/api/races"), *(ask("GET", path) for path in paths))
        print(
            f"From {commit}, with {races:,} races and {races // 10:,} players, behind a backup of {_BACKUP_S} s: "
            f"exit status {migration.returncode} after {time.monotonic() - began:.0f} s"
        )
        print(f"{len(waits_s):,} requests, by status {dict(statuses)}; the longest took {max(waits_s):.2f} s")


async def measure_idling(commit: str, seconds: float) -> None:
    async def measure(release: str | None) -> None:
        async with _site(release) as (_, url):
            database = await asyncpg.connect(url)
            # Otherwise the first vacuum of the new tables would be most of it.
            await database.execute("VACUUM ANALYZE")
            await asyncio.sleep(5)
            [before] = await database.fetch(_WRITTEN)
            await asyncio.sleep(seconds)
            [after] = await database.fetch(_WRITTEN)
            await database.close()
        commits, wal_bytes = ((now - then) / seconds for then, now in zip(before, after, strict=True))
        print(f"{release or 'This checkout'}: {commits:.2f} commits that write, and {wal_bytes:.0f} B of WAL, a second")

    await asyncio.gather(measure(commit), measure(None))
