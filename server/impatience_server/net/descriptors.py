"""File descriptors. Each connection takes one, and a node that has none left can't even say so."""

import asyncio
import math
import resource
import time
from contextlib import suppress
from typing import Final

from ..base.errors import Code, Refusal
from ..base.logs import log

_MOST_SPARE: Final = 256
_BETWEEN_WARNINGS_S: Final = 10
_WITHOUT_A_HARD_LIMIT: Final = (10_240, 65_536)
"""macOS states no hard limit, but may refuse the second of these."""

_warned_at = -math.inf


def raise_descriptor_limit() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in _WITHOUT_A_HARD_LIMIT if hard == resource.RLIM_INFINITY else [hard]:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def spare_share(transport: asyncio.BaseTransport) -> float:
    """Returns the descriptors that were free when this connection came, as a multiple of the reserve.

    A value under 1 means that the connection has taken one of the reserve.
    """
    limit = _limit()
    # The system gives out the lowest free number, so all those below this one were in use.
    number: int = transport.get_extra_info("socket").fileno()
    return (limit - number) / min(limit / 4, _MOST_SPARE)


def admit_descriptor(transport: asyncio.BaseTransport) -> None:
    if spare_share(transport) < 1:
        raise out_of_descriptors()


def out_of_descriptors() -> Refusal:
    """Returns the refusal for a connection that there is no room for, and now and then logs a warning."""
    global _warned_at
    if time.monotonic() - _warned_at > _BETWEEN_WARNINGS_S:
        _warned_at = time.monotonic()
        log.warning("this node is short of file descriptors, and refuses connections: raise ulimit -n", limit=_limit())
    return Refusal(Code.UNAVAILABLE, "this node has too many connections: try again in a moment", retry_after_s=5)


def _limit() -> int:
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]
