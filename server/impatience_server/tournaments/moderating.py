"""What a moderator can do to anybody's tournament. Each act is in its log, and in the moderators'."""

from impatience_protocol.clubs import Amendment
from impatience_protocol.tournaments import TournamentStatus

from ..base.database import Pool
from ..base.errors import Code, Refusal
from ..moderation.log import log_act
from .change import TournamentChange
from .copies import stop_repeating
from .editing import WORDING, changed_terms, reword
from .record import TournamentRecord


async def rename(change: TournamentChange, moderator_id: str, amendment: Amendment) -> None:
    """Change its name or its description. The organisers can't change a name back."""
    if (asked := await changed_terms(change, amendment)).keys() - WORDING:
        raise Refusal(Code.NOT_ORGANISER, "a moderator can change only a tournament's name and description")
    if not asked:
        return
    await _log(change, moderator_id, "rename_event" if "name" in asked else "edit_event")
    await reword(change, asked)
    if "name" in asked:
        statement = "UPDATE tournaments SET is_name_imposed = true WHERE id = $1"
        await change.connection.execute(statement, change.tournament.id)
    await change.log("moderator_edited")


async def rename_namesakes(pool: Pool, renamed: TournamentRecord, old_name: str) -> None:
    """Carry an imposed name to the other stage of a cut, and to the events of its series that had the old one."""
    rows = await pool.fetch(
        "SELECT id FROM tournaments WHERE (series_id = $1 OR id IN ($2, $3)) AND terms->>'name' = $4",
        renamed.series_id,
        renamed.previous_id,
        renamed.next_id,
        old_name,
    )
    # One at a time, so that no two tournaments are locked together.
    for (tournament_id,) in rows:
        await pool.execute(
            """UPDATE tournaments SET terms = terms || jsonb_build_object('name', $2::text), is_name_imposed = true,
                                      version = version + 1 WHERE id = $1""",
            tournament_id,
            renamed.terms.name,
        )


async def cancel(change: TournamentChange, moderator_id: str) -> None:
    """Even a finished one, which then leaves the lists, the profiles and its season."""
    tournament = change.tournament
    if tournament.status is TournamentStatus.OVER and not tournament.cancelled:
        tournament.cancelled = True
        await change.log("moderator_cancelled")
    else:
        await change.cancel("moderator_cancelled")
    await stop_repeating(change)
    await _log(change, moderator_id, "cancel_event")


async def _log(change: TournamentChange, moderator_id: str, act: str) -> None:
    tournament = change.tournament
    await log_act(
        change.connection, moderator_id, act, tournament.organiser_id, None, tournament.terms.name, tournament.id
    )
