"""TCP's own round trip to a client. The client's kernel answers TCP, so no program can make it look longer for free."""

import math
import socket
import struct
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Final, NamedTuple, TypeAlias


class Distance(NamedTuple):
    least_ms: float
    usual_ms: float = math.inf
    """It errs high, by acknowledgements that the client's kernel delays."""


TcpDistance: TypeAlias = Callable[[], Distance | None]
"""Gives None if it isn't known."""

_ROUND_TRIPS: Final = struct.Struct("68xI76xI")
"""`tcpi_rtt` and `tcpi_min_rtt` in Linux's `struct tcp_info`."""
_MOST_DIGITS: Final = 10


def of_socket(connection: socket.socket) -> TcpDistance:
    return partial(_measured, connection)


def passed_on(headers: Sequence[str]) -> TcpDistance:
    """The figure in a trusted proxy's `X-Client-Rtt`. A proxy that adds its own to a visitor's puts it last."""
    text = headers[-1].rpartition(",")[2].strip() if headers else ""
    distance = Distance(int(text) / 1000) if text.isascii() and text.isdigit() and len(text) <= _MOST_DIGITS else None
    return lambda: distance


def _measured(connection: socket.socket) -> Distance | None:
    if sys.platform == "linux":
        with suppress(OSError, struct.error):
            info = connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _ROUND_TRIPS.size)
            usual_us, least_us = _ROUND_TRIPS.unpack(info)
            return Distance(least_us / 1000, usual_us / 1000) if least_us else None
    return None
