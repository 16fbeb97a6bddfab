"""One player, on the Python client, with a record of every seat that it took."""

import asyncio
import random
import time
from contextlib import AbstractAsyncContextManager
from typing import Any, Final

from impatience_client import Client, Racer
from impatience_client.server import Conversation
from impatience_protocol.codec import Reader
from impatience_protocol.messages import Matched, ToSeeker

from ..witness import Witness

_FROM_LOBBY: Final[Reader[ToSeeker]] = Reader(ToSeeker)
_PAUSE_S: Final = (0.2, 0.8)
# Sooner than the client's own 10 s, so that a bot has moved to the other node by the time a frozen one wakes.
_SILENCE_S: Final = 3


class Bot(Client):
    def __init__(self, url: str, credentials: dict[str, Any], chance: random.Random) -> None:
        super().__init__(url, token=credentials["token"])
        self.id: str = credentials["id"]
        self.token: str = credentials["token"]
        self.chance = chance
        self.witnesses: dict[str, Witness] = {}
        self._server.silence_s = _SILENCE_S

    @property
    def moves(self) -> int:
        return sum(len(witness.acknowledged) for witness in self.witnesses.values())

    async def greet(self) -> None:
        """A client waits out an outage only at a server that has answered it."""
        await self._server.request("GET", "/healthz", dict)

    async def await_call(self) -> str:
        """The id of its next race in a tournament."""

        async def listen(lobby: Conversation) -> str:
            while True:
                message = await lobby.receive(_FROM_LOBBY)
                if isinstance(message, Matched) and message.race not in self.witnesses:
                    return message.race

        return await self._server.converse("/ws/lobby", listen)

    def seated(self, race_id: str) -> AbstractAsyncContextManager[Racer]:
        self.witnesses[race_id] = Witness(race_id, self.id)
        return self.witnesses[race_id].seated(self._server)

    async def take_part(self, race_id: str, seconds: float, resigns: bool) -> None:
        """Play for this long at most, and wait for the result."""
        if race_id in self.witnesses:
            return
        async with self.seated(race_id) as racer:
            await racer.ready()
            until = time.monotonic() + seconds
            while racer.is_playing and time.monotonic() < until:
                await self._move(racer)
                await asyncio.sleep(self.chance.uniform(*_PAUSE_S))
            await (racer.resign() if resigns else racer.stop())
            await racer.result()

    async def _move(self, racer: Racer) -> None:
        """Some go several at once, so that a fault can fall between them."""
        move = racer.suggest() or "restart"
        moves = [move, "undo", move] if move not in ("restart", "auto") and self.chance.random() < 0.3 else [move]
        await asyncio.gather(*(racer.play(each) for each in moves))
