"""Telling when a node is saturated, so that it takes no new race and the running ones stay quick."""

import asyncio
import time
from typing import Final

from ..base import metrics
from ..base.errors import Code, Refusal
from ..base.logs import log

_TICK_S: Final = 0.25
_MEMORY_S: Final = 4
_MOST_OF_A_CORE: Final = 0.8
_MOST_LAG_S: Final = 0.1
_SLOWEST_ANSWERS_S: Final = 0.025
_SHARE_THAT_SLOWS_ANSWERS: Final = 0.4
"""Below this, slow answers come from the database, and fewer races wouldn't help."""
_BUSY_SHARE: Final = 0.1


class Load:
    def __init__(self, sheds: bool) -> None:
        self.is_saturated = False
        self.is_busy = False
        """Whether it is worth saving writes by sending news that can wait along with other messages."""
        self._sheds = sheds
        self._slowest_answer_s = 0.0

    def note_answer(self, took_s: float) -> None:
        self._slowest_answer_s = max(self._slowest_answer_s, took_s)

    def admit_new_race(self) -> None:
        if self._sheds and self.is_saturated:
            raise Refusal(
                Code.BUSY,
                "the server is full just now: running races go on, so try again in a minute",
                retry_after_s=60,
            )

    async def run(self) -> None:
        """Keeps `is_saturated` and `is_busy` up to date.

        Besides its own processor time, it watches how late its timer fires, which shows when other processes have the
        core.
        """
        share = lag_s = answer_s = 0.0
        while True:
            began, used_s = time.monotonic(), time.thread_time()
            await asyncio.sleep(_TICK_S)
            took_s = time.monotonic() - began
            metrics.LOOP_LAG.observe(max(took_s - _TICK_S, 0))
            share += ((time.thread_time() - used_s) / took_s - share) * _TICK_S / _MEMORY_S
            # Each sample is capped, so that one long pause doesn't count as a lasting load.
            lag_s += (min(took_s - _TICK_S, 5 * _MOST_LAG_S) - lag_s) * _TICK_S / _MEMORY_S
            answer_s += (min(self._slowest_answer_s, 3 * _SLOWEST_ANSWERS_S) - answer_s) * _TICK_S / _MEMORY_S
            self._slowest_answer_s, self.is_busy = 0, share > _BUSY_SHARE
            is_slow = answer_s > _SLOWEST_ANSWERS_S and share > _SHARE_THAT_SLOWS_ANSWERS
            is_saturated = is_slow or share > _MOST_OF_A_CORE or lag_s > _MOST_LAG_S
            if is_saturated and not self.is_saturated and self._sheds:
                log.warning("this node is saturated, and refuses new races", core_share=round(share, 2))
            self.is_saturated = is_saturated
            metrics.SATURATED.set(is_saturated)
