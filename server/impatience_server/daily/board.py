"""A day's deal and its board, as one reader sees them."""

from datetime import date, datetime
from typing import Final

import asyncpg
from msgspec.structs import asdict

from impatience_protocol.documents import Daily, DailyAttempt, DailyEntry, Player

from ..base.database import Pool
from ..deals.pool import FAIR
from ..races.public import describe
from ..races.race import RaceRecord
from ..ratings.holds import IS_HELD
from ..ratings.ranking import Own, Row
from .addresses import is_seen_at
from .attempts import day_ends
from .places import BOARD, streak_on

_OWN: Final = f"""
SELECT race_id, was_seen, attempt.peak IS NOT NULL AS has_result, ranked, started_at, hints > 0 AS is_hinted,
       coalesce({IS_HELD}, false) AS is_held
FROM daily_entries attempt JOIN races ON races.id = race_id LEFT JOIN seats USING (race_id, player_id)
WHERE day = $1 AND attempt.variant = $2 AND player_id = $3 AND races.status <> 'aborted'
"""


async def describe_daily(
    pool: Pool,
    variant: str,
    day: date,
    now: datetime,
    reader_id: str | None = None,
    address: str | None = None,
    is_narrowed: bool = False,
) -> Daily:
    """A narrowed board has only the reader and those whom they follow."""
    key: list[object] = [day, variant]
    followed_by, is_over = reader_id if is_narrowed else None, now >= day_ends(day)
    deal = await pool.fetchrow("SELECT seed, grade FROM dailies WHERE day = $1 AND variant = $2", day, variant)
    board = [_entry(row) for row in await BOARD.leaders(pool, key, followed_by)]
    own = await pool.fetchrow(_OWN, day, variant, reader_id) if reader_id else None
    place = beat_percent = size = None
    if reader_id and own and own["has_result"] and (entry := await BOARD.own(pool, key, reader_id, is_narrowed)):
        among_all = await BOARD.own(pool, key, reader_id, False) if is_narrowed else entry
        place, size, beat_percent = entry.place, entry.size, _share_beaten(among_all, own["ranked"])
        if own["ranked"] and all(each.player.id != reader_id for each in board):
            board.append(_entry(entry.row))
    return Daily(
        day=day,
        variant=variant,
        ends_at=day_ends(day),
        seed=deal["seed"] if deal and is_over else None,
        winnable=True if deal and deal["grade"] else None,
        fair=bool(deal and deal["grade"] == FAIR),
        attempt=own["race_id"] if own else None,
        held=bool(own and own["is_held"]),
        place=place,
        streak=await streak_on(pool, reader_id, day) if reader_id else 0,
        ranked=await BOARD.size(pool, key, followed_by) if size is None else size,
        board=board,
        beat_percent=beat_percent,
        unranked=await _why_unranked(pool, own, day, variant, reader_id, None if is_over else address),
    )


async def describe_attempt(pool: Pool, race: RaceRecord, day: date, address: str) -> DailyAttempt:
    player_id = race.seats[0].player.id
    own = await pool.fetchrow(_OWN, day, race.variant, player_id)
    unranked = await _why_unranked(pool, own, day, race.variant, player_id, address)
    return DailyAttempt(**asdict(describe(race)), unranked=unranked)


async def _why_unranked(
    pool: Pool, own: asyncpg.Record | None, day: date, variant: str, reader_id: str | None, address: str | None
) -> str | None:
    is_seen = bool(own and own["was_seen"])
    if address and not (is_seen or (own and own["started_at"])):
        is_seen = await is_seen_at(pool, address, day, variant, reader_id)
    return "seen" if is_seen else "hinted" if own and own["is_hinted"] else None


def _share_beaten(own: Own | None, is_ranked: bool) -> int | None:
    """The percentage of the others on the board who did worse, rounded down. None if there are no others."""
    return 100 * own.beaten // (own.size - is_ranked) if own and own.size > is_ranked else None


def _entry(row: Row) -> DailyEntry:
    return DailyEntry(row[0], Player(*row[4:]), row[1], row[2], row[3])
