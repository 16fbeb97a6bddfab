"""A player's conversation on `/ws/lobby`."""

from collections.abc import Awaitable, Mapping
from typing import Final

from impatience_protocol.codec import Reader
from impatience_protocol.documents import Player
from impatience_protocol.messages import Error, FromSeeker, Matched, Ping, Pong, Seek, Seeking

from ..background import logging_failure
from ..conversation import Line
from ..errors import Code, Refusal
from ..ids import new_id
from ..node import Node
from ..races.rooms import read_variant
from .queue import Match

_READER: Final[Reader[FromSeeker]] = Reader(FromSeeker)


class Seeker:
    def __init__(self, node: Node, line: Line) -> None:
        self._node = node
        self._line = line
        self._player: Player | None = None
        self._seek_id = new_id(14)
        self._has_sought = False
        self._is_queued = False
        self._told: str | None = None

    async def open(self, headers: Mapping[str, str]) -> None:
        self._player = await self._node.identity.require(headers)
        self._node.queue.enter(self._player.id, self)
        await self._node.queue.tell_of_matches([self._player.id])

    def received(self, data: bytes, at_ms: int) -> Awaitable[None] | None:
        request = _READER.read(data, self._line.encoding)
        if isinstance(request, Ping):
            self._line.send(Pong())
            return None
        return self._seek(request) if isinstance(request, Seek) else self._cancel()

    def refuse(self, refusal: Refusal) -> None:
        self._line.send(Error(refusal.code.text, refusal.message))

    async def closed(self) -> None:
        if self._player:
            self._node.queue.exit(self._player.id, self)
            with logging_failure("withdraw"):
                await self._cancel()

    def matched(self, match: Match) -> None:
        if match.race_id != self._told and (match.is_before_start or self._is_queued):
            self._told, self._is_queued = match.race_id, False
            self._line.send(Matched(match.race_id))

    async def _seek(self, request: Seek) -> None:
        assert self._player
        variant = read_variant(request.variant)
        if request.rated:
            raise Refusal(Code.UNRATED_ONLY, "guests play unrated races: seek with rated false")
        self._has_sought, told = True, self._told
        match = await self._node.queue.seek(self._seek_id, self._player, variant, self._node.heartbeat.node_id)
        if self._told != told:
            return
        if match is None:
            self._is_queued = True
            self._line.send(Seeking(variant.name))
        elif match.is_before_start:
            self._told = match.race_id
            self._line.send(Matched(match.race_id))
        else:
            message = f"you are playing in race {match.race_id}: finish it or resign first"
            self._line.send(Error(Code.ALREADY_RACING.text, message, match.race_id))

    async def _cancel(self) -> None:
        if self._has_sought:
            await self._node.queue.withdraw(self._seek_id)
            self._has_sought = self._is_queued = False
