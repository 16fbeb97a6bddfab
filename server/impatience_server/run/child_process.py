"""Keeping a process of ours running."""

import asyncio
import os
import signal
import sys
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from typing import Final

from ..base.background import CANCELLED_ONCE
from ..base.logs import log

_LONGEST_PAUSE_S: Final = 10
_STOP_WITHIN_S: Final = 9


async def keep_running(
    name: str,
    arguments: Sequence[str],
    environment: Mapping[str, str],
    shared: Sequence[int] = (),
    until_ready: Callable[[], Awaitable[None]] | None = None,
) -> None:
    """Run Python with these arguments, and again whenever it ends. It must stop when its stdin closes."""
    if task := asyncio.current_task():
        task.set_name(CANCELLED_ONCE)
    pause_s = 0.25
    while True:
        if until_ready:
            await until_ready()
        began = time.monotonic()
        try:
            status = await _run(arguments, environment, shared)
        except OSError as error:
            # A busy node can be out of descriptors or memory for a while.
            log.warning("a process couldn't start, and will be tried again", name=name, cause=str(error))
        else:
            log.warning("a process ended, and is being started again", name=name, status=status)
        pause_s = 0.25 if time.monotonic() - began > _LONGEST_PAUSE_S else min(2 * pause_s, _LONGEST_PAUSE_S)
        await asyncio.sleep(pause_s)


async def _run(arguments: Sequence[str], environment: Mapping[str, str], shared: Sequence[int]) -> int:
    # A process group of its own keeps Ctrl-C from the child. A session of its own would too, but Linux may compare
    # niceness only within a session.
    process = await asyncio.create_subprocess_exec(
        sys.executable,
        "-P",
        *arguments,
        stdin=asyncio.subprocess.PIPE,
        env=environment,
        pass_fds=shared,
        preexec_fn=os.setpgrp,
    )
    try:
        return await process.wait()
    finally:
        assert process.stdin
        process.stdin.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(process.wait(), _STOP_WITHIN_S)
        # The whole group is killed, since a child that was itself killed couldn't stop its own children.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
