"""A seat's row, and how a ghost's seat plays."""

from datetime import datetime
from typing import Final

from msgspec import Struct

from impatience_engine import SeatStatus
from impatience_protocol.documents import Player

from ..base.limits import MAX_SILENCES_A_SEAT


class GhostStep(Struct, frozen=True, array_like=True, gc=False):
    """A recorded move's time, and the figures after it."""

    ms: int
    foundation: int
    percent: int | None = None


class Ghost(Struct):
    """A recorded seat, played again."""

    seat_id: int
    status: SeatStatus
    done_ms: int
    steps: list[GhostStep]
    """Emptied at the race's end."""
    is_rival: bool = False
    """It is a duel's run, so the result is its player's own."""
    held_up_ms: int | None = None
    """If a fault of ours held up the run: the earliest that it might otherwise have reached its peak."""


IS_OWN_SEAT: Final = """(ghost IS NULL OR place IS NOT NULL AND ghost @> '{"is_rival": true}')"""
"""SQL for whether a seat counts as its player's. A ghost doesn't, except in a duel that has been decided."""


class SeatRecord(Struct, kw_only=True):
    """A row of `seats`. Its id is 0 until it is saved, and its times in ms are on the seat's own clock."""

    id: int = 0
    player: Player
    is_barred: bool = False
    """The player has been banned or deleted. This is read from their own row."""
    is_shut_out: bool = False
    """A block lies between the player and the maker of this waiting room, or of this race's rematch."""
    ghost: Ghost | None = None
    status: SeatStatus = SeatStatus.WAITING
    epoch: int = 0
    node_id: str | None = None
    """The node that has the racer's connection, or had it when that node failed."""
    former_nodes: dict[str, datetime] = {}
    """When the racer left each earlier node. It lies in the future while their next one is still seating them."""
    away_since: datetime | None = None
    silences: list[tuple[int, int | None]] = []
    """The spans in which nothing was heard from the racer. The last has no end while it lasts."""
    n: int = 0
    last_move_ms: int = 0
    credit_ms: int = 0
    quickest_play_ms: int | None = None
    """The least time in which it has played a card that it had just been shown."""
    is_distance_unproved: bool = False
    """One of its connections came with no round trip of TCP's to cap its lag credit."""
    foundation: int = 0
    percent: int | None = None
    """None until the first move."""
    peak: int = 0
    time_ms: int = 0
    score: int = 0
    hints: int = 0
    hinted_move: int = 0
    """The number of the last move that a hint was given for."""
    undos: int = 0
    done_ms: int | None = None
    held_up_ms: int | None = None
    """For a finished run that is played apart, what `Ghost.held_up_ms` will be."""
    place: int | None = None
    rating: int | None = None
    rating_change: int | None = None

    def move_to_node(self, node_id: str | None, now: datetime) -> None:
        if self.node_id:
            self.former_nodes = self.former_nodes | {self.node_id: now}
        self.node_id = node_id

    def begin_silence(self, ms: int) -> None:
        if all(to_ms is not None for _, to_ms in self.silences):
            self.silences = [*self.silences[1 - MAX_SILENCES_A_SEAT :], (ms, None)]

    def end_silence(self, ms: int) -> None:
        self.silences = [(from_ms, ms if to_ms is None else to_ms) for from_ms, to_ms in self.silences]

    def end_play(self, status: SeatStatus, race_ms: int) -> None:
        self.status, self.done_ms = status, max(race_ms - self.credit_ms, self.last_move_ms)

    def play_ghost_until(self, ms: float) -> bool:
        """Make a ghost's moves up to this time. Returns whether there was anything to do."""
        if self.ghost is None or self.done_ms is not None:
            return False
        steps, before = self.ghost.steps, self.n
        while self.n < len(steps) and (step := steps[self.n]).ms <= ms:
            self.last_move_ms, self.foundation, self.percent = step.ms, step.foundation, step.percent
            self.n += 1
            if self.foundation > self.peak:
                self.peak, self.time_ms = self.foundation, self.last_move_ms
        if self.ghost.done_ms <= ms:
            self.status, self.done_ms = self.ghost.status, self.ghost.done_ms
        return self.n > before or self.done_ms is not None

    def next_ghost_move_ms(self) -> int | None:
        """When a ghost next does something that its rival would see."""
        if self.ghost is None or self.done_ms is not None:
            return None
        shown = (self.foundation, self.percent)
        changes = (step.ms for step in self.ghost.steps[self.n :] if (step.foundation, step.percent) != shown)
        return next(changes, self.ghost.done_ms)
