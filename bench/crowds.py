"""A crowd of sockets in a process of its own, where reading them doesn't make the racers' driver late."""

import asyncio
import gc
import multiprocessing
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from multiprocessing.connection import Connection
from typing import TypeAlias, TypeVar, cast

import uvloop

R = TypeVar("R")
Ask: TypeAlias = Callable[[], Awaitable[R]]
"""Returns a crowd's report on itself."""


@asynccontextmanager
async def crowd_apart(gather: Callable[[], Awaitable[Ask[R]]], niceness: int) -> AsyncIterator[Ask[R]]:
    """`gather` connects the crowd. It runs at a low priority, since real people have machines of their own."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=_run, args=(gather, niceness, theirs), daemon=True)
    process.start()
    # Without this, a crowd that has died would be waited for without end.
    theirs.close()

    async def ask() -> R:
        ours.send("report")
        return cast(R, await asyncio.to_thread(ours.recv))

    try:
        await asyncio.to_thread(ours.recv)
        yield ask
    finally:
        process.kill()
        await asyncio.to_thread(process.join)


def _run(gather: Callable[[], Awaitable[Ask[object]]], niceness: int, pipe: Connection) -> None:
    async def serve() -> None:
        report = await gather()
        gc.freeze()
        pipe.send("gathered")
        while await asyncio.to_thread(pipe.recv):
            pipe.send(await report())

    os.nice(niceness)
    uvloop.run(serve())
