"""Changing ratings and best times, in the transaction that ends a race."""

from collections import deque
from typing import Final

from impatience_engine import SeatStatus
from impatience_protocol.documents import RaceStatus

from ..base.database import Connection
from ..players.steps import Joining
from ..races.ending import PackedMoves
from ..races.race import Origin, RaceRecord
from ..races.rows import draw_rating_order, save_ratings_on_seats
from ..races.seat import SeatRecord
from .model import Skill, rate
from .refunds import Refund, read_refunds

_PUT: Final = """
INSERT INTO ratings SELECT id, $2, $3, $4, $5, $6, ranked FROM players WHERE id = $1
ON CONFLICT (player_id, variant) DO UPDATE SET mu = $3, sigma = $4, races = $5, provisional = $6
"""
# The update changes nothing, but locks a rating that already exists. FOR SHARE waits for a ban in progress, which would
# otherwise miss a new row and leave it ranked.
_LOCK: Final = """
INSERT INTO ratings SELECT id, $2, $3, $4, 0, true, ranked FROM players WHERE id = ANY($1) ORDER BY id FOR SHARE
ON CONFLICT (player_id, variant) DO UPDATE SET races = ratings.races RETURNING player_id, mu, sigma, races
"""
_BEST_TIME: Final = """
INSERT INTO best_times AS best SELECT id, $2, $3, $4, ranked FROM players
WHERE id = $1 AND NOT EXISTS (SELECT FROM cases WHERE race_id = $4 AND player_id = $1 AND holds_result) FOR SHARE
ON CONFLICT (player_id, variant) DO UPDATE SET time_ms = $3, race_id = $4 WHERE best.time_ms > $3
"""
_RATED_RACES: Final = """
SELECT variant, array_agg(seats.id ORDER BY seats.id), array_agg(player_id ORDER BY seats.id),
       array_agg(place ORDER BY seats.id), rating_order
FROM races JOIN seats ON race_id = races.id WHERE rating_order IS NOT NULL GROUP BY races.id ORDER BY rating_order
"""


async def rate_race(connection: Connection, race: RaceRecord, _: PackedMoves) -> None:
    if not race.has_rated_result:
        return
    player_ids, newcomer = [seat.player.id for seat in race.seats], Skill()
    rows = await connection.fetch(_LOCK, player_ids, race.variant, newcomer.mu, newcomer.sigma)
    skills = {row[0]: Skill(*row[1:]) for row in rows}
    await draw_rating_order(connection, race.id)
    changes = _apply(skills, player_ids, [seat.place or 0 for seat in race.seats])
    for seat, change in zip(race.seats, changes, strict=True):
        seat.rating, seat.rating_change = change
    await save_ratings_on_seats(
        connection, [(seat.id, *change) for seat, change in zip(race.seats, changes, strict=True)]
    )
    await _store(connection, race.variant, skills)


def is_timed_clear(race: RaceRecord, seat: SeatRecord) -> bool:
    """Whether a result counts for the fastest-clear board.

    Only solo practice on a secret deal, a duel's run and queued races count. Anywhere else, a player could use a second
    seat or a spectator to look at the deal.
    """
    is_practice = race.origin is Origin.ROOM and len(race.seats) == 1 and race.is_sealed and not race.custom_seed
    is_clear = race.status is RaceStatus.OVER and seat.status is SeatStatus.CLEARED
    return is_clear and (is_practice or race.origin is Origin.QUEUE or (race.origin is Origin.DUEL and race.is_solo))


async def note_best_times(connection: Connection, race: RaceRecord, _: PackedMoves) -> None:
    for seat in sorted(race.seats, key=lambda seat: seat.player.id):
        await note_best_time(connection, race, seat)


async def note_best_time(connection: Connection, race: RaceRecord, seat: SeatRecord) -> None:
    """Does nothing while a case holds the result, or while it is a duel's secret."""
    if is_timed_clear(race, seat) and not race.awaits_answer:
        await connection.execute(_BEST_TIME, seat.player.id, race.variant, seat.time_ms, race.id)


async def move_best_times(connection: Connection, joining: Joining) -> None:
    """A guest's best time goes with its race, and becomes the account's if it is the better one."""
    moved = await connection.fetch(
        "DELETE FROM best_times WHERE player_id = $1 AND race_id = ANY($2) RETURNING variant, time_ms, race_id",
        joining.guest_id,
        joining.race_ids,
    )
    await connection.executemany(_BEST_TIME, [(joining.account_id, *row) for row in moved])


async def rebuild_ratings(connection: Connection) -> int:
    """Work out every rating again from the races and refunds, in a transaction. Returns the number of races."""
    await connection.execute("LOCK ratings IN EXCLUSIVE MODE")
    by_variant: dict[str, dict[str, Skill]] = {}
    races, seats = await connection.fetch(_RATED_RACES), []
    refunds = deque(await read_refunds(connection))
    for variant, seat_ids, player_ids, places, rating_order in races:
        while refunds and refunds[0].rating_order < rating_order:
            _give_back(by_variant, refunds.popleft())
        changes = _apply(by_variant.setdefault(variant, {}), player_ids, places)
        seats += [(seat_id, *change) for seat_id, change in zip(seat_ids, changes, strict=True)]
    for refund in refunds:
        _give_back(by_variant, refund)
    await connection.execute("DELETE FROM ratings")
    await save_ratings_on_seats(connection, seats)
    for variant, skills in by_variant.items():
        await _store(connection, variant, skills)
    return len(races)


def _give_back(by_variant: dict[str, dict[str, Skill]], refund: Refund) -> None:
    skill = by_variant[refund.variant][refund.player_id]
    by_variant[refund.variant][refund.player_id] = skill._replace(mu=skill.mu + refund.points)


def _apply(skills: dict[str, Skill], player_ids: list[str], places: list[int]) -> list[tuple[int, int]]:
    """Returns each player's new rating and its change."""
    before = [skills.get(player_id, Skill()) for player_id in player_ids]
    after = rate(before, places)
    skills.update(zip(player_ids, after, strict=True))
    return [(round(new.mu), round(new.mu) - round(old.mu)) for old, new in zip(before, after, strict=True)]


async def _store(connection: Connection, variant: str, skills: dict[str, Skill]) -> None:
    await connection.executemany(
        _PUT, [(player, variant, *skill, skill.is_provisional) for player, skill in skills.items()]
    )
