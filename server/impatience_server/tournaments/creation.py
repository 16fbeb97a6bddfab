"""Making a tournament: from an organiser's terms, as a copy, or as the bracket of a cut."""

from datetime import datetime
from typing import Final

import msgspec

from impatience_protocol.tournaments import Terms

from ..base.database import Connection
from ..base.errors import Code, Refusal
from ..base.ids import new_id
from ..base.limits import MAX_OPEN_TOURNAMENTS
from ..base.migrations import has_older_nodes
from ..cluster.deadlines import AT_ONCE

_FIRST_SCHEMA_WITH_LEAGUES: Final = 130


async def insert_tournament(
    connection: Connection,
    maker_id: str,
    terms: Terms,
    *,
    entry_code: str | None = None,
    series_id: str | None = None,
    founding_id: str | None = None,
    previous_id: str | None = None,
    repeats_from: datetime | None = None,
) -> str:
    """Returns its id."""
    await require_nodes_for(connection, terms)
    tournament_id = new_id()
    await connection.execute(
        f"""WITH made AS (
                INSERT INTO tournaments (id, organiser_id, terms, listed, status, entry_code, series_id, founding_id,
                                         previous_id, repeats_from)
                VALUES ($1, $2, $3, $4, 'open', $5, $6, $7, $8, $9)
            )
            INSERT INTO tournament_deadlines VALUES ($1, {AT_ONCE})""",
        tournament_id,
        maker_id,
        msgspec.json.encode(terms).decode(),
        not terms.private,
        entry_code,
        series_id,
        founding_id,
        previous_id,
        (repeats_from or terms.starts_at) if terms.repeat else None,
    )
    return tournament_id


async def require_nodes_for(connection: Connection, terms: Terms) -> None:
    """A node from before leagues would call a league's players at once, and forfeit them all."""
    if terms.window_s and await has_older_nodes(connection, _FIRST_SCHEMA_WITH_LEAGUES):
        raise Refusal(Code.NOT_RUNNING, "leagues can be made once the server's upgrade has finished")


async def check_open_tournament_limit(connection: Connection, organiser_id: str) -> None:
    await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended('organises:' || $1, 0))", organiser_id)
    statement = "SELECT count(*) FROM tournaments WHERE organiser_id = $1 AND status <> 'over'"
    if await connection.fetchval(statement, organiser_id) >= MAX_OPEN_TOURNAMENTS:
        raise Refusal(
            Code.TOO_MANY_ROOMS,
            f"you have {MAX_OPEN_TOURNAMENTS} tournaments going: finish or cancel one",
            limit=MAX_OPEN_TOURNAMENTS,
        )
