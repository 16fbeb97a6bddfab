"""The Python client's seat, keeping what it was told so that the server can be held to it."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import zip_longest
from typing import Any

from websockets.exceptions import ConnectionClosed

from impatience_client import Racer
from impatience_client.seating import Seating
from impatience_client.server import Conversation, Server
from impatience_engine import Replay
from impatience_protocol.messages import Ok


class Witness(Seating):
    def __init__(self, race_id: str, player_id: str) -> None:
        super().__init__()
        self.race_id, self.player_id = race_id, player_id
        self.acknowledged: dict[int, str] = {}
        self.times_ms: dict[int, int] = {}
        """A move that was acknowledged by `state.n`, after a reconnect, has none."""
        self.close_codes: list[int | None] = []
        self.playing_again_at: float | None = None
        """When the first `ok` came after a lost connection."""

    @asynccontextmanager
    async def seated(self, server: Server) -> AsyncIterator[Racer]:
        connection = asyncio.create_task(self.run(server, f"/ws/race/{self.race_id}"))
        try:
            await self.wait_until(lambda: self.is_seated)
            yield Racer(self)
        finally:
            connection.cancel()
            await asyncio.wait([connection])

    def move(self, text: str, house_pause_ms: int = 0) -> asyncio.Future[Any]:
        n, answer = self._next_n, super().move(text, house_pause_ms)

        def note(_: object) -> None:
            if not answer.cancelled() and not answer.exception() and answer.result():
                self.acknowledged[n] = text

        answer.add_done_callback(note)
        return answer

    def disagreement(self, replay: Replay) -> str | None:
        """Once the race has ended every move has had its answer, so the replay must hold no more and no fewer."""
        stored = [move for seat in replay.seats if seat.player == self.player_id for move in seat.moves]
        for n, (told, kept) in enumerate(zip_longest(sorted(self.acknowledged.items()), stored), start=1):
            if not (told and kept) or told != (n, kept[1]) or self.times_ms.get(n, kept[0]) != kept[0]:
                heard = told and (self.times_ms.get(told[0]), told[1])
                return f"race {self.race_id}, player {self.player_id}, move {n}: acknowledged {heard}, stored {kept}"
        return None

    async def _talk(self, conversation: Conversation) -> None:
        try:
            await super()._talk(conversation)
        except ConnectionClosed as closed:
            self.close_codes.append(closed.rcvd.code if closed.rcvd else None)
            raise

    def _take_ok(self, ok: Ok) -> None:
        super()._take_ok(ok)
        self.times_ms[ok.n] = ok.ms
        if self.close_codes and self.playing_again_at is None:
            self.playing_again_at = time.monotonic()
