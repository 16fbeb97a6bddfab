"""Waking the workers. They sleep on Postgres's notifications, and so use no processor while there is nothing to do."""

from enum import StrEnum

from .database import Connection, Pool


class Chore(StrEnum):
    DEALS = "impatience_deals"
    BOTS = "impatience_bots"
    ANALYSES = "impatience_analyses"


async def wake_workers(database: Pool | Connection, chore: Chore) -> None:
    """Takes effect when the transaction commits."""
    await database.execute(f"NOTIFY {chore}")
