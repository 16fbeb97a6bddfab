"""One POST to a listed host. Its address is a secret, so nothing here logs it or puts it in an error."""

import asyncio
import re
from collections.abc import Mapping
from contextlib import aclosing
from datetime import datetime
from importlib import import_module
from typing import Final, NamedTuple

import httpx

from impatience_protocol.outlets import PostFailure

from ..base.errors import Refusal
from ..base.outbound_hosts import Host, listed_url

PATIENCE_S: Final = 8

_ANSWER_BYTES: Final = 1000
_ANSWER_SHOWN: Final = 200
_LONGEST_WAIT_S: Final = 3600
_HEADERS: Final = {"user-agent": "Impatience", "accept-encoding": "identity"}


class Outcome(NamedTuple):
    failure: PostFailure | None = None
    wait_s: float = 0
    """How long the host has asked to be left alone."""

    @property
    def may_pass(self) -> bool:
        """Whether it failed, and the same post may succeed later."""
        if self.failure is None or self.failure.cause == "not_listed":
            return False
        return self.failure.status in (None, 408, 429) or (self.failure.status or 0) >= 500


class Poster:
    """It uses a bare transport, which follows no redirect, keeps no cookie and logs no address."""

    def __init__(self, extra_hosts: list[Host]) -> None:
        self._extra_hosts = extra_hosts
        self._transport: httpx.AsyncHTTPTransport | None = None
        self._opening = asyncio.Lock()

    async def post(self, address: str, headers: Mapping[str, str], content: bytes, now: datetime) -> Outcome:
        try:
            # The operator may have shortened the list since the address was given.
            url = listed_url(address, self._extra_hosts)
        except Refusal:
            return Outcome(PostFailure(now, "not_listed"))
        async with self._opening:
            self._transport = self._transport or await asyncio.to_thread(_new_transport)
        request = httpx.Request("POST", url, headers={**_HEADERS, **headers}, content=content)
        try:
            async with (
                asyncio.timeout(PATIENCE_S),
                aclosing(await self._transport.handle_async_request(request)) as response,
            ):
                return Outcome() if response.is_success else await _refusal(response, now)
        except TimeoutError:
            return Outcome(PostFailure(now, "timed_out"))
        except (httpx.HTTPError, OSError):
            return Outcome(PostFailure(now, "unreachable"))


def _new_transport() -> httpx.AsyncHTTPTransport:
    """Reading the certificates, and what httpx imports at its first request, would hold the loop."""
    import_module("anyio._backends._asyncio")
    return httpx.AsyncHTTPTransport(limits=httpx.Limits(max_keepalive_connections=0))


async def _refusal(response: httpx.Response, now: datetime) -> Outcome:
    body = b""
    async for chunk in response.aiter_raw():
        if len(body := body + chunk) >= _ANSWER_BYTES:
            break
    text = body[:_ANSWER_BYTES].decode(errors="replace").replace("\0", "")
    # Discord and Telegram also say it in the body.
    waits = re.findall(r'"retry_after":\s*([0-9]+(?:\.[0-9]+)?)', text)
    waits += re.findall(r"^[0-9]+(?:\.[0-9]+)?$", response.headers.get("retry-after", ""))
    cause = "redirected" if response.is_redirect else "refused"
    failure = PostFailure(now, cause, response.status_code, " ".join(text.split())[:_ANSWER_SHOWN])
    return Outcome(failure, min(max(map(float, waits), default=0), _LONGEST_WAIT_S))
