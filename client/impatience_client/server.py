"""Reaching one server, and waiting for it when it has gone away."""

import asyncio
import random
import secrets
import ssl
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from functools import cache
from typing import Final, TypeVar
from urllib.parse import quote

import httpx
import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.typing import Subprotocol

from impatience_engine import Replay
from impatience_protocol.codec import MSGPACK, Reader
from impatience_protocol.documents import Problem
from impatience_protocol.messages import CloseCode, Error

from .codec import pack, unpack
from .errors import Refused, Unreachable, refused

T = TypeVar("T")

_FINAL_CLOSES: Final = {
    CloseCode.TOO_BIG,
    CloseCode.UNAUTHORIZED,
    CloseCode.FORBIDDEN,
    CloseCode.NOT_FOUND,
    CloseCode.FULL,
    CloseCode.REPLACED,
}
_TURNED_AWAY_WITHIN_S: Final = 2
_ERROR: Final[Reader[Error]] = Reader(Error)
# A node closes an idle connection after as little as 5 s, and a request that crosses with that fails.
_LIMITS: Final = httpx.Limits(max_connections=100, keepalive_expiry=3)


@cache
def _tls(trust_env: bool) -> ssl.SSLContext:
    """Returns a shared TLS context, since loading the certificates for each of many clients takes seconds."""
    return httpx.create_ssl_context(trust_env=trust_env)


def in_path(text: str) -> str:
    return quote(text, safe="", errors="replace") or "-"


def _new_key() -> dict[str, str]:
    return {"idempotency-key": secrets.token_hex(16)}


class _Interrupted(Exception):
    """A stream didn't reach its end."""


class Backoff:
    """Growing pauses, with jitter so that a restarted node isn't met by everyone at once."""

    def __init__(self, url: str, patience_s: float) -> None:
        self._url, self._patience_s = url, patience_s
        self._first_failure: float | None = None

    def reset(self) -> None:
        self._first_failure = None

    async def pause(self, cause: object) -> None:
        self._first_failure = self._first_failure or time.monotonic()
        waited = time.monotonic() - self._first_failure
        if waited >= self._patience_s:
            raise Unreachable(f"can't reach {self._url}: {str(cause) or 'no answer'}")
        await asyncio.sleep(min(0.1 + waited / 2, 2) * random.uniform(0.5, 1))


class Conversation:
    """One connection of a socket that may be reopened."""

    def __init__(self, socket: ClientConnection, backoff: Backoff) -> None:
        self._socket, self._backoff = socket, backoff
        self.last_error = Error("closed", "the server closed the connection")
        self.is_answered = False
        self._opened_at = time.monotonic()

    @property
    def has_lasted(self) -> bool:
        """Whether the server kept it open, which is all the answer that a quiet lobby gives."""
        return time.monotonic() - self._opened_at > _TURNED_AWAY_WITHIN_S

    async def send(self, message: object) -> None:
        await self._socket.send(pack(message))

    async def send_if_open(self, message: object) -> None:
        """If the server has closed already, its reason is still to be read."""
        with suppress(ConnectionClosed):
            await self.send(message)

    async def receive(self, reader: Reader[T]) -> T:
        """The next message that `reader` knows. Others are a later server's additions."""
        while True:
            data = await self._socket.recv(decode=False)
            self.is_answered = True
            if (message := unpack(data, reader)) is None:
                self.last_error = unpack(data, _ERROR) or self.last_error
                continue
            if isinstance(message, Error):
                self.last_error = message
            else:
                self._backoff.reset()
            return message


class Server:
    silence_s: float = 10
    """How long a socket waits for a pong or a handshake. It pings twice as often."""

    def __init__(self, url: str, token: str | None, patience_s: float) -> None:
        url = url.strip().rstrip("/")
        scheme, separator, rest = url.partition("://")
        scheme = {"ws": "http", "wss": "https"}.get(scheme.lower(), scheme.lower())
        self.url = f"{scheme}://{rest}" if separator else f"http://{url}"
        self.token = token
        self._patience_s = patience_s
        self._has_answered = False
        try:
            self._is_local = httpx.URL(self.url).host in ("127.0.0.1", "::1", "localhost")
        except (httpx.InvalidURL, UnicodeError) as error:
            raise Unreachable(f"expected an address such as http://127.0.0.1:8000: {error}") from None
        is_remote = not self._is_local
        self._http = httpx.AsyncClient(timeout=20, limits=_LIMITS, trust_env=is_remote, verify=_tls(is_remote))

    async def close(self) -> None:
        await self._http.aclose()

    async def request(
        self, method: str, path: str, shape: type[T], body: object = None, *, may_repeat: bool = False
    ) -> T:
        """A change is sent with a key, so that trying again does it only once.

        If the server can't tell whether it was done, only one that `may_repeat` is asked for afresh.
        """
        content = None if body is None else msgspec.json.encode(body)
        headers = self._headers() | ({} if method == "GET" else _new_key())
        backoff = self._backoff()
        while True:
            try:
                response = await self._http.request(method, self.url + path, content=content, headers=headers)
            except (httpx.RequestError, OverflowError) as error:
                await backoff.pause(error)
                continue
            must_slow_down = response.status_code == 429 and method == "GET" and self._has_answered
            if response.status_code not in (502, 503, 504) and not must_slow_down:
                try:
                    return self._read(response, shape)
                except Refused as refusal:
                    if not (may_repeat and refusal.code == "outcome_unknown"):
                        raise
                    headers |= _new_key()
            await backoff.pause(f"status {response.status_code}")

    async def replays(self, path: str, after: str | None) -> AsyncGenerator[Replay]:
        """Read a stream of replays, and take it up after the last whole one whenever it breaks."""
        backoff = self._backoff()
        while True:
            try:
                async with aclosing(self._lines(path, after)) as lines:
                    async for line in lines:
                        replay = self._read_replay(line)
                        after, backoff = replay.race, self._backoff()
                        yield replay
                return
            except (httpx.RequestError, OverflowError, _Interrupted) as error:
                await backoff.pause(error)

    async def _lines(self, path: str, after: str | None) -> AsyncGenerator[bytes]:
        query = {"after": after} if after else {}
        async with self._http.stream("GET", self.url + path, params=query, headers=self._headers()) as response:
            if response.status_code in (502, 503, 504) or (response.status_code == 429 and self._has_answered):
                raise _Interrupted(f"status {response.status_code}")
            if not response.is_success:
                await response.aread()
                self._read(response, dict)
            # httpx's own lines also end at characters that a name may hold, such as U+2028.
            unfinished = b""
            async for piece in response.aiter_bytes():
                *lines, unfinished = (unfinished + piece).split(b"\n")
                for line in lines:
                    yield line
            if unfinished:
                raise _Interrupted("the stream ended within a line")

    def _read_replay(self, line: bytes) -> Replay:
        if line.startswith(b'{"error"'):
            raise _Interrupted("the server can't reach its database")
        try:
            replay = msgspec.json.decode(line, type=Replay)
        except msgspec.DecodeError:
            raise Unreachable(f"{self.url} is not an Impatience server") from None
        self._has_answered = True
        return replay

    async def converse(self, path: str, talk: Callable[[Conversation], Awaitable[T]]) -> T:
        """Run `talk` on a socket, and again on a new one whenever the connection is lost."""
        if not self._has_answered:
            await self.request("GET", "/healthz", dict)
        backoff = self._backoff()
        # Tries that timed out unanswered. A stalled node may yet act on one, and so take the seat from a later one.
        strays = 0
        while True:
            socket = conversation = None
            try:
                async with connect(
                    "ws" + self.url.removeprefix("http") + path,
                    additional_headers=self._headers(),
                    subprotocols=[Subprotocol(MSGPACK.subprotocol)],
                    compression=None,
                    proxy=None if self._is_local else True,
                    close_timeout=1,
                    open_timeout=self.silence_s,
                    ping_interval=self.silence_s / 2,
                    ping_timeout=self.silence_s,
                ) as socket:
                    conversation = Conversation(socket, backoff)
                    return await talk(conversation)
            except ConnectionClosed as closed:
                if conversation and conversation.has_lasted:
                    backoff.reset()
                code = closed.rcvd.code if closed.rcvd else None
                if code == CloseCode.REPLACED and strays:
                    strays -= 1
                elif conversation and code in _FINAL_CLOSES:
                    raise refused(conversation.last_error) from None
                elif conversation and closed.sent and code is None and not conversation.is_answered:
                    strays += 1
                await backoff.pause(closed)
            except (OSError, EOFError, WebSocketException) as error:
                strays += isinstance(error, TimeoutError)
                await backoff.pause(error)
            finally:
                # Being cancelled while closing would leave it open.
                if socket:
                    socket.transport.abort()

    def _backoff(self) -> Backoff:
        """Gives no patience to an address that has never answered, since it is more likely mistyped than down."""
        return Backoff(self.url, self._patience_s if self._has_answered else 0)

    def _headers(self) -> dict[str, str]:
        return {"authorization": f"Bearer {self.token.strip()}"} if self.token else {}

    def _read(self, response: httpx.Response, shape: type[T]) -> T:
        try:
            document = msgspec.json.decode(response.content, type=shape) if response.is_success else None
            problem = None if response.is_success else msgspec.json.decode(response.content, type=Problem)
        except msgspec.DecodeError:
            raise Unreachable(f"{self.url} is not an Impatience server (status {response.status_code})") from None
        self._has_answered = True
        if problem:
            raise refused(problem)
        assert document is not None
        return document
