"""What happens to a player's entries and events when their account is banned, unbanned or deleted.

These steps take no tournament's lock. They mark the entries and leave deadlines, and the director does the rest.
"""

from impatience_engine import tournaments as engine
from impatience_protocol.tournaments import TournamentStatus

from ..base.database import Connection
from ..cluster.deadlines import AT_ONCE
from ..players.reach import CAN_COME_BACK
from .change import TournamentChange

_MARK = f"""
WITH marked AS (
    UPDATE entrants SET barred = $2, removed = $2
    WHERE player_id = ANY($1) AND CASE WHEN $2 THEN NOT removed ELSE barred END RETURNING tournament_id
)
INSERT INTO tournament_deadlines SELECT DISTINCT tournament_id, {AT_ONCE}::timestamptz FROM marked
"""
_WAKE_ORGANISED = f"""
INSERT INTO tournament_deadlines SELECT id, {AT_ONCE} FROM tournaments JOIN stages USING (id)
WHERE status <> 'over' AND founder_id || organisers && $1
"""
_CAN_ANY_ACT = f"SELECT EXISTS (SELECT FROM players WHERE id = ANY($1) AND {CAN_COME_BACK})"


async def bar_entrants(connection: Connection, player_ids: list[str]) -> None:
    """They are removed from every event, even a finished one."""
    await connection.execute(_MARK, player_ids, True)


async def leave_organised_events(connection: Connection, player_ids: list[str]) -> None:
    """This must run while they are still listed as co-organisers."""
    await connection.execute(_WAKE_ORGANISED, player_ids)


async def readmit_entrants(connection: Connection, player_ids: list[str]) -> None:
    """They get their places in the standings back, but not the matches that they forfeited meanwhile."""
    await connection.execute(_MARK, player_ids, False)


async def withdraw_the_barred(change: TournamentChange) -> None:
    tournament = change.tournament
    rows = await change.connection.fetch(
        "SELECT player_id FROM entrants WHERE tournament_id = $1 AND barred", tournament.id
    )
    never_started = []
    for (player_id,) in rows:
        if tournament.event is None or player_id not in tournament.event.tallies:
            never_started.append(player_id)
        elif not tournament.cancelled:
            engine.withdraw(tournament.event, player_id)
    if never_started:
        await change.connection.execute(
            "DELETE FROM entrants WHERE tournament_id = $1 AND player_id = ANY($2)", tournament.id, never_started
        )


async def release_if_abandoned(change: TournamentChange) -> None:
    """Entrants mustn't wait for an organiser who can never come back to start the event, or to resume it."""
    tournament = change.tournament
    awaits_start = tournament.status is TournamentStatus.OPEN and not (tournament.starts_at or tournament.previous_id)
    is_paused = tournament.status is TournamentStatus.RUNNING and tournament.paused
    if not (awaits_start or is_paused) or await change.connection.fetchval(_CAN_ANY_ACT, tournament.organisers):
        return
    if awaits_start:
        await change.cancel("abandoned")
    else:
        tournament.paused = False
        await change.log("resumed_by_itself")
