"""The first of several equal requests does the work, and the others get its answer, on any node.

A request claims a row before its work begins. `sealed` is null until it has an answer, which is expected by `due_at`.
A row that is overdue belongs to a request that was cut short, perhaps after its change was committed. So that request
is never run again.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import Final

from ..base.background import Background, logging_failure
from ..base.database import Pool, transaction
from ..base.errors import Code, Refusal
from ..base.limits import ANSWER_BYTES_AN_ADDRESS, ANSWER_LIFE
from ..net.throttle import Bucket
from .sealing import Answer, Seal

_DUE_WITHIN: Final = timedelta(seconds=30)
_WAIT_S: Final = 6
"""How long a repeat waits for the first request. It must itself be answered within 10 s."""
_ROW_BYTES: Final = 200
_DELETED_AT_ONCE: Final = 5000

_CLAIM: Final = "INSERT INTO answers (id, due_at) VALUES ($1, now() + $2) ON CONFLICT DO NOTHING RETURNING true"
_READ: Final = "SELECT sealed, due_at <= now() AS is_overdue FROM answers WHERE id = $1"
_STORE: Final = "UPDATE answers SET sealed = $2 WHERE id = $1"
_ABANDON: Final = "UPDATE answers SET due_at = now() WHERE id = $1"
_RELEASE: Final = "DELETE FROM answers WHERE id = $1 AND sealed IS NULL"
_FORGET: Final = """
DELETE FROM answers WHERE id = ANY(array(SELECT id FROM answers WHERE due_at < now() - $1::interval LIMIT $2))"""


class Answers:
    def __init__(self, pool: Pool, background: Background, is_limited: bool) -> None:
        self._pool = pool
        self._background = background
        self._is_limited = is_limited
        self._stored_for: dict[str, Bucket] = {}

    async def once(self, seal: Seal, address: str, work: Callable[[], Awaitable[Answer]]) -> Answer:
        """A refusal isn't kept. It changed nothing, and its cause may have gone by the next try."""
        if earlier := await self._claim_or_await(seal, address):
            return earlier
        try:
            answer = await work()
        except Refusal:
            await self._settle(_RELEASE, seal.id)
            raise
        except Exception:
            await self._settle(_ABANDON, seal.id)
            raise
        if answer.status >= 400:
            await self._settle(_RELEASE, seal.id)
            return answer
        sealed = seal.close(answer)
        if self._is_limited:
            bucket = self._stored_for.setdefault(address, Bucket(ANSWER_BYTES_AN_ADDRESS))
            bucket.owe(time.monotonic(), len(sealed) + _ROW_BYTES)
        await self._settle(_STORE, seal.id, sealed)
        return answer

    async def forget_old(self) -> None:
        now = time.monotonic()
        self._stored_for = {address: each for address, each in self._stored_for.items() if not each.is_full(now)}
        while await self._pool.execute(_FORGET, ANSWER_LIFE, _DELETED_AT_ONCE) != "DELETE 0":
            pass

    async def _claim_or_await(self, seal: Seal, address: str) -> Answer | None:
        """Returns None if the work is this request's to do."""
        began = time.monotonic()
        while True:
            # In a transaction, so that a frozen Postgres doesn't make the claim later, when nobody will do the work.
            async with transaction(self._pool) as connection:
                if await connection.fetchval(_CLAIM, seal.id, _DUE_WITHIN):
                    self._require_space(address)
                    break
                row = await connection.fetchrow(_READ, seal.id)
            if row and row["sealed"]:
                return seal.open(row["sealed"])
            if row and row["is_overdue"]:
                advice = "this request was cut short, and may have taken effect: check, and use a new key to repeat it"
                raise Refusal(Code.OUTCOME_UNKNOWN, advice)
            if (waited_s := time.monotonic() - began) > _WAIT_S:
                raise Refusal(Code.UNAVAILABLE, "this request is still under way: ask again", retry_after_s=1)
            await asyncio.sleep(0.05 + waited_s / 4)
        return None

    def _require_space(self, address: str) -> None:
        if address in self._stored_for and (wait_s := self._stored_for[address].debt_s(time.monotonic())) > 0:
            raise Refusal(Code.TOO_FAST, "your address has made many changes: wait a moment", retry_after_s=wait_s)

    async def _settle(self, query: str, *arguments: bytes) -> None:
        """The client gets its answer even if this fails, and then it is tried again for the sake of a repeat."""
        if not await self._try(query, arguments):
            self._background.start(self._keep_trying(query, arguments))

    async def _keep_trying(self, query: str, arguments: tuple[bytes, ...]) -> None:
        for _ in range(_DUE_WITHIN.seconds):
            await asyncio.sleep(1)
            if await self._try(query, arguments):
                return

    async def _try(self, query: str, arguments: tuple[bytes, ...]) -> bool:
        with logging_failure("answers"):
            await self._pool.execute(query, *arguments)
            return True
        return False
