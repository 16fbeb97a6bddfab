"""The settings of the site that a player can choose, and an account's choices in Postgres."""

from collections.abc import Mapping
from functools import cache
from typing import Final

import msgspec

from impatience_engine.errors import quoted
from impatience_engine.variants import VARIANTS

from ..base.database import Connection, Pool
from ..base.errors import Code, Refusal
from ..base.languages import languages

CHOICES: Final = {
    "theme": ("auto", "light", "dark"),
    "deck": ("two", "four"),
    "print": ("usual", "large"),
    "sound": ("on", "off"),
    "safe": ("off", "on"),
    "finish": ("off", "on"),
    "stock": ("left", "right"),
    "reach": ("high", "low"),
    "speed": ("normal", "slow", "fast", "off"),
    "clock": ("on", "off"),
    "level": ("easy", "medium", "hard"),
    "rated": ("on", "off"),
    "mixed": ("on", "off"),
    "variant": tuple(VARIANTS),
}
"""Each setting's values, with the default first. The language isn't here, since its default is the browser's."""

# The account's row is held, so that its erasure can't pass this by.
_SAVE: Final = """
INSERT INTO preferences SELECT id, $2::text::jsonb FROM players WHERE id = $1 AND account FOR SHARE
ON CONFLICT (player_id) DO UPDATE SET chosen = preferences.chosen || excluded.chosen
"""


@cache
def allowed_values() -> dict[str, tuple[str, ...]]:
    return CHOICES | {"language": tuple(languages())}


def clean_preferences(typed: Mapping[str, str]) -> dict[str, str]:
    """Leaves out the names that it doesn't know, and refuses a value that it doesn't know."""
    chosen = {name: value.strip().lower() for name, value in typed.items() if name in allowed_values()}
    for name, value in chosen.items():
        if value not in (values := allowed_values()[name]):
            raise Refusal(Code.MALFORMED, f"expected {name} to be one of {', '.join(values)}, but got {quoted(value)}")
    return chosen


async def read_preferences(pool: Pool, player_id: str) -> dict[str, str]:
    stored = await pool.fetchval("SELECT chosen::text FROM preferences WHERE player_id = $1", player_id)
    return msgspec.json.decode(stored or "{}", type=dict[str, str])


async def save_preferences(database: Pool | Connection, player_id: str, chosen: Mapping[str, str]) -> None:
    """Changes these settings alone, so that two devices don't undo each other's choices."""
    await database.execute(_SAVE, player_id, msgspec.json.encode(chosen).decode())


async def forget_preferences(connection: Connection, player_ids: list[str]) -> None:
    await connection.execute("DELETE FROM preferences WHERE player_id = ANY($1)", player_ids)
