from impatience_server.database import as_columns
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
