"""A variant's boards: by average, by time and by rating."""

from typing import Final

from impatience_protocol.documents import Player
from impatience_protocol.ladder import Leaderboard, OwnEntries, Places, RatedEntry, TimedEntry

from ..base.database import Pool
from .ranking import Column, Ranking, Row

LISTED_RACE: Final = "(SELECT id FROM races WHERE id = race_id AND listed)"

_MU: Final = Column("mu", is_higher_better=True)
_BY_RATING: Final = Ranking(
    "ratings", ["variant"], Column("provisional"), _MU, "rating_edge", "round(mu)::int, races, provisional"
)
_BY_TIME: Final = Ranking("best_times", ["variant"], None, Column("time_ms"), "time_edge", f"time_ms, {LISTED_RACE}")
# A race against the clock is never listed.
_BY_AVERAGE: Final = Ranking("best_averages", ["variant"], None, Column("time_ms"), "time_edge", "time_ms, null")


async def leaderboard(pool: Pool, variant: str, reader_id: str | None = None, is_narrowed: bool = False) -> Leaderboard:
    """A narrowed board has only the reader and those whom they follow."""
    followed_by = reader_id if is_narrowed else None
    mine = await _own_entries(pool, variant, reader_id, is_narrowed) if reader_id else None
    return Leaderboard(
        variant,
        by_rating=[_rated(row) for row in await _BY_RATING.leaders(pool, [variant], followed_by)],
        by_time=[_timed(row) for row in await _BY_TIME.leaders(pool, [variant], followed_by)],
        by_average=[_timed(row) for row in await _BY_AVERAGE.leaders(pool, [variant], followed_by)],
        me=_places(mine) if mine else None,
        mine=mine,
    )


async def _own_entries(pool: Pool, variant: str, player_id: str, is_narrowed: bool) -> OwnEntries:
    if not await pool.fetchval("SELECT ranked FROM players WHERE id = $1", player_id):
        return OwnEntries(None, None, None)
    rating, time, average = [
        await board.own(pool, [variant], player_id, is_narrowed) for board in (_BY_RATING, _BY_TIME, _BY_AVERAGE)
    ]
    return OwnEntries(
        _rated(rating.row) if rating else None,
        _timed(time.row) if time else None,
        _timed(average.row) if average else None,
    )


def _places(mine: OwnEntries) -> Places:
    return Places(*(own.place if own else None for own in (mine.by_rating, mine.by_time, mine.by_average)))


def _rated(row: Row) -> RatedEntry:
    return RatedEntry(row[1], row[2], row[3], Player(*row[4:]), place=row[0])


def _timed(row: Row) -> TimedEntry:
    return TimedEntry(row[1], row[2], Player(*row[3:]), place=row[0])
