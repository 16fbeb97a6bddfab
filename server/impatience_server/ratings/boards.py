"""Reading ratings, best times and records."""

from typing import Final

from impatience_protocol.ladder import BestTime, Rating, Record, Statistics

from ..base.database import Connection, Pool
from ..races.kinds import Board, kind_where
from ..races.seat import IS_OWN_SEAT
from ..races.secrecy import held_from
from .averages import latest_times_of
from .leaderboards import LISTED_RACE
from .model import Skill

# The subquery hides this limit from the planner, which would expect fewer races than that and sort them all.
_RACES_COUNTED: Final = "(SELECT 1000)"

_HELD: Final = f"""
SELECT variant, min(seats.time_ms)
FROM cases JOIN seats USING (race_id, player_id) JOIN races ON races.id = race_id
     LEFT JOIN best_times best USING (player_id, variant)
WHERE player_id = $1 AND holds_result AND {kind_where(lambda kind: kind.board is Board.FASTEST_IF_ALONE)}
  AND capacity = 1 AND seats.status = 'cleared' AND hints = 0
  AND (best.time_ms IS NULL OR seats.time_ms < best.time_ms)
GROUP BY variant
"""
# A race has the rating after it, and a refund its points. A held win takes its turn only when it is released.
_HISTORY: Final = f"""
SELECT variant, rating, null AS points, rating_order FROM (
    SELECT race_id, rating FROM seats WHERE player_id = $1 AND rating IS NOT NULL
    ORDER BY id DESC LIMIT {_RACES_COUNTED}
) seat JOIN races ON races.id = race_id
UNION ALL
SELECT variant, null, sum(points)::int, refunds.rating_order
FROM seats JOIN refunds ON seat_id = seats.id JOIN races ON races.id = race_id
WHERE player_id = $1 AND rating IS NOT NULL GROUP BY variant, refunds.rating_order
ORDER BY rating_order
"""
# Counts wins, ties and losses against each race's best-placed rival, or against the rival $2 if one is given.
# $3 is the reader.
_RECORD: Final = f"""
SELECT count(*) FILTER (WHERE own.place < rival.place), count(*) FILTER (WHERE own.place = rival.place),
       count(*) FILTER (WHERE own.place > rival.place)
FROM (
    SELECT race_id, place FROM seats WHERE player_id = $1 AND place IS NOT NULL AND {IS_OWN_SEAT}
      AND race_id NOT IN (SELECT id FROM {held_from("$3")} held)
    ORDER BY id DESC LIMIT {_RACES_COUNTED}
) own, LATERAL (
    SELECT min(place) AS place FROM seats
    WHERE race_id = own.race_id AND player_id <> $1 AND {IS_OWN_SEAT} AND player_id = coalesce($2, player_id)
) rival
"""


async def held_times_of(pool: Pool, player_id: str) -> dict[str, int]:
    """By variant, the time that would be the player's best if it weren't waiting for a moderator."""
    return {row[0]: row[1] for row in await pool.fetch(_HELD, player_id)}


async def ratings_of(pool: Pool, player_id: str) -> dict[str, Rating]:
    rows = await pool.fetch(
        "SELECT variant, round(mu)::int, races, provisional FROM ratings WHERE player_id = $1", player_id
    )
    return {row[0]: Rating(*row[1:]) for row in rows}


async def mean_ratings(connection: Connection, player_ids: list[str], variant: str) -> dict[str, float]:
    rows = await connection.fetch(
        "SELECT player_id, mu FROM ratings WHERE player_id = ANY($1) AND variant = $2", player_ids, variant
    )
    return dict.fromkeys(player_ids, Skill().mu) | {row[0]: row[1] for row in rows}


async def ratings_among(pool: Pool, player_ids: list[str], variant: str) -> dict[str, int]:
    """Of those who have one."""
    statement = "SELECT player_id, round(mu)::int FROM ratings WHERE player_id = ANY($1) AND variant = $2"
    return {row[0]: row[1] for row in await pool.fetch(statement, player_ids, variant)}


async def statistics_of(pool: Pool, player_id: str, rival_id: str | None) -> Statistics:
    async def record(against: str | None) -> Record:
        [row] = await pool.fetch(_RECORD, player_id, against, rival_id)
        return Record(*row)

    times = await pool.fetch(f"SELECT variant, time_ms, {LISTED_RACE} FROM best_times WHERE player_id = $1", player_id)
    averages = await pool.fetch("SELECT variant, time_ms FROM best_averages WHERE player_id = $1", player_id)
    return Statistics(
        rating_history=await _rating_history(pool, player_id),
        best_times={row[0]: BestTime(*row[1:]) for row in times},
        record=await record(None),
        head_to_head=await record(rival_id) if rival_id and rival_id != player_id else None,
        held_times=await held_times_of(pool, player_id) if rival_id == player_id else {},
        best_averages={row[0]: row[1] for row in averages},
        latest_times=await latest_times_of(pool, player_id) if rival_id == player_id else {},
    )


async def _rating_history(pool: Pool, player_id: str) -> dict[str, list[int]]:
    history: dict[str, list[int]] = {}
    for variant, rating, points, _ in await pool.fetch(_HISTORY, player_id):
        if rating is not None:
            history.setdefault(variant, []).append(rating)
        elif variant in history:
            history[variant].append(history[variant][-1] + points)
    return history
