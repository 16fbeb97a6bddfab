"""Taking deals from the pool. The worker fills it."""

import secrets
from typing import Final, NamedTuple

from impatience_engine.variants import VARIANTS

from ..base import metrics
from ..base.chores import Chore, wake_workers
from ..base.database import Connection, Pool
from ..cluster.lineage import Setback
from ..cluster.roster import EXPECTED_WORKERS

FAIR: Final = "fair"
"""A kind of deal, and also what is stored as such a deal's grade."""
WINNABLE: Final = "winnable"
"""The kind that takes in the solver's three grades."""
GRADES: Final = ("easy", "medium", "hard")
DEAL_KINDS: Final = (FAIR, WINNABLE, "any", *GRADES)

_LAST_SCHEMA_WITHOUT_FAIR: Final = 23

# The notification tells the workers what is in demand. Those of an older release can't choose a fair deal.
_TAKE: Final = f"""
WITH taken AS (
    DELETE FROM deals WHERE id = (
        SELECT id FROM deals WHERE $4 AND variant = $1 AND grade = ANY($3) ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED
    ) RETURNING seed, grade
)
SELECT (SELECT seed FROM taken), (SELECT grade FROM taken),
       EXISTS (SELECT FROM {EXPECTED_WORKERS} workers WHERE $2 <> '{FAIR}' OR schema > {_LAST_SCHEMA_WITHOUT_FAIR}),
       pg_notify('{Chore.DEALS}', concat_ws(' ', $1, $2, (SELECT count(*) FROM taken)))
"""


class Taken(NamedTuple):
    seed: str | None
    grade: str | None
    is_worth_waiting: bool
    """Whether any worker is there, or is expected back, that can prove one."""


def secret_seed() -> str:
    return secrets.token_hex(16)


def grades_of(kind: str) -> tuple[str, ...]:
    return {WINNABLE: GRADES, "any": (FAIR, *GRADES)}.get(kind, (kind,))


def kinds_of(grade: str) -> tuple[str, ...]:
    return (grade, WINNABLE) if grade in GRADES else (grade,)


async def take_deal(connection: Connection, variant: str, kind: str, is_in_turn: bool = True) -> Taken:
    """Out of turn it takes nothing, and only tells the workers."""
    if VARIANTS[variant].why_unsolvable:
        return Taken(seed=None, grade=None, is_worth_waiting=False)
    [row] = await connection.fetch(_TAKE, variant, kind, grades_of(kind), is_in_turn)
    return Taken(*row[:3])


async def take_or_make_do(
    connection: Connection, variant: str, kind: str, is_in_turn: bool = True
) -> tuple[str, str | None] | None:
    """A seed and its grade, or None while a deal of this kind is worth waiting for.

    With no worker to choose that kind, it gives any deal of the pool's. Only with no worker at all does it give a plain
    shuffle, which has no grade.
    """
    if kind == "any":
        return secret_seed(), None
    seed, grade, is_worth_waiting = await take_deal(connection, variant, kind, is_in_turn)
    if not (seed or is_worth_waiting):
        seed, grade, is_worth_waiting = await take_deal(connection, variant, "any")
    return None if is_worth_waiting and not seed else (seed or secret_seed(), grade)


async def add_deal(connection: Connection, variant: str, grade: str, seed: str) -> None:
    await connection.execute("INSERT INTO deals (variant, grade, seed) VALUES ($1, $2, $3)", variant, grade, seed)


async def empty_pool(connection: Connection, _: Setback) -> None:
    """Any of these deals may have been raced in the time that the database has lost."""
    await connection.execute("DELETE FROM deals")
    await wake_workers(connection, Chore.DEALS)


async def count_deals(pool: Pool) -> None:
    rows = await pool.fetch("SELECT variant, grade, count(*) FROM deals GROUP BY 1, 2")
    counts = {(variant, grade): count for variant, grade, count in rows}
    for variant in VARIANTS:
        for grade in (FAIR, *GRADES):
            metrics.DEALS.labels(variant, grade).set(counts.get((variant, grade), 0))
