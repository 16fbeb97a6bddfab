"""Telling a tournament's followers that it has changed, and its pages what has changed."""

import asyncio
from contextlib import suppress
from typing import Final

from msgspec.structs import replace

from impatience_protocol.messages import Changed, Leaders, Update
from impatience_protocol.tournaments import Tournament

from ..base.background import Background, logging_failure
from ..base.database import Pool
from ..base.errors import Refusal
from ..cluster.bus import Bus
from ..net.audience import Audience
from ..net.conversation import Channel
from .documents.public import Documents
from .record import read_version
from .updates import difference, pieces_of

_PAUSE_S_A_HEAD: Final = 0.0005
"""For each follower and each entrant, so that a large event's changes go out together, about once a second."""
_LONGEST_PAUSE_S: Final = 2
_LEADERS: Final = 5
_DRAIN_POLL_S: Final = 0.05


class _Following:
    """Those on this node who follow one tournament."""

    def __init__(self, background: Background) -> None:
        self.visitors: set[Channel] = set()
        """Every audience, and also those who are waiting to join one."""
        self.followers = Audience(background)
        self.pages = Audience(background)
        self.runners = Audience(background)
        self.version: int | None = None
        """The one that was last told."""
        self.document: Tournament | None = None
        """The one that the pages have."""
        self.leaders = Leaders(None)
        self.has_news = asyncio.Event()

    def tell_version(self, version: int) -> None:
        if version != self.version:
            self.version = version
            self.followers.say(Changed(version))

    def tell_leaders(self, document: Tournament) -> None:
        leaders = Leaders(document.board and replace(document.board, rows=document.board.rows[:_LEADERS]))
        if leaders != self.leaders:
            self.leaders = leaders
            self.runners.say(leaders)

    @property
    def pause_s(self) -> float:
        heads = len(self.visitors) + (self.document.entrant_count if self.document else 0)
        return min(heads * _PAUSE_S_A_HEAD, _LONGEST_PAUSE_S)


class News:
    """An announcement is only a reason to look. What is told comes from the database, even if that has gone back."""

    def __init__(self, pool: Pool, bus: Bus, documents: Documents, background: Background) -> None:
        self._pool = pool
        self._bus = bus
        self._documents = documents
        self._background = background
        self._followings: dict[str, _Following] = {}

    async def follow_versions(self, tournament_id: str, channel: Channel) -> None:
        following = self._enter(tournament_id, channel)
        version = await read_version(self._pool, tournament_id)
        following.tell_version(version)
        following.followers.join(channel)
        channel.send(Changed(version))
        following.has_news.set()

    async def follow_updates(self, tournament_id: str, channel: Channel) -> None:
        following = self._enter(tournament_id, channel)
        sent = following.document or await self._documents.read(tournament_id)
        for piece in pieces_of(sent):
            channel.send(piece)
            await asyncio.sleep(0)
            while channel.is_backed_up and not channel.is_gone:  # noqa: ASYNC110
                await asyncio.sleep(_DRAIN_POLL_S)
            if channel.is_gone:
                return
        if following.document is None:
            following.document = sent
            following.has_news.set()
        elif following.document is not sent:
            channel.send(difference(sent, following.document))
        following.pages.join(channel)

    async def follow_leaders(self, tournament_id: str, channel: Channel) -> None:
        following = self._enter(tournament_id, channel)
        if not following.runners:
            following.tell_leaders(await self._documents.read(tournament_id))
            following.has_news.set()
        following.runners.join(channel)
        channel.send(following.leaders)

    def unfollow(self, tournament_id: str, channel: Channel) -> None:
        if (following := self._followings.get(tournament_id)) is None:
            return
        following.visitors.discard(channel)
        following.followers.leave(channel)
        following.pages.leave(channel)
        following.runners.leave(channel)
        if not following.pages:
            following.document = None
        if not following.visitors:
            del self._followings[tournament_id]
            self._bus.unsubscribe(f"tournament:{tournament_id}")
            following.has_news.set()

    def announce(self, tournament_id: str) -> None:
        self._bus.publish(f"tournament:{tournament_id}")
        if following := self._followings.get(tournament_id):
            following.has_news.set()

    async def poll(self) -> None:
        """Read the versions from the database, in case the bus has lost an announcement."""
        if followed := list(self._followings):
            rows = await self._pool.fetch("SELECT id, version FROM tournaments WHERE id = ANY($1)", followed)
            for tournament_id, version in rows:
                following = self._followings.get(tournament_id)
                if following and not _is_up_to_date(following, version):
                    following.has_news.set()

    def _enter(self, tournament_id: str, channel: Channel) -> _Following:
        if tournament_id not in self._followings:
            new = self._followings[tournament_id] = _Following(self._background)
            self._bus.subscribe(f"tournament:{tournament_id}", lambda _: new.has_news.set())
            self._background.start(self._keep_telling(tournament_id, new))
        self._followings[tournament_id].visitors.add(channel)
        return self._followings[tournament_id]

    async def _keep_telling(self, tournament_id: str, following: _Following) -> None:
        while await following.has_news.wait() and following.visitors:
            following.has_news.clear()
            with logging_failure("news", tournament=tournament_id), suppress(Refusal):
                await self._tell(tournament_id, following)
            await asyncio.sleep(following.pause_s)

    async def _tell(self, tournament_id: str, following: _Following) -> None:
        if following.document is None and not following.runners:
            following.tell_version(await read_version(self._pool, tournament_id))
            return
        document = await self._documents.read(tournament_id)
        following.tell_version(document.version)
        following.tell_leaders(document)
        if following.document and (update := difference(following.document, document)) != Update():
            following.document = document
            following.pages.say(update)


def _is_up_to_date(following: _Following, version: int) -> bool:
    document = following.document
    return following.version == version and (document is None or document.version == version)
