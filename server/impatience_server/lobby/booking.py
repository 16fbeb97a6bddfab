"""Nobody is called to a race while they are in another.

A tournament that finds a player busy books both players of the match, and tries again. Neither the queue nor a later
booking can take them meanwhile, so the match isn't put off for ever.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Final

from ..base.database import Connection
from ..races.kinds import IS_MATCH, kind_where

# All variants and tournaments share one lock, since one player may be wanted by several.
LOCK: Final = "SELECT pg_advisory_xact_lock(hashtext('queue'))"

# A race that the player chose counts only while they are at its table, and if leaving it would cost them something.
# The OFFSET keeps Postgres from listing everyone who is racing, in order to check a few players.
_IS_RACING: Final = f"""EXISTS (
    SELECT FROM seats own JOIN races ON races.id = own.race_id
    WHERE own.player_id = {{player}} AND own.status IN ('waiting', 'ready', 'playing') AND own.ghost IS NULL
      AND races.ended_at IS NULL AND (
        {IS_MATCH}
        OR own.node_id IS NOT NULL AND races.started_at < {{chosen_before}} AND (
            {kind_where(lambda kind: kind.is_single_attempt)} OR EXISTS (
                SELECT FROM seats rival JOIN players ON players.id = rival.player_id
                WHERE rival.race_id = races.id AND rival.id <> own.id AND rival.ghost IS NULL AND level IS NULL)))
    OFFSET 0)"""
_CHOSEN_AT_ANY_TIME: Final = "'infinity'"
# Otherwise a player could hold up their match by starting one room after another.
_CHOSEN_BEFORE_BOOKING: Final = "(SELECT coalesce(min(since), 'infinity') FROM bookings WHERE player_id = wanted)"
_RACING: Final = "SELECT wanted FROM unnest($1::text[]) wanted WHERE " + _IS_RACING.format(
    player="wanted", chosen_before=_CHOSEN_BEFORE_BOOKING
)


def is_busy(player: str) -> str:
    """SQL for whether the player whose id this expression gives is racing or booked."""
    is_racing = _IS_RACING.format(player=player, chosen_before=_CHOSEN_AT_ANY_TIME)
    return f"({is_racing} OR EXISTS (SELECT FROM bookings WHERE bookings.player_id = {player}))"


async def busy_among(connection: Connection, player_ids: list[str]) -> list[str]:
    statement = f"SELECT wanted FROM unnest($1::text[]) wanted WHERE {is_busy('wanted')}"
    return [player_id for (player_id,) in await connection.fetch(statement, player_ids)]


async def racing_among(connection: Connection, player_ids: list[str]) -> set[str]:
    """Those whose present race a tournament must wait for."""
    return {player_id for (player_id,) in await connection.fetch(_RACING, player_ids)}


async def booked_by(connection: Connection, tournament_id: str) -> list[str]:
    statement = "SELECT player_id FROM bookings WHERE tournament_id = $1 ORDER BY player_id"
    return [player_id for (player_id,) in await connection.fetch(statement, tournament_id)]


async def book(connection: Connection, tournament_id: str, groups: Sequence[list[str]], now: datetime) -> list[bool]:
    """Say of each group whether it can be called now, and make the other groups the tournament's only bookings.

    The answer holds until the transaction ends.
    """
    held: dict[str, datetime] = {}
    if groups:
        await connection.execute(LOCK)
        wanted = [player for group in groups for player in group]
        racing = await racing_among(connection, wanted)
        rows = await connection.fetch(
            "SELECT player_id, since, tournament_id FROM bookings WHERE player_id = ANY($1) ORDER BY 2 DESC, 3 DESC",
            wanted,
        )
        own = {player: since for player, since, booker in rows if booker == tournament_id}
        earliest_other = {player: (since, booker) for player, since, booker in rows if booker != tournament_id}
        for group in groups:
            turn = min(own.get(player, now) for player in group), tournament_id
            if any(player in racing or earliest_other.get(player, turn) < turn for player in group):
                held |= dict.fromkeys(group, turn[0])
    await connection.execute("DELETE FROM bookings WHERE tournament_id = $1", tournament_id)
    if held:
        await connection.execute(
            "INSERT INTO bookings SELECT $1, * FROM unnest($2::text[], $3::timestamptz[])",
            tournament_id,
            list(held),
            list(held.values()),
        )
    return [held.keys().isdisjoint(group) for group in groups]
