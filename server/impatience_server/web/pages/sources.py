"""Reads the browser's source files: what a module imports, which phrases it can ask for, and what needn't be sent."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from typing import Final

_IMPORT: Final = re.compile(r'^(?:import|export) (?:[^";]+ from )?"([^"]+)";', re.MULTILINE)
_LATER_IMPORT: Final = re.compile(r'\bimport\.meta\.resolve\(\s*"([^"]+\.js)"')
_COMMENT_LINES: Final = re.compile(r"^ *(?://.*|/\*(?s:(?!\*/).)*\*/)$", re.MULTILINE)
_INDENT_OR_TYPE: Final = re.compile(r"^ +|/\*\* @type \{[^\n*]*\} \*/ ", re.MULTILINE)
_START_OF_KEY: Final = re.compile(r"""["'`](\w+\.[\w-]*)""")


def without_comments(source: str) -> str:
    """Drops lines of comment, indentation and types. Lines keep their numbers, so a stack trace fits the file."""
    return _INDENT_OR_TYPE.sub("", _COMMENT_LINES.sub(lambda comment: "\n" * comment[0].count("\n"), source))


def in_fewer_lines(styles: str) -> str:
    return re.sub(r"(?<=[{};,])\n+", "", styles).replace(";}", "}")


def imported(sources: Mapping[str, str], entries: Iterable[str], *, even_later: bool = False) -> list[str]:
    """Lists the entries and all that they import at once, or also those that they load later."""
    found = list(entries)
    for module in found:
        source = sources[module]
        for relative in _IMPORT.findall(source) + (_LATER_IMPORT.findall(source) if even_later else []):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(module), relative))
            if path not in found:
                found.append(path)
    return found


def key_starts(sources: Iterable[str]) -> tuple[str, ...]:
    """Finds how the keys that these modules can ask for begin, since a script may add to the end of a key."""
    return tuple({start for source in sources for start in _START_OF_KEY.findall(source)})
