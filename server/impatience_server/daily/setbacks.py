"""What becomes of the daily deals when the database may have gone back in time."""

from typing import Final

from ..base.database import Connection
from ..cluster.lineage import Setback
from ..races.setbacks import void_races

_WITHDRAW: Final = """
WITH withdrawn AS (
    DELETE FROM dailies WHERE day >= $1 AND NOT EXISTS (
        SELECT FROM daily_attempts attempt JOIN races ON races.id = race_id
        WHERE (attempt.day, attempt.variant) = (dailies.day, dailies.variant) AND started_at IS NOT NULL
    ) RETURNING day, variant
)
DELETE FROM daily_attempts WHERE (day, variant) IN (SELECT * FROM withdrawn) RETURNING race_id
"""


async def withdraw_daily_deals(connection: Connection, setback: Setback) -> None:
    """Today's deal stays if it has been played, so that its board is kept: its seed is sealed until midnight."""
    rows = await connection.fetch(_WITHDRAW, setback.now.date())
    await void_races(connection, [race_id for (race_id,) in rows])
