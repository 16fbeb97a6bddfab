import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Final, Self
from urllib.parse import quote

from websockets.exceptions import ConnectionClosed

from impatience_engine import Replay
from impatience_protocol.codec import Reader
from impatience_protocol.documents import Credentials, NewGuest, Race
from impatience_protocol.messages import Error, Matched, Seek, ToSeeker

from .errors import Refused
from .racer import Racer
from .seating import Seating
from .server import Conversation, Server

_FROM_LOBBY: Final[Reader[ToSeeker]] = Reader(ToSeeker)
_PASSING_ERRORS: Final = ("unavailable", "server_fault", "too_fast")


class Client:
    """One player's dealings with one server. Use it in `async with`.

    Once the server has answered, an outage of up to `patience_s` is waited out. After that, calls raise `Unreachable`.
    """

    def __init__(self, url: str = "http://127.0.0.1:8000", *, token: str | None = None, patience_s: float = 120):
        self._server = Server(url, token, patience_s)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._server.close()

    @property
    def url(self) -> str:
        return self._server.url

    async def become_guest(self, name: str | None = None, *, bot: bool = False) -> Credentials:
        """Play as a new guest from now on. Pass its token to a later `Client` to be the same player again."""
        guest = await self._server.request("POST", "/api/guests", Credentials, NewGuest(name, bot))
        self._server.token = guest.token
        return guest

    async def log_in(self, name: str, password: str) -> Credentials:
        """Play as this account from now on. A bot account has no password: give its token to `Client`."""
        account = await self._server.request("POST", "/api/login", Credentials, {"name": name, "password": password})
        self._server.token = account.token
        return account

    async def create_race(
        self,
        variant: str,
        *,
        seats: int = 2,
        time_limit_s: int | None = None,
        countdown_s: int = 3,
        seed: str | None = None,
    ) -> Race:
        """Make a room. It takes no seat: `join` does."""
        body = {"variant": variant, "seats": seats, "time_limit_s": time_limit_s, "countdown_s": countdown_s}
        return await self._server.request("POST", "/api/races", Race, body | {"seed": seed})

    async def race(self, race_id: str) -> Race:
        return await self._server.request("GET", f"/api/races/{_in_path(race_id)}", Race)

    async def replay(self, race_id: str) -> Replay:
        return await self._server.request("GET", f"/api/races/{_in_path(race_id)}/replay", Replay)

    async def seek(self, variant: str, *, rated: bool = False) -> str:
        """Wait in the queue, and return the matched race's id. Cancelling the call leaves the queue."""

        async def wait_for_match(lobby: Conversation) -> str:
            # If the server has closed already, its reason is still to be read.
            with suppress(ConnectionClosed):
                await lobby.send(Seek(variant, rated))
            while not isinstance(message := await lobby.receive(_FROM_LOBBY), Matched):
                if isinstance(message, Error) and message.code not in _PASSING_ERRORS:
                    raise Refused(message.code, message.message)
            return message.race

        return await self._server.converse("/ws/lobby", wait_for_match)

    @asynccontextmanager
    async def join(self, race_id: str) -> AsyncIterator[Racer]:
        """Take a seat, or return to one's own, and stay connected for the `async with` block."""
        seating = Seating()
        connection = asyncio.create_task(seating.run(self._server, f"/ws/race/{_in_path(race_id)}"))
        try:
            await seating.wait_until(lambda: seating.is_seated)
            yield Racer(seating)
        finally:
            connection.cancel()
            await asyncio.wait([connection])


def _in_path(text: str) -> str:
    return quote(text, safe="", errors="replace") or "-"
