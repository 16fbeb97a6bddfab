"""Telling who sent a request or opened a socket. Header names are in lower case."""

import time
from collections.abc import Container, Mapping
from datetime import timedelta
from typing import Final

from starlette.requests import cookie_parser

from impatience_engine.errors import quoted
from impatience_protocol.documents import Player

from ..base.background import Background, logging_failure
from ..base.database import Pool
from ..base.errors import Code, Refusal
from ..cluster.bus import Bus
from ..net.conversation import Channel
from .revocations import Reason, login_ended, revoked_within, why_revoked
from .store import Players, banned_holder
from .tokens import hashed

COOKIE: Final = "impatience_token"
_PREFIX: Final = "impatience_"
_CHANNEL: Final = "revocations"
_OVERLAP: Final = timedelta(minutes=1)
"""Each check looks this much further back, since a revocation may be slow to commit, or a socket slow to open."""
_MOST_HOLDERS: Final = 10_000
_HOLDER_KEPT_S: Final = 3600
"""A token must still be looked up now and then, or it would expire as unused."""


class Identity:
    def __init__(
        self, pool: Pool, players: Players, extra_origins: list[str], bus: Bus, background: Background
    ) -> None:
        self._pool = pool
        self._bus = bus
        self._checked_at = time.monotonic()
        self._channels: dict[Channel, bytes] = {}
        self._holders: dict[bytes, tuple[str, float]] = {}
        """By a token's hash, its player's id, and until when that is kept."""
        bus.subscribe(_CHANNEL, lambda _: background.start(self._on_announcement()))
        self._players = players
        self._extra_origins = extra_origins

    def is_foreign(self, headers: Mapping[str, str]) -> bool:
        """Whether a browser sent this for a page of another site."""
        if "origin" not in headers:
            return False
        origin = headers["origin"].lower()
        return origin.partition("://")[2] != headers.get("host", "").lower() and origin not in self._extra_origins

    def refuse_other_sites(self, headers: Mapping[str, str]) -> None:
        if self.is_foreign(headers):
            origin = quoted(headers["origin"])
            raise Refusal(Code.FOREIGN_ORIGIN, f"the cookie counts only on this site's pages, not on {origin}")

    async def recognise(self, headers: Mapping[str, str]) -> Player | None:
        """Returns who is reading, if anyone. The cookie needs no `Origin`: other sites can't read without one."""
        token = _bearer(headers) or ("" if self.is_foreign(headers) else _cookie(headers))
        return await self._players.by_token(token) if token else None

    async def recognise_among(self, headers: Mapping[str, str], player_ids: Container[str]) -> str | None:
        """Returns the reader's id if it is one of these. A token never changes hands, so most need no query."""
        digest, now = token_hash(headers), time.monotonic()
        holder_id, kept_until = self._holders.get(digest, ("", now))
        if now < kept_until and holder_id not in player_ids:
            return None
        if not (reader := await self.recognise(headers)):
            return None
        if len(self._holders) >= _MOST_HOLDERS:
            self._holders.clear()
        self._holders[digest] = reader.id, now + _HOLDER_KEPT_S
        return reader.id if reader.id in player_ids else None

    async def recognise_banned(self, headers: Mapping[str, str]) -> Player | None:
        """As `recognise`, for a login that a ban has ended."""
        return None if self.is_foreign(headers) else await banned_holder(self._pool, token_hash(headers))

    async def why_unrecognised(self, headers: Mapping[str, str]) -> Reason | None:
        """Returns why the sender's login ended, if they still have its token."""
        has_token = _bearer(headers) or _cookie(headers)
        return await why_revoked(self._pool, token_hash(headers)) if has_token else None

    async def refuse_the_banned(self, headers: Mapping[str, str]) -> None:
        """Someone who still has a banned player's token is told so, and isn't quietly made a new player."""
        if await self.why_unrecognised(headers) is Reason.BANNED:
            raise login_ended(Reason.BANNED)

    async def admit(self, channel: Channel, headers: Mapping[str, str]) -> Player:
        """Returns a socket's player. Until `release` is called, revoking their token closes the socket."""
        self._channels[channel] = token_hash(headers)
        return await self.require(headers)

    def release(self, channel: Channel) -> None:
        self._channels.pop(channel, None)

    async def announce_revocations(self) -> None:
        self._bus.publish(_CHANNEL)
        await self.close_revoked()

    async def close_revoked(self) -> None:
        began = time.monotonic()
        since = timedelta(seconds=began - self._checked_at) + _OVERLAP
        if self._channels and (revoked := await revoked_within(self._pool, since)):
            for channel, digest in [each for each in self._channels.items() if each[1] in revoked]:
                channel.close(login_ended(revoked[digest]))
        self._checked_at = began

    async def _on_announcement(self) -> None:
        with logging_failure("revocations"):
            await self.close_revoked()

    async def require(self, headers: Mapping[str, str], even_if_banned: bool = False) -> Player:
        """Returns who asks for a change. A cookie counts only with this site's `Origin`, which browsers send then."""
        token = _bearer(headers)
        if not token and "origin" in headers and (token := _cookie(headers)):
            self.refuse_other_sites(headers)
        if not token:
            raise Refusal(Code.UNAUTHORIZED, "expected Authorization: Bearer TOKEN; POST /api/guests gives a token")
        if player := await self._players.by_token(token):
            return player
        if even_if_banned and (player := await banned_holder(self._pool, hashed(token))):
            return player
        if reason := await why_revoked(self._pool, hashed(token)):
            raise login_ended(reason)
        raise Refusal(Code.UNAUTHORIZED, "the token is unknown or has expired; POST /api/guests gives a new one")


def token_hash(headers: Mapping[str, str]) -> bytes:
    return hashed(_bearer(headers) or _cookie(headers))


def own_cookies(header: str) -> dict[str, str]:
    """Skips other sites' cookies, since some versions of Python unquote one in a time that grows by the square."""
    return cookie_parser(";".join(each for each in header.split(";") if _PREFIX in each and "\\" not in each))


def _bearer(headers: Mapping[str, str]) -> str:
    scheme, _, token = headers.get("authorization", "").strip().partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _cookie(headers: Mapping[str, str]) -> str:
    return own_cookies(headers.get("cookie", "")).get(COOKIE, "")
