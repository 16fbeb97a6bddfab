from collections.abc import AsyncIterator, Awaitable

from impatience_engine import View
from impatience_engine.games.notation import AUTO, DRAW
from impatience_engine.hints import hint
from impatience_engine.table import Table
from impatience_engine.view import view_of
from impatience_protocol.documents import Race
from impatience_protocol.messages import AskHint, Leave, Ready, Resign, Stop

from .errors import Refused
from .seating import Seating


class Racer:
    """One's own seat in a race, from `Client.join`. It shows only what the server has acknowledged."""

    def __init__(self, seating: Seating) -> None:
        self._seating = seating

    @property
    def race(self) -> Race:
        """The race as last heard, with every seat's progress."""
        return self._seating.race

    @property
    def seat(self) -> int:
        """One's index in `race.seats`."""
        return self._seating.number

    @property
    def view(self) -> View | None:
        """One's table; None before the deal."""
        return view_of(self._seating.table) if self._seating.table else None

    @property
    def is_playing(self) -> bool:
        return self._seating.is_playing

    def legal_moves(self) -> list[str]:
        """Every legal move but `undo` and `restart`."""
        table = self._seating.table
        if table is None or not self.is_playing:
            return []
        return forward_moves(table)

    def suggest(self) -> str | None:
        """A useful move, worked out here from the cards seen so far; None if stuck or not playing."""
        move = hint(self._seating.table) if self._seating.table and self.is_playing else None
        return move.text if move else None

    async def ready(self) -> None:
        """Say that one is ready, and wait for the deal. If the race is aborted instead, `is_playing` stays False."""
        self._seating.wish(Ready())
        await self._seating.wait_until(lambda: not self.race.status.is_before_start)

    async def leave(self) -> None:
        """Give up the seat before the start."""
        self._seating.wish(Leave())
        await self._seating.wait_until(lambda: self._seating.has_left or not self.race.status.is_before_start)
        if self.race.started_at:
            raise Refused("already_started", "this race has already started: stop or resign instead")

    def play(self, move: str) -> Awaitable[bool]:
        """Send a move now, without waiting for earlier ones.

        Awaiting the result gives True once the move is stored, or False if play ended first. A refused move raises
        `Refused`, as do those sent behind it.
        """
        return self._seating.move(move)

    async def hint(self) -> str | None:
        """Ask the server for a hint, which the result records."""
        move: str | None = await self._seating.ask(AskHint())
        return move

    async def stop(self) -> None:
        """End one's play, and let the result stand. Does nothing if play has ended."""
        await self._seating.ask(Stop())

    async def resign(self) -> None:
        """End one's play, and take last place. Does nothing if play has ended."""
        await self._seating.ask(Resign())

    async def updates(self) -> AsyncIterator[Race]:
        """The race now, and after each change until it ends. A slow reader skips to the latest."""
        seen: Race | None = None

        def has_changed() -> bool:
            return self.race is not seen

        while seen is None or not seen.status.is_final:
            await self._seating.wait_until(has_changed)
            seen = self.race
            yield seen

    async def result(self) -> Race:
        """Wait for the race to be over or aborted."""
        await self._seating.wait_until(lambda: self.race.status.is_final)
        return self.race


def known_table(racer: Racer) -> Table | None:
    """What a racer knows of its table, while it is playing. A function, so that `Table` stays out of the public API."""
    return racer._seating.table if racer.is_playing else None


def play_after_pause(racer: Racer, move: str, pause_s: float) -> Awaitable[bool]:
    """Send a move, which the server times no sooner than this after the last if the seat is one of the house's."""
    return racer._seating.move(move, round(pause_s * 1000))


def forward_moves(table: Table) -> list[str]:
    return [move.text for move in (*table.plays(), *[DRAW] * table.can_draw, *[AUTO] * table.can_auto)]
