"""Telling a racer the result of a race that went on after their own play was over."""

from datetime import datetime, timedelta
from typing import Final

from impatience_engine import SeatStatus
from impatience_engine.race import done_at
from impatience_protocol.messages import RaceEnded

from ..base.database import Connection, Pool
from ..messaging.inbox import Entry, Kind, Letter, send_each
from .ending import PackedMoves
from .public import describe
from .race import RaceRecord
from .rows import read_races

_TIME_TO_LEAVE: Final = timedelta(seconds=2)
"""Checking a finish takes less than this, and nobody has gone on to another race by then."""


async def _describe(pool: Pool, entries: list[Entry], now: datetime) -> dict[int, RaceEnded]:
    races = {race.id: race for race in await read_races(pool, list({entry.subject or "" for entry in entries}))}
    return {
        entry.id: RaceEnded(str(entry.id), describe(race, entry.player_id))
        for entry in entries
        if (race := races.get(entry.subject or ""))
    }


RACE_ENDED: Final = Kind("race_ended", _describe, most=5)


async def tell_those_done_early(connection: Connection, race: RaceRecord, packed: PackedMoves) -> None:
    """A tournament tells its own players, and a program has no page to read it on."""
    if race.tournament_id or race.started_at is None or len(race.people) < 2:
        return
    latest_ms = (race.now - race.started_at - _TIME_TO_LEAVE) / timedelta(milliseconds=1)
    letters = [
        Letter(seat.player.id, race.id)
        for seat in race.people
        if seat.status is not SeatStatus.UNFINISHED
        and (done_at(seat) or 0) < latest_ms
        and not (seat.player.bot or seat.is_barred)
    ]
    await send_each(connection, RACE_ENDED, letters)
