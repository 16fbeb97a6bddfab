"""What a player can do about their own place in a tournament."""

from impatience_engine import tournaments as formats
from impatience_protocol.tournaments import TournamentStatus

from ..chores import Chore, wake_workers
from ..errors import Code, Refusal
from .sitting import Sitting

_ONE = "tournament_id = $1 AND player_id = $2"


async def enter(sitting: Sitting, player_id: str) -> None:
    """Entering again changes nothing."""
    tournament, connection = sitting.tournament, sitting.connection
    is_late = tournament.status is TournamentStatus.RUNNING and sitting.now < (tournament.closes_at or sitting.now)
    if not is_late:
        sitting.require_open()
    if tournament.terms.rated and not await connection.fetchval("SELECT ranked FROM players WHERE id = $1", player_id):
        raise Refusal(Code.NEEDS_ACCOUNT, "a rated tournament is for people with accounts: sign up first")
    is_removed = await connection.fetchval(f"SELECT removed FROM entrants WHERE {_ONE}", tournament.id, player_id)
    if is_removed:
        raise Refusal(Code.REMOVED_FROM_EVENT, "the organiser has removed you from this tournament")
    if is_removed is None:
        count = await connection.fetchval(
            "SELECT count(*) FROM entrants WHERE tournament_id = $1 AND NOT removed", tournament.id
        )
        # Those removed after the start free their places, but stay in the standings.
        is_at_limit = is_late and len(sitting.event.entrants) >= formats.MAX_FIELD[formats.Format.ARENA]
        if count >= tournament.terms.max_entrants or is_at_limit:
            raise Refusal(Code.FULL, f"this tournament is full: it takes {tournament.terms.max_entrants} entrants")
        await connection.execute(
            "INSERT INTO entrants (tournament_id, player_id, checked_in) VALUES ($1, $2, $3)",
            *(tournament.id, player_id, is_late),
        )
        await wake_workers(connection, Chore.DEALS)
    if is_late and (player_id not in sitting.event.entrants or player_id in sitting.event.withdrawn):
        formats.join(sitting.event, player_id)


async def withdraw(sitting: Sitting, player_id: str) -> None:
    sitting.require_unfinished()
    await require_entrant(sitting, player_id)
    if sitting.tournament.event:
        formats.withdraw(sitting.event, player_id)
    else:
        await sitting.connection.execute(f"DELETE FROM entrants WHERE {_ONE}", sitting.tournament.id, player_id)


async def check_in(sitting: Sitting, player_id: str) -> None:
    sitting.require_open()
    await require_entrant(sitting, player_id)
    if (opens := sitting.tournament.check_in_from) and sitting.now < opens:
        raise Refusal(Code.CHECK_IN_CLOSED, f"check-in opens at {opens:%Y-%m-%d %H:%M} UTC")
    await sitting.connection.execute(
        f"UPDATE entrants SET checked_in = true WHERE {_ONE}", sitting.tournament.id, player_id
    )


async def sit_out(sitting: Sitting, player_id: str, is_paused: bool) -> None:
    sitting.require_unfinished()
    await require_entrant(sitting, player_id)
    if not sitting.tournament.is_arena:
        raise Refusal(Code.NOT_RUNNING, "an entrant can pause only in an arena")
    formats.set_paused(sitting.event, player_id, is_paused)


async def require_entrant(sitting: Sitting, player_id: str) -> None:
    statement = f"SELECT NOT removed FROM entrants WHERE {_ONE}"
    if not await sitting.connection.fetchval(statement, sitting.tournament.id, player_id):
        raise Refusal(Code.NOT_ENTERED, "that player is not entered in this tournament")
