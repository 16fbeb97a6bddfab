"""What the operator says to everyone."""

from datetime import timedelta

from impatience_protocol.ladder import SiteNotice

from ..base.database import Connection, Pool
from ..base.ids import new_id


async def post_notice(connection: Connection, text: str, lasts: timedelta | None) -> None:
    await connection.execute(
        """INSERT INTO notice (id, text, ends_at) VALUES ($1, $2, now() + $3::interval)
           ON CONFLICT (is_only) DO UPDATE SET id = $1, text = $2, ends_at = excluded.ends_at""",
        new_id(),
        text,
        lasts,
    )


async def clear_notice(connection: Connection) -> None:
    await connection.execute("DELETE FROM notice")


async def read_notice(database: Pool | Connection) -> SiteNotice:
    row = await database.fetchrow("SELECT id, text FROM notice WHERE ends_at IS NULL OR ends_at > now()")
    return SiteNotice(*row or ())


class NoticeCache:
    """Keeps the notice in memory, so that pages still show it while the database is down for the maintenance."""

    def __init__(self, pool: Pool) -> None:
        self.latest = SiteNotice()
        self._pool = pool

    async def poll(self) -> None:
        self.latest = await read_notice(self._pool)
