"""Telling who sent a request or opened a socket. Header names are in lower case."""

import time
from collections.abc import Mapping
from datetime import timedelta
from typing import Final

from starlette.requests import cookie_parser

from impatience_engine.errors import quoted
from impatience_protocol.documents import Player

from ..background import Background, logging_failure
from ..bus import Bus
from ..conversation import Line
from ..errors import Code, Refusal
from .store import Players
from .tokens import hashed

COOKIE: Final = "impatience_token"
_CHANNEL: Final = "revocations"
_OVERLAP: Final = timedelta(minutes=1)
"""For a revocation that was slow to commit, or a socket that was slow to open."""


class Identity:
    def __init__(self, players: Players, extra_origins: list[str], bus: Bus, background: Background) -> None:
        self._bus = bus
        self._checked_at = time.monotonic()
        self._lines: dict[Line, bytes] = {}
        bus.subscribe(_CHANNEL, lambda _: background.start(self._hear()))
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
        """Who is reading, if anyone. A browser sends no `Origin` for a page, and shows it to no other site."""
        token = _bearer(headers) or ("" if self.is_foreign(headers) else _cookie(headers))
        return await self._players.by_token(token) if token else None

    async def admit(self, line: Line, headers: Mapping[str, str]) -> Player:
        """The player on a socket, which is closed if their token is revoked. `release` must follow."""
        self._lines[line] = token_hash(headers)
        return await self.require(headers)

    def release(self, line: Line) -> None:
        self._lines.pop(line, None)

    async def announce_revocations(self) -> None:
        self._bus.publish(_CHANNEL)
        await self.close_revoked()

    async def close_revoked(self) -> None:
        began = time.monotonic()
        since = timedelta(seconds=began - self._checked_at) + _OVERLAP
        if self._lines and (revoked := await self._players.just_revoked(since)):
            for line in [line for line, digest in self._lines.items() if digest in revoked]:
                line.close(Refusal(Code.UNAUTHORIZED, "this login has ended: log in again"))
        self._checked_at = began

    async def _hear(self) -> None:
        with logging_failure("revocations"):
            await self.close_revoked()

    async def require(self, headers: Mapping[str, str]) -> Player:
        """The player behind an act. A cookie counts only with this site's `Origin`, which browsers always send."""
        token = _bearer(headers)
        if not token and "origin" in headers and (token := _cookie(headers)):
            self.refuse_other_sites(headers)
        if not token:
            raise Refusal(Code.UNAUTHORIZED, "expected Authorization: Bearer TOKEN; POST /api/guests gives a token")
        if player := await self._players.by_token(token):
            return player
        raise Refusal(Code.UNAUTHORIZED, "the token is unknown or has expired; POST /api/guests gives a new one")


def token_hash(headers: Mapping[str, str]) -> bytes:
    return hashed(_bearer(headers) or _cookie(headers))


def _bearer(headers: Mapping[str, str]) -> str:
    scheme, _, token = headers.get("authorization", "").strip().partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _cookie(headers: Mapping[str, str]) -> str:
    return cookie_parser(headers.get("cookie", "")).get(COOKIE, "")
