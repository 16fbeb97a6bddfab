"""Keeping a process of ours running."""

import asyncio
import os
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Final

from .logs import log

_LONGEST_PAUSE_S: Final = 10


async def keep_running(name: str, arguments: Sequence[str], environment: Mapping[str, str]) -> None:
    """Run Python with these arguments, and again whenever it ends. Its stdin closes when this process is gone."""
    pause_s = 0.25
    while True:
        began = time.monotonic()
        try:
            status = await _run(arguments, environment)
        except OSError as error:
            # A busy node can be out of descriptors or memory for a while.
            log.warning("a process couldn't start, and will be tried again", name=name, cause=str(error))
        else:
            log.warning("a process ended, and is being started again", name=name, status=status)
        pause_s = 0.25 if time.monotonic() - began > _LONGEST_PAUSE_S else min(2 * pause_s, _LONGEST_PAUSE_S)
        await asyncio.sleep(pause_s)


async def _run(arguments: Sequence[str], environment: Mapping[str, str]) -> int:
    # Its own group keeps Ctrl-C away. Its own session would too, but Linux may weigh niceness only within a session.
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-P", *arguments, stdin=asyncio.subprocess.PIPE, env=environment, preexec_fn=os.setpgrp
    )
    try:
        return await process.wait()
    finally:
        with suppress(ProcessLookupError):
            process.kill()
