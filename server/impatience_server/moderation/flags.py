"""Opening cases. A case only asks a moderator to look."""

from collections.abc import Mapping
from typing import Final

import msgspec

from impatience_engine.fair_play import suspicions
from impatience_engine.packing import unpack_moves

from ..database import Connection, Pool
from ..races.race import RaceRecord

_THROWN_IN_A_DAY: Final = 5

# One open case for each player, kind and reporter, so that the queue can't be flooded.
_OPEN: Final = """
WITH again AS (
    UPDATE cases SET times = times + 1, race_id = $3, note = $5, evidence = $6
    WHERE player_id = $2 AND is_open AND kind = $1 AND reporter_id IS NOT DISTINCT FROM $4 RETURNING id
)
INSERT INTO cases (kind, player_id, race_id, reporter_id, note, evidence)
SELECT $1, $2, $3, $4, $5, $6 WHERE NOT EXISTS (SELECT FROM again)
"""
# A race is thrown if its loser hardly played.
_THROWN: Final = """
SELECT array_agg(race_id) FROM (
    SELECT race_id FROM seats WHERE player_id = $1 AND rating IS NOT NULL ORDER BY id DESC LIMIT 50
) recent JOIN races ON races.id = race_id
WHERE ended_at > now() - interval '1 day'
  AND EXISTS (SELECT FROM seats WHERE race_id = recent.race_id AND player_id = $2)
  AND EXISTS (SELECT FROM seats WHERE race_id = recent.race_id AND place = 2 AND (n < 15 OR done_ms < 30000))
"""


async def open_case(
    database: Pool | Connection,
    kind: str,
    player_id: str,
    race_id: str | None,
    *,
    evidence: Mapping[str, object] | None = None,
    reporter_id: str | None = None,
    note: str = "",
) -> None:
    await database.execute(
        _OPEN, kind, player_id, race_id, reporter_id, note, msgspec.json.encode(evidence or {}).decode()
    )


async def flag_rated_race(connection: Connection, race: RaceRecord, packed: Mapping[int, bytes]) -> None:
    first, second = seats = sorted(race.seats, key=lambda seat: seat.player.id)
    thrown = await connection.fetchval(_THROWN, first.player.id, second.player.id) or []
    for seat, rival in zip(seats, reversed(seats), strict=True):
        if not seat.player.bot:
            for kind, evidence in suspicions(list(unpack_moves(packed[seat.id]))).items():
                await open_case(connection, kind, seat.player.id, race.id, evidence=evidence)
        if len(thrown) >= _THROWN_IN_A_DAY and race.id in thrown:
            await open_case(
                connection, "trading", seat.player.id, race.id, evidence={"with": rival.player.id, "races": thrown}
            )
