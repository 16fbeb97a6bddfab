"""Rate limits, by socket, by player and by address."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from datetime import timedelta
from hashlib import sha256
from weakref import WeakValueDictionary

from ..base.addresses import Network, address_of, is_proxy
from ..base.database import Pool
from ..base.errors import Code, Refusal
from ..base.limits import (
    ACTS_A_PLAYER,
    GUESTS_AN_ADDRESS,
    HEAVY_WORK_A_PLAYER,
    MAX_SOCKETS_AN_ADDRESS,
    MAX_STREAMS_AN_ADDRESS,
    REPORTS_A_PLAYER,
    REQUESTS_AN_ADDRESS,
    WORK_MS_A_PAYER,
    WRONG_PASSWORDS_A_NAME,
    WRONG_PASSWORDS_AN_ADDRESS,
    Rate,
)
from ..base.slices import own_time_s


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
        """Takes tokens for work that is already done, going into debt if there are too few."""
        self._full_at = max(self._full_at, now) + tokens / self._rate.per_second

    def debt_s(self, now: float) -> float:
        """How long it will take to pay off what is owed. It is negative while there are tokens to spare."""
        return self._full_at - now - self._rate.burst / self._rate.per_second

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
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._sockets: Counter[str] = Counter()
        self._streams: Counter[str] = Counter()

    def address(self, peer: str, forwarded_for: Iterable[str]) -> str:
        return address_of(peer, forwarded_for, self._proxies)

    def is_proxy(self, peer: str) -> bool:
        return is_proxy(peer, self._proxies)

    def admit_request(self, address: str) -> None:
        advice = f"too many requests from your address: keep to {REQUESTS_AN_ADDRESS.per_second} a second"
        self._admit(f"requests:{address}", REQUESTS_AN_ADDRESS, advice)

    def admit_socket(self, address: str) -> None:
        self.admit_request(address)
        if self.is_on and self._sockets[address] >= MAX_SOCKETS_AN_ADDRESS:
            raise Refusal(
                Code.TOO_FAST,
                f"your address has {MAX_SOCKETS_AN_ADDRESS} sockets open: close some",
                limit=MAX_SOCKETS_AN_ADDRESS,
            )
        self._sockets[address] += 1

    def release_socket(self, address: str) -> None:
        self._sockets[address] -= 1
        if not self._sockets[address]:
            del self._sockets[address]

    @contextmanager
    def streaming(self, address: str) -> Iterator[None]:
        if self.is_on and self._streams[address] >= MAX_STREAMS_AN_ADDRESS:
            advice = f"your address is reading {MAX_STREAMS_AN_ADDRESS} streams of replays: finish or close one"
            raise Refusal(Code.TOO_FAST, advice, limit=MAX_STREAMS_AN_ADDRESS)
        self._streams[address] += 1
        try:
            yield
        finally:
            self._streams -= Counter([address])

    def admit_act(self, player_id: str) -> None:
        """Counts, and may refuse, a change that takes a shared lock or makes other clients fetch something."""
        self._admit(f"acts:{player_id}", ACTS_A_PLAYER, "too many changes in a row: keep to one a second")

    def admit_heavy_work(self, player_id: str) -> None:
        self._admit(f"heavy:{player_id}", HEAVY_WORK_A_PLAYER, "you have asked for a lot just now: wait half a minute")

    def _admit(self, key: str, rate: Rate, advice: str) -> None:
        if self.is_on and not self._buckets.setdefault(key, Bucket(rate)).take(time.monotonic()):
            raise Refusal(Code.TOO_FAST, advice, retry_after_s=_cost(rate).total_seconds())

    def admit_work(self, payer: str) -> None:
        """Refuses a payer who has used up their processor time. A payer is a player's id, or else an address."""
        if payer in self._work and (wait_s := self._work[payer].debt_s(time.monotonic())) > 0:
            advice = "too many hints, reconnects or replays in a row: wait a few seconds"
            raise Refusal(Code.TOO_FAST, advice, retry_after_s=wait_s)

    def charge(self, payer: str, spent_ms: float) -> None:
        if self.is_on:
            self._work.setdefault(payer, Bucket(WORK_MS_A_PAYER)).owe(time.monotonic(), spent_ms)

    @contextmanager
    def charging(self, payer: str) -> Iterator[None]:
        """Counts the processor's time in this block against the payer. The block may wait only for its slices."""
        began = own_time_s()
        try:
            yield
        finally:
            self.charge(payer, (own_time_s() - began) * 1000)

    @asynccontextmanager
    async def working(self, payer: str) -> AsyncIterator[None]:
        """Admits and charges work that is done in slices. A payer's jobs take turns, or all would be let in at once."""
        async with self._turns.setdefault(payer, asyncio.Lock()):
            self.admit_work(payer)
            with self.charging(payer):
                yield

    async def admit_guest(self, address: str) -> None:
        advice = f"your address has made {GUESTS_AN_ADDRESS.burst} players within an hour: keep a token, or wait"
        await self._admit_on_all_nodes(f"guests:{address}", GUESTS_AN_ADDRESS, advice)

    async def admit_report(self, player_id: str) -> None:
        await self._admit_on_all_nodes(
            f"reports:{player_id}", REPORTS_A_PLAYER, "you have made many reports: wait an hour"
        )

    def attempting_login(self, name: str, address: str) -> AbstractAsyncContextManager[None]:
        counters = {
            f"logins from:{address}": WRONG_PASSWORDS_AN_ADDRESS,
            f"logins as:{sha256(name.encode()).hexdigest()}": WRONG_PASSWORDS_A_NAME,
        }
        return self._guessing(counters, Code.WRONG_PASSWORD, "too many wrong passwords: wait a minute")

    def attempting_recovery(self, name: str, address: str) -> AbstractAsyncContextManager[None]:
        """The name has a count of its own here, since whoever needs the code has just been guessing at passwords."""
        counters = {
            f"logins from:{address}": WRONG_PASSWORDS_AN_ADDRESS,
            f"recoveries of:{sha256(name.encode()).hexdigest()}": WRONG_PASSWORDS_A_NAME,
        }
        return self._guessing(counters, Code.WRONG_RECOVERY_CODE, "too many wrong recovery codes: wait a minute")

    def attempting_code(self, player_id: str, address: str) -> AbstractAsyncContextManager[None]:
        """Guesses count against the guesser and not the tournament, so that a stranger can't keep its entrants out."""
        counters = {
            f"codes from:{address}": WRONG_PASSWORDS_AN_ADDRESS,
            f"codes by:{player_id}": WRONG_PASSWORDS_A_NAME,
        }
        return self._guessing(counters, Code.WRONG_CODE, "too many wrong codes: wait a minute")

    @asynccontextmanager
    async def _guessing(self, counters: dict[str, Rate], wrong: Code, advice: str) -> AsyncIterator[None]:
        """Counts a guess against these limits, and takes it off again unless it proves wrong.

        It is counted beforehand so that many guesses at once can't all slip under the limit.
        """
        paid = {}
        try:
            for key, rate in counters.items():
                await self._admit_on_all_nodes(key, rate, advice)
                paid[key] = rate
            yield
        except Refusal as refusal:
            if refusal.code is not wrong:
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
            key,
            _cost(rate),
            _cost(rate) * rate.burst,
        ):
            raise Refusal(Code.TOO_FAST, advice, retry_after_s=_cost(rate).total_seconds())

    async def forget_the_idle(self) -> None:
        now = time.monotonic()
        for buckets in (self._buckets, self._work):
            for key in [key for key, bucket in buckets.items() if bucket.is_full(now)]:
                del buckets[key]
        await self._pool.execute("DELETE FROM allowances WHERE full_at < now()")


def _cost(rate: Rate) -> timedelta:
    return timedelta(seconds=1 / rate.per_second)
