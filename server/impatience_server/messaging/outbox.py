"""Posting to outlets: browsers' push services, and chats.

A row of `outbox` is written in the transaction of what it reports. Any node may take an outlet that has rows due, make
one post of them, and delete them. So a post comes twice only if its node dies, or the answer is lost, in between.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Final, NamedTuple, TypeAlias

import msgspec

from ..base.background import Background, logging_failure
from ..base.database import Pool
from ..base.logs import log
from ..base.outbound_hosts import Host
from ..cluster.clock import Clock
from .posting import PATIENCE_S, Outcome, Poster

_LEASE: Final = timedelta(seconds=2 * PATIENCE_S)
_BETWEEN_CHAT_POSTS: Final = timedelta(seconds=3.1)
"""Telegram takes 20 messages a minute in a group. Discord and Slack take more."""
_LONGEST_RETRY_S: Final = 600
_POSTS_AT_ONCE: Final = 64
_ROWS_A_POST: Final = 200
_IDLE_S: Final = 30
"""With nothing queued, a node looks only this often, for what a dead node has left."""
_WATCHFUL_FOR_S: Final = 6
_WATCHFUL_PAUSE_S: Final = 0.25
"""A row is announced before its transaction commits, so the table is watched for as long as that can take."""

# Several series may share a chat, and so its rate limit.
_READY: Final = """
SELECT outlets.id, url, greatest(
    (SELECT max(busy_until) FROM outlets same WHERE same.url = outlets.url), retry_at, first_due) AS ready_at
FROM (SELECT outlet_id AS id, min(due_at) AS first_due FROM outbox WHERE expires_at > $1 GROUP BY outlet_id) queued
JOIN outlets USING (id)
"""
_NEXT: Final = f"SELECT min(ready_at) FROM ({_READY}) ready"
_TAKE: Final = f"""
UPDATE outlets SET busy_until = $2 WHERE id = ANY(array(
    SELECT id FROM outlets WHERE busy_until <= $1 AND id = ANY(array(
        SELECT (array_agg(ready.id ORDER BY tried_at NULLS FIRST))[1] FROM ({_READY}) ready JOIN outlets USING (id, url)
        WHERE ready_at <= $1 GROUP BY url ORDER BY min(ready_at) LIMIT $3
    )) FOR NO KEY UPDATE SKIP LOCKED))
RETURNING id, url, language, origin, player_id, keys, retries
"""
_DUE: Final = f"""
SELECT id, entry_id, body FROM outbox WHERE outlet_id = $1 AND due_at <= $2 AND expires_at > $2
ORDER BY id LIMIT {_ROWS_A_POST}
"""
_SETTLE: Final = """
WITH done AS (DELETE FROM outbox WHERE id = ANY($2))
UPDATE outlets SET busy_until = $3, retry_at = $4, retries = $5, tried_at = coalesce($6, tried_at),
                   failure = coalesce($7, failure) WHERE id = $1
"""


class Outlet(NamedTuple):
    id: int
    url: str
    language: str
    origin: str
    player_id: str | None
    """Of a push subscription. A chat has none."""
    keys: str | None
    retries: int


class Queued(NamedTuple):
    id: int
    entry_id: int | None
    body: str | None
    """JSON."""


class Post(NamedTuple):
    covers: list[int]
    """The ids of the rows that it stands for."""
    content: bytes | None = None
    """None if those rows no longer need saying."""
    headers: Mapping[str, str] = {}


Compose: TypeAlias = Callable[[Outlet, list[Queued]], Awaitable[Post]]
"""Makes one post of the oldest of these rows, and of any others that fit."""

_OUTBOXES: Final[list["Outbox"]] = []


def announce_queued() -> None:
    """Has this process's node watch for rows that a transaction has just written."""
    for outbox in _OUTBOXES:
        outbox.watch()


class Outbox:
    compose_push: Compose
    compose_chat: Compose

    def __init__(self, pool: Pool, clock: Clock, background: Background, extra_hosts: list[Host]) -> None:
        self._pool = pool
        self._clock = clock
        self._background = background
        self._poster = Poster(extra_hosts)
        self._in_hand = 0
        self._watchful_until = 0.0
        self._has_news = asyncio.Event()
        # However many posts are due, they leave the pool's other connections to the players.
        self._database_turns = asyncio.Semaphore(2)

    def watch(self) -> None:
        self._watchful_until = time.monotonic() + _WATCHFUL_FOR_S
        self._has_news.set()

    async def run(self) -> None:
        _OUTBOXES.append(self)
        try:
            while True:
                self._has_news.clear()
                wait_s = 1.0
                with logging_failure("outbox"):
                    wait_s = await self._start_what_is_due()
                if time.monotonic() < self._watchful_until:
                    wait_s = min(wait_s, _WATCHFUL_PAUSE_S)
                await asyncio.sleep(0.05)
                with suppress(TimeoutError):
                    async with asyncio.timeout(wait_s):
                        await self._has_news.wait()
        finally:
            _OUTBOXES.remove(self)

    async def forget_expired(self) -> None:
        expired = "SELECT id FROM outbox WHERE expires_at < $1 LIMIT 50000 FOR UPDATE SKIP LOCKED"
        await self._pool.execute(f"DELETE FROM outbox WHERE id IN ({expired})", self._clock.now())

    async def _start_what_is_due(self) -> float:
        """Returns the seconds until it is worth looking again. A post that ends cuts them short."""
        now = self._clock.now()
        next_at: datetime | None = await self._pool.fetchval(_NEXT, now)
        if next_at is None or next_at > now:
            return min((next_at - now).total_seconds(), _IDLE_S) if next_at else _IDLE_S
        if not self._pool.is_read_only:
            for row in await self._pool.fetch(_TAKE, now, now + _LEASE, _POSTS_AT_ONCE - self._in_hand):
                self._in_hand += 1
                self._background.start(self._serve(Outlet(*row)))
        return 1

    async def _serve(self, outlet: Outlet) -> None:
        with logging_failure("outbox"):
            async with self._database_turns:
                rows = [Queued(*row) for row in await self._pool.fetch(_DUE, outlet.id, self._clock.now())]
                compose = self.compose_push if outlet.player_id else self.compose_chat
                post = await compose(outlet, rows) if rows else Post([])
            now, outcome = self._clock.now(), Outcome()
            if post.content is not None:
                outcome = await self._poster.post(outlet.url, post.headers, post.content, now)
            async with self._database_turns:
                await self._settle(outlet, post, outcome, now)
        self._in_hand -= 1
        self._has_news.set()

    async def _settle(self, outlet: Outlet, post: Post, outcome: Outcome, began: datetime) -> None:
        now, failure, was_sent = self._clock.now(), outcome.failure, post.content is not None
        if outlet.player_id and failure:
            if failure.status in (404, 410):
                await self._pool.execute("DELETE FROM outlets WHERE id = $1", outlet.id)
                return
            if not outlet.retries:
                # Nobody else is shown this, as an organiser is shown a webhook's.
                log.warning("a push failed", cause=failure.cause, status=failure.status)
        pause = _BETWEEN_CHAT_POSTS if was_sent and not outlet.player_id else timedelta()
        retries = outlet.retries + 1 if outcome.may_pass else 0
        await self._pool.execute(
            _SETTLE,
            outlet.id,
            [] if outcome.may_pass else post.covers,
            now + max(pause, timedelta(seconds=outcome.wait_s)),
            now + timedelta(seconds=min(2**retries - 1, _LONGEST_RETRY_S)),
            retries,
            began if was_sent else None,
            failure and msgspec.json.encode(failure).decode(),
        )
