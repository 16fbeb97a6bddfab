"""What a moderator can do to anybody's tournament. Each act is in its log, and in the moderators'."""

from impatience_protocol.clubs import Amendment
from impatience_protocol.tournaments import TournamentStatus

from ...base.errors import Code, Refusal
from ...moderation.log import log_act
from ..change import TournamentChange
from ..series.repeats import stop_repeating
from .editing import WORDING, changed_terms, reword


async def rename(change: TournamentChange, moderator_id: str, amendment: Amendment) -> None:
    """Change its name or its description. The organisers can't change a name back."""
    if (asked := await changed_terms(change, amendment)).keys() - WORDING:
        raise Refusal(Code.NOT_ORGANISER, "a moderator can change only a tournament's name and description")
    if not asked:
        return
    await _log(change, moderator_id, "rename_event" if "name" in asked else "edit_event")
    await reword(change, asked, by_moderator=True)
    await change.log("moderator_edited")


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
