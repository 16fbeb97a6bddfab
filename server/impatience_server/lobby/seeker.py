"""A player's conversation on `/ws/lobby`."""

from collections import deque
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
_MATCHES_REMEMBERED: Final = 64


class Seeker:
    def __init__(self, node: Node, line: Line) -> None:
        self._node = node
        self._line = line
        self._player: Player | None = None
        self._seek_id = new_id(14)
        self._has_sought = False
        self._is_queued = False
        self._told: deque[str] = deque(maxlen=_MATCHES_REMEMBERED)

    async def open(self, headers: Mapping[str, str]) -> None:
        self._player = await self._node.identity.admit(self._line, headers)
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
        self._node.identity.release(self._line)
        if self._player:
            self._node.queue.exit(self._player.id, self)
            with logging_failure("withdraw"):
                await self._cancel()

    def matched(self, match: Match) -> None:
        is_wanted = match.ready_within is not None or match.tournament_id or self._is_queued
        if is_wanted and match.race_id not in self._told:
            self._call_to(match)

    def _call_to(self, match: Match) -> None:
        self._told.append(match.race_id)
        self._is_queued = False
        within_ms = None if match.ready_within is None else int(match.ready_within.total_seconds() * 1000)
        self._line.send(Matched(match.race_id, match.tournament_id, within_ms))

    async def _seek(self, request: Seek) -> None:
        assert self._player
        if request.rated:
            # They may have signed up since this socket opened.
            self._player = await self._node.players.by_id(self._player.id)
        variant = read_variant(request.variant)
        self._node.load.admit_new_race()
        if request.rated and not self._player.account:
            raise Refusal(Code.UNRATED_ONLY, "guests play unrated races: sign up, or seek with rated false")
        self._has_sought, told = True, list(self._told)
        match = await self._node.queue.seek(
            self._seek_id, self._player, variant, request.rated, self._node.heartbeat.node_id
        )
        if list(self._told) != told:
            return
        if match is None:
            self._is_queued = True
            self._line.send(Seeking(variant.name))
        elif match.ready_within is not None:
            self._call_to(match)
        else:
            message = f"you are playing in race {match.race_id}: finish it or resign first"
            self._line.send(Error(Code.ALREADY_RACING.text, message, match.race_id))

    async def _cancel(self) -> None:
        if self._has_sought:
            await self._node.queue.withdraw(self._seek_id)
            self._has_sought = self._is_queued = False
