"""What a crowd of spectators costs the racers."""

import asyncio
import time
from functools import partial
from statistics import median

import msgspec

from impatience_server.base.limits import MAX_MOVES_A_SEAT

from .crowds import Ask, crowd_apart
from .driver import PONG, BareSocket, burst, drive, frame, percentile_ms, seat_racers
from .games import scripts
from .stage import Stage

_SEATS, _PACE, _WARM_UP_S = 8, 2, 10
_BURST = 50


class _Spectator(BareSocket):
    moves = 0

    def heard(self, payload: bytes) -> None:
        self.moves += payload.startswith(b"\xa1t\xa4move", 1)


async def gather_spectators(url: str, race_id: str, count: int) -> Ask[set[int]]:
    """They report how many moves each has heard."""
    crowd = [_Spectator() for _ in range(count)]
    for spectator in crowd:
        await spectator.connect(url, f"/ws/watch/{race_id}")
        await asyncio.sleep(0.001)
    await asyncio.sleep(3)

    async def report() -> set[int]:
        await asyncio.sleep(1)
        return {spectator.moves for spectator in crowd}

    return report


async def crowd(stage: Stage, count: int, seconds: int, rounds: int) -> None:
    played = scripts(1, (2 * rounds * seconds + _WARM_UP_S) * _PACE)
    racers = await seat_racers(stage.url, _SEATS, played, seats=_SEATS, spectate="open")
    # A cold start would slow the first round, which has no spectators, and flatter the ratio.
    await drive(racers, _PACE, _WARM_UP_S)
    alone: list[list[float]] = []
    watched: list[list[float]] = []
    for _ in range(rounds):
        alone.append(await drive(racers, _PACE, seconds))
        async with crowd_apart(partial(gather_spectators, stage.url, racers[0].race_id, count), niceness=19) as ask:
            watched.append(await drive(racers, _PACE, seconds))
            if (heard := await ask()) != {len(watched[-1])}:
                raise RuntimeError(f"{len(watched[-1])} moves were made, but spectators heard {heard}")
        await asyncio.sleep(2)
    without, with_them = _report("No spectators", alone), _report(f"{count} spectators", watched)
    print(f"The racers' p99 with them is {with_them / without:.2f}x that without (target: at most 2x)")


def _report(name: str, runs: list[list[float]]) -> float:
    every = sorted(latency for run in runs for latency in run)
    by_round = ", ".join(f"{percentile_ms(run, 99):.1f}" for run in runs)
    print(f"{name}: p50 {median(every) * 1000:.1f} ms, p99 {percentile_ms(every, 99):.1f} ms (rounds: {by_round})")
    return percentile_ms(every, 99)


class _Counter(BareSocket):
    watching = 0

    def heard(self, payload: bytes) -> None:
        if payload.startswith(b"\xa1t\xa8watching", 1):
            self.watching = msgspec.msgpack.decode(payload)["count"]


class _NonReader(BareSocket):
    # JSON is the larger encoding.
    headers = ""


async def non_readers(stage: Stage, count: int) -> None:
    """Spectators stop reading the longest race there can be. They still speak, or silence would drop them first."""
    racers = await seat_racers(stage.url, _SEATS, scripts(1, MAX_MOVES_A_SEAT), seats=_SEATS, spectate="open")
    counter, stalled = _Counter(), [_NonReader() for _ in range(count)]
    for spectator in (counter, *stalled):
        await spectator.connect(stage.url, f"/ws/watch/{racers[0].race_id}")
    await _until_watching(counter, count + 1)
    for spectator in stalled:
        spectator.transport.pause_reading()
    least = most = stage.server_bytes()
    played = 0
    while counter.watching > 1 and played < MAX_MOVES_A_SEAT:
        await burst(racers, _BURST)
        await asyncio.sleep(0.05)
        played, most = played + _BURST, max(most, stage.server_bytes())
        for spectator in stalled:
            if not spectator.transport.is_closing():
                spectator.transport.write(frame(PONG, b""))
    await _until_watching(counter, 1)
    print(f"{count} spectators stopped reading, and all were dropped within {played * _SEATS:,} moves")
    print(f"The node's memory grew by at most {(most - least) / count / 2**20:.2f} MiB for each")


async def _until_watching(counter: _Counter, count: int) -> None:
    deadline = time.monotonic() + 20
    while counter.watching != count:
        if time.monotonic() > deadline:
            raise RuntimeError(f"{counter.watching} are watching, not {count}")
        await asyncio.sleep(0.05)
