"""Topics: documents that sockets follow. A node reads each one once for all its followers, and sends them the changes.

A topic with no follower on this node costs it nothing.
"""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, Final, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from impatience_protocol.codec import Encoding
from impatience_protocol.messages import Message, Update

from ..base.background import Background, in_turns, logging_failure
from ..base.database import Pool
from ..base.errors import Code, Refusal
from ..cluster.bus import Bus
from ..net.conversation import Channel
from ..net.frames import framed
from ..net.throttle import Throttle
from .updates import difference, pieces_of

POLL_S: Final = 1
_CHANNEL: Final = "topics"
_READ_AT_ONCE: Final = 2
_POLLED_AT_ONCE: Final = 1000
_WRITES_A_TURN: Final = 20
_DRAIN_POLL_S: Final = 0.05
# After a reading, a document rests for longer the more it cost. A large event's changes go out about once a second.
_REST_S_A_HEAD: Final = 0.0005
_REST_A_SECOND_READ: Final = 4
_LONGEST_REST_S: Final = 2


class Views(NamedTuple):
    """A document that a few players see differently."""

    public: Struct
    by_player: Mapping[str, Struct]


@dataclass(frozen=True, eq=False)
class Topic:
    """A family of documents, each with a key such as a race's id. The key is empty if there is only one."""

    name: str
    read: Callable[[Any, str], Awaitable[Any]]
    """Takes the node and a key, and returns the document or its `Views`."""
    every_s: float = math.inf
    """How often a document is read if nothing says that it has changed."""
    stamps: str | None = None
    """SQL that takes keys, and gives each with a value that changes when its document does. It may leave some out."""
    stamps_every_s: float = POLL_S
    heads: Callable[[Any], int] = lambda _: 0
    """How many players a document lists. Each lengthens its rest as a follower does."""
    compute: Callable[[Any], Awaitable[Struct]] | None = None
    """Makes the document from what was read, if that is costly. One follower's address pays for the processor."""


@dataclass(eq=False, slots=True)
class Follower:
    channel: Channel
    refused: Callable[[Refusal], None]
    """Is called if the document can't be read at first. Nothing more is sent."""
    label: str | None = None
    """The `topic` of its updates. Without one, a document that is a message is sent as it is."""
    player_id: str | None = None
    document: Struct | None = None
    """The one that it has."""
    is_loading: bool = False


class _Source:
    """One document, and its followers on this node."""

    __slots__ = (
        "followers",
        "has_news",
        "is_refreshing",
        "is_stale",
        "key",
        "newcomers",
        "read_at",
        "stamp",
        "topic",
        "views",
    )

    def __init__(self, topic: Topic, key: str) -> None:
        self.topic, self.key = topic, key
        self.followers: set[Follower] = set()
        self.newcomers: set[Follower] = set()
        """A reading for these alone isn't sent to the rest, or a stream of them would multiply the traffic."""
        self.views: Views | None = None
        self.stamp: object = object()
        self.read_at = 0.0
        self.is_stale = self.is_refreshing = False
        self.has_news = False
        """Whether the views have changed since they were last sent to everyone."""

    def document_for(self, follower: Follower) -> Struct:
        assert self.views
        return self.views.by_player.get(follower.player_id or "", self.views.public)


class Topics:
    def __init__(self, node: object, pool: Pool, bus: Bus, throttle: Throttle, background: Background) -> None:
        self._node = node
        self._pool = pool
        self._bus = bus
        self._throttle = throttle
        self._background = background
        self._sources: defaultdict[str, dict[str, _Source]] = defaultdict(dict)
        self._readings: defaultdict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_READ_AT_ONCE))
        self._stamped_at: dict[str, float] = {}
        bus.subscribe(_CHANNEL, lambda message: self._refresh_if_followed(message.decode()))

    def follow(self, topic: Topic, key: str, follower: Follower) -> Callable[[], None]:
        """Sends the document from a reading that begins after now, and then its changes. Returns the way to stop."""
        sources = self._sources[topic.name]
        source = sources[key] = sources.get(key) or _Source(topic, key)
        source.followers.add(follower)
        source.newcomers.add(follower)
        self._keep_refreshing(source)
        return lambda: self._unfollow(source, follower)

    def announce(self, name: str, key: str) -> None:
        """Has every node read a document now, and not at its next poll. Call it after the commit."""
        self._bus.publish(_CHANNEL, f"{name}:{key}".encode())
        self._refresh_if_followed(f"{name}:{key}")

    async def poll(self) -> None:
        now = time.monotonic()
        for name in list(self._sources):
            if not (sources := self._sources[name]):
                continue
            topic = next(iter(sources.values())).topic
            # Polls are a little more than their period apart, and so are the readings that they set off.
            if topic.every_s < math.inf:
                for source in sources.values():
                    if now - source.read_at > topic.every_s - POLL_S / 2:
                        self._refresh_soon(source)
            if topic.stamps and now - self._stamped_at.get(name, 0) >= topic.stamps_every_s:
                self._stamped_at[name] = now
                await self._compare_stamps(topic.stamps, list(sources.values()))

    async def _compare_stamps(self, statement: str, sources: list[_Source]) -> None:
        async for some in in_turns(sources, _POLLED_AT_ONCE):
            stamps = dict(map(tuple, await self._pool.fetch(statement, [source.key for source in some])))
            for source in some:
                if (stamp := stamps.get(source.key)) != source.stamp:
                    source.stamp = stamp
                    self._refresh_soon(source)

    def _unfollow(self, source: _Source, follower: Follower) -> None:
        source.followers.discard(follower)
        source.newcomers.discard(follower)
        if not source.followers and self._sources[source.topic.name].get(source.key) is source:
            del self._sources[source.topic.name][source.key]

    def _refresh_if_followed(self, label: str) -> None:
        name, _, key = label.partition(":")
        if source := self._sources.get(name, {}).get(key):
            self._refresh_soon(source)

    def _refresh_soon(self, source: _Source) -> None:
        source.is_stale = True
        self._keep_refreshing(source)

    def _keep_refreshing(self, source: _Source) -> None:
        if not source.is_refreshing:
            source.is_refreshing = True
            self._background.start(self._refresh(source))

    async def _refresh(self, source: _Source) -> None:
        while source.newcomers or (source.is_stale and source.followers):
            rest_s: float | None = None
            with logging_failure("topic", topic=source.topic.name):
                rest_s = await self._read_and_send(source)
            source.is_stale |= rest_s is None
            await asyncio.sleep(_LONGEST_REST_S if rest_s is None else min(rest_s, _LONGEST_REST_S))
        source.is_refreshing = False

    async def _read_and_send(self, source: _Source) -> float:
        """Returns how long to rest."""
        async with self._readings[source.topic.name]:
            began, newcomers = time.monotonic(), list(source.newcomers)
            followers = list(source.followers) if source.is_stale else newcomers
            source.is_stale, is_for_all = False, len(followers) == len(source.followers)
            if is_for_all:
                source.read_at = began
            if not followers:
                return 0
            try:
                found = await source.topic.read(self._node, source.key)
                if source.topic.compute:
                    async with self._throttle.working(followers[0].channel.address):
                        found = await source.topic.compute(found)
            except Refusal as refusal:
                for follower in followers:
                    # Any other refusal may pass, and the last document stands meanwhile.
                    if (follower.document is None or refusal.code is Code.NOT_FOUND) and follower in source.followers:
                        self._unfollow(source, follower)
                        follower.refused(refusal)
                source.newcomers.difference_update(newcomers)
                return 0
        rest_s = (time.monotonic() - began) * _REST_A_SECOND_READ
        views = found if isinstance(found, Views) else Views(found, {})
        if views != source.views:
            source.views, source.has_news = views, True
        await self._send(source, followers if source.has_news else newcomers)
        source.has_news &= not is_for_all
        source.newcomers.difference_update(newcomers)
        return rest_s + (len(source.followers) + source.topic.heads(views.public)) * _REST_S_A_HEAD

    async def _send(self, source: _Source, followers: list[Follower]) -> None:
        """Followers who have the same document share one comparison and one encoding."""
        # The old documents are held, so that no other object can take their ids meanwhile.
        prepared: dict[tuple[int, int, str | None, Encoding], tuple[Struct | None, bytes | None]] = {}
        async for some in in_turns(followers, _WRITES_A_TURN):
            for follower in source.followers.intersection(some):
                old, new = follower.document, source.document_for(follower)
                if old is new or follower.is_loading:
                    continue
                case = id(old), id(new), follower.label, follower.channel.encoding
                if case not in prepared:
                    messages = _messages(old, new, follower.label)
                    prepared[case] = old, None if len(messages) > 1 else framed(follower.channel.encoding, *messages)
                if (frames := prepared[case][1]) is None:
                    follower.is_loading = True
                    self._background.start(self._send_in_pieces(source, follower, new))
                elif frames:
                    follower.channel.send_framed(frames)
                follower.document = new

    async def _send_in_pieces(self, source: _Source, follower: Follower, document: Struct) -> None:
        """A large document goes no faster than the client reads it."""
        channel = follower.channel
        for piece in _messages(None, document, follower.label):
            if follower not in source.followers:
                return
            channel.send(piece)
            await asyncio.sleep(0)
            while channel.is_backed_up and not channel.is_gone:  # noqa: ASYNC110
                await asyncio.sleep(_DRAIN_POLL_S)
        follower.is_loading = False
        await self._send(source, [follower])


def _messages(old: Struct | None, new: Struct, label: str | None) -> list[Message]:
    if label is None and isinstance(new, Message):
        return [] if new == old else [new]
    if old is None:
        return [replace(piece, topic=label) for piece in pieces_of(new)]
    return [] if (update := difference(old, new)) == Update() else [replace(update, topic=label)]
