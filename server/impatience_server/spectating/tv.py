"""What is worth watching: the best races that are on, and the closest of the recent finishes."""

from typing import Final

from impatience_protocol.documents import Programme, Race

from ..base.database import Pool
from ..races.listings import IS_WATCHABLE, live_and_finished
from ..races.public import describe
from ..races.rows import read_races

_LIVE: Final = 3
_RECORDINGS: Final = 5
_FINISHES_COMPARED: Final = 30

# As a plain join, this reads every seat ever stored whenever the planner's statistics were taken with no race on.
_CANDIDATES: Final = f"""
SELECT array(
    SELECT race.id
    FROM (SELECT * FROM races race WHERE listed AND status = 'running' AND {IS_WATCHABLE}
          ORDER BY started_at DESC LIMIT 200) race,
         LATERAL (
             SELECT bool_and((SELECT level IS NULL FROM players WHERE id = seats.player_id)) AS has_no_house_bot,
                    avg((SELECT mu FROM ratings WHERE player_id = seats.player_id AND variant = race.variant)) AS rating
             FROM seats WHERE race_id = race.id
         ) racers
    ORDER BY race.spectate = 'open' DESC, has_no_house_bot DESC, rating DESC NULLS LAST,
             race.tournament_id IS NULL, race.started_at DESC
    LIMIT $1
) || array(SELECT id FROM races WHERE listed AND status = 'over' ORDER BY ended_at DESC LIMIT $2)
"""


async def programme(pool: Pool) -> Programme:
    live, over = live_and_finished(await read_races(pool, await pool.fetchval(_CANDIDATES, _LIVE, _FINISHES_COMPARED)))
    finished = [
        describe(race) for race in over if race.is_seed_public and len(race.seats) > 1 and any(s.n for s in race.seats)
    ]
    return Programme(
        live=[describe(race) for race in live[:_LIVE]], recordings=sorted(finished, key=_margin)[:_RECORDINGS]
    )


def _margin(race: Race) -> tuple[int, int]:
    """Less is closer: how far the one of the first two who was behind stood from a win, and then the gap in time."""
    first, second, *_ = sorted(race.seats, key=lambda seat: seat.place or 0)
    return 100 - min(first.percent, second.percent), abs((first.time_ms or 0) - (second.time_ms or 0))
