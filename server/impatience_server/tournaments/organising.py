"""What only the organiser can do. Each act is logged."""

from impatience_engine import tournaments as formats
from impatience_engine.tournaments import CannotCorrect, Dependent
from impatience_protocol.tournaments import TournamentStatus

from ..errors import Code, Refusal
from ..ids import no_such, read_number
from ..limits import MAX_ORGANISER_ACTS
from .entries import require_entrant
from .sitting import Sitting


def require_organiser(sitting: Sitting, player_id: str) -> None:
    if player_id != sitting.tournament.organiser_id:
        raise Refusal(Code.NOT_ORGANISER, "only the tournament's organiser can do that")


async def remove(sitting: Sitting, player_id: str) -> None:
    sitting.require_unfinished()
    await require_entrant(sitting, player_id)
    await sitting.connection.execute(
        "UPDATE entrants SET removed = true WHERE tournament_id = $1 AND player_id = $2",
        sitting.tournament.id,
        player_id,
    )
    if sitting.tournament.event:
        formats.withdraw(sitting.event, player_id)
    await _log(sitting, "removed", player=player_id)


async def seed(sitting: Sitting, player_ids: list[str]) -> None:
    """These come first, in this order, and the others keep theirs."""
    sitting.require_open()
    if sitting.tournament.terms.seeding != "organiser":
        raise Refusal(
            Code.NOT_RUNNING, f"this tournament's seeding is {sitting.tournament.terms.seeding}, not organiser"
        )
    rows = await sitting.connection.fetch(
        "SELECT player_id FROM entrants WHERE tournament_id = $1 AND NOT removed ORDER BY position",
        sitting.tournament.id,
    )
    entered = [player_id for (player_id,) in rows]
    if strangers := set(player_ids) - set(entered):
        raise Refusal(Code.NOT_ENTERED, f"player {min(strangers)} is not entered in this tournament")
    order = list(dict.fromkeys(player_ids + entered))
    # Below zero, so that later entries come after.
    await sitting.connection.execute(
        """UPDATE entrants SET position = seed - $3 FROM unnest($2::text[]) WITH ORDINALITY AS seeds (id, seed)
           WHERE tournament_id = $1 AND player_id = seeds.id""",
        *(sitting.tournament.id, order, len(order) + 1),
    )
    await _log(sitting, "seeded")


async def pause(sitting: Sitting, is_paused: bool) -> None:
    if sitting.tournament.status is not TournamentStatus.RUNNING:
        raise Refusal(Code.NOT_RUNNING, "only a running tournament can be paused")
    if sitting.tournament.paused != is_paused:
        sitting.tournament.paused = is_paused
        await _log(sitting, "paused" if is_paused else "resumed")


async def correct(sitting: Sitting, typed_match: str, winner: str | None) -> None:
    """Award a match, or with no winner, have it played again."""
    event, match_id = sitting.event, read_number(typed_match, "match")
    if match_id >= len(event.matches) or event.matches[match_id].is_hidden:
        raise no_such("match", typed_match)
    if sitting.now >= sitting.tournament.expires_at:
        raise Refusal(Code.CANNOT_CORRECT, "this tournament is too old to be corrected")
    try:
        if winner:
            formats.award(event, match_id, winner)
        else:
            formats.replay(event, match_id)
    except Dependent as error:
        raise Refusal(Code.DEPENDED_ON, str(error)) from None
    except CannotCorrect as error:
        raise Refusal(Code.CANNOT_CORRECT, str(error)) from None
    await _log(sitting, "awarded" if winner else "replayed", winner, match_id)


async def _log(sitting: Sitting, act: str, player: str | None = None, match: int | None = None) -> None:
    statement = "SELECT count(*) FROM tournament_log WHERE tournament_id = $1"
    if act != "resumed" and await sitting.connection.fetchval(statement, sitting.tournament.id) >= MAX_ORGANISER_ACTS:
        raise Refusal(
            Code.TOO_MANY_ACTS, f"a tournament's log holds {MAX_ORGANISER_ACTS} acts: let it run, or cancel it"
        )
    await sitting.log(act, player, match)
