"""Very many stored races, in the columns that every release has."""

import asyncpg

_FILL = """
WITH made AS (
    INSERT INTO races (id, origin, variant, seed, custom_seed, time_limit_s, countdown_s, spectate, delay_s, capacity,
                       status, removed, version, waits_until, started_at, ended_at, listed)
    SELECT 'old' || md5(i::text), 'queue', 'klondike-1', md5(i::text), false, 900, 3, 'sealed', 0, 2, 'over', '{}', 5,
           at, at, at + interval '5 min', true
    FROM generate_series(1, $1) i, LATERAL (SELECT now() - interval '1 year' + i * interval '10 s' AS at) start
)
INSERT INTO seats (race_id, player_id, status, epoch, n, peak, time_ms, score, done_ms, place, moves, listed)
SELECT 'old' || md5(i::text),
       CASE WHEN place = 1 AND (i <= $3 OR i % 10 = 0) THEN $2 ELSE 'old' || (2 * i + place) % 10000 END,
       'stopped', 1, 100, 30 - place, 200000, 300, 300000, place, decode(repeat('000400', 100), 'hex'), true
FROM generate_series(1, $1) i, generate_series(1, 2) place ORDER BY i
"""


async def store_races(database_url: str, count: int, player_id: str, in_first: int) -> None:
    """Each has two seats of 100 moves. The player is in the first so many, and then in every tenth."""
    database = await asyncpg.connect(database_url)
    await database.execute(
        "INSERT INTO players (id, name, bot) SELECT 'old' || i, 'Old', false FROM generate_series(0, 9999) i"
    )
    await database.execute(_FILL, count, player_id, in_first)
    await database.execute("ANALYZE")
    await database.close()
