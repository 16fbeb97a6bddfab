"""The average of five races in a row against the clock, on the default deal.

The row goes by who made each race and when it was dealt. So a bad deal can't be dropped from it by leaving the race
open, and good ones can't be gathered into it from several guests.
"""

from collections.abc import Sequence
from typing import Final

from impatience_engine.variants import VARIANTS
from impatience_protocol.documents import DEFAULT_DEAL
from impatience_protocol.ladder import LatestTimes

from ..base.database import Connection, Pool
from ..players.steps import Joining
from ..races.kinds import IS_ROOM
from ..races.race import RaceRecord
from .holds import IS_HELD

_RACES: Final = 5

_IS_CLEAR: Final = "races.status = 'over' AND seats.status = 'cleared' AND hints = 0"
# The time is null if the race counts as the slowest. An abort that is nobody's fault is ours.
_ROW: Final = f"""
SELECT races.id, player_id, started_at, ended_at IS NOT NULL AS has_ended,
       CASE WHEN {_IS_CLEAR} AND NOT {IS_HELD} THEN time_ms END AS time_ms,
       CASE WHEN {_IS_CLEAR} AND {IS_HELD} THEN time_ms END AS held_ms
FROM races JOIN seats ON race_id = races.id
WHERE host_id = $1 AND deal = '{DEFAULT_DEAL}' AND capacity = 1 AND started_at IS NOT NULL AND {IS_ROOM}
  AND spectate = 'sealed' AND NOT custom_seed AND NOT (races.status = 'aborted' AND absent = '{{}}')
"""
_AROUND: Final = f"""
({_ROW} AND variant = $2 AND started_at < $3 ORDER BY started_at DESC LIMIT {_RACES - 1})
UNION ALL ({_ROW} AND variant = $2 AND started_at >= $3 ORDER BY started_at LIMIT {_RACES})
ORDER BY started_at
"""
_LATEST: Final = f"""
SELECT name, latest.* FROM unnest($2::text[]) name,
     LATERAL ({_ROW} AND variant = name ORDER BY started_at DESC LIMIT {_RACES + 1}) latest
WHERE player_id = $1 ORDER BY started_at
"""
# Two races of one row may end at once, and each would see the other as still under way.
_TAKE_TURN: Final = """
SELECT pg_advisory_xact_lock(hashtext('average ' || $2)) FROM (SELECT FROM players WHERE id = $1 FOR SHARE) player
"""
_KEEP_BEST: Final = """
INSERT INTO best_averages AS best SELECT id, $2, $3, $4, ranked FROM players WHERE id = $1
ON CONFLICT (player_id, variant) DO UPDATE SET time_ms = $3, race_ids = $4 WHERE best.time_ms > $3
"""


def average_of(times_ms: Sequence[int | None]) -> int | None:
    """The mean of the middle three of five times, where None is the slowest."""
    middle = sorted(ms for ms in times_ms if ms is not None)[1 : _RACES - 1]
    return round(sum(middle) / len(middle)) if len(times_ms) == _RACES and len(middle) == _RACES - 2 else None


async def note_averages(connection: Connection, race: RaceRecord) -> None:
    """Looks at each five in a row that this race's end, or the dismissal of its case, may have completed."""
    if not (race.counts_for_average and race.started_at):
        return
    player_id = race.seats[0].player.id
    await connection.execute(_TAKE_TURN, player_id, race.host_id)
    row = await connection.fetch(_AROUND, race.host_id, race.variant, race.started_at)
    averages = [
        (time_ms, [each["id"] for each in five])
        for five in (row[first : first + _RACES] for first in range(len(row)))
        if all(each["has_ended"] and each["player_id"] == player_id for each in five)
        and (time_ms := average_of([each["time_ms"] for each in five])) is not None
    ]
    if averages:
        await connection.execute(_KEEP_BEST, player_id, race.variant, *min(averages))


async def move_best_averages(connection: Connection, joining: Joining) -> None:
    """A guest's best average goes with its five races, and becomes the account's if it is the better one."""
    moved = await connection.fetch(
        "DELETE FROM best_averages WHERE player_id = $1 AND race_ids <@ $2 RETURNING variant, time_ms, race_ids",
        joining.guest_id,
        joining.race_ids,
    )
    await connection.executemany(_KEEP_BEST, [(joining.account_id, *row) for row in moved])


async def latest_times_of(pool: Pool, player_id: str) -> dict[str, LatestTimes]:
    """By variant. The newest race is left out while it is under way."""
    rows = await pool.fetch(_LATEST, player_id, list(VARIANTS))
    latest = {}
    for variant in VARIANTS:
        row = [each for each in rows if each["name"] == variant]
        if row and not row[-1]["has_ended"]:
            row.pop()
        if five := row[-_RACES:]:
            times_ms = [each["time_ms"] for each in five]
            held_ms = {each["id"]: each["held_ms"] for each in five if each["held_ms"] is not None}
            latest[variant] = LatestTimes(times_ms, [each["id"] for each in five], average_of(times_ms), held_ms)
    return latest
