"""Telling a tournament's followers that it has changed."""

from impatience_protocol.messages import Changed

from ..background import Background
from ..bus import Bus
from ..conversation import Line
from ..database import Pool
from ..ids import no_such
from ..spectating.audience import Audience


class News:
    def __init__(self, pool: Pool, bus: Bus, background: Background) -> None:
        self._pool = pool
        self._bus = bus
        self._background = background
        self._audiences: dict[str, Audience] = {}
        self._versions: dict[str, int] = {}

    async def follow(self, tournament_id: str, line: Line) -> None:
        version = await self._pool.fetchval("SELECT version FROM tournaments WHERE id = $1", tournament_id)
        if version is None:
            raise no_such("tournament", tournament_id)
        if tournament_id not in self._audiences:
            self._audiences[tournament_id], self._versions[tournament_id] = Audience(self._background), version
            self._bus.subscribe(f"tournament:{tournament_id}", lambda said: self._tell(tournament_id, int(said or 0)))
        self._tell(tournament_id, version)
        self._audiences[tournament_id].join(line)
        line.send(Changed(self._versions[tournament_id]))

    def unfollow(self, tournament_id: str, line: Line) -> None:
        if (audience := self._audiences.get(tournament_id)) is None:
            return
        audience.leave(line)
        if not audience:
            del self._audiences[tournament_id], self._versions[tournament_id]
            self._bus.unsubscribe(f"tournament:{tournament_id}")

    def announce(self, tournament_id: str, version: int) -> None:
        self._bus.publish(f"tournament:{tournament_id}", b"%d" % version)
        self._tell(tournament_id, version)

    async def poll(self) -> None:
        """Find what the bus has lost."""
        if followed := list(self._versions):
            for row in await self._pool.fetch("SELECT id, version FROM tournaments WHERE id = ANY($1)", followed):
                self._tell(*row)

    def _tell(self, tournament_id: str, version: int) -> None:
        if version > self._versions.get(tournament_id, version):
            self._versions[tournament_id] = version
            self._audiences[tournament_id].say(Changed(version))
