"""A series of events, and its seasons. A season is a calendar year."""

from datetime import datetime
from typing import Final
from zoneinfo import ZoneInfo

from impatience_protocol.clubs import Edition, Series
from impatience_protocol.tournaments import TournamentStatus

from ...base.database import Pool
from ...base.ids import no_such
from ...races.secrecy import is_event_held_from
from ..documents.public import Documents
from .placings import MAY_READ, refresh_placings
from .season_tables import Counted

# Whoever has the link of a wholly private series may see it all, as with a private tournament.
_EDITIONS: Final = f"""
SELECT t.id, t.terms->>'name' AS name, coalesce(t.terms->>'time_zone', 'UTC') AS time_zone, bracket.id AS bracket_id,
       coalesce(t.started_at, (t.terms->>'starts_at')::timestamptz) AS at,
       CASE WHEN bracket.status <> 'over' OR {is_event_held_from("$2", "coalesce(bracket.id, t.id)")} THEN 'running'
            ELSE t.status END AS status
FROM tournaments t LEFT JOIN tournaments bracket ON bracket.id = t.next_id AND NOT bracket.cancelled
WHERE t.series_id = $1 AND t.previous_id IS NULL AND NOT t.cancelled
  AND ({MAY_READ} OR NOT EXISTS (SELECT FROM tournaments WHERE series_id = $1 AND listed))
ORDER BY at DESC, t.created_at DESC
"""


async def read_series(
    pool: Pool, documents: Documents, series_id: str, reader_id: str | None, season: int | None, now: datetime
) -> Series:
    """The season's events, and those still to be played. The default season is the last that has a result."""
    if not (rows := await pool.fetch(_EDITIONS, series_id, reader_id)):
        raise no_such("series", series_id)
    years = {
        row["id"]: row["at"].astimezone(ZoneInfo(row["time_zone"])).year for row in rows if row["status"] == "over"
    }
    seasons = sorted(set(years.values()), reverse=True) or [now.year]
    season = season or seasons[0]
    shown = [row for row in rows if years.get(row["id"], season) == season]
    counted = [Counted(row["id"], row["bracket_id"]) for row in shown if row["id"] in years]
    await refresh_placings(pool, documents, [stage_id for event in counted for stage_id in event if stage_id])
    table = await documents.season_tables.read(counted, [row["id"] for row in rows])
    events = [
        Edition(row["id"], row["name"], TournamentStatus(row["status"]), row["at"], table.winners.get(row["id"], []))
        for row in shown
    ]
    return Series(series_id, rows[0]["name"], season, seasons, events, table.rows, table.players)
