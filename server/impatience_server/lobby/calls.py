"""Calling players to a race that was made for them: by the queue, a challenge or a tournament."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Final

from impatience_engine import SeatStatus
from impatience_protocol.documents import RaceStatus
from impatience_protocol.messages import Matched

from ..base.database import Connection, Pool
from ..base.languages import Language
from ..messaging.inbox import Alert, Entry, Kind, Letter, send_each
from ..races.kinds import IS_MATCH
from ..races.race import RaceRecord
from ..races.rows import read_race, read_races

_STILL_TO_PLAY: Final = (SeatStatus.WAITING, SeatStatus.READY, SeatStatus.PLAYING)


def called_to(player: str) -> str:
    """SQL for the id of a race of that sort in which this player still has something to do, or null."""
    return f"""(
        SELECT race_id FROM seats JOIN races ON races.id = race_id
        WHERE player_id = {player} AND seats.status IN ({", ".join(f"'{status}'" for status in _STILL_TO_PLAY)})
          AND ended_at IS NULL AND {IS_MATCH} LIMIT 1)"""


def call_for(race: RaceRecord) -> Matched:
    if race.started_at:
        return Matched(race.id, race.tournament_id)
    due = race.ready_by if race.status is RaceStatus.WAITING else race.waits_until
    return Matched(race.id, race.tournament_id, max(int((due - race.now).total_seconds() * 1000), 0))


async def _describe(pool: Pool, entries: list[Entry], now: datetime) -> dict[int, Matched]:
    races = await read_races(pool, list({entry.subject or "" for entry in entries}), even_if_ended=False)
    calls = {
        (seat.player.id, race.id): call_for(race)
        for race in races
        for seat in race.seats
        if race.kind.is_match and seat.status in _STILL_TO_PLAY
    }
    return {entry.id: call for entry in entries if (call := calls.get((entry.player_id, entry.subject or "")))}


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
    race_id = await connection.fetchval(f"SELECT {called_to('$1')}", player_id)
    return await read_race(connection, race_id) if race_id else None
