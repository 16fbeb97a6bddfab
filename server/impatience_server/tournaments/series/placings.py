"""Final places, kept for profiles and seasons. They are worked out from a tournament's document when first wanted."""

from typing import Final

from impatience_protocol.clubs import Podium, Podiums
from impatience_protocol.tournaments import TournamentStatus

from ...base.database import Pool, transaction
from ...races.secrecy import is_event_held_from
from ..documents.public import MAKER_IS_NOT_BANNED, Documents

_PODIUMS_SHOWN: Final = 50
_MOST_PLACED_AT_ONCE: Final = 100
_IS_STALE: Final = "status = 'over' AND NOT cancelled AND placed_version IS DISTINCT FROM version"

MAY_READ: Final = """(t.listed OR (SELECT $2 = ANY(organisers) FROM stages WHERE stages.id = t.id)
    OR EXISTS (SELECT FROM entrants e WHERE e.tournament_id = t.id AND e.player_id = $2))"""
"""SQL for whether the player `$2` may be told of the tournament `t`. A private one's id is all that guards it."""


async def refresh_placings(pool: Pool, documents: Documents, tournament_ids: list[str]) -> None:
    stale = await pool.fetch(f"SELECT id FROM tournaments WHERE id = ANY($1) AND {_IS_STALE}", tournament_ids)
    for (tournament_id,) in stale:
        event = await documents.read(tournament_id)
        placed = [row for row in event.standings if not (row.is_absent or row.is_removed)]
        placed = placed if event.status is TournamentStatus.OVER else []
        async with transaction(pool) as connection:
            # The tournament may have changed again since. These places then stand until the next reader comes.
            if await connection.fetchval(
                """UPDATE tournaments SET placed_version = $2
                   WHERE id = $1 AND $2 BETWEEN coalesce(placed_version, 0) AND version RETURNING true""",
                tournament_id,
                event.version,
            ):
                await connection.execute("DELETE FROM placings WHERE tournament_id = $1", tournament_id)
                await connection.execute(
                    """INSERT INTO placings SELECT tournament_id, player_id, place
                       FROM unnest($2::text[], $3::int[]) AS placed (player_id, place) JOIN entrants USING (player_id)
                       WHERE tournament_id = $1 AND NOT removed""",
                    tournament_id,
                    [row.player for row in placed],
                    [row.place for row in placed],
                )


async def podiums_of(pool: Pool, documents: Documents, player_id: str, reader_id: str | None) -> Podiums:
    """The latest first. Where there was a cut, the podium is the bracket's."""
    stale = await pool.fetch(
        f"""SELECT id FROM entrants JOIN tournaments ON id = tournament_id WHERE player_id = $1 AND {_IS_STALE}
            ORDER BY ended_at DESC LIMIT {_MOST_PLACED_AT_ONCE}""",
        player_id,
    )
    await refresh_placings(pool, documents, [tournament_id for (tournament_id,) in stale])
    rows = await pool.fetch(
        f"""SELECT id, name, place, ended_at
            FROM placings JOIN tournaments t ON t.id = tournament_id JOIN stages USING (id)
            WHERE player_id = $1 AND place <= 3 AND status = 'over' AND NOT cancelled AND {MAY_READ}
              AND {MAKER_IS_NOT_BANNED} AND NOT EXISTS (SELECT FROM players WHERE id = $1 AND banned)
              AND NOT {is_event_held_from("$2", "t.id")}
              AND NOT EXISTS (SELECT FROM tournaments bracket WHERE bracket.id = t.next_id AND NOT bracket.cancelled)
            ORDER BY ended_at DESC LIMIT {_PODIUMS_SHOWN}""",
        player_id,
        reader_id,
    )
    return Podiums([Podium(*row) for row in rows])
