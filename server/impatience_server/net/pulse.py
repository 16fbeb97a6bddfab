"""Measuring a connection with websocket pings, which a page's script can't delay.

A program can, so the estimate is capped by TCP's round trip and by the racer's quickest play of a new card.
"""

import math
from collections.abc import Callable
from statistics import median_low
from typing import Final

from .distance import Distance, TcpDistance
from .frames import ping_frame

SILENT_AFTER_S: Final = 4
"""A racer's connection is pinged well within this, so one that says nothing for longer really is cut off."""
_RACER_PINGED_AFTER_S: Final = 2.5
_OTHERS_PINGED_AFTER_S: Final = 20

_FIRST_SAMPLES: Final = 5
_SAMPLES_KEPT: Final = 15
_NEAR_MS: Final = 20
_BETWEEN_NEAR_SAMPLES_S: Final = 10
_BETWEEN_FAR_SAMPLES_S: Final = 1
_MOST_JITTER_MS: Final = 80
_MOST_JITTER_SHARE: Final = 2 / 3


class Pulse:
    """One connection's round trip and silences. Times are on the monotonic clock, and one ping is out at a time."""

    __slots__ = (
        "_count",
        "_pinged_at",
        "_quickest_play_ms",
        "_samples_ms",
        "_told_silent_since",
        "heard_at",
        "on_silence",
        "round_trip_ms",
        "sample_due_at",
        "tcp_distance",
    )

    def __init__(self, now: float) -> None:
        self.heard_at = now
        self.round_trip_ms = 0
        """The lower median of the last samples: a few slow pongs don't raise it, and jitter doesn't lower it."""
        self.tcp_distance: TcpDistance = _unknown
        self._quickest_play_ms = math.inf
        self.sample_due_at = math.inf
        """From then on, a ping goes out with the next message, so that it costs no write of its own."""
        self.on_silence: Callable[[float, float | None], None] | None = None
        """Set during a race. It is told when each silence began: once while it lasts, and again with its end."""
        self._told_silent_since: float | None = None
        self._samples_ms: list[int] | None = None
        self._pinged_at: float | None = None
        self._count = 0

    def start_measuring(self) -> None:
        self._samples_ms, self.sample_due_at = [], -math.inf

    def report_silences(self, on_silence: Callable[[float, float | None], None], now: float) -> None:
        """Starts reporting silences from now. Earlier quiet doesn't count, since the connection was seldom pinged."""
        self.on_silence, self.heard_at = on_silence, now

    def check_for_silence(self, now: float) -> None:
        if self.on_silence and now - self.heard_at > SILENT_AFTER_S and self._told_silent_since != self.heard_at:
            self._told_silent_since = self.heard_at
            self.on_silence(self.heard_at, None)

    def wants_ping(self, now: float) -> bool:
        """Whether a ping should go out by itself: for one of the first samples, or to find out if anyone is there."""
        if self._pinged_at is not None:
            return False
        if self._samples_ms is not None and len(self._samples_ms) < _FIRST_SAMPLES:
            return True
        return now - self.heard_at > (_RACER_PINGED_AFTER_S if self.on_silence else _OTHERS_PINGED_AFTER_S)

    def ping(self, now: float) -> bytes:
        self._count += 1
        self._pinged_at, self.sample_due_at = now, math.inf
        return ping_frame(self._payload)

    def take_pong(self, payload: bytes, now: float) -> None:
        if self._pinged_at is None or payload != self._payload:
            return
        sample_ms, self._pinged_at = int((now - self._pinged_at) * 1000), None
        if self._samples_ms is not None:
            self._samples_ms = [*self._samples_ms[1 - _SAMPLES_KEPT :], sample_ms]
            self._estimate(self._samples_ms)
            is_near = max(sample_ms, self.round_trip_ms) < _NEAR_MS
            self.sample_due_at = now + (_BETWEEN_NEAR_SAMPLES_S if is_near else _BETWEEN_FAR_SAMPLES_S)

    def take_quickest_play(self, since_shown_ms: int) -> None:
        """A new card had to get there, and the move to come back."""
        self._quickest_play_ms = since_shown_ms
        if since_shown_ms < self.round_trip_ms and self._samples_ms:
            self._estimate(self._samples_ms)

    def _estimate(self, samples_ms: list[int]) -> None:
        tcp = self.tcp_distance() or Distance(math.inf)
        least_ms = min(self._quickest_play_ms, tcp.least_ms)
        # A usual trip is longer than the quickest by the jitter. Pongs that are all equally late show none.
        usual_ms = median_low(samples_ms)
        slack_ms = min(3 * (usual_ms - min(samples_ms)), least_ms * _MOST_JITTER_SHARE, _MOST_JITTER_MS)
        self.round_trip_ms = math.ceil(min(usual_ms, least_ms + slack_ms, tcp.usual_ms))

    @property
    def _payload(self) -> bytes:
        return b"%d" % self._count


def _unknown() -> None:
    return None
