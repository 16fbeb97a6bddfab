"""Reading an HTTP request, and building its reply."""

import asyncio
import re
from typing import Any, Generic, Self, TypeVar, cast

import msgspec
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from impatience_engine.errors import quoted
from impatience_protocol.codec import Malformed, Reader
from impatience_protocol.documents import Player

from ..base.errors import Code, Refusal
from ..base.ids import read_id
from ..node import Node
from .preferences import load_account_preferences

T = TypeVar("T")

_BODY_WITHIN_S = 20
_HOST = re.compile(r"[a-z0-9._:\[\]-]{1,260}")


class Reply(Response, Generic[T]):
    """A response that holds a `T` as JSON, or an empty object for None. Its status defaults to the route's own."""

    def __init__(self, document: T, status: int | None = None) -> None:
        headers = {"cache-control": "no-store", "x-content-type-options": "nosniff"}
        content = msgspec.json.encode({} if document is None else document)
        super().__init__(content, status or 200, headers, "application/json")
        self.chosen_status = status

    @classmethod
    def encoded(cls, content: str | bytes, media_type: str = "application/json") -> Self:
        """Sends a document that is already encoded."""
        reply = cls(cast(T, msgspec.Raw(content)))
        reply.headers["content-type"] = media_type
        return reply

    def as_download(self, filename: str) -> Self:
        self.headers["content-disposition"] = f'attachment; filename="{filename}"'
        return self


def node_of(request: Request) -> Node:
    return cast(Node, request.scope["node"])


def client_address(request: Request) -> str:
    peer = request.client.host if request.client else ""
    return node_of(request).throttle.address(peer, request.headers.getlist("x-forwarded-for"))


def origin_of(request: Request) -> str:
    """Returns the site's address as the sender reached it. It goes only into links that the sender asked for."""
    host = request.headers.get("host", "").lower()
    is_secure = (
        request.headers.get("origin", "") == f"https://{host}" or request.headers.get("x-forwarded-proto") == "https"
    )
    return f"{'https' if is_secure else 'http'}://{host if _HOST.fullmatch(host) else 'localhost'}"


def path_id(request: Request, kind: str) -> str:
    return read_id(request.path_params[kind], kind)


def query_number(request: Request, name: str, default: int, most: int) -> int:
    typed = request.query_params.get(name, "").strip() or str(default)
    if not (typed.isascii() and typed.isdigit() and len(typed) < 20 and 1 <= int(typed) <= most):
        raise Refusal(
            Code.MALFORMED, f"expected {name} to be a number from 1 to {most}, but got {quoted(typed)}", limit=most
        )
    return int(typed)


async def require_caller(request: Request) -> Player:
    return await node_of(request).identity.require(request.headers)


async def recognise_reader(request: Request) -> Player | None:
    """Returns the sender, if known. It accepts a cookie without an `Origin`, so it must not authorise a change."""
    reader = await node_of(request).identity.recognise(request.headers)
    # A page arrives with its reader's settings already applied.
    if reader and reader.account and not request.scope["path"].startswith("/api/"):
        await load_account_preferences(request, node_of(request).pool, reader.id)
    return reader


async def receive_body(request: Request, max_bytes: int) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_WITHIN_S):
            async for chunk in request.stream():
                body += chunk
                if len(body) > max_bytes:
                    raise Refusal(Code.TOO_BIG, f"a body holds at most {max_bytes} bytes", limit=max_bytes)
    except (ClientDisconnect, TimeoutError):
        raise Refusal(
            Code.MALFORMED, f"the whole body must arrive within {_BODY_WITHIN_S} s", limit=_BODY_WITHIN_S
        ) from None
    return bytes(body)


def read_body(body: bytes, shape: Reader[T]) -> T:
    """An empty body counts as an empty object."""
    try:
        return shape.read(body.strip() or b"{}")
    except Malformed as error:
        raise Refusal(Code.MALFORMED, str(error)) from None


def problem(refusal: Refusal) -> Reply[Any]:
    response = Reply(refusal.as_problem(), refusal.code.status)
    if refusal.code.status == 401:
        response.headers["www-authenticate"] = "Bearer"
    if refusal.retry_after_s:
        response.headers["retry-after"] = str(refusal.retry_after_s)
    return response
