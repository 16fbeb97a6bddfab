"""Rate limits, by socket, by player and by address."""

import ipaddress
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from .database import Pool
from .errors import Code, Refusal
from .limits import (
    GUESTS_AN_ADDRESS,
    MAX_SOCKETS_AN_ADDRESS,
    REQUESTS_AN_ADDRESS,
    TOURNAMENT_ACTS_A_PLAYER,
    WORK_MS_A_PLAYER,
    Rate,
)


class Bucket:
    """A token bucket, kept as the time at which it will be full again."""

    __slots__ = ("_full_at", "_rate")

    def __init__(self, rate: Rate) -> None:
        self._rate = rate
        self._full_at = 0.0

    def take(self, now: float, tokens: float = 1) -> bool:
        full_at = max(self._full_at, now) + tokens / self._rate.per_second
        if full_at - now > self._rate.burst / self._rate.per_second:
            return False
        self._full_at = full_at
        return True

    def owe(self, now: float, tokens: float) -> None:
        """Pay for what is already done, even with tokens that aren't there."""
        self._full_at = max(self._full_at, now) + tokens / self._rate.per_second

    def is_full(self, now: float) -> bool:
        return self._full_at <= now


def address_of(host: str) -> str:
    """The address that limits count by. One IPv6 subscriber has a whole /64."""
    if ":" not in host:
        return host
    address = ipaddress.IPv6Address(host.partition("%")[0])
    return str(address.ipv4_mapped or ipaddress.IPv6Network((address, 64), strict=False))


class Throttle:
    """Requests and sockets are counted on each node; new guests across all of them."""

    def __init__(self, pool: Pool, is_on: bool) -> None:
        self.is_on = is_on
        self._pool = pool
        self._requests: dict[str, Bucket] = {}
        self._work: dict[str, Bucket] = {}
        self._acts: dict[str, Bucket] = {}
        self._sockets: Counter[str] = Counter()

    def admit_request(self, address: str) -> None:
        if self.is_on and not self._requests.setdefault(address, Bucket(REQUESTS_AN_ADDRESS)).take(time.monotonic()):
            limit = REQUESTS_AN_ADDRESS.per_second
            raise Refusal(Code.TOO_FAST, f"too many requests from your address: keep to {limit} a second")

    def admit_socket(self, address: str) -> None:
        self.admit_request(address)
        if self.is_on and self._sockets[address] >= MAX_SOCKETS_AN_ADDRESS:
            raise Refusal(Code.TOO_FAST, f"your address has {MAX_SOCKETS_AN_ADDRESS} sockets open: close some")
        self._sockets[address] += 1

    def release_socket(self, address: str) -> None:
        self._sockets[address] -= 1
        if not self._sockets[address]:
            del self._sockets[address]

    def admit_act(self, player_id: str) -> None:
        """Each takes a tournament's lock, and has its readers fetch it again."""
        if self.is_on and not self._acts.setdefault(player_id, Bucket(TOURNAMENT_ACTS_A_PLAYER)).take(time.monotonic()):
            raise Refusal(Code.TOO_FAST, "too many changes to tournaments in a row: keep to one a second")

    def admit_work(self, player_id: str) -> None:
        if player_id in self._work and not self._work[player_id].take(time.monotonic(), 0):
            raise Refusal(Code.TOO_FAST, "too many hints or reconnects in a row: wait a few seconds")

    @contextmanager
    def charging(self, player_id: str) -> Iterator[None]:
        """Count the processor's time in this block against the player."""
        began = time.thread_time()
        yield
        if self.is_on:
            spent_ms = (time.thread_time() - began) * 1000
            self._work.setdefault(player_id, Bucket(WORK_MS_A_PLAYER)).owe(time.monotonic(), spent_ms)

    async def admit_guest(self, address: str) -> None:
        if self.is_on and not await self._take_shared(f"guests:{address}", GUESTS_AN_ADDRESS):
            raise Refusal(
                Code.TOO_FAST,
                f"your address has made {GUESTS_AN_ADDRESS.burst} guests within an hour: keep a token, or wait",
            )

    async def _take_shared(self, key: str, rate: Rate) -> bool:
        cost = timedelta(seconds=1 / rate.per_second)
        taken = await self._pool.fetchval(
            """INSERT INTO allowances AS a VALUES ($1, now() + $2) ON CONFLICT (key) DO UPDATE
               SET full_at = greatest(a.full_at, now()) + $2 WHERE a.full_at + $2 <= now() + $3 RETURNING true""",
            key,
            cost,
            cost * rate.burst,
        )
        return bool(taken)

    async def forget_the_idle(self) -> None:
        now = time.monotonic()
        for buckets in (self._requests, self._work, self._acts):
            for key in [key for key, bucket in buckets.items() if bucket.is_full(now)]:
                del buckets[key]
        await self._pool.execute("DELETE FROM allowances WHERE full_at < now()")
