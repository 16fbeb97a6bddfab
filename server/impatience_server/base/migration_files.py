"""Reading the files in `sql/`."""

import re
from functools import cache
from typing import Final, NamedTuple

from .bundle import bundled

_TOKEN: Final = re.compile(r"""--.*|'[^']*'|"[^"]*"|(\$\w*\$)(?s:.*?)\1|(?s:.)""")


class Migration(NamedTuple):
    version: int
    name: str
    statements: list[str]
    awaits_older_nodes: bool
    """It takes away something that nodes of an earlier release use."""
    repeats: bool
    """Each of its statements is run until it changes no row."""


@cache
def migrations() -> list[Migration]:
    return [read_migration(path.stem, path.read_text("utf-8")) for path in sorted(bundled("sql").glob("*.sql"))]


def latest_version() -> int:
    return migrations()[-1].version


def read_migration(name: str, text: str) -> Migration:
    marks = text.partition("\n")[0].removeprefix("-- ").split("; ")
    tokens = (token[0] for token in _TOKEN.finditer(text) if not token[0].startswith("--"))
    pieces = "".join("\0" if token == ";" else token for token in tokens).split("\0")
    statements = [piece.strip() for piece in pieces if piece.strip()]
    version = int(name.partition("_")[0])
    return Migration(version, name, statements, "when older nodes have stopped" in marks, "repeat" in marks)
