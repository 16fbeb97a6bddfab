"""Records a release's surface: `python -m tests.stored.recording VERSION`. It keeps only what the users' docs show."""

import json
import re
import sys
from pathlib import Path

import msgspec

from impatience_server.base.settings import Settings
from impatience_server.web.openapi.document import describe_api

from . import surface

ROOT = Path(__file__).parents[2]
SURFACES = Path(__file__).with_name("surfaces")


def shown_in(docs):
    """Returns a test of whether these docs show a name as code."""
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", docs, re.DOTALL))
    return lambda name: re.search(rf"(?<!\w){re.escape(name)}(?!(?<=\w)\w)", code) is not None


def documented(described, is_shown):
    """Leaves out the names, members, commands, messages and fields that the docs don't show."""

    def names(members):
        kept = {name: each for name, each in members.items() if "__" in name or is_shown(name.rpartition(".")[2])}
        return {name: named(name.rpartition(".")[2], each) for name, each in kept.items()}

    def named(name, each):
        if each["kind"] != "class":
            return each
        # A class's constructor counts only if the docs call it.
        kept = {key: value for key, value in each.items() if key != "parameters" or is_shown(f"{name}(")}
        return kept | {"members": names(each["members"])}

    def fields(value):
        if isinstance(value, list):
            return [fields(each) for each in value]
        if not isinstance(value, dict):
            return value
        needed = {"t", *value.get("required", [])} if isinstance(value.get("required", []), list) else set()
        return {
            key: {name: fields(field) for name, field in each.items() if name in needed or is_shown(name)}
            if key == "properties"
            else fields(each)
            for key, each in value.items()
        }

    return {part: (names if part in ("names", "commands") else fields)(each) for part, each in described.items()}


def write(version, recorded):
    """One line for each name, route or schema, so that the file can be read."""

    def spelled(value, depth):
        if not (isinstance(value, dict) and value and depth < 3 and len(json.dumps(value)) > 2000):
            return json.dumps(value, ensure_ascii=False)
        lines = (f"{'  ' * (depth + 1)}{json.dumps(key)}: {spelled(each, depth + 1)}" for key, each in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{'  ' * depth}}}"

    (SURFACES / f"{version}.json").write_text(spelled(recorded, 0) + "\n", "utf-8")


if __name__ == "__main__":
    pages = [ROOT / "README.md", *(path for path in (ROOT / "docs").rglob("*.md") if "contributing" not in path.parts)]
    today = {
        "names": surface.describe_names(),
        "commands": surface.describe_commands(),
        "settings": surface.describe_settings(Settings),
        "messages": surface.describe_messages(),
        "http": surface.describe_http(msgspec.to_builtins(describe_api())),
    }
    write(sys.argv[1], documented(today, shown_in("\n".join(page.read_text("utf-8") for page in pages))))
