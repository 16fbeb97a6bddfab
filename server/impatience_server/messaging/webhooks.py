"""The webhook of a series, which is kept under the id of its first event, and the lines that wait for it."""

import asyncio
import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Final, NamedTuple

import msgspec

from impatience_protocol.outlets import PostFailure, Webhook

from ..base.database import Connection, Pool
from .outbox import announce_queued
from .posting import PATIENCE_S

_RETRIED_FOR: Final = timedelta(days=1)
_TRIAL_WITHIN: Final = timedelta(seconds=PATIENCE_S + 4)
_OF_THE_STAGE: Final = "outlets WHERE founding_id = (SELECT founding_id FROM stages WHERE id = $1)"
_SET: Final = """
INSERT INTO outlets (founding_id, url, language, origin) VALUES ($1, $2, $3, $4)
ON CONFLICT (founding_id) DO UPDATE
SET url = $2, language = $3, origin = $4, retry_at = DEFAULT, retries = DEFAULT,
    tried_at = CASE WHEN outlets.url = $2 THEN outlets.tried_at END,
    failure = CASE WHEN outlets.url = $2 THEN outlets.failure END
"""
_QUEUE: Final = """
INSERT INTO outbox (outlet_id, body, due_at, expires_at) SELECT $1, body, $3, $4 FROM unnest($2::jsonb[]) body
"""
_QUEUE_TRIAL: Final = f"""
WITH outlet AS (UPDATE outlets SET retry_at = DEFAULT WHERE id = (SELECT id FROM {_OF_THE_STAGE}) RETURNING id)
INSERT INTO outbox (outlet_id, body, due_at, expires_at) SELECT id, $2, $3, $4 FROM outlet
WHERE NOT EXISTS (SELECT FROM outbox WHERE outlet_id = outlet.id AND body = $2 AND expires_at > $3)
"""


class Chat(NamedTuple):
    url: str
    language: str
    origin: str


async def set_webhook(connection: Connection, founding_id: str, chat: Chat | None) -> None:
    """Lines that the old address has yet to take go to the new one."""
    if chat is None:
        await connection.execute("DELETE FROM outlets WHERE founding_id = $1", founding_id)
    else:
        await connection.execute(_SET, founding_id, *chat)
        announce_queued()


async def read_webhook(pool: Pool, stage_id: str) -> Webhook:
    if (row := await pool.fetchrow(f"SELECT url, tried_at, failure FROM {_OF_THE_STAGE}", stage_id)) is None:
        return Webhook(None)
    url, tried_at, failure = row
    return Webhook(url, tried_at, failure and msgspec.json.decode(failure, type=PostFailure))


async def webhook_id(connection: Connection, founding_id: str) -> int | None:
    found: int | None = await connection.fetchval("SELECT id FROM outlets WHERE founding_id = $1", founding_id)
    return found


async def queue_lines(connection: Connection, outlet_id: int, bodies: Sequence[object], due_at: datetime) -> None:
    encoded = [msgspec.json.encode(body).decode() for body in bodies]
    await connection.execute(_QUEUE, outlet_id, encoded, due_at, due_at + _RETRIED_FOR)
    announce_queued()


async def try_webhook(pool: Pool, stage_id: str, body: object, now: datetime) -> Webhook:
    """Queues a line, cuts short any wait after a failure, and returns once there has been a try or time is up."""
    await pool.execute(_QUEUE_TRIAL, stage_id, msgspec.json.encode(body).decode(), now, now + _TRIAL_WITHIN)
    announce_queued()
    gives_up = time.monotonic() + _TRIAL_WITHIN.total_seconds()
    while True:
        webhook = await read_webhook(pool, stage_id)
        if not webhook.webhook_url or (webhook.tried_at and webhook.tried_at >= now) or time.monotonic() > gives_up:
            return webhook
        await asyncio.sleep(0.25)
