"""Playing the house's seats, through the same sockets as anyone else."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Final

from impatience_client import Client, ClientError, Refused
from impatience_client.bot import play_race
from impatience_engine.bots import Level
from impatience_server.base.chores import Chore
from impatience_server.base.errors import Code
from impatience_server.base.limits import MAX_HOUSE_BOTS_A_WORKER
from impatience_server.base.logs import log
from impatience_server.players.tokens import issue_token
from impatience_server.races.house import BOTS_SEATS

from .job import Job

_LOOK_FOR_ORPHANS_S: Final = 2

_SEATS: Final = f"SELECT race_id, player_id, level FROM {BOTS_SEATS} AND races.status <> 'waiting'"


async def play_bots(database_url: str, url: str) -> None:
    job = await Job.open(database_url, Chore.BOTS)
    clients: dict[str, Client] = {}
    playing: dict[str, asyncio.Task[None]] = {}
    first_seen: dict[str, float] = {}

    def start(claim: str, play: Coroutine[None, None, None]) -> None:
        playing[claim] = asyncio.create_task(play)
        playing[claim].add_done_callback(job.wake)

    while True:
        seats = {f"seat:{row['race_id']}:{row['player_id']}": row for row in await job.database.fetch(_SEATS)}
        now = time.monotonic()
        first_seen = {claim: first_seen.get(claim, now) for claim in seats}
        for claim in [claim for claim, task in playing.items() if task.done() or claim not in seats]:
            playing.pop(claim).cancel()
            await job.release(claim)
        for claim, (race_id, player_id, level) in seats.items():
            if claim in playing:
                continue
            # A full worker gives the others time to take a seat, but leaves none unplayed.
            has_waited = now - first_seen[claim] >= _LOOK_FOR_ORPHANS_S
            if (len(playing) < MAX_HOUSE_BOTS_A_WORKER or has_waited) and await job.claim(claim):
                if player_id not in clients:
                    clients[player_id] = Client(url, token=await issue_token(job.database, player_id))
                forget_token = partial(clients.pop, player_id, None)
                start(claim, _play(clients[player_id], race_id, Level(level), forget_token))
        # Nothing announces that another worker has died and freed its seats, so they are polled for.
        await job.sleep(_LOOK_FOR_ORPHANS_S if seats.keys() - playing.keys() else None)


async def _play(client: Client, race_id: str, level: Level, forget_token: Callable[[], object]) -> None:
    try:
        async with client.join(race_id) as racer:
            await play_race(racer, None, level)
    except ClientError as error:
        log.warning("a bot lost its seat", race=race_id, cause=str(error))
        # The token of a bot that is seldom asked for expires like anyone's.
        if isinstance(error, Refused) and error.code == Code.UNAUTHORIZED.text:
            forget_token()
        await asyncio.sleep(_LOOK_FOR_ORPHANS_S)
    except Exception:
        log.exception("a bot failed", race=race_id)
        await asyncio.sleep(_LOOK_FOR_ORPHANS_S)
