import asyncio
import time

from impatience_server.base.database import OUTAGE, as_columns, drop_connections, open_pool
from tests.rig.processes import query


async def test_postgres_reads_columns_back_as_the_rows_they_came_from(postgres_url):
    rows = [
        (2**40, "playing", bytes(range(256)), None),
        (-1, 'a "quoted", {braced} back\\slash', b"", 0),
        (0, "null", b"\0", 7),
        (1, " ход ", b"\xff\xff", None),
    ]
    stored = await query(
        postgres_url,
        """SELECT id, word, decode(moves, 'base64'), ms
           FROM unnest($1::text::bigint[], $2::text::text[], $3::text::text[], $4::text::int[])
           AS given (id, word, moves, ms)""",
        *as_columns(rows),
    )
    assert [tuple(row) for row in stored] == rows


async def test_a_connection_that_is_cut_at_any_step_of_a_query_reports_an_outage(postgres_url):
    pool, cut = await open_pool(postgres_url, size=1), 0
    for turns in range(12):
        async with pool.acquire() as connection:
            asking = asyncio.create_task(connection.fetchval(f"SELECT {turns}"))
            for _ in range(turns):
                # Postgres answers before the loop's next turn, so each turn is the same step every time.
                time.sleep(0.01)
                await asyncio.sleep(0)
            drop_connections()
            try:
                assert await asking == turns
            except OUTAGE:
                cut += 1
    pool.terminate()
    assert cut
