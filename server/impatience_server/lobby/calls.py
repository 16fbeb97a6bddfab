"""Calling players to a race that was made for them: by the queue, a challenge or a tournament."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Final

from impatience_protocol.documents import RaceStatus
from impatience_protocol.messages import Matched

from ..base.database import Connection, Pool
from ..base.languages import Language
from ..messaging.inbox import Alert, Entry, Kind, Letter, send_each
from ..races.kinds import IS_MATCH
from ..races.race import RaceRecord
from ..races.rows import read_race, read_races

_STILL_TO_PLAY: Final = f"""
SELECT player_id, race_id FROM seats JOIN races ON races.id = race_id
WHERE player_id = ANY($1) AND seats.status IN ('waiting', 'ready', 'playing') AND ended_at IS NULL
  AND {IS_MATCH}
"""


def call_for(race: RaceRecord) -> Matched:
    if race.started_at:
        return Matched(race.id, race.tournament_id)
    due = race.ready_by if race.status is RaceStatus.WAITING else race.waits_until
    return Matched(race.id, race.tournament_id, max(int((due - race.now).total_seconds() * 1000), 0))


async def _describe(pool: Pool, entries: list[Entry], now: datetime) -> dict[int, Matched]:
    to_play = {tuple(row) for row in await pool.fetch(_STILL_TO_PLAY, [entry.player_id for entry in entries])}
    race_ids = {entry.id: entry.subject or "" for entry in entries if (entry.player_id, entry.subject) in to_play}
    races = await read_races(pool, list(set(race_ids.values()))) if race_ids else []
    calls = {race.id: call_for(race) for race in races if not race.status.is_final}
    return {number: calls[race_id] for number, race_id in race_ids.items() if race_id in calls}


async def _alert(pool: Pool, entry: Entry, call: Matched, language: Language) -> Alert | None:
    if call.ready_within_ms is None and not call.tournament:
        return None
    name = await pool.fetchval("SELECT name FROM stages WHERE id = $1", call.tournament)
    title = language.translate("event.called" if call.tournament else "site.rival_found")
    return Alert(title, name or "", f"/race/{call.race}", timedelta(milliseconds=call.ready_within_ms or 60_000))


# Nobody is called to a race while they are in another, so only their latest call can matter.
CALL: Final = Kind("call", _describe, kept_for=timedelta(days=1), most=1, can_be_read=False, alert=_alert)


async def call_players(connection: Connection, races: Sequence[RaceRecord]) -> list[str]:
    """Returns their ids, for `Delivery.hurry`."""
    letters = [Letter(seat.player.id, race.id) for race in races for seat in race.seats]
    await send_each(connection, CALL, letters)
    return [letter.player_id for letter in letters]


async def race_called_to(connection: Connection, player_id: str) -> RaceRecord | None:
    """Returns the race of that sort in which the player still has something to do."""
    row = await connection.fetchrow(_STILL_TO_PLAY, [player_id])
    return await read_race(connection, row["race_id"]) if row else None
