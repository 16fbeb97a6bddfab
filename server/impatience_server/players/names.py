"""What a player may be called."""

import secrets
import unicodedata
from contextlib import suppress
from typing import Final

from impatience_engine.seeds import PADDING

from ..base.errors import Code, Refusal
from ..base.languages import Language, languages
from ..base.limits import MAX_NAME_LENGTH

MOST_COMPOSED: Final = 4
"""Normalising joins at most this many characters into one."""
_DIRECTION_CONTROLS: Final = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_BLANK_LETTERS: Final = "\u115f\u1160\u2800\u3164\uffa0"


def friendly_name(language: Language) -> str:
    return " ".join(secrets.choice(words.split()) for words in language.guest_names)


def translated_name(made_up: str, language: Language) -> str:
    """Returns the name with the words at the same places in this language's lists, or else a new one."""
    words = made_up.split()[: len(language.guest_names)]
    for source in (language, *languages().values()):
        with suppress(ValueError, IndexError):
            lists = zip(words, source.guest_names, language.guest_names, strict=True)
            return " ".join(theirs.split()[own.split().index(word)] for word, own, theirs in lists)
    return friendly_name(language)


def shown_name(language: Language, name: str, level: str | None) -> str:
    """The house's bots have a name in each language, and keep the number after it."""
    return " ".join([language.translate(f"bot.{level}_name"), *name.split()[1:]]) if level else name


def clean_name(typed: str, longest: int = MAX_NAME_LENGTH) -> str:
    name = typed.strip(PADDING)
    # Normalising takes time by the square of the length.
    if len("".join(name.split())) > MOST_COMPOSED * longest:
        raise _too_long(name, longest)
    name = unicodedata.normalize("NFC", name)
    categories = {unicodedata.category(character) for character in set(name) if character not in _BLANK_LETTERS}
    if {"Cc", "Cs", "Zl", "Zp"} & categories or set(name) & set(_DIRECTION_CONTROLS):
        raise Refusal(Code.BAD_NAME, "a name is one line of text, with no control characters")
    name = " ".join(name.split())
    if not any(category[0] in "LNPS" for category in categories):
        raise Refusal(Code.BAD_NAME, "a name needs a visible character")
    if len(name) > longest:
        raise _too_long(name, longest)
    return name


def _too_long(name: str, longest: int) -> Refusal:
    message = f"a name has at most {longest} characters, but this one has {len(name)}"
    return Refusal(Code.BAD_NAME, message, limit=longest)


def name_imposed() -> Refusal:
    return Refusal(Code.NAME_IMPOSED, "a moderator chose your name, and you keep it, even if you sign up")
