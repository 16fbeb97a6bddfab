"""What a player can do about their own place in a tournament."""

from impatience_engine import SeatStatus
from impatience_engine import tournaments as engine

from ...base.chores import Chore, wake_workers
from ...base.errors import Code, Refusal
from ...messaging.inbox import mark_subject_read
from ...races.rows import read_race
from ...spectating.keys import refuse_entry_to_key_maker
from ..change import TournamentChange
from ..leagues.runs import refuse_to_abandon_rated_runs
from .check_in import CHECK_IN

_THE_ENTRANT = "tournament_id = $1 AND player_id = $2"


async def enter(change: TournamentChange, player_id: str) -> None:
    """Entering again changes nothing."""
    tournament, connection = change.tournament, change.connection
    is_late = tournament.takes_late_entries(change.now)
    if not is_late:
        change.require_open()
    if tournament.terms.rated and not await connection.fetchval("SELECT ranked FROM players WHERE id = $1", player_id):
        raise Refusal(Code.NEEDS_ACCOUNT, "a rated tournament is for people with accounts: sign up first")
    await refuse_entry_to_key_maker(connection, tournament.first_stage_id, player_id)
    is_removed = await connection.fetchval(
        f"SELECT removed FROM entrants WHERE {_THE_ENTRANT}", tournament.id, player_id
    )
    if is_removed:
        raise Refusal(Code.REMOVED_FROM_EVENT, "the organiser has removed you from this tournament")
    if is_removed is None:
        count = await connection.fetchval(
            "SELECT count(*) FROM entrants WHERE tournament_id = $1 AND NOT removed", tournament.id
        )
        # Those removed after the start free their places, but stay in the standings.
        is_at_limit = is_late and len(change.event.entrants) >= tournament.format.traits.max_entrants
        if count >= tournament.terms.max_entrants or is_at_limit:
            raise Refusal(
                Code.FULL,
                f"this tournament is full: it takes {tournament.terms.max_entrants} entrants",
                limit=tournament.terms.max_entrants,
            )
        await connection.execute(
            "INSERT INTO entrants (tournament_id, player_id, checked_in) VALUES ($1, $2, $3)",
            tournament.id,
            player_id,
            is_late,
        )
        await wake_workers(connection, Chore.DEALS)
    if is_late and (player_id not in change.event.entrants or player_id in change.event.withdrawn):
        engine.join(change.event, player_id)


async def withdraw(change: TournamentChange, player_id: str) -> None:
    await refuse_to_abandon_rated_runs(change, player_id)
    change.require_unfinished()
    await require_entrant(change, player_id)
    if change.tournament.event:
        engine.withdraw(change.event, player_id)
    else:
        await change.connection.execute(f"DELETE FROM entrants WHERE {_THE_ENTRANT}", change.tournament.id, player_id)


async def check_in(change: TournamentChange, player_id: str) -> None:
    change.require_open()
    await require_entrant(change, player_id)
    if (opens := change.tournament.check_in_from) and change.now < opens:
        raise Refusal(
            Code.CHECK_IN_CLOSED,
            f"check-in opens at {opens:%Y-%m-%d %H:%M} UTC",
            retry_after_s=(opens - change.now).total_seconds(),
        )
    await change.connection.execute(
        f"UPDATE entrants SET checked_in = true WHERE {_THE_ENTRANT}", change.tournament.id, player_id
    )
    await mark_subject_read(change.connection, player_id, CHECK_IN, change.tournament.id)


async def sit_out(change: TournamentChange, player_id: str, is_paused: bool) -> None:
    change.require_unfinished()
    await require_entrant(change, player_id)
    if not change.tournament.format.traits.allows_sitting_out:
        allowed = " or ".join(each.noun for each in engine.FORMATS.values() if each.traits.allows_sitting_out)
        raise Refusal(Code.NOT_RUNNING, f"an entrant can pause only in {allowed}")
    for match in change.event.unfinished() if is_paused else ():
        if match.live_race and player_id in match.players:
            await change.note_deals([match.live_race])
            seat = (await read_race(change.connection, match.live_race)).seat_of(player_id)
            if seat and seat.status is SeatStatus.WAITING:
                engine.drop_pairing(change.event, match.id, player_id)
    engine.set_paused(change.event, player_id, is_paused)


async def require_entrant(change: TournamentChange, player_id: str) -> None:
    statement = f"SELECT NOT removed FROM entrants WHERE {_THE_ENTRANT}"
    if not await change.connection.fetchval(statement, change.tournament.id, player_id):
        raise Refusal(Code.NOT_ENTERED, "that player is not entered in this tournament")
