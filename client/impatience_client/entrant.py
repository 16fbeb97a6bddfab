"""An entrant's way through a tournament, and through the bracket of its cut."""

import asyncio
from contextlib import suppress
from typing import Final

from msgspec import Struct

from impatience_engine.tournaments import MatchStatus, Next
from impatience_protocol.codec import Reader
from impatience_protocol.documents import Player
from impatience_protocol.messages import Briefing, Matched, Ping, Pong
from impatience_protocol.tournaments import Tournament, TournamentStatus

from .errors import Refused
from .server import Conversation, Server, in_path

_READER: Final[Reader[Matched | Briefing | Pong]] = Reader(Matched | Briefing | Pong)
_MAY_BE_THE_END: Final = (Next.OUT, Next.OVER, Next.QUALIFIED)
_LOOK_EVERY_S: Final = 15
"""The lobby tells of nearly everything, but not that check-in has opened, or of a withdrawal made elsewhere."""


class _Me(Struct):
    player: Player


class Entrant:
    def __init__(self, server: Server, tournament_id: str) -> None:
        self._server = server
        self._tournament_id = tournament_id
        self._player_id = ""
        self._last_race: str | None = None
        self._briefings_heard: set[int] = set()

    async def read(self) -> Tournament:
        return await self._server.request("GET", self._path, Tournament)

    async def enter(self, code: str | None) -> Tournament:
        """Entering again changes nothing, even after the start, so a program that was restarted can do so."""
        await self._learn_own_id()
        if self._is_entered(event := await self.read()):
            return event
        return await self._server.request("POST", f"{self._path}/entrants", Tournament, {"code": code}, may_repeat=True)

    async def check_in(self) -> Tournament:
        return await self._server.request("POST", f"{self._path}/check-in", Tournament, may_repeat=True)

    async def begin(self) -> bool:
        """Returns whether there may be a race to play. It refuses a player who never entered."""
        await self._learn_own_id()
        event = await self._glance()
        if all(entrant.player != self._player_id for entrant in event.entrants):
            raise Refused("not_entered", "you are not entered in this tournament: await enter() first")
        return await self._catch_up(event)

    async def next_race(self) -> str | None:
        """Waits to be called, and returns None once nothing is left to play."""
        self._last_race = await self._server.converse("/ws/lobby", self._wait_for_call)
        return self._last_race

    @property
    def _path(self) -> str:
        return f"/api/tournaments/{in_path(self._tournament_id)}"

    async def _glance(self) -> Tournament:
        """Of a large tournament, this has little besides the player's own rows."""
        return await self._server.request("GET", f"{self._path}?excerpt", Tournament)

    async def _learn_own_id(self) -> None:
        self._player_id = (await self._server.request("GET", "/api/me", _Me)).player.id

    async def _wait_for_call(self, lobby: Conversation) -> str | None:
        # The pong shows that this connection works, so that a later outage gets the whole patience again.
        await lobby.send_if_open(Ping())
        while True:
            news = None
            with suppress(TimeoutError):
                async with asyncio.timeout(_LOOK_EVERY_S):
                    news = await self._news(lobby)
            is_expected = isinstance(news, Matched) and news.tournament == self._tournament_id
            if not is_expected and not await self._catch_up(await self._glance()):
                return None
            if isinstance(news, Matched) and news.tournament == self._tournament_id:
                return news.race

    async def _news(self, lobby: Conversation) -> Matched | Briefing:
        """Skips what needs no look at the tournament, which is costly to read when it is large."""
        while True:
            match message := await lobby.receive(_READER):
                case Matched() if message.tournament and message.race != self._last_race:
                    return message
                case Briefing() if message.next in _MAY_BE_THE_END and message.id not in self._briefings_heard:
                    self._briefings_heard.add(message.id)
                    return message

    async def _catch_up(self, event: Tournament) -> bool:
        """Checks in or follows the cut if that is due, and returns whether there may be more to play."""
        self._tournament_id = event.id
        if not self._is_entered(event):
            return False
        if event.status is TournamentStatus.OVER:
            self._tournament_id = event.next or event.id
            return event.next is not None and await self._catch_up(await self._glance())
        if event.status is TournamentStatus.RUNNING:
            return not self._is_knocked_out(event)
        if event.check_in and not any(each.checked_in for each in event.entrants if each.player == self._player_id):
            # Check-in may not have opened yet, or the event may have just started. The next look will tell.
            with suppress(Refused):
                await self.check_in()
        return True

    def _is_entered(self, event: Tournament) -> bool:
        return any(entrant.player == self._player_id and not entrant.withdrawn for entrant in event.entrants)

    def _is_knocked_out(self, event: Tournament) -> bool:
        """A loser may still have a match for third place, or a place in the cut."""
        is_out = any(row.is_out for row in event.standings if row.player == self._player_id)
        has_match = any(self._player_id in each.players for each in event.matches if each.status != MatchStatus.OVER)
        return is_out and not has_match and event.then is None
