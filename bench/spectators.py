"""What a crowd of spectators costs the racers."""

import asyncio
import multiprocessing
import os
from multiprocessing.connection import Connection
from statistics import median

import uvloop

from .driver import BareSocket, drive, percentile_ms, seat_racers
from .games import scripts
from .stage import Stage

_SEATS, _PACE = 8, 2


class _Spectator(BareSocket):
    moves = 0

    def heard(self, payload: bytes) -> None:
        self.moves += payload.startswith(b"\xa1t\xa4move", 1)


async def _watch(url: str, race_id: str, count: int, pipe: Connection) -> None:
    crowd = [_Spectator() for _ in range(count)]
    for spectator in crowd:
        await spectator.connect(url, f"/ws/watch/{race_id}")
        await asyncio.sleep(0.001)
    await asyncio.sleep(3)
    pipe.send("watching")
    await asyncio.to_thread(pipe.recv)
    await asyncio.sleep(1)
    pipe.send({spectator.moves for spectator in crowd})


def _be_a_crowd(url: str, race_id: str, count: int, pipe: Connection) -> None:
    # Real spectators have machines of their own.
    os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    uvloop.run(_watch(url, race_id, count, pipe))


async def crowd(stage: Stage, count: int, seconds: int, rounds: int) -> None:
    played = scripts(1, 2 * rounds * _PACE * seconds)
    racers = await seat_racers(stage.url, _SEATS, played, seats=_SEATS, spectate="open")
    alone: list[list[float]] = []
    watched: list[list[float]] = []
    for _ in range(rounds):
        alone.append(await drive(racers, _PACE, seconds))
        ours, theirs = multiprocessing.Pipe()
        arguments = (stage.url, racers[0].race_id, count, theirs)
        process = multiprocessing.get_context("spawn").Process(target=_be_a_crowd, args=arguments, daemon=True)
        process.start()
        # Or a crowd that has died would be waited for without end.
        theirs.close()
        await asyncio.to_thread(ours.recv)
        watched.append(await drive(racers, _PACE, seconds))
        ours.send("done")
        if (heard := await asyncio.to_thread(ours.recv)) != {len(watched[-1])}:
            raise RuntimeError(f"{len(watched[-1])} moves were made, but spectators heard {heard}")
        await asyncio.to_thread(process.join)
        await asyncio.sleep(2)
    for name, runs in (("No spectators", alone), (f"{count} spectators", watched)):
        every = sorted(latency for run in runs for latency in run)
        by_round = ", ".join(f"{percentile_ms(run, 99):.1f}" for run in runs)
        print(f"{name}: p50 {median(every) * 1000:.1f} ms, p99 {percentile_ms(every, 99):.1f} ms (rounds: {by_round})")
