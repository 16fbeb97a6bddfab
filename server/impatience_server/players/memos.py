"""Memos: what a player is told about their account, on whatever page they open next."""

from datetime import UTC, datetime
from typing import Final

import msgspec

from impatience_protocol.ladder import OwnMemo
from impatience_protocol.messages import Memo

from ..base.database import Connection, Pool
from ..messaging.inbox import Entry, Kind, mark_subject_read, read_entries, send_to


def _memo(entry: Entry) -> OwnMemo:
    return OwnMemo(str(entry.id), **msgspec.json.decode(entry.body))


async def _describe(pool: Pool, entries: list[Entry], now: datetime) -> dict[int, Memo]:
    return {entry.id: Memo(_memo(entry)) for entry in entries}


MEMO: Final = Kind("memo", _describe)
_ONE_AT_A_TIME: Final = ("renamed", "no_recovery_code")


async def leave_memo(database: Pool | Connection, player_id: str, kind: str, **fields: str | int) -> None:
    await send_to(database, player_id, MEMO, kind if kind in _ONE_AT_A_TIME else None, {"kind": kind, **fields})


async def withdraw_memo(connection: Connection, player_id: str, kind: str) -> None:
    assert kind in _ONE_AT_A_TIME
    await mark_subject_read(connection, player_id, MEMO, kind)


async def memos_of(pool: Pool, player_id: str) -> list[OwnMemo]:
    # Memos never expire, so any time will do.
    return [_memo(entry) for entry in await read_entries(pool, [player_id], datetime.now(UTC), [MEMO])]
