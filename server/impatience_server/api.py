"""What every HTTP route does with its request and its answer."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TypeVar, cast

import msgspec
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from impatience_engine.errors import quoted
from impatience_protocol.codec import Malformed, Reader
from impatience_protocol.documents import Player, Problem

from .database import Connection
from .errors import Code, Refusal
from .ids import read_id
from .limits import MAX_BODY_BYTES
from .node import Node

T = TypeVar("T")

_BODY_WITHIN_S = 20


def node_of(request: Request) -> Node:
    return cast(Node, request.app.state.node)


def address(request: Request) -> str:
    peer = request.client.host if request.client else ""
    return node_of(request).throttle.address(peer, request.headers.getlist("x-forwarded-for"))


@asynccontextmanager
async def transaction(request: Request) -> AsyncIterator[Connection]:
    async with node_of(request).pool.acquire() as connection, connection.transaction():
        yield connection


def path_id(request: Request, kind: str) -> str:
    return read_id(request.path_params[kind], kind)


def query_number(request: Request, name: str, default: int, most: int) -> int:
    typed = request.query_params.get(name, "").strip() or str(default)
    if not (typed.isascii() and typed.isdigit() and len(typed) < 20 and 1 <= int(typed) <= most):
        raise Refusal(Code.MALFORMED, f"expected {name} to be a number from 1 to {most}, but got {quoted(typed)}")
    return int(typed)


async def caller(request: Request) -> Player:
    return await node_of(request).identity.require(request.headers)


async def reader(request: Request) -> Player | None:
    """Only for a request that changes nothing."""
    return await node_of(request).identity.recognise(request.headers)


async def read_body(request: Request, shape: Reader[T], most_bytes: int = MAX_BODY_BYTES) -> T:
    """An empty body is an empty object."""
    body = b""
    try:
        async with asyncio.timeout(_BODY_WITHIN_S):
            async for chunk in request.stream():
                body += chunk
                if len(body) > most_bytes:
                    raise Refusal(Code.TOO_BIG, f"a body holds at most {most_bytes} bytes")
        return shape.read(body.strip() or b"{}")
    except (ClientDisconnect, TimeoutError):
        raise Refusal(Code.MALFORMED, f"the whole body must arrive within {_BODY_WITHIN_S} s") from None
    except Malformed as error:
        raise Refusal(Code.MALFORMED, str(error)) from None


def answer(document: object, status: int = 200) -> Response:
    headers = {"cache-control": "no-store", "x-content-type-options": "nosniff"}
    return Response(msgspec.json.encode(document), status, headers, "application/json")


def as_download(response: Response, filename: str) -> Response:
    response.headers["content-disposition"] = f'attachment; filename="{filename}"'
    return response


def problem(refusal: Refusal) -> Response:
    response = answer(Problem(refusal.code.text, refusal.message), refusal.code.status)
    if refusal.code.status == 401:
        response.headers["www-authenticate"] = "Bearer"
    return response
