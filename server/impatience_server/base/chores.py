"""Waking the workers. They sleep on Postgres's notifications, and so use next to no processor while they are idle."""

from enum import StrEnum

from .database import Connection, Pool


class Chore(StrEnum):
    DEALS = "impatience_deals"
    BOTS = "impatience_bots"
    ANALYSES = "impatience_analyses"


async def wake_workers(database: Pool | Connection, chore: Chore) -> None:
    """Takes effect when the transaction commits."""
    await database.execute(f"NOTIFY {chore}")
