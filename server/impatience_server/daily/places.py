"""How one player has done at the daily deals."""

from datetime import date, timedelta
from typing import Final, NamedTuple

from ..base.database import Pool
from ..ratings.ranking import Ranking

BOARD: Final = Ranking("daily_entries", ["day", "variant"], ["peak DESC", "time_ms"], "race_id, peak, time_ms")

_RESULTS: Final = "SELECT variant, ranked FROM daily_entries WHERE player_id = $1 AND day = $2 AND peak IS NOT NULL"
_OTHERS: Final = "SELECT count(*) FROM daily_entries WHERE day = $1 AND variant = $2 AND ranked"
_BEATEN: Final = f"""
SELECT 100 * (({_OTHERS} AND peak < own.peak) + ({_OTHERS} AND peak = own.peak AND time_ms > own.time_ms))
       / nullif(({_OTHERS}) - own.ranked::int, 0)
FROM daily_entries own WHERE day = $1 AND variant = $2 AND player_id = $3
"""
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
        DailyPlace(day, variant, own["place"], await BOARD.size(pool, [day, variant], None) + (not ranked), ranked)
        for variant, ranked in await pool.fetch(f"{_RESULTS} ORDER BY variant", player_id, day)
        if (own := await BOARD.own(pool, [day, variant], player_id, False))
    ]


async def share_beaten(pool: Pool, day: date, variant: str, player_id: str) -> int | None:
    """The percentage of the others on the board who did worse, rounded down. None if there are no others."""
    percent: int | None = await pool.fetchval(_BEATEN, day, variant, player_id)
    return percent


async def variants_played_on(pool: Pool, player_id: str, day: date) -> set[str]:
    return {row[0] for row in await pool.fetch(f"SELECT attempt.variant {_PLAYED} AND day = $2", player_id, day)}


async def streak_on(pool: Pool, player_id: str, day: date) -> int:
    """The days in a row with a finished attempt in any variant, up to this day or, if it has none, the day before."""
    played = set(await pool.fetchval(f"SELECT array(SELECT DISTINCT day {_PLAYED})", player_id))
    last, streak = day if day in played else day - timedelta(days=day > date.min), 0
    while last - timedelta(days=streak) in played:
        streak += 1
    return streak
