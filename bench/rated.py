"""What a rated race costs apart from its moves: from two seeks to the rated result."""

import asyncio
import re
import secrets
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import asyncpg
import msgspec
import uvloop

from .driver import BareSocket
from .releases import install_release
from .stage import Stage, stage

_VARIANT = "klondike-1"
_RACES_A_SECOND = 20
_WARM_UP_RACES = 60
_ACCOUNTS = """
WITH made AS (
    INSERT INTO players (id, name, bot, account) SELECT token, token, false, true FROM unnest($1::text[]) token
    RETURNING id
)
INSERT INTO tokens (hash, player_id) SELECT sha256(id::bytea), id FROM made
"""
# A release takes the grade that it knows.
_DEALS = """
INSERT INTO deals (variant, grade, seed)
SELECT $1, grade, md5(random()::text) FROM generate_series(1, $2), unnest(ARRAY['fair', 'medium']) grade
"""
_LOGGED = re.compile(r"LOG:  (?:statement|execute \S+): (.*(?:\n\t.*)*)")


class Cost(NamedTuple):
    node_ms: float
    postgres_ms: float


class _Socket(BareSocket):
    def __init__(self) -> None:
        super().__init__()
        self._messages: asyncio.Queue[dict[str, Any]] = asyncio.Queue()

    def heard(self, payload: bytes) -> None:
        self._messages.put_nowait(msgspec.msgpack.decode(payload))

    async def until(self, kind: str) -> dict[str, Any]:
        async with asyncio.timeout(60):
            while (message := await self._messages.get())["t"] != kind:
                if message["t"] == "error":
                    raise RuntimeError(f"a player was refused: {message}")
        return message


class _Player(NamedTuple):
    token: str
    lobby: _Socket


def compare(release: str, races: int, rounds: int, lists_statements: bool) -> None:
    """The two servers take turns. Statements are counted in a round of their own, since logging them costs time."""
    with ExitStack() as stack:
        python = install_release(release, Path(stack.enter_context(tempfile.TemporaryDirectory())))
        sites = {release: stack.enter_context(stage(python=python)), "This checkout": stack.enter_context(stage())}
        costs: dict[str, list[Cost]] = {name: [] for name in sites}
        for site in sites.values():
            uvloop.run(measure(site, _WARM_UP_RACES))
        for _ in range(rounds):
            for name, site in sites.items():
                costs[name].append(uvloop.run(measure(site, races)))
        statements = {name: uvloop.run(count_statements(site, races)) for name, site in sites.items()}
    print(f"Rated races that end by a resignation, {_RACES_A_SECOND} a second. Medians of {rounds} rounds of {races}.")
    for name, each in costs.items():
        node_ms, postgres_ms = (median(column) for column in zip(*each, strict=True))
        print(
            f"{name}: {median(map(sum, each)):.1f} ms of CPU a race (node {node_ms:.1f}, Postgres {postgres_ms:.1f}), "
            f"and {statements[name].total() / races:.1f} statements"
        )
        for text, count in statements[name].most_common() if lists_statements else ():
            print(f"{count / races:8.2f}  {text[:110]}")
    before, now = (median(map(sum, each)) for each in costs.values())
    counted_before, counted_now = (each.total() for each in statements.values())
    print(f"CPU: {now / before:.2f}x; statements: {counted_now / counted_before:.2f}x")


async def measure(site: Stage, races: int) -> Cost:
    """It includes all else that the node and Postgres do meanwhile."""
    players = await _enter_the_lobby(site, 2 * races)
    node_s, postgres_s = site.server_cpu_s(), site.postgres_cpu_s()
    await _play(site, players)
    return Cost((site.server_cpu_s() - node_s) * 1000 / races, (site.postgres_cpu_s() - postgres_s) * 1000 / races)


async def count_statements(site: Stage, races: int) -> Counter[str]:
    """Counts each that Postgres runs, with BEGIN, COMMIT and the node's polls."""
    players = await _enter_the_lobby(site, 2 * races)
    await _run(site, "ALTER SYSTEM SET log_statement = 'all'")
    await _run(site, "SELECT pg_reload_conf()")
    with site.postgres_log.open(errors="replace") as log:
        log.read()
        await _play(site, players)
        return Counter(" ".join(text.split()) for text in _LOGGED.findall(log.read()))


async def _enter_the_lobby(site: Stage, count: int) -> list[_Player]:
    """Returns new accounts, each with its lobby socket open. The pool has a deal for each pair."""
    players = [_Player(secrets.token_hex(7), _Socket()) for _ in range(count)]
    await _run(site, _ACCOUNTS, [player.token for player in players])
    await _run(site, _DEALS, _VARIANT, count // 2)
    for token, lobby in players:
        await lobby.connect(site.url, "/ws/lobby", token)
        while not (lobby.is_open or lobby.fault):  # noqa: ASYNC110
            await asyncio.sleep(0.001)
        lobby.send({"t": "ping"})
        await lobby.until("pong")
    return players


async def _play(site: Stage, players: list[_Player]) -> None:
    async with asyncio.TaskGroup() as races:
        for pair in zip(players[::2], players[1::2], strict=True):
            pause = races.create_task(asyncio.sleep(1 / _RACES_A_SECOND))
            race_id = await _match(*pair)
            for player in pair:
                races.create_task(_race(site, race_id, player.token, resigns=player is pair[0]))
            await pause


async def _match(first: _Player, second: _Player) -> str:
    seek = {"t": "seek", "variant": _VARIANT, "rated": True}
    first.lobby.send(seek)
    await first.lobby.until("seeking")
    second.lobby.send(seek)
    for player in (first, second):
        race_id: str = (await player.lobby.until("matched"))["race"]
        player.lobby.transport.close()
    return race_id


async def _race(site: Stage, race_id: str, token: str, resigns: bool) -> None:
    table = _Socket()
    await table.connect(site.url, f"/ws/race/{race_id}", token)
    await table.until("state")
    table.send({"t": "ready"})
    await table.until("start")
    if resigns:
        table.send({"t": "resign"})
    race = (await table.until("end"))["race"]
    table.transport.close()
    if not all(seat.get("rating_change") for seat in race["seats"]):
        raise RuntimeError(f"a race wasn't rated: {race}")


async def _run(site: Stage, statement: str, *arguments: object) -> None:
    database = await asyncpg.connect(site.database_url)
    await database.execute(statement, *arguments)
    await database.close()
