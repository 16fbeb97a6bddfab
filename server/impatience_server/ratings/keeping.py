"""Changing ratings and best times, in the transaction that ends a race."""

from typing import Final

from impatience_engine import SeatStatus

from ..database import Connection
from ..races.race import Origin, RaceRecord
from .model import Skill, rate

_PUT: Final = """
INSERT INTO ratings SELECT id, $2, $3, $4, $5, $6, ranked FROM players WHERE id = $1
ON CONFLICT (player_id, variant) DO UPDATE SET mu = $3, sigma = $4, races = $5, provisional = $6
"""
# The idle update locks a row that is already there. FOR SHARE waits for a ban, which can't see a new row.
_LOCK: Final = """
INSERT INTO ratings SELECT id, $2, $3, $4, 0, true, ranked FROM players WHERE id = ANY($1) ORDER BY id FOR SHARE
ON CONFLICT (player_id, variant) DO UPDATE SET races = ratings.races RETURNING player_id, mu, sigma, races
"""
_NOTE_ON_SEAT: Final = "UPDATE seats SET rating = $2, rating_change = $3 WHERE id = $1"
_BEST_TIME: Final = """
INSERT INTO best_times AS best SELECT id, $2, $3, $4, ranked FROM players WHERE id = $1 FOR SHARE
ON CONFLICT (player_id, variant) DO UPDATE SET time_ms = $3, race_id = $4 WHERE best.time_ms > $3
"""
_RATED_RACES: Final = """
SELECT variant, array_agg(seats.id ORDER BY seats.id), array_agg(player_id ORDER BY seats.id),
       array_agg(place ORDER BY seats.id)
FROM races JOIN seats ON race_id = races.id WHERE rating_order IS NOT NULL GROUP BY races.id ORDER BY rating_order
"""


async def rate_race(connection: Connection, race: RaceRecord) -> None:
    player_ids, newcomer = [seat.player.id for seat in race.seats], Skill()
    rows = await connection.fetch(_LOCK, player_ids, race.variant, newcomer.mu, newcomer.sigma)
    skills = {row[0]: Skill(*row[1:]) for row in rows}
    await connection.execute("UPDATE races SET rating_order = nextval('rating_order') WHERE id = $1", race.id)
    changes = _apply(skills, player_ids, [seat.place or 0 for seat in race.seats])
    for seat, change in zip(race.seats, changes, strict=True):
        seat.rating, seat.rating_change = change
    await connection.executemany(_NOTE_ON_SEAT, [(seat.id, seat.rating, seat.rating_change) for seat in race.seats])
    await _store(connection, race.variant, skills)


async def note_best_times(connection: Connection, race: RaceRecord) -> None:
    """Only on a deal that nobody could have seen."""
    if race.custom_seed or race.is_open or race.origin is Origin.DAILY:
        return
    for seat in sorted(race.seats, key=lambda seat: seat.player.id):
        if seat.status is SeatStatus.CLEARED:
            await connection.execute(_BEST_TIME, seat.player.id, race.variant, seat.time_ms, race.id)


async def rebuild_ratings(connection: Connection) -> int:
    """From the stored races alone, in a transaction. Returns how many there were."""
    await connection.execute("LOCK ratings IN EXCLUSIVE MODE")
    by_variant: dict[str, dict[str, Skill]] = {}
    races, seats = await connection.fetch(_RATED_RACES), []
    for variant, seat_ids, player_ids, places in races:
        changes = _apply(by_variant.setdefault(variant, {}), player_ids, places)
        seats += [(seat_id, *change) for seat_id, change in zip(seat_ids, changes, strict=True)]
    await connection.execute("DELETE FROM ratings")
    await connection.executemany(_NOTE_ON_SEAT, seats)
    for variant, skills in by_variant.items():
        await _store(connection, variant, skills)
    return len(races)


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
