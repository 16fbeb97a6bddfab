"""Replies that are the same for everyone, and so are read, encoded and compressed once for all who ask together."""

import gzip
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

import msgspec
from starlette.requests import Request

from ..base.database import Pool
from .api import Reply, node_of

T = TypeVar("T")


class SharedReply(Generic[T]):
    def __init__(self, read: Callable[[Pool], Awaitable[T]]) -> None:
        self._read = read

    async def to(self, request: Request) -> Reply[T]:
        plain, compressed = await node_of(request).readings.of(self._prepare)
        if "gzip" not in request.headers.get("accept-encoding", ""):
            return Reply.encoded(plain)
        reply: Reply[T] = Reply.encoded(compressed)
        reply.headers.update({"content-encoding": "gzip", "vary": "Accept-Encoding"})
        return reply

    async def _prepare(self, pool: Pool) -> tuple[bytes, bytes]:
        plain = msgspec.json.encode(await self._read(pool))
        return plain, gzip.compress(plain, compresslevel=3)
