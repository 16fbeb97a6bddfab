"""The cookie that holds a browser's token."""

from typing import Final, TypeVar

from starlette.requests import Request

from ..players.identity import COOKIE
from .api import Reply, node_of

T = TypeVar("T")

_LONGEST_COOKIE_S: Final = 400 * 24 * 3600


def with_login_cookie(request: Request, reply: Reply[T], token: str) -> Reply[T]:
    # Another site must not be able to replace a visitor's identity.
    if not node_of(request).identity.is_foreign(request.headers):
        is_https = request.headers.get("origin", "").startswith("https:")
        reply.set_cookie(COOKIE, token, _LONGEST_COOKIE_S, secure=is_https, httponly=True, samesite="lax")
    return reply


def without_login_cookie(reply: Reply[T]) -> Reply[T]:
    reply.delete_cookie(COOKIE)
    return reply
