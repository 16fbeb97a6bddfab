"""Telling the other nodes that something changed. Messages may be lost, so listeners also poll Postgres."""

import asyncio
import re
from collections import deque
from collections.abc import Callable
from typing import Final, TypeAlias
from urllib.parse import quote, urlencode

from redis.asyncio import Redis
from redis.asyncio.client import PubSub
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from ..base.errors import CannotStart
from ..base.ids import new_id
from ..base.logs import log
from ..base.urls import Url, cause_of, malformed, split_url, unsupported

Listener: TypeAlias = Callable[[bytes], None]
"""Is given each message, and `b""` whenever it may have missed some."""

_MAX_UNSENT: Final = 10_000
_PREFIX: Final = "impatience:"

_HOST: Final = re.compile(r"(\[.+\]|[^:]*)(:[0-9]{0,5})?")
_COMMON_KEYS: Final = {
    "db",
    "username",
    "password",
    "client_name",
    "protocol",
    "max_connections",
    "health_check_interval",
    "socket_timeout",
    "socket_connect_timeout",
    "socket_read_size",
    "retry_on_timeout",
}
_TLS_KEYS: Final = {
    "ssl_cert_reqs",
    "ssl_check_hostname",
    "ssl_ca_certs",
    "ssl_ca_path",
    "ssl_ca_data",
    "ssl_certfile",
    "ssl_keyfile",
    "ssl_password",
    "ssl_min_version",
    "ssl_ciphers",
    "ssl_include_verify_flags",
    "ssl_exclude_verify_flags",
}
_KEYS: Final = {
    "unix": _COMMON_KEYS,
    "redis": {*_COMMON_KEYS, "socket_keepalive"},
    "rediss": {*_COMMON_KEYS, "socket_keepalive", *_TLS_KEYS},
}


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
        parts = _read_url(url)
        try:
            valkey = Redis.from_url(
                f"{parts.scheme}://{quote(parts.user, safe='')}:{quote(parts.password, safe='')}@{parts.hosts}"
                f"{quote(parts.path)}?{urlencode(parts.query)}",
                protocol=2,
                socket_timeout=5,
                socket_connect_timeout=5,
                retry=Retry(NoBackoff(), 0),
            )
            await valkey.ping()
        except (RedisError, OSError, ValueError) as error:
            cause = f"{cause_of(error)} (at {parts.hosts or 'a local socket'})"
            raise CannotStart(f"can't connect to the Valkey in REDIS_URL: {cause}") from None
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


def _read_url(text: str) -> Url:
    if not text.lower().startswith(("redis://", "rediss://", "unix://", "valkey://", "valkeys://")):
        raise CannotStart("REDIS_URL must look like redis://HOST:PORT")
    url = split_url("REDIS_URL", text, ("username", "password", "ssl_password", "client_name"))
    url = url._replace(scheme=url.scheme.replace("valkey", "redis"))
    if url.scheme != "unix" and not (_HOST.fullmatch(url.hosts) and re.fullmatch(r"/?[0-9]*/?", url.path)):
        raise malformed("REDIS_URL")
    for key, value in url.query.items():
        if key not in _KEYS[url.scheme]:
            advice = "it needs rediss://" if key in _TLS_KEYS else "remove it"
            raise unsupported("REDIS_URL", url, key, advice)
        if key == "ssl_cert_reqs":
            url.query[key] = value.lower().removeprefix("cert_")
    return url
