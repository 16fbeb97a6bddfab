"""Rate limits, by socket, by player and by address."""

import time
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from datetime import timedelta
from hashlib import sha256

from .addresses import Network, address_of
from .database import Pool
from .errors import Code, Refusal
from .limits import (
    ACTS_A_PLAYER,
    GUESTS_AN_ADDRESS,
    HEAVY_WORK_A_PLAYER,
    MAX_SOCKETS_AN_ADDRESS,
    REPORTS_A_PLAYER,
    REQUESTS_AN_ADDRESS,
    WORK_MS_A_PAYER,
    WRONG_PASSWORDS_A_NAME,
    WRONG_PASSWORDS_AN_ADDRESS,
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


class Throttle:
    """Requests and sockets are counted on each node; new players, logins and reports across all of them."""

    def __init__(self, pool: Pool, is_on: bool, proxies: Sequence[Network]) -> None:
        self._proxies = proxies
        self.is_on = is_on
        self._pool = pool
        self._buckets: dict[str, Bucket] = {}
        self._work: dict[str, Bucket] = {}
        self._sockets: Counter[str] = Counter()

    def address(self, peer: str, forwarded_for: Iterable[str]) -> str:
        return address_of(peer, forwarded_for, self._proxies)

    def admit_request(self, address: str) -> None:
        advice = f"too many requests from your address: keep to {REQUESTS_AN_ADDRESS.per_second} a second"
        self._admit(f"requests:{address}", REQUESTS_AN_ADDRESS, advice)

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
        """For a change that takes a shared lock, or that others then fetch."""
        self._admit(f"acts:{player_id}", ACTS_A_PLAYER, "too many changes in a row: keep to one a second")

    def admit_heavy_work(self, player_id: str) -> None:
        self._admit(f"heavy:{player_id}", HEAVY_WORK_A_PLAYER, "you have asked for a lot just now: wait half a minute")

    def _admit(self, key: str, rate: Rate, advice: str) -> None:
        if self.is_on and not self._buckets.setdefault(key, Bucket(rate)).take(time.monotonic()):
            raise Refusal(Code.TOO_FAST, advice)

    def admit_work(self, payer: str) -> None:
        """The payer is a player's id, or an address where no token is needed."""
        if payer in self._work and not self._work[payer].take(time.monotonic(), 0):
            raise Refusal(Code.TOO_FAST, "too many hints, reconnects or replays in a row: wait a few seconds")

    def charge(self, payer: str, spent_ms: float) -> None:
        if self.is_on:
            self._work.setdefault(payer, Bucket(WORK_MS_A_PAYER)).owe(time.monotonic(), spent_ms)

    @contextmanager
    def charging(self, payer: str) -> Iterator[None]:
        """Count the processor's time in this block against the payer."""
        began = time.thread_time()
        yield
        self.charge(payer, (time.thread_time() - began) * 1000)

    async def admit_guest(self, address: str) -> None:
        advice = f"your address has made {GUESTS_AN_ADDRESS.burst} players within an hour: keep a token, or wait"
        await self._admit_on_all_nodes(f"guests:{address}", GUESTS_AN_ADDRESS, advice)

    async def admit_report(self, player_id: str) -> None:
        await self._admit_on_all_nodes(
            f"reports:{player_id}", REPORTS_A_PLAYER, "you have made many reports: wait an hour"
        )

    @asynccontextmanager
    async def attempting_login(self, name: str, address: str) -> AsyncIterator[None]:
        """Paid for first, so that many at once can't pass, and given back unless the password is wrong."""
        counters = {
            f"logins from:{address}": WRONG_PASSWORDS_AN_ADDRESS,
            f"logins as:{sha256(name.encode()).hexdigest()}": WRONG_PASSWORDS_A_NAME,
        }
        paid = {}
        try:
            for key, rate in counters.items():
                await self._admit_on_all_nodes(key, rate, "too many wrong passwords: wait a minute")
                paid[key] = rate
            yield
        except Refusal as refusal:
            if refusal.code is not Code.WRONG_PASSWORD:
                await self._give_back(paid)
            raise
        await self._give_back(paid)

    async def _give_back(self, counters: dict[str, Rate]) -> None:
        for key, rate in counters.items() if self.is_on else ():
            await self._pool.execute(
                "UPDATE allowances SET full_at = full_at - $2::interval WHERE key = $1", key, _cost(rate)
            )

    async def _admit_on_all_nodes(self, key: str, rate: Rate, advice: str) -> None:
        if self.is_on and not await self._pool.fetchval(
            """INSERT INTO allowances AS a VALUES ($1, now() + $2) ON CONFLICT (key) DO UPDATE
               SET full_at = greatest(a.full_at, now()) + $2 WHERE a.full_at + $2 <= now() + $3 RETURNING true""",
            *(key, _cost(rate), _cost(rate) * rate.burst),
        ):
            raise Refusal(Code.TOO_FAST, advice)

    async def forget_the_idle(self) -> None:
        now = time.monotonic()
        for buckets in (self._buckets, self._work):
            for key in [key for key, bucket in buckets.items() if bucket.is_full(now)]:
                del buckets[key]
        await self._pool.execute("DELETE FROM allowances WHERE full_at < now()")


def _cost(rate: Rate) -> timedelta:
    return timedelta(seconds=1 / rate.per_second)
