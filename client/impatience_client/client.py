import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Final, Self

from impatience_engine import Replay
from impatience_engine.seeds import text_seed
from impatience_protocol.clubs import FoundPlayers
from impatience_protocol.codec import Reader
from impatience_protocol.documents import DEFAULT_DEAL, Credentials, NewGuest, Player, Race
from impatience_protocol.duels import Duel, Duels, NewDuel
from impatience_protocol.messages import Error, Matched, Seek, ToSeeker
from impatience_protocol.people import Challenge, Followed, Follows, Lobby, NewChallenge
from impatience_protocol.tournaments import Tournament

from .challenges import challenge_and_wait, incoming_challenges
from .entrant import Entrant
from .errors import refused
from .racer import Racer
from .seating import Seating
from .server import Conversation, Server, in_path
from .watching import Scene, scenes

_FROM_LOBBY: Final[Reader[ToSeeker]] = Reader(ToSeeker)
_TRANSIENT_ERRORS: Final = ("unavailable", "server_fault", "too_fast")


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
        deal: str = DEFAULT_DEAL,
        spectate: str = "sealed",
        delay_s: int = 0,
        bots: Sequence[str] = (),
    ) -> Race:
        """Make a room. It takes no seat: `join` does."""
        body = {"variant": variant, "seats": seats, "time_limit_s": time_limit_s, "countdown_s": countdown_s}
        levels = [bots] if isinstance(bots, str) else list(bots)
        seed = None if seed is None else text_seed(seed)
        more = {"seed": seed, "deal": deal, "spectate": spectate, "delay_s": delay_s, "bots": levels}
        return await self._server.request("POST", "/api/races", Race, body | more)

    async def race(self, race_id: str) -> Race:
        return await self._server.request("GET", f"/api/races/{in_path(race_id)}", Race)

    async def replay(self, race_id: str) -> Replay:
        return await self._server.request("GET", f"/api/races/{in_path(race_id)}/replay", Replay)

    async def seek(self, variant: str, *, rated: bool = False, mixed: bool = False) -> str:
        """Wait in the queue, and return the matched race's id. Cancelling the call leaves the queue.

        With `mixed`, a rated and an unrated seek may meet, unrated.
        """

        async def wait_for_match(lobby: Conversation) -> str:
            await lobby.send_if_open(Seek(variant, rated, mixed))
            while not isinstance(message := await lobby.receive(_FROM_LOBBY), Matched):
                if isinstance(message, Error) and message.code not in _TRANSIENT_ERRORS:
                    raise refused(message)
            return message.race

        return await self._server.converse("/ws/lobby", wait_for_match)

    async def duel(self, variant: str, *, rated: bool = False) -> Race:
        """Get a race against the ghost of a waiting run, or else alone, as a run that will wait. `join` it next."""
        return await self._server.request("POST", "/api/duels", Race, NewDuel(variant, rated))

    async def duels(self) -> list[Duel]:
        """One's own duels, newest first."""
        return (await self._server.request("GET", "/api/duels", Duels)).duels

    @asynccontextmanager
    async def join(self, race_id: str) -> AsyncIterator[Racer]:
        """Take a seat, or return to one's own, and stay connected for the `async with` block."""
        seating = Seating()
        connection = asyncio.create_task(seating.run(self._server, f"/ws/race/{in_path(race_id)}"))
        try:
            await seating.wait_until(lambda: seating.is_seated)
            yield Racer(seating)
        finally:
            connection.cancel()
            await asyncio.wait([connection])

    def watch(self, race_id: str, *, key: str | None = None) -> AsyncGenerator[Scene]:
        """The race now, and after each change until it ends. `key` is a commentator's."""
        query = f"?key={in_path(key.strip())}" if key else ""
        return scenes(self._server, f"/ws/watch/{in_path(race_id)}{query}")

    async def lobby(self) -> Lobby:
        """How many are online, and how many are waiting in each variant."""
        return await self._server.request("GET", "/api/lobby", Lobby)

    async def find_players(self, name: str) -> list[Player]:
        """The first few accounts whose names begin so."""
        query = f"?name={in_path(name)}" if name else ""
        return (await self._server.request("GET", f"/api/players{query}", FoundPlayers)).players

    async def follow(self, player_id: str) -> None:
        await self._server.request("PUT", f"/api/me/follows/{in_path(player_id)}", dict, may_repeat=True)

    async def unfollow(self, player_id: str) -> None:
        await self._server.request("DELETE", f"/api/me/follows/{in_path(player_id)}", dict, may_repeat=True)

    async def follows(self) -> list[Followed]:
        """Those whom one follows, and whether each is online or racing."""
        return (await self._server.request("GET", "/api/me/follows", Follows)).follows

    async def challenge(self, player_id: str, variant: str, *, rated: bool = False) -> str:
        """Challenge a player, and return the race's id once they accept. Cancelling the call withdraws it."""
        return await challenge_and_wait(self._server, NewChallenge(player_id, variant, rated))

    def challenges(self) -> AsyncGenerator[Challenge]:
        """Each open challenge to this player, as it comes."""
        return incoming_challenges(self._server)

    async def accept(self, challenge_id: str) -> str:
        """Accept a challenge, and return the race's id."""
        path = f"/api/challenges/{in_path(challenge_id)}/accept"
        return (await self._server.request("POST", path, Race, may_repeat=True)).id

    async def decline(self, challenge_id: str) -> None:
        await self._server.request("POST", f"/api/challenges/{in_path(challenge_id)}/decline", dict, may_repeat=True)

    async def tournament(self, tournament_id: str) -> Tournament:
        return await Entrant(self._server, tournament_id).read()

    async def enter(self, tournament_id: str, *, code: str | None = None) -> Tournament:
        """Enter a tournament, unless one has already. `code` is its entry code, or a personal one."""
        return await Entrant(self._server, tournament_id).enter(code)

    async def check_in(self, tournament_id: str) -> Tournament:
        return await Entrant(self._server, tournament_id).check_in()

    async def tournament_races(self, tournament_id: str) -> AsyncGenerator[str]:
        """The id of each race that one is called to, until one is out or the tournament is over.

        It checks in when that opens, and follows a cut into its bracket.
        """
        entrant = Entrant(self._server, tournament_id)
        if await entrant.begin():
            while race_id := await entrant.next_race():
                yield race_id

    def player_replays(self, player_id: str, *, after: str | None = None) -> AsyncGenerator[Replay]:
        """Each of a player's replays that one may see, oldest first. `after` is the race of one that was read."""
        return self._server.replays(f"/api/players/{in_path(player_id)}/replays", after)

    def tournament_replays(self, tournament_id: str, *, after: str | None = None) -> AsyncGenerator[Replay]:
        """Each of a tournament's replays that isn't sealed, oldest first. `after` is the race of one that was read."""
        return self._server.replays(f"/api/tournaments/{in_path(tournament_id)}/replays", after)
