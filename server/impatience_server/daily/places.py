"""How one player has done at the daily deals."""

from datetime import date, timedelta
from typing import Final, NamedTuple

from ..base.database import Pool
from ..ratings.ranking import Column, Ranking

_PEAK: Final = Column("peak", is_higher_better=True)
BOARD: Final = Ranking(
    "daily_entries", ["day", "variant"], _PEAK, Column("time_ms"), "daily_edge", "race_id, peak, time_ms"
)

_RESULTS: Final = "SELECT variant, ranked FROM daily_entries WHERE player_id = $1 AND day = $2 AND peak IS NOT NULL"
_PLAYED: Final = """
FROM daily_attempts attempt JOIN races ON races.id = race_id WHERE player_id = $1 AND status = 'over'
"""


class DailyPlace(NamedTuple):
    day: date
    variant: str
    place: int
    field: int
    """How many the place is among, the player included."""
    is_on_board: bool
    """If not, as for a guest, the place is the one that they would have."""


async def standings_on(pool: Pool, player_id: str, day: date) -> list[DailyPlace]:
    return [
        DailyPlace(day, variant, own.place, own.size + (not ranked), ranked)
        for variant, ranked in await pool.fetch(f"{_RESULTS} ORDER BY variant", player_id, day)
        if (own := await BOARD.own(pool, [day, variant], player_id, False))
    ]


async def variants_played_on(pool: Pool, player_id: str, day: date) -> set[str]:
    return {row[0] for row in await pool.fetch(f"SELECT attempt.variant {_PLAYED} AND day = $2", player_id, day)}


async def streak_on(pool: Pool, player_id: str, day: date) -> int:
    """The days in a row with a finished attempt in any variant, up to this day or, if it has none, the day before."""
    played = set(await pool.fetchval(f"SELECT array(SELECT DISTINCT day {_PLAYED})", player_id))
    last, streak = day if day in played else day - timedelta(days=day > date.min), 0
    while last - timedelta(days=streak) in played:
        streak += 1
    return streak
