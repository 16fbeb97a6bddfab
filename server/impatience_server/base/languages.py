"""The site's languages. Each is one file in `client/web/locales`, and English fills in whatever that leaves out."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Final, TypeAlias

from .bundle import bundled

DEFAULT_LANGUAGE: Final = "en"

Phrase: TypeAlias = str | dict[str, str]
"""Text with `{values}` in it, or such a text for each of the language's plural forms."""


@dataclass(frozen=True, kw_only=True)
class Language:
    code: str
    name: str
    decimal_comma: bool
    guest_names: list[str]
    phrases: dict[str, Phrase]
    """The phrase `name` in a file's `[room]` has the key `room.name`."""

    def translate(self, key: str, **values: object) -> str:
        """Fill in a phrase for a template. Only scripts use plurals, since the browser has the rules for them."""
        phrase = self.phrases[key]
        assert isinstance(phrase, str)
        return phrase.format(**values)


@cache
def languages() -> dict[str, Language]:
    """Every language, by its code."""
    paths = sorted(bundled("client/web/locales").glob("*.toml"))
    return read_languages({path.stem: path.read_text("utf-8-sig") for path in paths})


def read_languages(files: Mapping[str, str]) -> dict[str, Language]:
    """Make languages from the text of their files, which are given by code."""
    parsed = {code: tomllib.loads(text) for code, text in files.items()}
    return {code: _with_fallback(code, own, parsed[DEFAULT_LANGUAGE]) for code, own in parsed.items()}


def _with_fallback(code: str, own: dict[str, Any], default: dict[str, Any]) -> Language:
    phrases = {
        f"{section}.{name}": phrase
        for file in (default, own)
        for section, named in file.items()
        if section != "language"
        for name, phrase in named.items()
    }
    about = default["language"] | {"name": code} | own.get("language", {})
    return Language(code=code, phrases=phrases, **about)
