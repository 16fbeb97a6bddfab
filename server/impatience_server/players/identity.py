"""Telling who sent a request or opened a socket. Header names are in lower case."""

from collections.abc import Mapping
from typing import Final

from starlette.requests import cookie_parser

from impatience_engine.errors import quoted
from impatience_protocol.documents import Player

from ..errors import Code, Refusal
from .store import Players

COOKIE: Final = "impatience_token"


class Identity:
    def __init__(self, players: Players, extra_origins: list[str]) -> None:
        self._players = players
        self._extra_origins = extra_origins

    def is_foreign(self, headers: Mapping[str, str]) -> bool:
        """Whether a browser sent this for a page of another site."""
        if "origin" not in headers:
            return False
        origin = headers["origin"].lower()
        return origin.partition("://")[2] != headers.get("host", "").lower() and origin not in self._extra_origins

    async def require(self, headers: Mapping[str, str]) -> Player:
        """The player behind an act. A cookie counts only with this site's `Origin`, which browsers always send."""
        if "authorization" in headers:
            scheme, _, token = headers["authorization"].strip().partition(" ")
            token = token.strip() if scheme.lower() == "bearer" else ""
        else:
            token = cookie_parser(headers.get("cookie", "")).get(COOKIE, "")
            if token and self.is_foreign(headers):
                origin = quoted(headers["origin"])
                raise Refusal(Code.FOREIGN_ORIGIN, f"the cookie counts only on this site's pages, not on {origin}")
            token = token if "origin" in headers else ""
        if not token:
            raise Refusal(Code.UNAUTHORIZED, "expected Authorization: Bearer TOKEN; POST /api/guests gives a token")
        if player := await self._players.by_token(token):
            return player
        raise Refusal(Code.UNAUTHORIZED, "the token is unknown or has expired; POST /api/guests gives a new one")
