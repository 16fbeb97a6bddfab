"""A player dodges a rated match by not starting it. Each dodge after the day's first earns a longer wait."""

import math
from datetime import timedelta
from typing import Final

from ..base.database import Connection, Pool
from ..base.errors import Code, Refusal
from ..races.ending import PackedMoves
from ..races.kinds import Dodge
from ..races.race import RaceRecord

_REMEMBERED: Final = timedelta(days=1)
_FIRST_WAIT_S: Final = 30
_LONGEST_WAIT_S: Final = 3600


async def note_dodges(connection: Connection, race: RaceRecord, _: PackedMoves) -> None:
    was_promised = race.kind.dodge is Dodge.ONCE_MATCHED or (race.kind.dodge and race.started_at)
    if race.absent and race.rated and was_promised:
        await connection.execute("INSERT INTO dodges SELECT unnest($1::text[])", race.absent)


def recent_dodges(player: str) -> str:
    """SQL for how many matches this player has dodged lately, and the time since the last."""
    return f"""SELECT count(*), now() - max(dodged_at) FROM dodges
               WHERE player_id = {player} AND dodged_at > now() - interval '{_REMEMBERED.total_seconds()} s'"""


async def refuse_if_dodging(connection: Connection, player_id: str) -> None:
    [dodges] = await connection.fetch(recent_dodges("$1"), player_id)
    refuse_after_dodges(*dodges)


def refuse_after_dodges(count: int, since: timedelta) -> None:
    if count > 1 and (left_s := min(_FIRST_WAIT_S * 2 ** (count - 2), _LONGEST_WAIT_S) - since.total_seconds()) > 0:
        message = f"you didn't start {count} rated races today: wait {math.ceil(left_s)} s, or play unrated"
        raise Refusal(Code.DODGED, message, retry_after_s=left_s)


async def forget_old_dodges(pool: Pool) -> None:
    await pool.execute("DELETE FROM dodges WHERE dodged_at < now() - $1::interval", _REMEMBERED)
