"""What becomes of commentators' keys when the database may have gone back in time."""

from ..base.database import Connection
from ..cluster.lineage import Setback


async def withdraw_keys(connection: Connection, setback: Setback) -> None:
    """Any of them may have been revoked in the lost time."""
    if setback.has_lost_time:
        await connection.execute("DELETE FROM watch_keys")
