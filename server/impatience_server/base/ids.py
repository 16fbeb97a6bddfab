"""Ids that can be read aloud: no 0, 1, i, l, o or u."""

import re
import secrets
from typing import Final

from impatience_engine.errors import quoted

from .errors import Code, Refusal

_ALPHABET: Final = "23456789abcdefghjkmnpqrstvwxyz"
_ID: Final = re.compile(f"[{_ALPHABET}]{{1,20}}")


def new_id(length: int = 10) -> str:
    """Returns a random id. The default length gives 49 bits."""
    return "".join(secrets.choice(_ALPHABET) for _ in range(length))


def read_id(typed: str, kind: str) -> str:
    """Returns the id that was typed, ignoring letter case, spaces and hyphens. `kind` names it in a refusal."""
    cleaned = "".join(typed.lower().replace("-", " ").split())
    if not _ID.fullmatch(cleaned):
        raise no_such(kind, typed)
    return cleaned


def no_such(kind: str, typed: str) -> Refusal:
    return Refusal(Code.NOT_FOUND, f"there is no {kind} {quoted(typed)}: check the id")


def read_number(typed: str, kind: str) -> int:
    """Reads an id that is a serial number, such as a case's."""
    digits = typed.strip()
    if not (digits.isascii() and digits.isdigit() and len(digits) < 18):
        raise no_such(kind, typed)
    return int(digits)
