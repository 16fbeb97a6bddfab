"""Telling when a node is saturated, so that it takes no new race and the running ones stay quick."""

import asyncio
import time
from typing import Final

from . import metrics
from .errors import Code, Refusal
from .logs import log

_TICK_S: Final = 0.25
_MEMORY_S: Final = 4
_MOST_OF_A_CORE: Final = 0.8
_MOST_LAG_S: Final = 0.1


class Load:
    def __init__(self, sheds: bool) -> None:
        self.is_saturated = False
        self._sheds = sheds

    def admit_new_race(self) -> None:
        if self._sheds and self.is_saturated:
            raise Refusal(Code.BUSY, "the server is full just now: running races go on, so try again in a minute")

    async def run(self) -> None:
        """Lag catches a node that other processes keep from its core."""
        share = lag_s = 0.0
        while True:
            began, used_s = time.monotonic(), time.thread_time()
            await asyncio.sleep(_TICK_S)
            took_s = time.monotonic() - began
            metrics.LOOP_LAG.observe(max(took_s - _TICK_S, 0))
            share += ((time.thread_time() - used_s) / took_s - share) * _TICK_S / _MEMORY_S
            # One long pause is not a load.
            lag_s += (min(took_s - _TICK_S, 5 * _MOST_LAG_S) - lag_s) * _TICK_S / _MEMORY_S
            is_saturated = share > _MOST_OF_A_CORE or lag_s > _MOST_LAG_S
            if is_saturated and not self.is_saturated and self._sheds:
                log.warning("this node is saturated, and refuses new races", core_share=round(share, 2))
            self.is_saturated = is_saturated
            metrics.SATURATED.set(is_saturated)
