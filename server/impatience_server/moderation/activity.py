"""How busy the site has been, for its operator and its moderators."""

from typing import Final

from impatience_protocol.ladder import DayOfActivity

from ..base.database import Connection, Pool

USUAL_DAYS: Final = 14

_DAYS: Final = """
SELECT day::date,
       (SELECT count(*) FROM players WHERE signed_up_at >= began AND signed_up_at < began + interval '24 h'),
       (SELECT count(*) FROM races WHERE started_at >= began AND started_at < began + interval '24 h')
FROM generate_series(0, $1::int - 1) AS ago,
     LATERAL (SELECT date_trunc('day', service_now() AT TIME ZONE 'UTC') - ago * interval '1 day' AS day) days,
     LATERAL (SELECT day AT TIME ZONE 'UTC' AS began) starts
ORDER BY ago
"""


async def recent_days(database: Pool | Connection, count: int) -> list[DayOfActivity]:
    """Counts the people who signed up and the races that were dealt, on each UTC day from today back."""
    return [DayOfActivity(*row) for row in await database.fetch(_DAYS, count)]
