"""A format is its own file, a line in the registry and its phrases. No other source knows which formats exist."""

import re
import tomllib
from pathlib import Path

import pytest

from impatience_engine.tournaments import FORMATS

ROOT = Path(__file__).parents[2]
FORMATS_FOLDER = ROOT / "engine/impatience_engine/tournaments/formats"
SOURCES = {
    path: path.read_text()
    for folder in ("engine", "server", "client", "sql")
    for path in (ROOT / folder).rglob("*")
    if path.suffix in (".py", ".js", ".html", ".css", ".sql") and FORMATS_FOLDER not in path.parents
}
# These also have their everyday meanings, so they count only as values, keys or selectors.
EVERYDAY_WORDS = ("single", "double")


def mention_of(name):
    spelling = name.replace("_", "[ _-]?")
    if name in EVERYDAY_WORDS:
        spelling = rf"""["'`.]{name}["'`]|\.{name}\b|(format|terms|is)_{name}\b|{name}[ _-]?elimination"""
    return re.compile(rf"{spelling}|\b{type(FORMATS[name]).__name__}\b", re.IGNORECASE)


@pytest.mark.parametrize("name", FORMATS)
def test_no_other_source_names_a_format(name):
    assert {path.suffix for path in SOURCES} == {".py", ".js", ".html", ".css", ".sql"}
    mention = mention_of(name)
    assert mention.search(f"WHEN '{name}' THEN")
    found = {str(path.relative_to(ROOT)): hit[0] for path, text in SOURCES.items() if (hit := mention.search(text))}
    assert not found, "ask the format's traits, or add a method to Format"


@pytest.mark.parametrize("name", FORMATS)
def test_a_format_has_its_own_file_and_its_phrases(name):
    event_format = FORMATS[name]
    assert type(event_format).__module__ == f"impatience_engine.tournaments.formats.{name}"
    assert event_format.traits.takes_duration == (event_format.default_duration_s is not None)
    needed = {f"format_{name}", f"terms_{name}"}
    if event_format.traits.tie_break:
        needed.add(f"tie_break_{event_format.traits.tie_break}")
    assert needed <= tomllib.loads((ROOT / "client/web/locales/en.toml").read_text())["event"].keys()
