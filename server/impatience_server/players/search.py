"""Finding an account by its name."""

from itertools import product
from operator import add
from typing import Final

from impatience_protocol.documents import Player

from ..base.database import Pool
from ..base.limits import MAX_NAME_LENGTH
from .lookalikes import login_key
from .store import PLAYER

_MOST_FOUND: Final = 10
_MOST_KEYS: Final = 5 * _MOST_FOUND
_MOST_RESPELT: Final = 3
_LAST_CHARACTER: Final = "\U0010ffff"


async def accounts_named(pool: Pool, typed: str) -> list[Player]:
    """Returns the first few accounts whose names begin with this text, ignoring case, stray spaces and ё's dots."""
    key = login_key(" ".join(typed.split())[: 4 * MAX_NAME_LENGTH])
    if key == login_key("") or not key.isprintable():
        return []
    # The index finds each spelling of the first few, and the rest are compared.
    parts = key.replace("ё", "е").split("е", _MOST_RESPELT + 1)[: _MOST_RESPELT + 1]
    starts = [parts[0] + "".join(map(add, letters, parts[1:])) for letters in product("её", repeat=len(parts) - 1)]
    rows = await pool.fetch(
        f"""SELECT found.* FROM unnest($1::text[]) start, LATERAL (
                SELECT key, {PLAYER} FROM name_keys JOIN players ON id = player_id
                WHERE key ~>=~ start AND key ~<~ (start || $2) AND starts_with(replace(key, 'ё', 'е'), $3)
                  AND account AND NOT banned
                ORDER BY key USING ~<~ LIMIT {_MOST_KEYS}
            ) found ORDER BY key USING ~<~""",
        starts,
        _LAST_CHARACTER,
        key.replace("ё", "е"),
    )
    # An account that a moderator renamed still logs in by its old name, but isn't found by it.
    return [player for row in rows if login_key((player := Player(*row[1:])).name) == row[0]][:_MOST_FOUND]
