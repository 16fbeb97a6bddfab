"""Races that two bots clear one just after the other, in a fault if there is one.

The bots note when they sent their last moves, so the winner is checked against a clock that the server doesn't keep.
"""

import asyncio
import random
import time
from collections.abc import Awaitable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Final

from impatience_client import Racer
from impatience_protocol.documents import Race, RaceStatus

from ..api import Api
from ..games import winning_script
from .bot import Bot

_TIME_LIMIT_S: Final = 120
_WAIT_FOR_A_FAULT_S: Final = 3
_INTO_THE_FAULT_S: Final = (0, 1.5)
_OVER_THE_MARGIN_S: Final = (0.05, 0.75)


@dataclass
class Duel:
    race_id: str
    is_in_a_fault: bool = False
    sent_at: dict[str, float] = field(default_factory=dict)
    """When each player made the move that clears, on the monotonic clock."""


class Duels:
    def __init__(self, api: Api, margin_s: float) -> None:
        """A lead under `margin_s` isn't judged: the bots and the balancer share the machine with the nodes."""
        self.fought: list[Duel] = []
        self.fault_is_on = asyncio.Event()
        self._api, self._margin_s = api, margin_s
        self._script = winning_script("klondike-1")

    async def fight(self, bots: list[Bot]) -> None:
        script, chance = self._script, bots[0].chance
        room = {"variant": script.variant, "seed": script.seed, "countdown_s": 0, "time_limit_s": _TIME_LIMIT_S}
        duel = Duel((await self._api.post("/api/races", bots[0].token, seats=2, **room))["id"])
        async with bots[0].seated(duel.race_id) as one, bots[1].seated(duel.race_id) as other:
            await asyncio.gather(self._play_to_the_brink(one), self._play_to_the_brink(other))
            with suppress(TimeoutError):
                await asyncio.wait_for(self.fault_is_on.wait(), _WAIT_FOR_A_FAULT_S)
            await asyncio.sleep(chance.uniform(*_INTO_THE_FAULT_S))
            duel.is_in_a_fault = self.fault_is_on.is_set()
            await self._clear(duel, chance, [one, other])
            await asyncio.gather(one.result(), other.result())
        self.fought.append(duel)

    def wrong_winners(self, races: dict[str, Race]) -> Iterator[str]:
        for duel in self.fought:
            race = races[duel.race_id]
            winners = [seat.player.id for seat in race.seats if seat.place == 1]
            if race.status is RaceStatus.OVER and (due := self._due_winner(duel, race)) and winners != [due[0]]:
                yield f"race {race.id} went to {winners}, but {due[0]} moved {due[1]:.2f} s sooner: {race.seats}"
        if not self._judged(races):
            yield "no close finish could be judged"

    def summary(self, races: dict[str, Race]) -> str:
        judged = self._judged(races)
        in_faults = sum(duel.is_in_a_fault for duel in judged)
        aborted = sum(races[duel.race_id].status is RaceStatus.ABORTED for duel in judged)
        low, high = (self._margin_s + over_s for over_s in _OVER_THE_MARGIN_S)
        return f"{len(judged):,} finishes {low:.1f} to {high:.1f} s apart, {in_faults} in a fault; {aborted} aborted"

    def _judged(self, races: dict[str, Race]) -> list[Duel]:
        return [duel for duel in self.fought if self._due_winner(duel, races[duel.race_id])]

    def _due_winner(self, duel: Duel, race: Race) -> tuple[str, float] | None:
        """The player whose move was earliest on its seat's clock, and by how much."""
        if len(duel.sent_at) < 2:
            return None
        (first_s, first), (second_s, _) = sorted(
            (duel.sent_at[seat.player.id] - seat.credit_ms / 1000, seat.player.id) for seat in race.seats
        )
        return (first, second_s - first_s) if second_s - first_s >= self._margin_s else None

    async def _play_to_the_brink(self, racer: Racer) -> None:
        await racer.ready()
        await asyncio.gather(*map(racer.play, self._script.moves[:-1]))

    async def _clear(self, duel: Duel, chance: random.Random, racers: list[Racer]) -> None:
        if not all(racer.is_playing for racer in racers):
            return
        answers: list[Awaitable[bool]] = []
        for racer in chance.sample(racers, 2):
            await asyncio.sleep(self._margin_s + chance.uniform(*_OVER_THE_MARGIN_S) if answers else 0)
            duel.sent_at[racer.race.seats[racer.seat].player.id] = time.monotonic()
            answers.append(racer.play(self._script.moves[-1]))
        await asyncio.gather(*answers)
