"""Taking deals from the pool. The worker fills it."""

import secrets
from typing import Final, NamedTuple

from impatience_engine.variants import VARIANTS

from ..base import metrics
from ..base.chores import Chore, wake_workers
from ..base.database import Connection, Pool
from ..cluster.lineage import Setback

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
    """Whether any worker is there that can prove one."""


def secret_seed() -> str:
    return secrets.token_hex(16)


async def take_deal(connection: Connection, variant: str, kind: str) -> Taken:
    if VARIANTS[variant].why_unsolvable:
        return Taken(seed=None, grade=None, is_worth_waiting=False)
    [row] = await connection.fetch(_TAKE, variant, kind)
    return Taken(*row[:3])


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
        for grade in ("easy", "medium", "hard"):
            metrics.DEALS.labels(variant, grade).set(counts.get((variant, grade), 0))
