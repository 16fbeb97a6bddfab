"""Keeping a process of ours running."""

import asyncio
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
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-P", *arguments, stdin=asyncio.subprocess.PIPE, env=environment, start_new_session=True
        )
        try:
            status = await process.wait()
        finally:
            with suppress(ProcessLookupError):
                process.kill()
        log.warning("a process ended, and is being started again", name=name, status=status)
        pause_s = 0.25 if time.monotonic() - began > _LONGEST_PAUSE_S else min(2 * pause_s, _LONGEST_PAUSE_S)
        await asyncio.sleep(pause_s)
