"""A seat's row, and how a ghost's seat plays."""

from datetime import datetime

from msgspec import Struct

from impatience_engine import SeatStatus
from impatience_protocol.documents import Player


class Ghost(Struct):
    """A recorded seat, played again."""

    seat_id: int
    status: SeatStatus
    done_ms: int
    steps: list[tuple[int, int]]
    """Each move's time, and the cards on the foundations after it. Emptied at the race's end."""


class SeatRecord(Struct, kw_only=True):
    """A row of `seats`. Its id is 0 until it is saved."""

    id: int = 0
    player: Player
    ghost: Ghost | None = None
    status: SeatStatus = SeatStatus.WAITING
    epoch: int = 0
    node_id: str | None = None
    away_since: datetime | None = None
    n: int = 0
    last_move_ms: int = 0
    foundation: int = 0
    peak: int = 0
    time_ms: int = 0
    score: int = 0
    hints: int = 0
    undos: int = 0
    done_ms: int | None = None
    place: int | None = None
    rating: int | None = None
    rating_change: int | None = None

    def haunt_until(self, ms: float) -> bool:
        """Make a ghost's moves up to this time. Returns whether there was anything to do."""
        if self.ghost is None or self.done_ms is not None:
            return False
        steps, before = self.ghost.steps, self.n
        while self.n < len(steps) and steps[self.n][0] <= ms:
            self.last_move_ms, self.foundation = steps[self.n]
            self.n += 1
            if self.foundation > self.peak:
                self.peak, self.time_ms = self.foundation, self.last_move_ms
        if self.ghost.done_ms <= ms:
            self.status, self.done_ms = self.ghost.status, self.ghost.done_ms
        return self.n > before or self.done_ms is not None

    def next_haunting_ms(self) -> int | None:
        """When a ghost next does something that its rival would see."""
        if self.ghost is None or self.done_ms is not None:
            return None
        return next((ms for ms, cards in self.ghost.steps[self.n :] if cards != self.foundation), self.ghost.done_ms)
