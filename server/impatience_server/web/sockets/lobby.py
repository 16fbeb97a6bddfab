"""A player's conversation on `/ws/lobby`: their inbox, their seek, and any topics."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Final

from impatience_protocol.codec import Reader
from impatience_protocol.messages import (
    Cancel,
    Dismiss,
    Error,
    FromSeeker,
    Matched,
    Message,
    Notice,
    Seek,
    Seeking,
    Visibility,
)

from ...base.background import logging_failure
from ...base.errors import Code, Refusal
from ...base.ids import new_id, read_number
from ...messaging.inbox import mark_read
from ...messaging.topics import Follower
from ...net.conversation import Channel
from ...node import Node
from ...races.creation import read_variant
from ..topics import find_topic
from .subscriber import Subscriber

_READER: Final[Reader[FromSeeker]] = Reader(FromSeeker)


class Lobby(Subscriber):
    def __init__(self, node: Node, channel: Channel) -> None:
        super().__init__(node, channel)
        self._seek_id = new_id(14)
        self._has_sought = False
        self._is_queued = False
        self._called_to: str | None = None
        self._stop_notices: Callable[[], None] = lambda: None

    async def open(self, headers: Mapping[str, str]) -> None:
        self._player = await self._node.identity.admit(self._channel, headers)
        self._player_id = self._player.id
        self._node.presence.enter(self._player_id)
        await self._node.delivery.open(self._player_id, self._deliver)
        notices = Follower(self._channel, self.refuse, document=Notice())
        self._stop_notices = self._node.topics.follow(*find_topic("notice"), notices)

    def received(self, data: bytes, at_ms: int) -> Awaitable[None] | None:
        match request := _READER.read(data, self._channel.encoding):
            case Seek():
                return self._seek(request)
            case Cancel():
                return self._cancel()
            case Dismiss():
                return self._dismiss([read_number(each, "message") for each in request.ids])
            case Visibility():
                self._node.delivery.note_view(self._player.id, self._deliver, not request.hidden)
                return None
        return self._answer(request)

    async def closed(self) -> None:
        await super().closed()
        self._stop_notices()
        self._node.identity.release(self._channel)
        if self._player_id:
            self._node.presence.exit(self._player_id)
            self._node.delivery.close(self._player_id, self._deliver)
            with logging_failure("withdraw"):
                await self._cancel()

    def _deliver(self, message: Message) -> None:
        if not isinstance(message, Matched):
            self._channel.send(message)
        elif message.race != self._called_to and (
            # Only a tournament calls a player back to a race that has started.
            message.ready_within_ms is not None or message.tournament or self._is_queued
        ):
            self._call(message)

    def _call(self, call: Matched) -> None:
        self._called_to, self._is_queued = call.race, False
        self._channel.send(call)

    async def _dismiss(self, entry_ids: list[int]) -> None:
        await mark_read(self._node.pool, self._player.id, entry_ids)
        self._node.delivery.hurry([self._player.id])

    async def _seek(self, request: Seek) -> None:
        if request.rated and not self._player.account:
            # They may have signed up since this socket opened.
            self._player = await self._node.players.by_id(self._player.id)
        variant = read_variant(request.variant)
        self._node.load.admit_new_race()
        if request.rated and not self._player.account:
            raise Refusal(Code.UNRATED_ONLY, "guests play unrated races: sign up, or seek with rated false")
        self._has_sought, called_to = True, self._called_to
        call = await self._node.queue.seek(
            self._seek_id, self._player, variant, request.rated, request.mixed, self._node.heartbeat.node_id
        )
        if self._called_to != called_to:
            # The player was paired during the seek, and has already been told.
            return
        if call is None:
            self._is_queued = True
            self._channel.send(Seeking(variant.name))
        elif call.ready_within_ms is not None:
            self._call(call)
        else:
            message = f"you are playing in race {call.race}: finish it or resign first"
            self._channel.send(Error(Code.ALREADY_RACING.text, message, call.race))

    async def _cancel(self) -> None:
        if self._has_sought:
            await self._node.queue.withdraw(self._seek_id)
            self._has_sought = self._is_queued = False
