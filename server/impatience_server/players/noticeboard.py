"""The operator's notice, and getting it and players' memos to the pages that are open."""

from collections.abc import KeysView
from datetime import timedelta
from typing import Final

from impatience_protocol.ladder import SiteNotice
from impatience_protocol.messages import Memo, Message, Notice

from ..base.database import Connection, Pool
from ..base.ids import new_id
from ..net.conversation import Channel
from .memos import memos_left_within, memos_of

NEW_FOR: Final = timedelta(minutes=1)
"""How far back a poll looks. Rows aren't committed in the order of their ids, so it can't go on from the last id."""


async def post_notice(connection: Connection, text: str, lasts: timedelta | None) -> None:
    await connection.execute(
        """INSERT INTO notice (id, text, ends_at) VALUES ($1, $2, now() + $3::interval)
           ON CONFLICT (is_only) DO UPDATE SET id = $1, text = $2, ends_at = excluded.ends_at""",
        new_id(),
        text,
        lasts,
    )


async def clear_notice(connection: Connection) -> None:
    await connection.execute("DELETE FROM notice")


async def read_notice(database: Pool | Connection) -> SiteNotice:
    row = await database.fetchrow("SELECT id, text FROM notice WHERE ends_at IS NULL OR ends_at > now()")
    return SiteNotice(*row or ())


class Noticeboard:
    """Tells the lobby sockets of this node that have asked to listen. One may hear a thing twice."""

    def __init__(self, pool: Pool) -> None:
        self.notice = SiteNotice()
        """As of the last poll, so it can still be shown while the database is down for the maintenance."""
        self._pool = pool
        self._listeners: dict[str, set[Channel]] = {}
        self._told: set[str] = set()

    async def listen(self, player_id: str, channel: Channel) -> None:
        if channel in self._listeners.setdefault(player_id, set()):
            return
        self._listeners[player_id].add(channel)
        if self.notice.text:
            channel.send(Notice(self.notice.id, self.notice.text))
        for memo in await memos_of(self._pool, player_id):
            channel.send(Memo(memo))

    def leave(self, player_id: str, channel: Channel) -> None:
        self._listeners.get(player_id, set()).discard(channel)
        if not self._listeners.get(player_id):
            self._listeners.pop(player_id, None)

    @property
    def listening(self) -> KeysView[str]:
        """The players' ids."""
        return self._listeners.keys()

    def tell(self, player_id: str, message: Message) -> None:
        for channel in self._listeners.get(player_id, ()):
            channel.send(message)

    async def poll(self) -> None:
        if (notice := await read_notice(self._pool)) != self.notice:
            self.notice = notice
            for channel in [channel for channels in self._listeners.values() for channel in channels]:
                channel.send(Notice(notice.id, notice.text))
        if self._listeners:
            recent = await memos_left_within(self._pool, NEW_FOR)
            for player_id, memo in recent:
                if memo.id not in self._told:
                    self.tell(player_id, Memo(memo))
            self._told = {memo.id for _, memo in recent}
