"""Those who help a tournament's maker. They can do all that the maker can, except choose one another."""

from impatience_protocol.documents import Player

from ..base.database import Connection
from ..base.errors import Code, Refusal
from ..base.limits import MAX_CO_ORGANISERS
from ..spectating.keys import revoke_event_keys_made_by
from .change import TournamentChange
from .organising import log_act


async def appoint(change: TournamentChange, caller_id: str, player: Player) -> None:
    tournament = change.tournament
    _require_maker(change, caller_id)
    if player.id in tournament.organisers:
        return
    if len(tournament.co_organisers) >= MAX_CO_ORGANISERS:
        raise Refusal(
            Code.TOO_MANY, f"a tournament has at most {MAX_CO_ORGANISERS} co-organisers", limit=MAX_CO_ORGANISERS
        )
    await change.connection.execute("INSERT INTO co_organisers VALUES ($1, $2)", tournament.id, player.id)
    tournament.co_organisers = [*tournament.co_organisers, player.id]
    await log_act(change, "appointed", player.id)


async def dismiss(change: TournamentChange, caller_id: str, player_id: str) -> None:
    """A co-organiser may also stand down by themselves."""
    tournament = change.tournament
    if caller_id != player_id:
        _require_maker(change, caller_id)
    if player_id == tournament.organiser_id:
        raise Refusal(Code.NOT_ORGANISER, "the tournament's maker stays its organiser")
    if player_id in tournament.co_organisers:
        await change.connection.execute(
            "DELETE FROM co_organisers WHERE tournament_id = $1 AND player_id = $2", tournament.id, player_id
        )
        tournament.co_organisers = [each for each in tournament.co_organisers if each != player_id]
        await revoke_event_keys_made_by(change.connection, tournament.first_stage_id, player_id)
        # A full log must not keep anyone in power. Each such entry follows an appointment, which is limited.
        await change.log("dismissed", player_id)


async def stop_co_organising(connection: Connection, player_ids: list[str]) -> None:
    await connection.execute("DELETE FROM co_organisers WHERE player_id = ANY($1)", player_ids)


def _require_maker(change: TournamentChange, player_id: str) -> None:
    if player_id != change.tournament.organiser_id:
        raise Refusal(Code.NOT_ORGANISER, "only the tournament's maker can choose its co-organisers")
