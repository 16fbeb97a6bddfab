"""What organisers say to their entrants."""

from datetime import datetime, timedelta
from typing import Final

from impatience_protocol.messages import Announced
from impatience_protocol.tournaments import Announcement

from ..base.database import Connection, Pool
from ..base.errors import Code, Refusal
from ..base.limits import MAX_ANNOUNCEMENTS
from ..messaging.inbox import Entry, Kind, Letter, send_each
from .change import TournamentChange
from .terms import clean_text

_TOLD: Final = """
SELECT entry.id, a.tournament_id, name, a.at, a.text
FROM unnest($1::bigint[], $2::text[], $3::text[], $4::bigint[]) entry (id, player_id, tournament_id, number)
JOIN announcements a ON (a.tournament_id, a.id) = (entry.tournament_id, number)
JOIN entrants ON (entrants.tournament_id, entrants.player_id) = (a.tournament_id, entry.player_id) AND NOT removed
JOIN stages ON stages.id = a.tournament_id
"""


async def _describe(pool: Pool, entries: list[Entry], now: datetime) -> dict[int, Announced]:
    columns = zip(*((entry.id, entry.player_id, entry.subject, int(entry.body)) for entry in entries), strict=True)
    return {number: Announced(str(number), *rest) for number, *rest in await pool.fetch(_TOLD, *columns)}


ANNOUNCEMENT: Final = Kind("announcement", _describe, kept_for=timedelta(hours=12))


async def announce(change: TournamentChange, typed: str) -> None:
    if not (text := clean_text(typed)):
        raise Refusal(Code.MALFORMED, "an announcement needs some text")
    number = await change.connection.fetchval(
        """INSERT INTO announcements (tournament_id, at, text) SELECT $1, $2, $3
           WHERE (SELECT count(*) FROM announcements WHERE tournament_id = $1) < $4 RETURNING id""",
        change.tournament.first_stage_id,
        change.now,
        text,
        MAX_ANNOUNCEMENTS,
    )
    if number is None:
        raise Refusal(Code.TOO_MANY, f"a tournament holds {MAX_ANNOUNCEMENTS} announcements", limit=MAX_ANNOUNCEMENTS)
    statement = "SELECT player_id, tournament_id FROM entrants WHERE tournament_id = $1 AND NOT removed"
    entrants = await change.connection.fetch(statement, change.tournament.first_stage_id)
    await send_each(change.connection, ANNOUNCEMENT, [Letter(row[0], row[1], number) for row in entrants])


async def read_announcements(database: Pool | Connection, tournament_id: str) -> list[Announcement]:
    statement = "SELECT at, text FROM announcements WHERE tournament_id = $1 ORDER BY id"
    return [Announcement(*row) for row in await database.fetch(statement, tournament_id)]
