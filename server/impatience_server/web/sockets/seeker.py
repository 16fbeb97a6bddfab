"""A player's conversation on `/ws/lobby`."""

from collections import deque
from collections.abc import Awaitable, Mapping
from typing import Final

from impatience_protocol.codec import Reader
from impatience_protocol.documents import Player
from impatience_protocol.messages import DuelsEnded, Error, FromSeeker, Listen, Matched, Ping, Pong, Seek, Seeking

from ...base.background import logging_failure
from ...base.errors import Code, Refusal
from ...base.ids import new_id
from ...duels.listings import count_unseen
from ...lobby.queue import Match
from ...net.conversation import Channel
from ...node import Node
from ...races.creation import read_variant

_READER: Final[Reader[FromSeeker]] = Reader(FromSeeker)
_MATCHES_REMEMBERED: Final = 64


class Seeker:
    def __init__(self, node: Node, channel: Channel) -> None:
        self._node = node
        self._channel = channel
        self._player: Player | None = None
        self._seek_id = new_id(14)
        self._has_sought = False
        self._is_queued = False
        self._passed_over: str | None = None
        self._told: deque[str] = deque(maxlen=_MATCHES_REMEMBERED)

    async def open(self, headers: Mapping[str, str]) -> None:
        self._player = await self._node.identity.admit(self._channel, headers)
        self._node.queue.enter(self._player.id, self)
        self._node.presence.enter(self._player.id)
        self._node.challenge_teller.enter(self._player.id, self._channel)
        await self._node.queue.tell_of_matches([self._player.id])

    def received(self, data: bytes, at_ms: int) -> Awaitable[None] | None:
        request = _READER.read(data, self._channel.encoding)
        if isinstance(request, Ping):
            self._channel.send(Pong())
            return None
        if isinstance(request, Listen) and self._player:
            return self._listen(self._player.id)
        return self._seek(request) if isinstance(request, Seek) else self._cancel()

    def refuse(self, refusal: Refusal) -> None:
        self._channel.send(refusal.as_error())

    async def closed(self) -> None:
        self._node.identity.release(self._channel)
        if self._player:
            self._node.queue.exit(self._player.id, self)
            self._node.presence.exit(self._player.id)
            self._node.challenge_teller.exit(self._player.id, self._channel)
            self._node.noticeboard.leave(self._player.id, self._channel)
            self._node.briefer.leave(self._player.id, self._channel)
            self._node.announcer.leave(self._player.id, self._channel)
            with logging_failure("withdraw"):
                await self._cancel()

    def has_heard_of(self, race_id: str) -> bool:
        return race_id in self._told or race_id == self._passed_over

    def matched(self, match: Match) -> None:
        if match.ready_within is None and not (match.tournament_id or self._is_queued):
            self._passed_over = match.race_id
        elif match.race_id not in self._told:
            self._call_to(match)

    def _call_to(self, match: Match) -> None:
        self._told.append(match.race_id)
        self._is_queued = False
        within_ms = None if match.ready_within is None else int(match.ready_within.total_seconds() * 1000)
        self._channel.send(Matched(match.race_id, match.tournament_id, within_ms))

    async def _listen(self, player_id: str) -> None:
        self._node.challenge_teller.listen(player_id, self._channel)
        await self._node.announcer.listen(player_id, self._channel)
        await self._node.briefer.listen(player_id, self._channel)
        await self._node.noticeboard.listen(player_id, self._channel)
        if count := await count_unseen(self._node.pool, player_id):
            self._channel.send(DuelsEnded(count))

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
            self._seek_id, self._player, variant, request.rated, request.mixed, self._node.heartbeat.node_id
        )
        if list(self._told) != told:
            # The player was paired during the seek, and has already been told.
            return
        if match is None:
            self._is_queued = True
            self._channel.send(Seeking(variant.name))
        elif match.ready_within is not None:
            self._call_to(match)
        else:
            message = f"you are playing in race {match.race_id}: finish it or resign first"
            self._channel.send(Error(Code.ALREADY_RACING.text, message, match.race_id))

    async def _cancel(self) -> None:
        if self._has_sought:
            await self._node.queue.withdraw(self._seek_id)
            self._has_sought = self._is_queued = False
