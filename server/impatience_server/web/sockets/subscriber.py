"""Following topics, on `/ws/topics` or the lobby's socket, or one alone on a tournament's socket."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Final

from msgspec.structs import replace

from impatience_protocol.codec import Reader
from impatience_protocol.messages import Follow, FromFollower, Ping, Pong, Unfollow

from ...base.errors import Code, Refusal
from ...base.ids import read_id
from ...base.limits import MAX_TOPICS_A_SOCKET
from ...messaging.topics import Follower
from ...net.conversation import Channel, Listening
from ...node import Node
from ..topics import find_topic

_READER: Final[Reader[FromFollower]] = Reader(FromFollower)
_WATCH: Final = "watch:"
"""Begins the label of the one topic that is a race's stream of messages, and not a document."""


class Subscriber:
    """The conversation on `/ws/topics`, which knows no player."""

    def __init__(self, node: Node, channel: Channel) -> None:
        self._node = node
        self._channel = channel
        self._player_id: str | None = None
        self._stops: dict[str, Callable[[], None]] = {}

    async def open(self, headers: Mapping[str, str]) -> None:
        """Anyone is welcome."""

    def received(self, data: bytes, at_ms: int) -> Awaitable[None] | None:
        return self._answer(_READER.read(data, self._channel.encoding))

    def refuse(self, refusal: Refusal) -> None:
        self._channel.send(refusal.as_error())

    async def closed(self) -> None:
        for stop in self._stops.values():
            stop()

    def _answer(self, request: Ping | Follow | Unfollow) -> Awaitable[None] | None:
        if isinstance(request, Ping):
            self._channel.send(Pong())
            return None
        label = request.topic
        if stop := self._stops.pop(label, None):
            stop()
        if isinstance(request, Follow):
            if label.startswith(_WATCH):
                return self._watch(label)
            self._follow(label)
        return None

    def _follow(self, label: str) -> None:
        try:
            self._admit_another()
            follower = Follower(self._channel, partial(self._refuse_topic, label), label, self._player_id)
            self._stops[label] = self._node.topics.follow(*find_topic(label, self._player_id), follower)
        except Refusal as refusal:
            self._refuse_topic(label, refusal)

    async def _watch(self, label: str) -> None:
        try:
            self._admit_another()
            if any(each.startswith(_WATCH) for each in self._stops):
                raise Refusal(Code.TOO_MANY, "a socket watches one race at a time: unfollow the other", limit=1)
            race_id = read_id(label.removeprefix(_WATCH), "race")
            broadcast = await self._node.broadcasts.enter(race_id, False, self._channel.address)
            self._stops[label] = partial(self._node.broadcasts.exit, race_id, False, self._channel)
            await broadcast.admit(self._channel, label)
        except Refusal as refusal:
            self._refuse_topic(label, refusal)

    def _admit_another(self) -> None:
        if len(self._stops) >= MAX_TOPICS_A_SOCKET:
            advice = f"a socket follows at most {MAX_TOPICS_A_SOCKET} topics: unfollow one"
            raise Refusal(Code.TOO_MANY, advice, limit=MAX_TOPICS_A_SOCKET)
        self._node.throttle.admit_request(self._channel.address)

    def _refuse_topic(self, label: str, refusal: Refusal) -> None:
        if stop := self._stops.pop(label, None):
            stop()
        self._channel.send(replace(refusal.as_error(), topic=label))


class PathSubscriber(Listening):
    """A socket whose path names its topic."""

    def __init__(self, node: Node, channel: Channel, label: str) -> None:
        super().__init__(channel)
        self._node = node
        self._topic, self._key = find_topic(label)
        self._stop: Callable[[], None] = lambda: None

    async def open(self, headers: Mapping[str, str]) -> None:
        self._stop = self._node.topics.follow(self._topic, self._key, Follower(self.channel, self.channel.close))

    async def closed(self) -> None:
        self._stop()
