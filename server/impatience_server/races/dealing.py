"""Giving a race a proved deal from the pool, and returning one that was never dealt."""

from ..base.database import Connection
from ..cluster.deadlines import AT_ONCE
from ..deals.pool import add_deal, secret_seed, take_deal
from .race import RaceRecord


async def supply_deal(connection: Connection, race: RaceRecord) -> None:
    """Take a deal for a race that wants one. At its last chance, a race takes a proved deal of any grade."""
    if not race.wants_deal:
        return
    taken = await take_deal(connection, race.variant, race.deal)
    if not taken.seed and race.deal != "winnable" and (race.is_dealing_overdue or not taken.is_worth_waiting):
        taken = await take_deal(connection, race.variant, "winnable")
    race.seed, race.grade = taken.seed or race.seed, taken.grade
    race.wants_deal = taken.is_worth_waiting and not taken.seed


async def return_undealt(connection: Connection, race: RaceRecord) -> None:
    """Puts the deal of a race that was called off before its start back in the pool, since nobody has seen it."""
    if race.grade and race.started_at is None and race.deal != "any" and race.heat is None:
        await add_deal(connection, race.variant, race.grade, race.seed)
        await connection.execute("UPDATE races SET seed = $2, grade = NULL WHERE id = $1", race.id, secret_seed())
        race.grade = None


async def wake_race_waiting_for(connection: Connection, variant: str, grade: str) -> None:
    """Set a deadline now for the race that most needs a deal of this kind, so that a node gives it one."""
    await connection.execute(
        f"""INSERT INTO deadlines
           SELECT id, {AT_ONCE} FROM races WHERE wants_deal AND variant = $1 AND deal IN ($2, 'winnable')
           ORDER BY status <> 'countdown', waits_until LIMIT 1""",
        variant,
        grade,
    )
