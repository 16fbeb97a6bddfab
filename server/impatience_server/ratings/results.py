"""Changing ratings and best times, in the transaction that ends a race or dismisses its case."""

from typing import Final

from impatience_engine import SeatStatus
from impatience_protocol.documents import RaceStatus

from ..base.database import Connection
from ..players.steps import Joining
from ..races.ending import PackedMoves
from ..races.kinds import Board
from ..races.race import RaceRecord
from ..races.rows import save_ratings_in_turn
from ..races.seat import SeatRecord
from .averages import note_averages
from .holds import IS_HELD, winning_seat_id
from .model import Skill, rate

_PUT: Final = """
INSERT INTO ratings
SELECT player_id, $1, mu, sigma, races, provisional, (SELECT ranked FROM players WHERE id = player_id)
FROM unnest((SELECT $2::text[]), $3::float8[], $4::float8[], $5::int[], $6::boolean[])
     given (player_id, mu, sigma, races, provisional)
ON CONFLICT (player_id, variant) DO UPDATE
SET mu = excluded.mu, sigma = excluded.sigma, races = excluded.races, provisional = excluded.provisional
"""
# The update changes nothing, but locks a rating that already exists. FOR SHARE waits for a ban in progress, which would
# otherwise miss a new row and leave it ranked.
_LOCK_UNLESS_HELD: Final = f"""
INSERT INTO ratings SELECT id, $2, $3, $4, 0, true, ranked FROM players
WHERE id = ANY((SELECT $1::text[])::text[]) AND NOT EXISTS (SELECT FROM seats WHERE id = $5 AND {IS_HELD})
ORDER BY id FOR SHARE
ON CONFLICT (player_id, variant) DO UPDATE SET races = ratings.races RETURNING player_id, mu, sigma, races
"""
_BEST_TIME: Final = """
INSERT INTO best_times AS best SELECT id, $2, $3, $4, ranked FROM players
WHERE id = $1 AND NOT EXISTS (SELECT FROM cases WHERE race_id = $4 AND player_id = $1 AND holds_result) FOR SHARE
ON CONFLICT (player_id, variant) DO UPDATE SET time_ms = $3, race_id = $4 WHERE best.time_ms > $3
"""


async def end_race(connection: Connection, race: RaceRecord, _: PackedMoves) -> None:
    await count_result(connection, race)


async def count_result(connection: Connection, race: RaceRecord) -> None:
    """Counts whatever no case holds. Doing it again changes nothing."""
    await _rate_race(connection, race)
    await note_averages(connection, race)
    for seat in race.seats:
        await note_best_time(connection, race, seat)


async def _rate_race(connection: Connection, race: RaceRecord) -> None:
    if not race.has_rated_result or race.seats[0].rating is not None:
        return
    player_ids, newcomer = [seat.player.id for seat in race.seats], Skill()
    rows = await connection.fetch(
        _LOCK_UNLESS_HELD, player_ids, race.variant, newcomer.mu, newcomer.sigma, winning_seat_id(race)
    )
    if not rows:
        return
    skills = {row[0]: Skill(*row[1:]) for row in rows}
    changes = apply_result(skills, player_ids, [seat.place or 0 for seat in race.seats])
    for seat, change in zip(race.seats, changes, strict=True):
        seat.rating, seat.rating_change = change
    await save_ratings_in_turn(connection, race)
    await store_skills(connection, race.variant, skills)


def is_timed_clear(race: RaceRecord, seat: SeatRecord) -> bool:
    """Whether a result counts for the fastest-clear board."""
    is_alone = race.is_solo and not (race.shows_cards or race.custom_seed)
    counts = race.kind.board is Board.FASTEST_IF_ALONE and is_alone and not seat.hints
    return counts and race.status is RaceStatus.OVER and seat.status is SeatStatus.CLEARED


async def note_best_time(connection: Connection, race: RaceRecord, seat: SeatRecord) -> None:
    """Does nothing while a case holds the result, or while it is a duel's secret."""
    if is_timed_clear(race, seat) and not race.hides_figures_from(None):
        await connection.execute(_BEST_TIME, seat.player.id, race.variant, seat.time_ms, race.id)


async def move_best_times(connection: Connection, joining: Joining) -> None:
    """A guest's best time goes with its race, and becomes the account's if it is the better one."""
    moved = await connection.fetch(
        "DELETE FROM best_times WHERE player_id = $1 AND race_id = ANY($2) RETURNING variant, time_ms, race_id",
        joining.guest_id,
        joining.race_ids,
    )
    await connection.executemany(_BEST_TIME, [(joining.account_id, *row) for row in moved])


def apply_result(skills: dict[str, Skill], player_ids: list[str], places: list[int]) -> list[tuple[int, int]]:
    """Returns each player's new rating and its change."""
    before = [skills.get(player_id, Skill()) for player_id in player_ids]
    after = rate(before, places)
    skills.update(zip(player_ids, after, strict=True))
    return [(round(new.mu), round(new.mu) - round(old.mu)) for old, new in zip(before, after, strict=True)]


async def store_skills(connection: Connection, variant: str, skills: dict[str, Skill]) -> None:
    if rows := [(player, *skill, skill.is_provisional) for player, skill in skills.items()]:
        await connection.execute(_PUT, variant, *zip(*rows, strict=True))
