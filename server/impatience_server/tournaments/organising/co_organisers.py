"""Those who help to run an event and the rest of its series. They can do everything except choose one another."""

from impatience_protocol.documents import Player

from ...base.database import Connection
from ...base.errors import Code, Refusal
from ...base.limits import MAX_CO_ORGANISERS
from ...players.reach import require_approachable
from ...spectating.keys import revoke_series_keys_made_by
from ..change import TournamentChange
from .acts import log_act


async def appoint(change: TournamentChange, caller_id: str, player: Player) -> None:
    tournament = change.tournament
    _require_head(change, caller_id)
    if player.id in (tournament.founder_id, *tournament.team):
        return
    await require_approachable(change.connection, caller_id, player.id)
    if len(tournament.team) > MAX_CO_ORGANISERS:
        raise Refusal(
            Code.TOO_MANY, f"a tournament has at most {MAX_CO_ORGANISERS} co-organisers", limit=MAX_CO_ORGANISERS
        )
    await change.connection.execute("INSERT INTO co_organisers VALUES ($1, $2)", tournament.founding_id, player.id)
    await change.touch_stages("founding_id = $1", tournament.founding_id)
    await log_act(change, "appointed", player.id)


async def dismiss(change: TournamentChange, caller_id: str, player_id: str) -> None:
    """A co-organiser may also stand down. Their keys end, and the head organiser takes over the copies they made."""
    tournament = change.tournament
    if caller_id != player_id:
        _require_head(change, caller_id)
    if player_id == tournament.founder_id:
        raise Refusal(Code.NOT_ORGANISER, "the tournament's maker stays its organiser")
    if player_id not in tournament.organisers:
        return
    await change.connection.execute(
        """WITH dismissed AS (DELETE FROM co_organisers WHERE tournament_id = $1 AND player_id = $2)
           UPDATE tournaments SET organiser_id = coalesce((array_remove(team, $2))[1], founder_id) FROM stages
           WHERE stages.id = tournaments.id AND stages.founding_id = $1 AND organiser_id = $2""",
        tournament.founding_id,
        player_id,
    )
    await revoke_series_keys_made_by(change.connection, tournament.founding_id, player_id)
    await change.touch_stages("founding_id = $1", tournament.founding_id)
    # A full log must not keep anyone in power. Each such entry follows an appointment, which is limited.
    await change.log("dismissed", player_id)
    if tournament.organiser_id == player_id:
        # The rest of this change may make the next stage or the next event.
        statement = "SELECT organiser_id FROM tournaments WHERE id = $1"
        tournament.organiser_id = await change.connection.fetchval(statement, tournament.id)


async def give_up_copies(connection: Connection, player_ids: list[str]) -> None:
    """A ban took them off their teams, so once it is lifted, the copies that they made are the head organisers'.

    Until then they are still named as the makers, which keeps those events unlisted.
    """
    await connection.execute(
        """UPDATE tournaments SET organiser_id = coalesce(team[1], founder_id), version = version + 1 FROM stages
           WHERE stages.id = tournaments.id AND organiser_id = ANY($1) AND organiser_id <> ALL(founder_id || team)""",
        player_ids,
    )


async def stop_co_organising(connection: Connection, player_ids: list[str]) -> None:
    await connection.execute("DELETE FROM co_organisers WHERE player_id = ANY($1)", player_ids)


def _require_head(change: TournamentChange, player_id: str) -> None:
    if player_id != change.tournament.head_organiser:
        raise Refusal(Code.NOT_ORGANISER, "only the maker of the tournament, or of its series, chooses co-organisers")
