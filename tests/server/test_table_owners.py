"""Reads the source to check that each table is written by one package, and that web/ holds no SQL."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
SERVER = ROOT / "server"

OWNERS = {
    owner: " ".join(re.findall(r"\w+", tables))
    for owner, tables in re.findall(r"^\| `(\w+)/` \|(.*)", (ROOT / "docs/contributing/database.md").read_text(), re.M)
}
KEPT_BY_TRIGGERS = {"board_bands"}
# A table's name is in lower case. A brace stands for a name that is filled in at run time, which no owner may use.
WRITE = re.compile(r"\b(?:INSERT\s+INTO|MERGE\s+INTO|UPDATE|DELETE\s+FROM|TRUNCATE)\s+(?:ONLY\s+)?([a-z_]+|\{)")
SQL = re.compile(r"\b(?:SELECT|INSERT\s+INTO|UPDATE|DELETE\s+FROM|NOTIFY)\b")


def strings_in(path):
    """The parser joins adjacent literals. Each value in an f-string becomes `{}`."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.JoinedStr):
            yield "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def test_each_table_is_written_by_its_owner_alone():
    writers = {}
    for path in SERVER.rglob("*.py"):
        program, package, *_ = path.relative_to(SERVER).parts
        for table in (table for text in strings_in(path) for table in WRITE.findall(text)):
            writers.setdefault(table, set()).add(package if program == "impatience_server" else program)
    assert writers == {table: {owner} for owner, tables in OWNERS.items() for table in tables.split()}


def test_every_table_has_an_owner():
    schema = "".join(path.read_text() for path in (ROOT / "sql").glob("*.sql"))
    made = set(re.findall(r"CREATE (?:UNLOGGED )?TABLE (\w+)", schema)) - set(re.findall(r"DROP TABLE (\w+)", schema))
    for old, new in re.findall(r"ALTER TABLE (\w+) RENAME TO (\w+)", schema):
        made = made - {old} | {new}
    assert made | {"migrations"} == {table for tables in OWNERS.values() for table in tables.split()} | KEPT_BY_TRIGGERS


def test_web_holds_no_sql():
    paths = list((SERVER / "impatience_server/web").rglob("*.py"))
    assert paths
    assert [(path.name, text) for path in paths for text in strings_in(path) if SQL.search(text)] == []
