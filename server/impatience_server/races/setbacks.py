"""What becomes of unfinished races when the database may have gone back in time."""

from typing import Final

from impatience_engine.seeds import commitment

from ..base.database import Connection
from ..cluster.deadlines import AT_ONCE
from ..cluster.lineage import Setback
from ..deals.pool import empty_pool, secret_seed
from .kinds import IS_ROOM
from .secrecy import Seal

# Every unfinished race has a deadline. A deal that several races share is left to the feature that shares it.
_SECRET: Final = f"""
SELECT id, variant, seed, {IS_ROOM} AS is_room, started_at, heat IS NOT NULL AS is_in_heat, seal FROM races
WHERE id IN (SELECT race_id FROM deadlines) AND ended_at IS NULL AND NOT custom_seed AND sealed_until IS NULL
ORDER BY id FOR NO KEY UPDATE
"""
_CHANGE: Final = f"""
WITH changed AS (
    UPDATE races SET version = version + 1, {{}} WHERE races.id = ANY($1) AND ended_at IS NULL RETURNING races.id
)
INSERT INTO deadlines SELECT id, {AT_ONCE} FROM changed
"""
_RESEED: Final = _CHANGE.format(
    "seed = ($2::text[])[array_position($1, id)], grade = NULL, wants_deal = (deal <> 'any')"
)


async def withdraw_race_seeds(connection: Connection, setback: Setback) -> None:
    """Undealt races get new seeds. A running race whose seed may be out is aborted, unless it is only a room's."""
    races = await connection.fetch(_SECRET)
    undealt = [race["id"] for race in races if race["started_at"] is None and not race["is_in_heat"]]
    # A heat that is counting down shares one seed, so it is played again. One that is gathering has none yet.
    counting_down = [race["id"] for race in races if race["seal"] == Seal.ROUND and not race["started_at"]]
    await void_races(connection, counting_down)
    await connection.execute(_RESEED, undealt, [secret_seed() for _ in undealt])
    exposed = [
        race
        for race in races
        if race["started_at"]
        and (setback.published is None or commitment(race["variant"], race["seed"]) in setback.published)
    ]
    rooms = [race["id"] for race in exposed if race["is_room"]]
    # Like a room whose maker chose the seed, it then counts for no board.
    await connection.execute(_CHANGE.format("custom_seed = true"), rooms)
    await void_races(connection, [race["id"] for race in exposed if not race["is_room"]])
    # The pool was emptied before this, but a race may have put a deal back meanwhile.
    await empty_pool(connection, setback)


async def void_races(connection: Connection, race_ids: list[str]) -> None:
    """Have those of these races aborted that haven't ended."""
    await connection.execute(_CHANGE.format("is_void = true"), race_ids)
