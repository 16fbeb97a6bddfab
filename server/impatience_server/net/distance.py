"""TCP's own round trip to a client. The client's kernel answers TCP, so no program can make it look longer for free."""

import socket
import struct
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Final, TypeAlias

TcpRoundTrip: TypeAlias = Callable[[], int | None]
"""Gives it in microseconds, or None if it isn't known."""

_LEAST_ROUND_TRIP: Final = struct.Struct("148xI")
"""`tcpi_min_rtt` in Linux's `struct tcp_info`. The smoothed figure grows when acknowledgements are delayed."""
_MOST_DIGITS: Final = 10


def of_socket(connection: socket.socket) -> TcpRoundTrip:
    return partial(_least_round_trip_us, connection)


def passed_on(headers: Sequence[str]) -> TcpRoundTrip:
    """The figure in a trusted proxy's `X-Client-Rtt`. A proxy that adds its own to a visitor's puts it last."""
    text = headers[-1].rpartition(",")[2].strip() if headers else ""
    microseconds = int(text) if text.isascii() and text.isdigit() and len(text) <= _MOST_DIGITS else None
    return lambda: microseconds


def _least_round_trip_us(connection: socket.socket) -> int | None:
    if sys.platform == "linux":
        with suppress(OSError, struct.error):
            info = connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _LEAST_ROUND_TRIP.size)
            return _LEAST_ROUND_TRIP.unpack(info)[0] or None
    return None
