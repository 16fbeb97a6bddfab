"""Giving a cheat's victims their points back.

A refund changes no past race. It takes its own turn in the order of ratings, and a rebuild keeps to that order.
"""

from collections import Counter
from typing import Final, NamedTuple

from ..base.database import Connection, Pool
from ..players.memos import leave_memo

_LOSSES: Final = """
SELECT victim.id, victim.player_id, variant, -victim.rating_change AS points
FROM seats cheat JOIN seats victim USING (race_id) JOIN races ON races.id = race_id
     JOIN players ON players.id = victim.player_id
WHERE cheat.player_id = $1 AND cheat.rating IS NOT NULL AND rating_order IS NOT NULL AND victim.player_id <> $1
  AND victim.rating_change < 0 AND NOT banned AND NOT erased
  AND NOT EXISTS (SELECT FROM refunds WHERE seat_id = victim.id)
"""
_LOCK_PLAYERS: Final = "SELECT FROM players WHERE id = ANY($1) ORDER BY id FOR SHARE"
_LOCK_RATINGS: Final = "SELECT FROM ratings WHERE player_id = ANY($1) ORDER BY player_id, variant FOR UPDATE"
_RECORD: Final = """
WITH turn AS MATERIALIZED (SELECT nextval('rating_order') AS number)
INSERT INTO refunds SELECT *, (SELECT number FROM turn) FROM unnest($1::bigint[], $2::int[])
ON CONFLICT DO NOTHING RETURNING seat_id
"""
_GIVEN: Final = """
SELECT refunds.rating_order, player_id, variant, sum(points)::int
FROM refunds JOIN seats ON seats.id = seat_id JOIN races ON races.id = race_id
WHERE refunds.rating_order > $1 AND refunds.rating_order <= $2 GROUP BY 1, 2, 3 ORDER BY 1
"""


class Losses(NamedTuple):
    races: int
    points: int


class Refund(NamedTuple):
    rating_order: int
    player_id: str
    variant: str
    points: int


async def unrefunded_losses(pool: Pool, cheat_id: str) -> Losses:
    [row] = await pool.fetch(f"SELECT count(*), coalesce(sum(points), 0) FROM ({_LOSSES}) losses", cheat_id)
    return Losses(*row)


async def refund_victims(connection: Connection, cheat_id: str) -> Losses:
    """Returns what it gave back. Each loss is given back once, and never to a player who is banned too."""
    losses = await connection.fetch(_LOSSES, cheat_id)
    for lock in (_LOCK_PLAYERS, _LOCK_RATINGS):
        await connection.execute(lock, [loss["player_id"] for loss in losses])
    recorded = await connection.fetch(_RECORD, [loss["id"] for loss in losses], [loss["points"] for loss in losses])
    seat_ids = {row[0] for row in recorded}
    owed: Counter[tuple[str, str]] = Counter()
    for seat_id, player_id, variant, points in losses:
        if seat_id in seat_ids:
            owed[player_id, variant] += points
    for (player_id, variant), points in owed.items():
        await connection.execute(
            "UPDATE ratings SET mu = mu + $3::int WHERE player_id = $1 AND variant = $2", player_id, variant, points
        )
        await leave_memo(connection, player_id, "refunded", variant=variant, points=points)
    return Losses(len(seat_ids), owed.total())


async def read_refunds(connection: Connection, after: int, until: int) -> list[Refund]:
    """Returns those between two turns, in order and each as the one sum that was added to a rating."""
    return [Refund(*row) for row in await connection.fetch(_GIVEN, after, until)]
