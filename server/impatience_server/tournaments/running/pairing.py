"""Pairing a large round in a process of its own, so that it stalls no race. This module is that process."""

import asyncio
import os
import sys
from contextlib import suppress

import msgspec

from impatience_engine.tournaments import PairingField, pair_by_points


async def pair_in_subprocess(field: PairingField) -> list[tuple[str, str | None]]:
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(sys.executable, "-P", "-m", __name__, stdin=pipe, stdout=pipe)
    try:
        answer, _ = await process.communicate(msgspec.msgpack.encode(field))
    finally:
        with suppress(ProcessLookupError):
            process.kill()
    return msgspec.msgpack.decode(answer, type=list[tuple[str, str | None]])


if __name__ == "__main__":
    os.nice(5)
    sys.stdout.buffer.write(
        msgspec.msgpack.encode(pair_by_points(msgspec.msgpack.decode(sys.stdin.buffer.read(), type=PairingField)))
    )
