"""How one player has done at the daily deals."""

from datetime import date, timedelta
from typing import Final, NamedTuple

from ..base.database import Pool

HELD: Final = "EXISTS (SELECT FROM cases WHERE cases.race_id = {race_id} AND holds_result)"
"""SQL for whether a race's result waits for a moderator."""
RESULTS: Final = f"""(
    SELECT day, variant, attempt.player_id, attempt.race_id, peak, time_ms, ranked
    FROM daily_attempts attempt JOIN seats USING (race_id, player_id) JOIN players ON players.id = attempt.player_id
    WHERE seats.place IS NOT NULL AND status <> 'resigned' AND NOT {HELD.format(race_id="attempt.race_id")}
)"""
"""SQL for the results that are on a board, or would be if their players were ranked."""

_STANDINGS: Final = f"""
SELECT day, variant, ahead + 1, others + 1, ranked FROM {RESULTS} own, LATERAL (
    SELECT count(*) FILTER (WHERE (peak, -time_ms) > (own.peak, -own.time_ms)) AS ahead, count(*) AS others
    FROM {RESULTS} other WHERE (day, variant) = (own.day, own.variant) AND ranked AND player_id <> own.player_id
) board WHERE player_id = $1 AND day = $2 ORDER BY variant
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
    return [DailyPlace(*row) for row in await pool.fetch(_STANDINGS, player_id, day)]


async def variants_played_on(pool: Pool, player_id: str, day: date) -> set[str]:
    return {row[0] for row in await pool.fetch(f"SELECT attempt.variant {_PLAYED} AND day = $2", player_id, day)}


async def streak_on(pool: Pool, player_id: str, day: date) -> int:
    """The days in a row with a finished attempt in any variant, up to this day or, if it has none, the day before."""
    played = set(await pool.fetchval(f"SELECT array(SELECT DISTINCT day {_PLAYED})", player_id))
    last, streak = day if day in played else day - timedelta(days=day > date.min), 0
    while last - timedelta(days=streak) in played:
        streak += 1
    return streak
