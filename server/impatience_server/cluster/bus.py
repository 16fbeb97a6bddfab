"""Telling the other nodes that something changed. Messages may be lost, so listeners also poll Postgres."""

import asyncio
import re
from collections import deque
from collections.abc import Callable
from inspect import signature
from typing import Final, TypeAlias
from urllib.parse import urlencode

from redis.asyncio import Redis
from redis.asyncio.client import PubSub
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from ..base.errors import CannotStart
from ..base.ids import new_id
from ..base.logs import log
from ..base.urls import cause_of, malformed, split_url

Listener: TypeAlias = Callable[[bytes], None]
"""Is given each message, and `b""` whenever it may have missed some."""

_MAX_UNSENT: Final = 10_000
_PREFIX: Final = "impatience:"
_KEYS: Final = signature(Redis).parameters.keys() - {"decode_responses"}


class Bus:
    """The bus of a lone node, which has nobody to tell."""

    def subscribe(self, channel: str, listener: Listener) -> None: ...

    def unsubscribe(self, channel: str) -> None: ...

    def publish(self, channel: str, message: bytes = b"") -> None: ...

    async def run(self) -> None: ...

    async def close(self) -> None: ...


class ValkeyBus(Bus):
    def __init__(self, valkey: Redis) -> None:
        self._valkey = valkey
        self._sender = new_id().encode()
        self._listeners: dict[str, Listener] = {}
        self._toggled: set[str] = set()
        self._unsent: deque[tuple[str, bytes]] = deque(maxlen=_MAX_UNSENT)
        self._has_work = asyncio.Event()

    @classmethod
    async def connect(cls, url: str) -> "ValkeyBus":
        scheme = url.partition("://")[0].lower().replace("valkey", "redis")
        if scheme not in ("redis", "rediss", "unix"):
            raise CannotStart("REDIS_URL must look like redis://HOST:PORT")
        login, host, path, query = split_url("REDIS_URL", url, _KEYS)
        # redis-py would repeat a port that isn't a number, which is a password if the host was left out.
        if not re.fullmatch(r"(\[.+\]|[^:]*)(:[0-9]*)?", host):
            raise malformed("REDIS_URL")
        if "ssl_cert_reqs" in query:
            query["ssl_cert_reqs"] = query["ssl_cert_reqs"].lower().removeprefix("cert_")
        try:
            valkey = Redis.from_url(
                f"{scheme}://{login}@{host}{path}?{urlencode(query)}",
                protocol=2,
                socket_timeout=5,
                socket_connect_timeout=5,
                retry=Retry(NoBackoff(), 0),
            )
            await valkey.ping()
        except Exception as error:  # redis-py raises many kinds for a key that doesn't suit the scheme.
            raise CannotStart(f"can't connect to the Valkey in REDIS_URL: {cause_of(error)}") from None
        return cls(valkey)

    def subscribe(self, channel: str, listener: Listener) -> None:
        self._listeners[_PREFIX + channel] = listener
        self._toggled.add(_PREFIX + channel)
        self._has_work.set()

    def unsubscribe(self, channel: str) -> None:
        del self._listeners[_PREFIX + channel]
        self._toggled.add(_PREFIX + channel)
        self._has_work.set()

    def publish(self, channel: str, message: bytes = b"") -> None:
        self._unsent.append((_PREFIX + channel, self._sender + message))
        self._has_work.set()

    async def run(self) -> None:
        while True:
            try:
                async with self._valkey.pubsub() as subscriptions, asyncio.TaskGroup() as tasks:
                    await subscriptions.subscribe(_PREFIX)
                    self._toggled = set(self._listeners)
                    self._has_work.set()
                    tasks.create_task(self._keep_sending(subscriptions))
                    tasks.create_task(self._keep_listening(subscriptions))
            except* (RedisError, OSError):
                log.warning("the bus is unavailable: until it is back, news from other nodes comes late")
            except* Exception:
                log.exception("the bus failed")
            self._toggled.clear()
            await asyncio.sleep(1)

    async def close(self) -> None:
        await self._valkey.aclose()

    async def _keep_sending(self, subscriptions: PubSub) -> None:
        while not _is_cancelled():
            await self._has_work.wait()
            self._has_work.clear()
            toggled, self._toggled = self._toggled, set()
            wanted = toggled & self._listeners.keys()
            if wanted:
                await subscriptions.subscribe(*wanted)
            if toggled - wanted:
                await subscriptions.unsubscribe(*toggled - wanted)
            pipeline = self._valkey.pipeline(transaction=False)
            while self._unsent:
                pipeline.publish(*self._unsent.popleft())
            await pipeline.execute()

    async def _keep_listening(self, subscriptions: PubSub) -> None:
        while not _is_cancelled():
            message = await subscriptions.get_message(timeout=4)
            if message is None or not (listener := self._listeners.get(message["channel"].decode())):
                continue
            if message["type"] == "subscribe":
                listener(b"")
            elif message["type"] == "message" and not message["data"].startswith(self._sender):
                listener(message["data"][len(self._sender) :])


def _is_cancelled() -> bool:
    """redis sends through `wait_for`, which in Python 3.11 can swallow the one cancellation that a task group gives."""
    task = asyncio.current_task()
    return bool(task and task.cancelling())
