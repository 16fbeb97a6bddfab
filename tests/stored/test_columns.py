"""Nodes of the last release go on serving from this release's schema."""

from tests.rig.migrating import migrate_to
from tests.rig.processes import query

COLUMNS = """
SELECT table_name, column_name FROM information_schema.columns JOIN pg_tables ON tablename = table_name
WHERE table_schema = current_schema() AND schemaname = current_schema()
"""
NEVER_JOINED = {("seats", "held_up_ms"), ("service", "is_only")}
"""The release has these names in `duels` and `notice`, and uses them in no statement that has the other table."""


async def test_no_added_column_can_make_an_older_nodes_join_ambiguous(node, database_url):
    await migrate_to(database_url, 23)
    released = set(map(tuple, await query(database_url, COLUMNS)))
    tables, names = (set(each) for each in zip(*released, strict=True))
    added = {(table, name) for table, name in await node.sql(COLUMNS) if table in tables} - released
    assert ("races", "seal") in added
    assert {(table, name) for table, name in added if name in names} == NEVER_JOINED
