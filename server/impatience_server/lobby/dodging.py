"""A growing wait for those who keep getting rated matches aborted."""

from datetime import timedelta
from typing import Final

from ..database import Connection, Pool
from ..errors import Code, Refusal

_REMEMBERED: Final = timedelta(days=1)
_FIRST_WAIT_S: Final = 30
_LONGEST_WAIT_S: Final = 3600


async def note_dodges(connection: Connection, player_ids: list[str]) -> None:
    await connection.execute("INSERT INTO dodges SELECT unnest($1::text[])", player_ids)


async def refuse_a_dodger(connection: Connection, player_id: str) -> None:
    """The first dodge in a day is free."""
    [(count, since)] = await connection.fetch(
        "SELECT count(*), now() - max(dodged_at) FROM dodges WHERE player_id = $1 AND dodged_at > now() - $2::interval",
        *(player_id, _REMEMBERED),
    )
    if count > 1 and (left_s := min(_FIRST_WAIT_S * 2 ** (count - 2), _LONGEST_WAIT_S) - since.total_seconds()) > 0:
        raise Refusal(Code.DODGED, f"you didn't start {count} rated races today: wait {left_s:.0f} s, or play unrated")


async def forget_old_dodges(pool: Pool) -> None:
    await pool.execute("DELETE FROM dodges WHERE dodged_at < now() - $1::interval", _REMEMBERED)
