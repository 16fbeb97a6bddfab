"""What becomes of unfinished races when the database may have gone back in time."""

from typing import Final

from impatience_engine.seeds import commitment

from ..base.database import Connection
from ..cluster.deadlines import AT_ONCE
from ..cluster.lineage import Setback
from ..deals.pool import secret_seed

# Every unfinished race has a deadline. A deal that several races share is left to the feature that shares it.
_SECRET: Final = """
SELECT id, variant, seed, origin, started_at, (heat->'is_sealed')::boolean AS has_heats_deal FROM races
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
    undealt = [race["id"] for race in races if race["started_at"] is None and race["has_heats_deal"] is None]
    # A heat that is counting down shares one seed, so it is played again. One that is gathering has none yet.
    await void_races(connection, [race["id"] for race in races if race["has_heats_deal"] and not race["started_at"]])
    await connection.execute(_RESEED, undealt, [secret_seed() for _ in undealt])
    exposed = [
        race
        for race in races
        if race["started_at"]
        and (setback.published is None or commitment(race["variant"], race["seed"]) in setback.published)
    ]
    rooms = [race["id"] for race in exposed if race["origin"] == "room"]
    # Like a room whose maker chose the seed, it then counts for no board.
    await connection.execute(_CHANGE.format("custom_seed = true"), rooms)
    await void_races(connection, [race["id"] for race in exposed if race["origin"] != "room"])


async def void_races(connection: Connection, race_ids: list[str]) -> None:
    """Have those of these races aborted that haven't ended."""
    await connection.execute(_CHANGE.format("is_void = true"), race_ids)
