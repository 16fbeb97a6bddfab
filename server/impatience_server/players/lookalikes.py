"""Decides when two names look so alike that only one account may have them."""

import re
import unicodedata
from functools import lru_cache
from typing import Final

from impatience_engine.seeds import PADDING

from ..base.database import Connection, Pool
from ..base.errors import Code, Refusal
from .names import clean_name

# Unicode's default-ignorable characters that aren't in a category of controls, and symbols that draw nothing.
_IGNORABLE: Final = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef"
    "\ufffc\U00016fe4\U0001d159]"
)
_LONGEST_SPELLING: Final = 1000
"""No way to write a name is longer, and folding takes time by the square of the length."""


def clean_account_name(typed: str) -> str:
    name = clean_name(typed)
    if invisible := next(filter(_is_invisible, name), None):
        raise Refusal(Code.BAD_NAME, f"a name can't hold invisible characters, such as U+{ord(invisible):04X}")
    return name


def login_key(typed: str) -> str:
    return "is:" + " ".join(_folded(" ".join(typed.strip(PADDING).split())[:_LONGEST_SPELLING]).split())


def keys_of(name: str) -> list[str]:
    """Returns the keys that a name reserves: two names clash if they share one.

    Case is folded both before and after look-alikes are replaced, since `I` looks like `l` and yet `i` doesn't.
    """
    visible = " ".join("".join(character for character in name if not _is_invisible(character)).split())
    keys = {login_key(name)}
    # Russians write е for ё, which also looks like the Latin ë.
    for spelling in (visible, visible.replace("ё", "е").replace("Ё", "Е")):
        keys.add("like:" + _folded(_shape(_folded(spelling))))
        # `L` stays a capital, or Lara would be taken for Iara.
        keys.add("seen:" + "L".join(map(_folded, _shape(spelling).split("L"))))
    return sorted(keys)


async def is_taken(database: Pool | Connection, name: str) -> bool:
    return bool(await database.fetchval("SELECT true FROM name_keys WHERE key = ANY($1) LIMIT 1", keys_of(name)))


async def refuse_if_taken(database: Pool | Connection, name: str) -> None:
    if await is_taken(database, name):
        raise _taken()


async def reserve_name(connection: Connection, player_id: str, name: str) -> None:
    """Call this in a transaction: it inserts the name's keys before it refuses, and the rollback removes them."""
    owners = await connection.fetch(
        """INSERT INTO name_keys SELECT unnest($2::text[]), $1
           ON CONFLICT (key) DO UPDATE SET key = excluded.key RETURNING player_id""",
        player_id,
        keys_of(name),
    )
    if any(owner != player_id for (owner,) in owners):
        raise _taken()


def _is_invisible(character: str) -> bool:
    return unicodedata.category(character)[0] == "C" or bool(_IGNORABLE.match(character))


def _folded(text: str) -> str:
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    # Turkish pairs İ with i and I with ı. A second dot on an i doesn't show.
    return re.sub("[iı]\u0307*", "i", folded)


def _shape(text: str) -> str:
    # NFKD alone would lose some likenesses, such as the lunate sigma's to c.
    letters = unicodedata.normalize("NFKD", "".join(map(_prototype, unicodedata.normalize("NFD", text))))
    return unicodedata.normalize("NFKC", "".join(map(_prototype, letters)))


@lru_cache(maxsize=4096)
def _prototype(character: str) -> str:
    """Returns the character that stands for all that look like this one.

    Unicode's confusables list maps a prototype to every member of its group, and a member to its prototype alone.
    """
    from confusable_homoglyphs.confusables import confusables_data  # It is large, and may never be needed.

    alike = confusables_data.get(character) or confusables_data.get(f"\u200e{character}\u200e") or []
    if len(alike) != 1:
        return character
    other: str = alike[0]["c"]
    is_prototype = len(confusables_data.get(other, ())) > 1
    return other.strip("\u200e") if is_prototype else min(character, other.strip("\u200e"))


def _taken() -> Refusal:
    return Refusal(Code.NAME_TAKEN, "an account has that name, or one that looks like it: choose another")
