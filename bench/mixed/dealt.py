"""Those who need deals from the worker: pairs from the queue, and a league's entrants."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from itertools import cycle
from typing import Final

from ..api import Api
from ..driver import BareSocket
from .site import PATIENCE_S, Site, Talker, arrivals

_MOVES: Final = 4
_SEEKS_APART_S: Final = 1
RACE_S: Final = 9
"""About how long it takes from the first seek to the end."""


async def _race(site: Site, race_id: str, tokens: list[str], deal_waits_s: list[float], waited_s: float = 0) -> None:
    """These races are short, so that their cost is that of making and ending them."""
    seats = [Talker() for _ in tokens]
    for seat, token in zip(seats, tokens, strict=True):
        await seat.connect(site.url, f"/ws/race/{race_id}", token)
        countdown_s = (await seat.until("state"))["race"]["countdown_s"]
        seat.send({"t": "ready"})
    ready_at = time.monotonic()
    for seat in seats:
        await seat.until("start")
    deal_waits_s.append(waited_s + max(time.monotonic() - ready_at - countdown_s, 0))
    for n in range(1, _MOVES + 1):
        await asyncio.sleep(1)
        for seat in seats:
            seat.send({"t": "move", "n": n, "m": "draw"})
            await seat.until("ok")
    seats[0].send({"t": "resign" if seats[1:] else "stop"})
    for seat in seats:
        await seat.until("end")
        seat.transport.close()


@asynccontextmanager
async def queue(site: Site, races_a_second: float, deal_waits_s: list[float]) -> AsyncIterator[asyncio.Event]:
    """Accounts seek rated races of draw one and draw three, and one of each pair is seen waiting for a while."""
    variants = cycle(["klondike-1", "klondike-3"])
    called: dict[str, list[str]] = {}

    async def seek(token: str, variant: str, after_s: float) -> None:
        await asyncio.sleep(after_s)
        await (lobby := Talker()).connect(site.url, "/ws/lobby", token)
        with closing(lobby.transport):
            await lobby.opened.wait()
            lobby.send({"t": "seek", "variant": variant, "rated": True})
            race_id = (await lobby.until("matched"))["race"]
        called.setdefault(race_id, []).append(token)
        if len(called[race_id]) == 2:
            await _race(site, race_id, called.pop(race_id), deal_waits_s)

    async def pair() -> None:
        (one, other), variant = await site.new_players(2, are_accounts=True), next(variants)
        await asyncio.gather(seek(one, variant, 0), seek(other, variant, _SEEKS_APART_S))

    async with arrivals(races_a_second, pair) as is_on:
        yield is_on


@asynccontextmanager
async def league(site: Site, size: int, runs_a_second: float, deal_waits_s: list[float]) -> AsyncIterator[None]:
    """The entrants have the league's page open, and race their first matches one after another."""
    organiser, *entrants = await site.new_players(size + 1)
    terms = {"name": "Bench", "format": "swiss", "variant": "klondike-1", "window_s": 86_400, "countdown_s": 0}
    event_id = (await site.post("/api/tournaments", organiser, **terms))["id"]
    path, pages = f"/api/tournaments/{event_id}", [BareSocket() for _ in entrants]
    for entrant, page in zip(entrants, pages, strict=True):
        await site.post(f"{path}/entrants", entrant)
        await page.connect(site.url, "/ws/lobby", entrant)
    await site.post(f"{path}/start", organiser)
    async with asyncio.timeout(PATIENCE_S):
        while not (matches := (await site.http.get(path)).json()["matches"]):  # noqa: ASYNC110
            await asyncio.sleep(0.2)
    for page in pages:
        await page.opened.wait()
        page.send({"t": "follow", "topic": f"tournament:{event_id}"})
    turns = ((match["id"], player) for match in matches for player in match["players"])

    async def run() -> None:
        if (turn := next(turns, None)) is None:
            raise RuntimeError("the league has run out of matches")
        (match, player), asked_at = turn, time.monotonic()
        # While the rival's deal is being found, the answer is to try again.
        race = await api.post(f"{path}/matches/{match}/play", player)
        await _race(site, race["id"], [player], deal_waits_s, time.monotonic() - asked_at)

    async with Api(site.url) as api, arrivals(runs_a_second, run):
        yield
    if faults := {page.fault for page in pages if page.fault}:
        raise RuntimeError(f"a league's page failed: {faults}")
    for page in pages:
        page.transport.close()
    await site.post(f"{path}/cancel", organiser)
