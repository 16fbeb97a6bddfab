"""Keeping the garbage collector's pauses short, since each stalls every race."""

import gc
import sys
from typing import Final

_GROWTH_BEFORE_WALKING_ALL: Final = 8


def collect_in_small_steps() -> None:
    """Sets aside whatever survives a full collection, so that the next one walks only what is newer.

    Such objects are still freed when nothing refers to them. The few that die in a cycle wait for a collection of
    everything, which comes only when memory has grown severalfold since the last, so no request can bring it on again.
    """
    blocks_when_clean, walks_all = sys.getallocatedblocks(), False

    def on_collection(phase: str, about: dict[str, int]) -> None:
        nonlocal blocks_when_clean, walks_all
        if about["generation"] < 2:
            return
        if phase == "stop":
            gc.freeze()
            if walks_all:
                blocks_when_clean = sys.getallocatedblocks()
        elif walks_all := sys.getallocatedblocks() > _GROWTH_BEFORE_WALKING_ALL * blocks_when_clean:
            gc.unfreeze()

    gc.freeze()
    gc.set_threshold(700, 10, 4)
    gc.callbacks.append(on_collection)
