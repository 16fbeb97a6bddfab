"""What organisers say to their entrants, and getting it to whatever page each of them has open."""

from datetime import timedelta
from typing import Final

from impatience_protocol.messages import Announced
from impatience_protocol.tournaments import Announcement

from ..base.background import Background, logging_failure
from ..base.database import Connection, Pool
from ..base.errors import Code, Refusal
from ..base.limits import MAX_ANNOUNCEMENTS
from ..cluster.bus import Bus
from ..net.conversation import Channel
from .change import TournamentChange
from .terms import clean_text

_CHANNEL: Final = "announcements"
_NEW_FOR: Final = timedelta(minutes=1)
"""How far back a poll looks. Rows aren't committed in the order of their ids, so it can't go on from the last id."""
_TOLD_FOR: Final = timedelta(hours=12)
"""For this long, a tournament's latest announcement is also told to a socket that begins to listen."""
_MOST_TOLD_AT_ONCE: Final = 5
_MESSAGE: Final = "a.id::text, a.tournament_id, terms->>'name', a.at, a.text"


async def announce(change: TournamentChange, typed: str) -> None:
    if not (text := clean_text(typed)):
        raise Refusal(Code.MALFORMED, "an announcement needs some text")
    if not await change.connection.fetchval(
        """INSERT INTO announcements (tournament_id, at, text) SELECT $1, $2, $3
           WHERE (SELECT count(*) FROM announcements WHERE tournament_id = $1) < $4 RETURNING true""",
        change.tournament.first_stage_id,
        change.now,
        text,
        MAX_ANNOUNCEMENTS,
    ):
        raise Refusal(Code.TOO_MANY, f"a tournament holds {MAX_ANNOUNCEMENTS} announcements", limit=MAX_ANNOUNCEMENTS)


async def read_announcements(database: Pool | Connection, tournament_id: str) -> list[Announcement]:
    statement = "SELECT at, text FROM announcements WHERE tournament_id = $1 ORDER BY id"
    return [Announcement(*row) for row in await database.fetch(statement, tournament_id)]


class Announcer:
    """Tells the lobby sockets of this node that have asked to listen. One may hear an announcement twice."""

    def __init__(self, pool: Pool, bus: Bus, background: Background) -> None:
        self._pool = pool
        self._bus = bus
        self._background = background
        self._listeners: dict[str, set[Channel]] = {}
        self._told: set[int] = set()

    async def listen(self, player_id: str, channel: Channel) -> None:
        if not self._listeners:
            # No poll has run meanwhile, and the next would take the last minute's announcements for news.
            await self._tell_news()
        if channel.is_gone or channel in self._listeners.get(player_id, ()):
            return
        if not self._listeners:
            self._bus.subscribe(_CHANNEL, lambda _: self._poll_soon())
        self._listeners.setdefault(player_id, set()).add(channel)
        rows = await self._pool.fetch(
            f"""SELECT * FROM (
                    SELECT DISTINCT ON (a.tournament_id) {_MESSAGE}
                    FROM announcements a JOIN entrants USING (tournament_id) JOIN tournaments t ON t.id = tournament_id
                    WHERE player_id = $1 AND NOT removed AND a.at > service_now() - $2::interval
                    ORDER BY a.tournament_id, a.id DESC
                ) latest ORDER BY at DESC LIMIT {_MOST_TOLD_AT_ONCE}""",
            player_id,
            _TOLD_FOR,
        )
        for row in reversed(rows):
            channel.send(Announced(*row))

    def leave(self, player_id: str, channel: Channel) -> None:
        if (channels := self._listeners.get(player_id)) is None:
            return
        channels.discard(channel)
        if not channels:
            del self._listeners[player_id]
        if not self._listeners:
            self._bus.unsubscribe(_CHANNEL)

    def spread(self) -> None:
        """Call this once an announcement is committed."""
        self._bus.publish(_CHANNEL)
        self._poll_soon()

    async def poll(self) -> None:
        if self._listeners:
            await self._tell_news()

    async def _tell_news(self) -> None:
        rows = await self._pool.fetch(
            f"""SELECT a.id, CASE WHEN a.id <> ALL($2) THEN array(
                       SELECT player_id FROM entrants WHERE tournament_id = t.id AND NOT removed
                   ) END, {_MESSAGE}
                FROM announcements a JOIN tournaments t ON t.id = tournament_id
                WHERE a.at > service_now() - $1::interval ORDER BY a.id""",
            _NEW_FOR,
            list(self._told),
        )
        for number, entrants, *fields in rows:
            for player_id in entrants if entrants and number not in self._told else ():
                for channel in self._listeners.get(player_id, ()):
                    channel.send(Announced(*fields))
        self._told = {row[0] for row in rows}

    def _poll_soon(self) -> None:
        async def poll() -> None:
            with logging_failure("announcements"):
                await self.poll()

        self._background.start(poll())
