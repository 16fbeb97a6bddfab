"""Finding an account by its name."""

from typing import Final

from impatience_protocol.documents import Player

from ..base.database import Pool
from ..base.limits import MAX_NAME_LENGTH
from .lookalikes import login_key
from .store import PLAYER

_MOST_FOUND: Final = 10
_MOST_KEYS: Final = 5 * _MOST_FOUND
_LAST_CHARACTER: Final = "\U0010ffff"


async def accounts_named(pool: Pool, typed: str) -> list[Player]:
    """Returns the first few accounts whose names begin with this text, ignoring letter case and stray spaces."""
    key = login_key(" ".join(typed.split())[: 4 * MAX_NAME_LENGTH])
    if key == login_key("") or not key.isprintable():
        return []
    rows = await pool.fetch(
        f"""SELECT key, {PLAYER} FROM name_keys JOIN players ON id = player_id
            WHERE key ~>=~ $1 AND key ~<~ $2 AND account AND NOT banned
            ORDER BY key USING ~<~ LIMIT {_MOST_KEYS}""",
        key,
        key + _LAST_CHARACTER,
    )
    # An account that a moderator renamed still logs in by its old name, but isn't found by it.
    return [player for row in rows if login_key((player := Player(*row[1:])).name) == row[0]][:_MOST_FOUND]
