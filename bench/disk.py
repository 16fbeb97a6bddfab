"""What a finished race takes on the disk."""

import asyncio

import asyncpg

from .driver import burst, seat_racers
from .games import scripts
from .stage import Stage

_MOVES, _RACES_A_WAVE = 150, 50
_SIZE = "SELECT pg_database_size(current_database())"


async def measure(stage: Stage, races: int) -> None:
    """The first wave isn't counted, as it gives each table and index its first pages."""
    database, played, sizes = await asyncpg.connect(stage.database_url), scripts(12, _MOVES), []
    waves = races // _RACES_A_WAVE
    for _ in range(1 + waves):
        racers = await seat_racers(stage.url, 2 * _RACES_A_WAVE, played)
        for _ in range(_MOVES // 10):
            await burst(racers, 10)
        for racer in racers:
            racer.send({"t": "stop"})
        while await database.fetchval("SELECT count(*) FROM races WHERE ended_at IS NULL"):  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        for racer in racers:
            racer.transport.close()
        # As autovacuum would in the hours that these races stand for.
        await database.execute("VACUUM")
        sizes.append(await database.fetchval(_SIZE))
    await database.close()
    counted = waves * _RACES_A_WAVE
    print(f"{counted:,} races, each between two new guests who make {_MOVES} moves")
    print(f"The database grew from {sizes[0] / 2**20:.1f} to {sizes[-1] / 2**20:.1f} MiB")
    print(f"{(sizes[-1] - sizes[0]) / counted / 1024:.1f} KiB a race")
