"""A player's latest or fastest games, for the review. The browser works out the figures from their moves."""

from collections import defaultdict
from typing import Final

from impatience_protocol.documents import PlayedGame, PlayedGames

from ..base.database import Pool
from ..base.limits import MAX_GAMES_LISTED, MAX_MOVES_A_LISTED_GAME
from .public import replay_of
from .race import RaceRecord
from .rows import read_moves, read_races

# The subquery hides this limit from the planner, which would expect fewer races than that and sort them all.
_LATEST_SEATS: Final = "SELECT id FROM seats WHERE player_id = $1 ORDER BY id DESC LIMIT (SELECT 1000)"
_BEST_SEATS: Final = "SELECT seats.id FROM best_times JOIN seats USING (race_id, player_id) WHERE player_id = $1"
_GAMES: Final = f"""
SELECT race_id FROM seats JOIN races ON races.id = race_id
WHERE seats.id = ANY(array({_LATEST_SEATS}) || array({_BEST_SEATS})) AND ghost IS NULL AND place IS NOT NULL
  AND n BETWEEN 1 AND {MAX_MOVES_A_LISTED_GAME} AND variant = coalesce($2, variant) AND ($3 OR seats.listed)
"""
ORDERS: Final = {
    "latest": "ORDER BY seats.id DESC",
    # A deal that the player could have known beforehand sets no standard.
    "fastest": "AND seats.status = 'cleared' AND NOT custom_seed ORDER BY time_ms, seats.id",
}


async def find_games(
    pool: Pool, player_id: str, variant: str | None, order: str, limit: int, is_own: bool
) -> list[tuple[RaceRecord, bytes]]:
    """Returns each race with the player's packed moves. Others than the player get only what is listed."""
    # Some of these may be sealed, so more are read than were asked for.
    rows = await pool.fetch(f"{_GAMES} {ORDERS[order]} LIMIT $4", player_id, variant, is_own, limit + MAX_GAMES_LISTED)
    races = await read_races(pool, [race_id for (race_id,) in rows])
    shown = [race for race in races if race.is_seed_public and not race.is_held_from(player_id if is_own else None)]
    seats = [(race, seat) for race in shown[:limit] if (seat := race.seat_of(player_id))]
    packed = await read_moves(pool, [seat for _, seat in seats])
    return [(race, packed[seat.id]) for race, seat in seats]


async def describe_games(player_id: str, found: list[tuple[RaceRecord, bytes]]) -> PlayedGames:
    return PlayedGames([await _describe_game(player_id, race, packed) for race, packed in found])


async def _describe_game(player_id: str, race: RaceRecord, packed: bytes) -> PlayedGame:
    own = race.seat_of(player_id)
    assert own
    replay = await replay_of(race, defaultdict(bytes, {own.id: packed}))
    return PlayedGame(race.id, replay.started_at, replay.variant, replay.seed, replay.seats[race.seats.index(own)])
