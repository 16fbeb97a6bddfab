"""Telling whether a player may have looked at the day's deal under another name. No address outlives its day."""

from datetime import date, timedelta
from typing import Final

from ..base.database import Connection, Pool
from ..cluster.clock import Clock
from ..races.race import RaceRecord

_NEW_ACCOUNT: Final = timedelta(days=1)

_NOTE: Final = """
INSERT INTO daily_addresses SELECT $2, $3, $4, $5, NOT ranked OR signed_up_at > now() - $6::interval IS TRUE
FROM players WHERE id = $1 ON CONFLICT DO NOTHING
"""
# The attempts of unknown players other than $3, who may be null.
_OTHERS: Final = """
SELECT FROM daily_addresses other JOIN races ON races.id = other.race_id JOIN seats USING (race_id)
WHERE day = $1 AND other.variant = $2 AND is_unknown AND seats.player_id IS DISTINCT FROM $3
"""
_JUDGE: Final = f"""
UPDATE daily_attempts SET was_seen = true WHERE race_id = $4 AND EXISTS (
    {_OTHERS} AND started_at < $5 AND address IN (SELECT address FROM daily_addresses WHERE race_id = $4))
"""


async def note_address(connection: Connection, race: RaceRecord, address: str) -> None:
    player_id = race.seats[0].player.id
    await connection.execute(_NOTE, player_id, race.id, address, _day_of(race), race.variant, _NEW_ACCOUNT)
    await judge_attempt(connection, race)


async def judge_attempt(connection: Connection, race: RaceRecord) -> None:
    """Marks the attempt if an unknown player at its address was dealt first.

    This is asked again at the attempt's end, since a player could ask for theirs, and look before getting ready.
    """
    player_id = race.seats[0].player.id
    await connection.execute(_JUDGE, _day_of(race), race.variant, player_id, race.id, race.started_at or race.now)


async def is_seen_at(pool: Pool, address: str, day: date, variant: str, reader_id: str | None) -> bool:
    """Whether an attempt from here would come second. One that is about to be dealt counts already."""
    statement = f"SELECT EXISTS ({_OTHERS} AND address = $4 AND (started_at IS NOT NULL OR ended_at IS NULL))"
    is_seen: bool = await pool.fetchval(statement, day, variant, reader_id, address)
    return is_seen


async def forget_addresses(pool: Pool, clock: Clock) -> None:
    await pool.execute("DELETE FROM daily_addresses WHERE day < $1", clock.now().date())


def _day_of(race: RaceRecord) -> date:
    assert race.sealed_until
    return race.sealed_until.date() - timedelta(days=1)
