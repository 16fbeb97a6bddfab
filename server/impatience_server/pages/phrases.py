"""The translations in `client/web/locales`. `name.ru` in `room.toml` is the Russian for the key `room.name`."""

import tomllib
from functools import cache
from typing import TypeAlias

from ..bundle import bundled

Phrase: TypeAlias = str | dict[str, str]
"""Text with `{values}`, or that for each of the language's plural forms."""


@cache
def phrases(language: str) -> dict[str, Phrase]:
    return {
        f"{path.stem}.{name}": by_language[language]
        for path in sorted(bundled("client/web/locales").glob("*.toml"))
        for name, by_language in tomllib.loads(path.read_text("utf-8")).items()
    }


def translate(language: str, key: str, **values: object) -> str:
    """For templates, which use no plurals: the browser has the rules for those."""
    phrase = phrases(language)[key]
    assert isinstance(phrase, str)
    return phrase.format(**values)
