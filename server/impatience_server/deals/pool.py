"""Taking deals from the pool. The worker fills it."""

import secrets
from typing import Final, NamedTuple

from ..chores import Chore
from ..database import Connection
from ..races.race import RaceRecord

DEAL_KINDS: Final = ("winnable", "any", "easy", "medium", "hard")

_TAKE: Final = f"""
WITH taken AS (
    DELETE FROM deals WHERE id = (
        SELECT id FROM deals WHERE variant = $1 AND $2 IN (grade, 'winnable') ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED
    ) RETURNING seed, grade
)
SELECT (SELECT seed FROM taken), (SELECT grade FROM taken), EXISTS (SELECT FROM nodes WHERE has_worker),
       pg_notify('{Chore.DEALS}', '')
"""


class Taken(NamedTuple):
    seed: str | None
    grade: str | None
    is_worth_waiting: bool
    """Whether any worker is there to prove one."""


def secret_seed() -> str:
    return secrets.token_hex(16)


async def take_deal(connection: Connection, variant: str, kind: str) -> Taken:
    [row] = await connection.fetch(_TAKE, variant, kind)
    return Taken(*row[:3])


async def supply_deal(connection: Connection, race: RaceRecord) -> None:
    """At its last chance, a race takes a proved deal of any grade."""
    if not race.wants_deal:
        return
    taken = await take_deal(connection, race.variant, race.deal)
    if not taken.seed and race.deal != "winnable" and (race.is_dealing_overdue or not taken.is_worth_waiting):
        taken = await take_deal(connection, race.variant, "winnable")
    race.seed, race.grade = taken.seed or race.seed, taken.grade
    race.wants_deal = taken.is_worth_waiting and not taken.seed


async def return_undealt(connection: Connection, race: RaceRecord) -> None:
    """Nobody has seen the deal of a race that was called off before its start."""
    if race.grade and race.started_at is None and race.deal != "any":
        await connection.execute(
            """WITH returned AS (INSERT INTO deals (variant, grade, seed) VALUES ($2, $3, $4))
               UPDATE races SET seed = $5, grade = NULL WHERE id = $1""",
            *(race.id, race.variant, race.grade, race.seed, secret_seed()),
        )
        race.grade = None
